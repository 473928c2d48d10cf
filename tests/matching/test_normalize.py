import hashlib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askonce._match.normalize import VERSION, normalize
from askonce._match.wordlists import word_lists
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
def test_form_is_dropped(typed):
    assert normalize(typed) == normalize("How do I reset my password?")


def test_composed_and_decomposed_letters_normalize_alike():
    assert normalize("Where is the cafe\u0301?") == normalize("where is the café")


@pytest.mark.parametrize(("one", "other"), LOOK_ALIKES)
def test_meaning_is_kept(one, other):
    assert normalize(one) != normalize(other)


@given(st.text(min_size=1) | st.text("Hi, thanks?!.'\"`:\n\ud800A", min_size=1))
def test_any_text_normalizes_to_something_with_the_same_digits(text):
    normalized = normalize(text)
    assert normalized
    assert [c for c in text if c in "0123456789"] == [c for c in normalized if c in "0123456789"] or not text.isascii()


def pinned_texts():
    """Every listed word, amid the forms that the normalizer evens out."""
    rng = random.Random(0)
    words = sorted(frozenset().union(*word_lists("askonce._match", "normalize.toml").values()))
    openings = ["", "Hi there, how do I", "Please", "WHAT IS", "Quick question: can I", "¿Ｗhat’s", "What is\n"]
    endings = [
        "",
        "?",
        "!",
        " ?",
        "...",
        ", thanks!",
        " please",
        "? Thank you",
        ": A b",
        " `X y`",
        " f(X)",
        "e\u0301。",
    ]
    for word in words * 10:
        cased = rng.choice([word.lower(), word.title(), word.upper()])
        yield f"{rng.choice(openings)} {rng.choice(['use', 'Use', 'the '])} {cased}{rng.choice(endings)}"


def test_results_are_pinned_to_the_version():
    """Stored ids depend on these results. The first release gives the same digest."""
    results = "\0".join(map(normalize, pinned_texts()))
    assert (VERSION, hashlib.sha256(results.encode()).hexdigest()[:16]) == (2, "79a891c6ab820903")
