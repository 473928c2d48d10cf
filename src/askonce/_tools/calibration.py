"""Finds the threshold that labelled pairs support, if there is one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, log
from typing import Literal

from askonce._engine.engine import Engine
from askonce._files.pairs import Pair
from askonce._learn.interval import binomial_interval
from askonce._metrics.formats import UNKNOWN, percent
from askonce._models.choose import EmbedderSpec
from askonce._request.attempt import Attempt
from askonce._request.query import Query
from askonce._settings import Settings
from askonce._tools.rehearsal import Rehearsal, require_health
from askonce._tools.rehearsed_judge import RehearsedJudge
from askonce._types.opinion import Fit
from askonce._types.reasons import Reason
from askonce._types.reply import Answer

THRESHOLDS = [step / 200 for step in range(60, 200)]
CONFIDENCE = 0.95
USEFUL = 0.05  # of the should-hit pairs; a threshold that serves fewer does not work


@dataclass(frozen=True, slots=True)
class Scored:
    pair: Pair
    similarity: float | None  # None where the embedder cannot read the pair
    exact: bool
    allowed: bool  # by the guard and the verifier, whatever the threshold
    served: bool  # by the cache as it is configured, with no traffic behind it
    approved: bool | None = None  # by the model judge alone, if it was asked


@dataclass(frozen=True, slots=True)
class Rates:
    threshold: float | None
    hits: float
    """The share of should-hit pairs that are served."""
    wrong: float
    """The share of should-miss pairs that are served."""
    wrong_at_most: float
    """Its upper bound, at CONFIDENCE."""


@dataclass(frozen=True, slots=True)
class Sweep:
    verdict: Literal["recommended", "too_few_pairs", "no_threshold"]
    recommended: Rates | None
    curve: list[Rates]


@dataclass(frozen=True, slots=True)
class Calibration:
    embedder: str
    cosine: Sweep
    checked: Sweep
    """A threshold with the guard and the verifier, as far as the settings have them on."""
    configured: Rates
    mistakes: list[Scored]
    """Should-miss pairs that the configured cache serves."""
    unreadable: int
    identical: list[Scored]
    """Pairs that are one question to the exact layer. No threshold decides them, so the sweeps leave them out."""
    keep: bool
    """Whether the settings are within the tolerance as counted, and no threshold does better."""
    let_through: list[Scored]
    """Should-miss pairs that the advice serves: the recommended threshold, or else the settings."""
    held_back: list[Scored]
    """Should-hit pairs that it does not."""
    judge: Rates | None = None
    """Of the pairs that a model judge was shown, those that it called good."""


def pairs_needed(tolerance: float) -> int:
    """How many should-miss pairs, none of them served, it takes to bound their rate."""

    return ceil(log(1 - CONFIDENCE) / log(1 - tolerance))


def score(
    pairs: Iterable[Pair], settings: Settings, embedder: EmbedderSpec, judge: RehearsedJudge | None = None
) -> tuple[str, list[Scored]]:
    """The embedder's name, and each pair as real caches decide it."""
    with Rehearsal(settings, embedder, judge) as rehearsal:
        configured = rehearsal.engine(_still, screen=False, ttl=None)
        lenient = rehearsal.engine(
            _still, screen=False, ttl=None, threshold=THRESHOLDS[0], max_wrong=0.01, judge_borderline=False
        )
        scored = []
        for number, pair in enumerate(pairs):
            loose, real = (_decide(engine, pair, number) for engine in (lenient, configured))
            fit = judge.fit(pair.asked, pair.answer) if judge and pair.answer else None
            approved = None if fit is None else fit is Fit.GOOD
            scored.append(Scored(pair, loose.similarity, loose.reason == Reason.EXACT, loose.hit, real.hit, approved))
        return lenient.models.embedder.name, scored


def _decide(engine: Engine, pair: Pair, scope: int) -> Attempt:
    engine.preload(engine.explain(Query(pair.stored, scope)), lambda: Answer(pair.answer or "Stored."))
    attempt = engine.explain(Query(pair.asked, scope), ask_judge=pair.answer is not None)
    require_health(engine)
    return attempt


def _still() -> float:
    return 0


def calibrate(embedder: str, scored: Sequence[Scored], threshold: float | None, tolerance: float) -> Calibration:
    open_pairs = [each for each in scored if not each.exact]
    checked = _sweep(open_pairs, [each.allowed for each in open_pairs], tolerance)
    own, best = _rates(threshold, open_pairs, [each.served for each in open_pairs]), checked.recommended
    keep = own.wrong <= tolerance
    if best is not None:
        keep = own.wrong_at_most <= tolerance and own.hits >= best.hits

    def advised(each: Scored) -> bool:
        if keep or best is None or each.exact:
            return each.served
        return each.allowed and (each.similarity or 0) >= (best.threshold or 0)

    judged = [each for each in scored if each.approved is not None]
    return Calibration(
        embedder,
        cosine=_sweep(open_pairs, [True] * len(open_pairs), tolerance),
        checked=checked,
        configured=_rates(threshold, scored, [each.served for each in scored]),
        mistakes=[each for each in scored if each.served and not each.pair.same],
        unreadable=sum(each.similarity is None for each in scored),
        identical=[each for each in scored if each.exact],
        keep=keep,
        let_through=[each for each in scored if advised(each) and not each.pair.same],
        held_back=[each for each in scored if each.pair.same and not advised(each)],
        judge=_rates(None, judged, [bool(each.approved) for each in judged]) if judged else None,
    )


