import pytest

from tests.screen.labelled import KNOWN_MISTAKE, mistakes, read

TUNED, HELD_OUT, PLAIN = read("tuned"), read("held-out"), read("held-out-plain")


@pytest.mark.parametrize("kind", TUNED)
def test_every_tuned_case(kind):
    assert mistakes(kind, [text for text in TUNED[kind] if not text.startswith(KNOWN_MISTAKE)]) == []


@pytest.mark.parametrize("kind", ["asker", "time", "action", "fresh", "ordinary"])
@pytest.mark.parametrize("retype", [str.lower, lambda text: text.replace("'", "’"), "hi, {} thanks".format])
def test_the_way_of_typing_hardly_matters(kind, retype):
    texts = [retype(text + "." * text[-1].isalnum()) for text in TUNED[kind] if not text.startswith(KNOWN_MISTAKE)]
    assert len(mistakes(kind, texts)) <= 0.03 * len(texts)


@pytest.mark.parametrize("kind", HELD_OUT)
def test_cases_that_were_not_tuned_on(kind):
    """A floor against regressions. Time-bound questions fall short of the aim of 90%, as the docs say."""
    assert len(mistakes(kind, HELD_OUT[kind])) <= (0.2 if kind == "time" else 0.15) * len(HELD_OUT[kind])


@pytest.mark.parametrize("kind", PLAIN)
def test_plain_cases_that_were_not_tuned_on(kind):
    assert len(mistakes(kind, PLAIN[kind])) <= 0.1 * len(PLAIN[kind])


def test_no_held_out_case_was_tuned_on():
    tuned = {text.removeprefix(KNOWN_MISTAKE).lower() for texts in TUNED.values() for text in texts}
    assert [text for texts in (*HELD_OUT.values(), *PLAIN.values()) for text in texts if text.lower() in tuned] == []
