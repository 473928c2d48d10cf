"""Examples for the model that serves other languages: the same features, from the multilingual encoder's vectors."""

from askonce._match.language import listed_language
from askonce._match.lexicon import ENGLISH
from askonce._match.normalize import normalize
from askonce._match.question import capitalised, parse
from training.risk.data import HERE, read_groups, read_label_files, read_labels, read_logs, read_rows
from training.risk.examples import Examples
from training.risk.model import train

FOLDER = HERE / "languages"
ENGLISH_GROUPS = 3  # one in so many is used
REPEATS = 3  # of the groups in other languages, which are few
PAIR_WEIGHT, NEAR_MISS_ODDS = 0.15, 0.25  # no verifier stands behind this model, so near misses count for more
# So many near misses make the model overstate the risk of ordinary hits. In log odds, from hits on held-out logs:
MARGIN = -0.7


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
    make, labels = ExamplesIn(ENGLISH, encoder), read_labels(data)
    for site, log in read_logs(data).items():
        yield from make.of_log(site, log, labels[site])
    yield from make.of_groups(read_groups()[::ENGLISH_GROUPS])


def other_examples(data, encoder):
    """A log's name ends in its language."""
    paths = {path.stem: path for path in (FOLDER / "sites").iterdir()}
    paths["bank-de"] = data / "assistant" / "bank-de.log.jsonl"
    for site, labels in read_label_files(FOLDER / "labels").items():
        yield from ExamplesIn(site[-2:], encoder).of_log(site, read_rows(paths[site]), labels)
    for path in sorted((FOLDER / "pairs").glob("*.txt")):
        yield from list(ExamplesIn(path.stem, encoder).of_groups(read_groups([path]))) * REPEATS


def collect(data, encoder):
    return list(filter(None, [*english_examples(data, encoder), *other_examples(data, encoder)]))


def fit(examples):
    model = train(examples, PAIR_WEIGHT, NEAR_MISS_ODDS)
    model.before.output_bias[0] += MARGIN
    return model