def _sweep(scored: Sequence[Scored], allowed: Sequence[bool], tolerance: float) -> Sweep:
    similarities = [each.similarity or 0 if passes else 0 for each, passes in zip(scored, allowed, strict=True)]
    curve = [_rates(at, scored, [similarity >= at for similarity in similarities]) for at in THRESHOLDS]
    # Wrong hits only grow as the threshold falls, so trying every threshold does not weaken the bound.
    if len({each.pair.same for each in scored}) < 2:
        return Sweep("too_few_pairs", None, curve)
    useful = [rates for rates in curve if rates.hits >= USEFUL]
    if safe := [rates for rates in useful if rates.wrong_at_most <= tolerance]:
        return Sweep("recommended", max(safe, key=lambda rates: (rates.hits, rates.threshold)), curve)
    promising = any(rates.wrong < tolerance for rates in useful)
    return Sweep("too_few_pairs" if promising else "no_threshold", None, curve)


def _rates(threshold: float | None, scored: Sequence[Scored], served: Sequence[bool]) -> Rates:
    same = [hit for each, hit in zip(scored, served, strict=True) if each.pair.same]
    other = [hit for each, hit in zip(scored, served, strict=True) if not each.pair.same]
    hits, wrong = (sum(served) / max(len(served), 1) for served in (same, other))
    return Rates(threshold, hits, wrong, _at_most(sum(other), len(other)))


@lru_cache(1024)  # most steps of a sweep change no count
def _at_most(served: int, pairs: int) -> float:
    return binomial_interval(served, pairs, 2 * CONFIDENCE - 1)[1]


def comparison(result: Calibration) -> list[list[str]]:
    """A table, with its header."""

    def swept(name: str, sweep: Sweep) -> list[str]:
        why = "too few pairs" if sweep.verdict == "too_few_pairs" else "none can work"
        return row(name, sweep.recommended) if sweep.recommended else [name, why, *[UNKNOWN] * 3]

    def row(name: str, rates: Rates) -> list[str]:
        threshold = "none" if rates.threshold is None else f"{rates.threshold:g}"
        return [name, threshold, percent(rates.hits), percent(rates.wrong), percent(rates.wrong_at_most)]

    return [
        ["Rule", "Threshold", "Should-hit served", "Should-miss served", "At most (95%)"],
        swept("Similarity alone", result.cosine),
        swept("With safeguards", result.checked),
        row("Your settings", result.configured),
        *([row("The judge alone", result.judge)] if result.judge else []),
    ]


def advice(result: Calibration, should_miss: int, tolerance: float) -> tuple[str, str]:
    """What to do, and why."""
    sweep, own, limit, needed = result.checked, result.configured, percent(tolerance), pairs_needed(tolerance)
    alike = sum(not each.pair.same for each in result.identical)
    reasons = [
        f"Your settings serve {percent(own.hits)} of should-hit pairs and {percent(own.wrong)} of should-miss pairs."
    ]
    if (best := sweep.recommended) is not None:
        headline = f"For a fixed threshold, use {best.threshold:g}, and leave the safeguards as they are."
        reasons.append(
            f"The best threshold, {best.threshold:g}, serves {percent(best.hits)} of the should-hit rewordings and, "
            f"with 95% confidence, at most {percent(best.wrong_at_most)} of should-miss pairs like these."
        )
    elif sweep.verdict == "too_few_pairs":
        headline = "Too few pairs to choose a threshold by."
        reasons.append(
            f"Showing a rate under {limit} takes some should-hit rewordings and {needed:,} should-miss pairs, or more "
            f"if any is served. There are {should_miss - alike:,}: add pairs, or raise --tolerance."
        )
    else:
        headline = "No threshold can work on these pairs."
        reasons.append(
            f"Each threshold that serves a useful share of the should-hit pairs also serves {limit} or more of the "
            "should-miss pairs. To serve more, try another embedder with --compare."
        )
    if result.keep:
        headline = (
            "Keep your settings for now. " + headline
            if sweep.verdict == "too_few_pairs"
            else "Keep your settings: no fixed threshold does better."
        )
    elif best is None:
        step = "lower --max-wrong" if own.threshold is None else "remove --threshold, and let the budget decide"
        reasons.append(f"To serve fewer wrong ones, {step}.")
    if result.identical:
        reasons.append(
            f"{len(result.identical):,} of the pairs differ only in case, spacing or punctuation. They are exact hits "
            "at any threshold, so the thresholds are measured without them."
        )
    if alike:
        reasons.append(f"Of those, {alike:,} should miss: check their labels, or use --max-wrong 0, where case counts.")
    if result.unreadable:
        reasons.append(f"The embedder cannot read {result.unreadable:,} of the pairs, which count as misses.")
    return headline, " ".join(reasons)
