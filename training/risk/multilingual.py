"""Examples for the model that serves other languages: the same features, from the multilingual encoder's vectors.

The bank log is left out, since its German translation is what this model is checked on.
"""

from dataclasses import replace

from askonce._match.language import listed_language
from askonce._match.lexicon import ENGLISH
from askonce._match.normalize import normalize
from askonce._match.question import capitalised, parse
from askonce._models.multilingual_encoder import MultilingualEncoder
from training.risk.data import HERE, read_groups, read_label_file, read_labels, read_logs, read_rows
from training.risk.examples import Examples
from training.risk.model import train

FOLDER = HERE / "languages"
ENGLISH_SITES = ("shop", "vaccine", "hr", "print-shop", "everyday", "it-help", "pharmacy", "telecom")
ENGLISH_GROUPS = 3  # one in so many is used
REPEATS = 3  # of the groups in other languages, which are few
PAIR_WEIGHT, NEAR_MISS_WEIGHT = 0.15, 1.5  # no verifier stands behind this model, so near misses count for more
# Trained on doubtful pairs, both networks overstate the risk of the best of several candidates. These corrections, in
# log odds, were set by hand, from the labelled hits of the German, Spanish, French and Chinese logs.
# Without spaces a term is one character, so different questions look more alike, and the same weights get less credit.
OFFSETS, MARGIN, HINDSIGHT_OFFSET = {"multilingual": -0.6, "unspaced": -0.5}, -0.2, -0.9


class ExamplesIn(Examples):
    """In one language, and without the verifier, which reads only English."""

    def __init__(self, language, encoder):
        super().__init__(lambda text: encoder.embed([text])[0], lambda premise, hypothesis: None)
        self.language = language

    def question(self, text):
        return parse(normalize(text), capitalised(text), self.language)

    def example(self, site, label, text, *rest):
        spoken = listed_language(normalize(text))
        return super().example(site, label, text, *rest) if spoken == self.language else None


def english_examples(data, encoder):
    make, logs, labels = ExamplesIn(ENGLISH, encoder), read_logs(data), read_labels(data)
    for site in ENGLISH_SITES:
        yield from make.of_log(site, logs[site], labels[site])
    yield from make.of_groups(read_groups()[::ENGLISH_GROUPS])


def other_examples(encoder):
    for path in sorted((FOLDER / "labels").glob("*.txt")):
        log = read_rows(FOLDER / "sites" / f"{path.stem}.jsonl")
        yield from ExamplesIn(path.stem, encoder).of_log(path.stem, log, read_label_file(path))
    for path in sorted((FOLDER / "pairs").glob("*.txt")):
        yield from list(ExamplesIn(path.stem, encoder).of_groups(read_groups([path]))) * REPEATS


def fit(examples):
    """The models, by the names of their files."""
    model = train(examples * 2, PAIR_WEIGHT, NEAR_MISS_WEIGHT, MARGIN)  # twice the steps
    model.after.output_bias[:] += HINDSIGHT_OFFSET
    return {
        name: replace(model, before=replace(model.before, output_bias=model.before.output_bias + offset))
        for name, offset in OFFSETS.items()
    }


def collect(data):
    encoder = MultilingualEncoder()
    encoder.load()
    return list(filter(None, [*english_examples(data, encoder), *other_examples(encoder)]))
