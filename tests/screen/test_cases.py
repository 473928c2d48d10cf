import pytest

from askonce._screen.classifier import classifiers, tokenize
from tests.screen.labelled import KNOWN_MISTAKE, held_out, kept_out, mistakes, read
from training.screen.examples import HERE, read_sections

PATTERNS, HELD_OUT = read("patterns"), held_out()


@pytest.mark.parametrize("kind", PATTERNS)
def test_every_case_that_the_patterns_were_tuned_on(kind):
    assert mistakes(kind, [text for text in PATTERNS[kind] if not text.startswith(KNOWN_MISTAKE)]) == []


@pytest.mark.parametrize("kind", HELD_OUT)
def test_cases_that_were_not_trained_on(kind):
    """A floor against regressions."""
    assert len(mistakes(kind, HELD_OUT[kind])) <= max(2, (0.05 if "ordinary" in kind else 0.1) * len(HELD_OUT[kind]))


@pytest.mark.parametrize("kind", ["asker", "time", "action", "ordinary"])
@pytest.mark.parametrize("retype", [str.upper, lambda text: text.replace("'", "’"), "hi, {} thanks".format])
def test_the_way_of_typing_hardly_matters(kind, retype):
    texts = [retype(text + "." * text[-1].isalnum()) for text in HELD_OUT[kind]]
    assert len(mistakes(kind, texts)) <= 0.12 * len(texts)


@pytest.mark.parametrize(
    ("kind", "least", "most"),
    [("ordinary", 0, 0.02), ("asker", 0, 0.04), ("action", 0, 0.04), ("time", 0.9, 1), ("asker time", 0.75, 1)],
)
def test_where_the_model_sees_only_the_request_the_moment_still_counts(kind, least, most):
    verdicts = [bool(kept_out(kind, text, transparent=True)) for text in HELD_OUT[kind]]
    assert least <= sum(verdicts) / len(verdicts) <= most


def test_no_held_out_case_is_a_training_example():
    files = [read_sections(HERE / name) for name in ("questions.txt", "answers.txt")]
    trained = {tuple(tokenize(text)) for file in files for texts in file.values() for text in texts}
    kinds = HELD_OUT.keys() - {"patterned data", "secret"}
    assert [text for kind in kinds for text in HELD_OUT[kind] if tuple(tokenize(text)) in trained] == []


def test_one_text_is_classified_as_it_is_in_a_batch():
    classifier, texts = classifiers()["question"], [[], ["qzx"], *map(tokenize, HELD_OUT["time"])]
    for tokens, logits in zip(texts, classifier.logits(texts), strict=True):
        assert classifier.logits_of(tokens) == pytest.approx(logits, abs=1e-4)
