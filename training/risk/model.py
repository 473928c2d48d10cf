"""Fits the two networks of the risk model to the examples."""

from collections import Counter
from dataclasses import asdict

import numpy as np

from askonce._decide.entailment import DIRECTIONS, INPUTS
from askonce._decide.features import flatten
from askonce._decide.network import RiskModel
from training.risk.data import HITS, read_label_files
from training.risk.examples import PAIRS
from training.risk.monotone import fit

# More of one of these can only lower the risk, and more of any other but the neutral ones can only raise it.
REASSURING = """near certainty predicted predicted_share vote word_vote supporters nearest_supporter margin covers
    cover_gain opens_with_it opening_gain same_terms same_sentence sequence answers_alike openings_alike
    opening_in_stored opening_in_fresh shared_terms shared_rare_terms fresh_opening_stored stored_opening_fresh
    news_stored""".split()
NEUTRAL = """neighbours relevant mean_agreement asked_terms stored_terms asked_yes_or_no stored_yes_or_no replaced
    stored_asks""".split()
ENTAILMENT = [0, 1, 1, 1, 1] * DIRECTIONS

SITE_EXAMPLES = 2500  # a site with more counts for less each, so that none dominates
HIT_WEIGHT = 2  # labels of served hits are stricter, and lie where the decision is made
PAIR_WEIGHT = 0.5
NEAR_MISS_ODDS = 0.078  # about half of the written pairs are near misses, and far less of any traffic is


def direction(name):
    return -1 if name in REASSURING else 0 if name in NEUTRAL else 1


def train(examples, pair_weight=PAIR_WEIGHT, near_miss_odds=NEAR_MISS_ODDS):
    counts = Counter(each.site for each in examples)
    logged = np.array([each.site != PAIRS for each in examples])
    targets = np.array([[each.label in ("wrong", "changed"), each.label != "good"] for each in examples], float)
    weights = np.array([(SITE_EXAMPLES / counts[each.site]) ** 0.5 for each in examples])
    weights[~logged] = pair_weight
    # Prior correction, as for a case-control sample: every near miss teaches, and yet the network takes them as rare.
    oversampled = np.where(logged, 0, -np.log(near_miss_odds))[:, None]
    foreseeable = np.array([each.label != "changed" for each in examples])
    checked = read_label_files(HITS)
    weights *= [HIT_WEIGHT if each.rows in checked.get(each.source, ()) else 1 for each in examples]
    features = np.array([flatten(each.features) for each in examples], float)
    entailment = np.array([each.entailment for each in examples], float)

    def before_inputs(rng):
        """Each example with none, one or both of the verifier's readings, as the cascade has them."""
        read = rng.integers(0, DIRECTIONS + 1, (len(examples), 1)) * INPUTS > np.arange(DIRECTIONS * INPUTS)
        return np.hstack([features, entailment * read]), oversampled

    names = [name for aspect in examples[0].features.values() for name in aspect]
    before = fit(before_inputs, [*map(direction, names), *ENTAILMENT], targets, weights * foreseeable)

    comparisons = np.array([list(each.comparison.values()) for each in examples if each.site != PAIRS], float)

    def after_inputs(rng):
        odds = before(before_inputs(rng)[0][logged])[:, :1]
        return np.hstack([odds, comparisons]), odds

    names = next(each.comparison for each in examples if each.comparison)
    after = fit(after_inputs, [0, *map(direction, names)], targets[logged, :1], weights[logged])
    return RiskModel(before, after)


def save(model, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(
        path, **{f"{part}.{name}": array for part, arrays in asdict(model).items() for name, array in arrays.items()}
    )
