import pytest
from hypothesis import given
from hypothesis import strategies as st

from askonce._match.normalize import normalize
from tests.matching.pairs import LOOK_ALIKES


@pytest.mark.parametrize(
    "typed",
    [
        "how do i reset my password",
        "HOW DO I RESET MY PASSWORD?",
        "How Do I Reset My Password?",
        "  How do I  reset my\u00a0password ?? ",
        "How do I reset my password...",
        "Ｈｏｗ do I reset my password？",
        "Hi there, how do I reset my password? Thanks in advance!",
        "Quick question: how do I reset my password, please?",
        "Hello!\nHow do I reset my password?",
    ],
)
def test_form_is_folded_away(typed):
    assert normalize(typed) == normalize("How do I reset my password?")


def test_composed_and_decomposed_letters_fold_alike():
    assert normalize("Where is the cafe\u0301?") == normalize("where is the café")


@pytest.mark.parametrize(("one", "other"), LOOK_ALIKES)
def test_meaning_is_kept(one, other):
    assert normalize(one) != normalize(other)


@given(st.text(min_size=1) | st.text("Hi, thanks?!.'\"`:\n\ud800A", min_size=1))
def test_any_text_folds_to_something_with_the_same_digits(text):
    folded = normalize(text)
    assert folded
    assert [c for c in text if c in "0123456789"] == [c for c in folded if c in "0123456789"] or not text.isascii()
