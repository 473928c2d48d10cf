import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askonce._match.normalize import normalize
from askonce._match.question import capitalised, parse
from askonce._match.vetoes import veto

PASSAGE = "The museum stands on the river and holds the city's collection of maps, clocks and ship models. " * 3

STORY = "There are 4 hens and 3 ducks in the yard. "


def between(one, other):
    return veto(*(parse(normalize(text), capitalised(text)) for text in (one, other)))


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("antonym", "How do I enable MFA?", "How do I disable MFA?"),
        ("antonym", "how to turn mfa on", "How can I switch off MFA?"),
        ("name", "how do i enabel mfa", "how do i disbale mfa"),
        ("antonym", "Can I cancel after shipping?", "Can I cancel before shipping?"),
        ("antonym", "How do I close my account?", "How do I reopen my account?"),
        ("antonym", "What causes hyperkalemia?", "What causes hypokalemia?"),
        ("antonym", "Wie aktiviere ich MFA?", "Wie deaktiviere ich MFA?"),
        ("negation", "Can I cancel after shipping?", "Can I not cancel after shipping?"),
        ("negation", "which foods are safe for dogs", "which foods arent safe for dogs"),
        ("number", "Is 5 mg safe?", "Is 50mg safe?"),
        ("number", "Can I take twenty five pills?", "Can I take 20 pills?"),
        ("unit", "How many grams in a teaspoon?", "How many grams in a tbsp?"),
        ("date", "Are you open on Monday?", "are you open sundays"),
        ("name", "What is the EU refund policy?", "What is the US refund policy?"),
        ("name", "What is hydroxyzine for?", "what is hydralazine for"),
        ("name", "What does sprintf do in C?", "What does snprintf do in C?"),
        ("code", "What does git branch -d do?", "What does git branch -D do?"),
        ("code", "What does json.load do?", "What does json.loads do?"),
        ("order", "Flights from Oslo to Rome", "Flights from Rome to Oslo"),
        ("order", "Convert 100 USD to EUR", "Convert 100 EUR to USD"),
        ("order", "Did Ann find Bo?", "Was Ann found by Bo?"),
        ("form", "What is Polish?", "What is polish?"),
        ("case", "How long for 5 Mb?", "How long does it take for 5 MB?"),
        ("grammar", "How do I apply a discount code?", "How do I apply for a discount code?"),
        ("grammar", "Who owns Twitter?", "Who owned Twitter?"),
        ("grammar", "Which customers have orders over 100?", "Which customers have over 100 orders?"),
        ("direction", "How long does a transfer to China take?", "When will money sent from China arrive?"),
        ("template", PASSAGE + "When does it open?", PASSAGE + "What does it cost?"),
        ("template", STORY + "How many hens are in the yard?", STORY + "How many hens and ducks are in the yard?"),
    ],
)
def test_a_sure_difference_is_vetoed(kind, one, other):
    for found in (between(one, other), between(other, one)):
        assert found.kind == kind


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("How do I enable MFA?", "how to turn on 2fa"),
        ("Flights from Oslo to Rome", "Flights to Rome from Oslo"),
        ("When should I get to the airport?", "When should I arrive at the airport?"),
        ("Why won't my card work?", "Why didn't my card work?"),
        ("Is 5 mg safe?", "is five milligrams safe"),
        ("Did Ann find Bo?", "Was Bo found by Ann?"),
        ("How long does a refund take?", "How long do refunds take?"),
        ("Why isn't my card working?", "Why does my card not work?"),
        ("I am still waiting on my card", "My new card has yet to arrive in the post"),
    ],
)
def test_a_rewording_is_not_vetoed(one, other):
    assert between(one, other) is None


def test_a_question_with_a_second_part_is_vetoed_one_way():
    both, one = "How do I drop a course and will I be refunded?", "How do I drop a course?"
    assert (between(both, one).kind, between(one, both)) == ("compound", None)


def test_a_veto_names_the_words():
    found = between("Is 5 mg safe?", "Is 50 mg safe?")
    assert (found.asked, found.stored) == (("5",), ("50",))


WORDS = st.sampled_from(
    "how do i not to from by me my the a turn off it on one two 5 -r `x` ' \" . ? and or was paid Oslo us r é".split()
)


@settings(max_examples=300)
@given(st.text() | st.lists(WORDS).map(" ".join), st.lists(WORDS).map(" ".join))
def test_any_two_texts_get_a_verdict_and_a_changed_number_never_passes(one, other):
    between(one, other)
    assert between(one, one) is None
    assert between(f"{other} take 317 mg", f"{other} take 318 mg")
