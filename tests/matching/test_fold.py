import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askonce._match.fold import fold


@pytest.mark.parametrize(
    "typed",
    [
        "how do i reset my password",
        "HOW DO I RESET MY PASSWORD?",
        "How Do I Reset My Password?",
        "  How do I  reset my\u00a0password ?? ",
        "How do I reset my password...",
        "Ｈｏｗ do I reset my pass\u00adword？",
        "Hi there, how do I reset my password? Thanks in advance!",
        "Quick question: how do I reset my password, please?",
        "Hello!\nHow do I reset my password?",
    ],
)
def test_form_is_folded_away(typed):
    assert fold(typed) == fold("How do I reset my password?")


def test_composed_and_decomposed_letters_fold_alike():
    assert fold("Where is the cafe\u0301?") == fold("where is the café")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("What does == do?", "What does === do?"),
        ("What is C++?", "What is C#?"),
        ("What is C?", "What is C#?"),
        ("What does grep -r do?", "What does grep -R do?"),
        ("Is 1.5 mg safe?", "Is 15 mg safe?"),
        ("Is .5 mg safe?", "Is 5 mg safe?"),
        ("What is -5 squared?", "What is 5 squared?"),
        ("What is 5!", "What is 5"),
        ("What is 10²?", "What is 102?"),
        ("What is x²?", "What is x2?"),
        ("How long for 5 Mb?", "How long for 5 MB?"),
        ("What is 5 mW?", "What is 5 MW?"),
        ("What is Polish?", "What is polish?"),
        ("Who is WHO?", "Who is who?"),
        ("Do you ship to US?", "Do you ship to us?"),
        ("What is Co?", "What is CO?"),
        ("What does git add . do", "What does git add do"),
        ("Explain git add .", "Explain git add"),
        ("Explain cd ..", "Explain cd ."),
        ("What is $?", "What is $"),
        ("In JavaScript, what is ??", "In JavaScript, what is ?"),
        ("In Rust, what is println!", "In Rust, what is println"),
        ("In Java, what is a Long?", "In Java, what is a long?"),
        ("What does gg do in vim?", "What does GG do in vim?"),
        ("What does a do in vim?", "What does A do in vim?"),
        ("What does i do in vim?", "What does I do in vim?"),
        ("Translate to French: hello, how are you?", "Translate to French: how are you?"),
        ("How do you say thank you", "How do you say"),
        ("What is the French for please", "What is the French for"),
        ("Hello world in Rust", "World in Rust"),
        ("Hello Kitty prices", "Kitty prices"),
        ("Who sang Please Please Me?", "Who sang Please Me?"),
        ("Fix the punctuation in we are here!", "Fix the punctuation in we are here."),
        ('Is "Abc" equal to "abc"?', 'Is "abc" equal to "abc"?'),
        ('How long is "a  b"?', 'How long is "a b"?'),
        ("if x:\n    a()\n    b()", "if x:\n    a()\nb()"),
        ("?", "!"),
        ("👍", "👎"),
    ],
)
def test_meaning_is_kept(one, other):
    assert fold(one) != fold(other)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(min_size=1) | st.text("Hi, thanks?!.'\"`:\n\ud800A", min_size=1))
def test_any_text_folds_to_something_with_the_same_digits(text):
    folded = fold(text)
    assert folded
    assert [c for c in text if c in "0123456789"] == [c for c in folded if c in "0123456789"] or not text.isascii()
