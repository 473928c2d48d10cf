import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askonce._match.guard import conflict
from askonce._match.language import is_english, language
from askonce._match.normalize import normalize

PASSAGE = "The museum stands on the river and holds the city's collection of maps, clocks and ship models. " * 3


def between(one, other):
    return conflict(normalize(one), normalize(other))


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("antonym", "How do I enable MFA?", "How do I disable MFA?"),
        ("antonym", "how to turn mfa on", "How can I switch off MFA?"),
        ("antonym", "how do i enabel mfa", "how do i disbale mfa"),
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
        ("order", "How many cups are in a gallon?", "A cup is how many gallons?"),
        ("case", "What is Polish?", "What is polish?"),
        ("question", "When should I take omeprazole?", "Why should I take omeprazole?"),
        ("template", PASSAGE + "When does it open?", PASSAGE + "What does it cost?"),
    ],
)
def test_a_sure_difference_is_a_hard_conflict(kind, one, other):
    for found in (between(one, other), between(other, one)):
        assert (found.kind, found.hard) == (kind, True)


@pytest.mark.parametrize(
    ("kind", "one", "other"),
    [
        ("swap", "What if I miss my flight?", "What if I skip my flight?"),
        ("swap", "How do I use a gift card?", "How do I get a gift card?"),
        ("swap", "Is it an organ donor card?", "Is it an organic donor card?"),
        ("swap", "How do I use readline in Python?", "How do I use readlines in Python?"),
        ("swap", "Should I take iron or zinc?", "Should I take iron and zinc?"),
        ("detail", "What is the dose of ibuprofen?", "What is the dose of ibuprofen for children?"),
        ("tense", "Who is the president of France?", "Who was the president of France?"),
        ("modal", "Can I wash it by hand?", "Do I have to wash it by hand?"),
        ("person", "What is my address?", "What is your address?"),
        ("order", "Do you sell milk chocolate?", "Do you sell chocolate milk?"),
        ("order", "How do I install pip?", "How do I install with pip?"),
        ("order", "How do I pay my credit card?", "How do I pay by credit card?"),
        ("order", "How do I sign in to Google?", "How do I sign in with Google?"),
        ("order", "Can I get sick from the flu shot?", "Can I get the flu shot when sick?"),
        ("order", "What are the symptoms of diabetes?", "What is diabetes a symptom of?"),
        ("order", "Is fasting required before a blood test?", "Do I need a blood test before a fast?"),
        ("order", "How do I write a test for an async function?", "How do I write an async test for a function?"),
        ("order", "What if my train is late?", "What if I am late for my train?"),
        ("swap", "What is an iterator in Python?", "What is an iterable in Python?"),
        ("swap", "How do I use loads in the json module?", "How do I use load in the json module?"),
        ("swap", "How do I clean a window?", "how do i clean windows"),
        ("swap", "Is definately a word?", "Is definitely a word?"),
        ("tense", "Why did Python remove the GIL?", "Why will Python remove the GIL?"),
        ("person", "How do I track my orders?", "How do you track my orders?"),
        ("question", "Do I need vaccines for Kenya?", "Which vaccines do I need for Kenya?"),
    ],
)
def test_a_likely_difference_is_a_soft_conflict(kind, one, other):
    for found in (between(one, other), between(other, one)):
        assert (found.kind, found.hard) == (kind, False)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("How do I enable MFA?", "how to turn on 2fa"),
        ("Flights from Oslo to Rome", "Flights to Rome from Oslo"),
        ("How do I search my orders?", "How do I search for my orders?"),
        ("When should I get to the airport?", "When should I arrive at the airport?"),
        ("Why won't my card work?", "Why didn't my card work?"),
        ("Is 5 mg safe?", "is five milligrams safe"),
        ("Did Ann find Bo?", "Was Bo found by Ann?"),
        ("Do I need a visa for China?", "do i need a visa for china"),
        ("Why isn't my card working?", "Why does my card not work?"),
        ("I am still waiting on my card", "My new card has yet to arrive in the post"),
    ],
)
def test_a_rewording_is_no_conflict(one, other):
    assert between(one, other) is None


def test_a_conflict_names_the_words():
    found = between("Is 5 mg safe?", "Is 50 mg safe?")
    assert (found.asked, found.stored) == (("5",), ("50",))


WORDS = st.sampled_from(
    "how do i not to from by me my the a turn off it on one two 5 -r `x` ' \" . ? and or was paid Oslo us r é".split()
)


@settings(max_examples=300)
@given(st.text() | st.lists(WORDS).map(" ".join), st.lists(WORDS).map(" ".join))
def test_any_two_texts_get_a_verdict_and_a_changed_number_never_passes(one, other):
    conflict(one, other)
    assert conflict(one, one) is None
    assert conflict(f"{other} take 317 mg", f"{other} take 318 mg").hard


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("how do i chnage my pasword", "en"),
        ("lisinopril dosage", "en"),
        ("Is 50 μg of vitamin D too much?", "en"),
        ("Wie aktiviere ich die Anmeldung in zwei Schritten?", "de"),
        ("¿Cómo puedo cambiar mi contraseña?", "es"),
        ("Vorrei ascoltare The Sound of Silence domani mattina in cucina", "it"),
        ("ฉันจะเปลี่ยนรหัสผ่านได้อย่างไร", "th"),
        ("👍👍", None),
    ],
)
def test_language(text, code):
    assert is_english(text) == (code == "en")
    assert language(text) == code
