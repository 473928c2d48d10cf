"""The first repeat of a question, through the real cache and the real models."""

import pytest

import askonce
from tests.matching.pairs import LOOK_ALIKES, outcome
from tests.matching.test_passages import PASSAGE, TEMPLATES
from tests.support.fakes import never_audit


@pytest.fixture
def cache():
    with askonce.Cache("memory://", screen=False, deadline=30) as cache:
        yield never_audit(cache)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("How do I reset my password?", "How can I reset my password?"),
        ("How do I reset my password?", "What's the way to reset my password"),
        ("How do I reset my password?", "how to reset password"),
        ("How do I reset my password?", "Is there a way to reset my password?"),
        ("How do I reset my password?", "um how do i reset my pasword"),
        ("How do I enable MFA?", "What's the way to turn on MFA?"),
        ("How do I book a seat?", "I'd like to reserve a seat. How do I go about it?"),
        ("Does the hotel have a swimming pool?", "Is there a pool at the hotel?"),
        ("Is ibuprofen safe during pregnancy?", "is ibuprofen safe when pregnant"),
    ],
)
def test_a_rewording_hits(cache, a, b):
    assert outcome(cache, {"a": a, "b": b}).reason == "semantic"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        *LOOK_ALIKES,
        ("How do I enable MFA?", "How do I disable MFA?"),
        ("What if I miss my flight?", "What if I skip my flight?"),
        ("How do I round a number?", "How do I round a number up?"),
        ("How do I reset my password?", "How do I reset my router password?"),
        ("What is a for loop?", "What is a while loop?"),
        ("how to use with in python", "how to use as in python"),
        ("How do you say big in French?", "How do you say large in French?"),
        ("What is the index of an element?", "What is the element at an index?"),
        ("What is omeprazole used for?", "What is omeprazole used with?"),
        ("How do I apply a discount code?", "How do I apply for a discount code?"),
        ("How do I know if I have a concussion?", "What do I do if I have a concussion?"),
        ("What sizes does this dress come in?", "What size is this dress?"),
        ("Is Sunday delivery available?", "Do you deliver by Sunday?"),
        ("Who owns Twitter?", "Who owned Twitter?"),
        ("Can dogs eat grapes?", "Do dogs eat grapes?"),
        ("Who can see my posts?", "Who has seen my posts?"),
        ("What happens if I cancel?", "What happens if they cancel?"),
        ("What happens if I cancel my flight?", "What happens if my flight is cancelled?"),
        ("Can I transfer my ticket to a friend?", "Can a friend transfer a ticket to me?"),
        ("Is there a fee for only one transfer?", "Is there only a fee for one transfer?"),
        ("How do I speak to a manager?", "How do I speak like a manager?"),
        ("Can I cancel at any time?", "Can I cancel on time?"),
        ("How do I remove a user from a group?", "How do I remove a user and a group?"),
        ("What do I need to open an account?", "What account do I need to open?"),
        ("How do I refund a customer?", "How do customers get a refund?"),
        ("What does a nurse do?", "What does a nurse make?"),
        ("How do I write a will?", "How do I write?"),
        ("How do I turn right at a roundabout?", "How do I turn at a roundabout?"),
        ("Can I take aspirin for a headache?", "Can I take aspirin with a headache?"),
    ],
)
def test_a_near_miss_does_not(cache, a, b):
    assert not outcome(cache, {"a": a, "b": b}).hit


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Jak włączyć MFA?", "Jak mogę włączyć MFA?"),
        ("ร้านเปิดกี่โมง", "ร้านปิดกี่โมง"),
        ("word " * 300 + "one", "word " * 300 + "two"),
    ],
)
def test_what_the_embedder_cannot_read_gets_exact_hits_only(cache, a, b):
    assert outcome(cache, {"a": a, "b": b}).reason == "unreadable"
    assert outcome(cache, {"a": a, "b": a}).reason == "exact"


@pytest.mark.parametrize("template", TEMPLATES[::4])
def test_a_reworded_question_hits_over_the_same_passages_only(cache, template):
    def hits(passage, question):
        first = template.format(passage=PASSAGE, question="When does it open?")
        return outcome(cache, {"a": first, "b": template.format(passage=passage, question=question)}).hit

    assert hits(PASSAGE, "What time does it open?")
    assert not hits(PASSAGE, "What does it cost?")
    assert not hits(PASSAGE.replace("river", "harbour"), "When does it open?")


@pytest.mark.parametrize(
    ("stored", "answer", "asked"),
    [
        (
            "Is there a fee for a parcel over 50 lbs?",
            "Yes, parcels over 50 lbs cost $12 more.",
            "Is there a fee for a parcel over £50?",
        ),
        (
            "Can I take a tablet on the plane?",
            "Yes, a tablet can go in your cabin bag, in flight mode.",
            "Can I take a pill on the plane?",
        ),
        (
            "What is the mean of a Poisson distribution?",
            "The mean of a Poisson distribution is its rate.",
            "What is the definition of a Poisson distribution?",
        ),
        ("What is the cost of a Mac?", "A Mac costs from $599.", "What is the cost of macOS?"),
        (
            "Which customers have orders over 100?",
            "SELECT DISTINCT customer FROM orders WHERE total > 100;",
            "Which customers have over 100 orders?",
        ),
        (
            "How much notice do I need to give?",
            "You need to give one month's notice.",
            "How much notice do you need to give me?",
        ),
        (
            "Which customer has the highest revenue?",
            "SELECT name FROM customers ORDER BY revenue DESC LIMIT 1;",
            "Which customers have the highest revenue?",
        ),
    ],
)
def test_the_same_words_in_another_sense_order_or_number_miss(cache, stored, answer, asked):
    for said in (answer, "The answer to the first question."):
        assert cache.ask(stored, lambda _, said=said: said, context=said).stored
        assert not cache.lookup(asked, context=said).hit


def test_explain_gives_its_reasons_in_words(cache):
    cache.ask("How do I reset my password?", lambda _: "Choose Forgot password, and follow the link to reset it.")
    found = cache.explain("How do I reset my router password?")
    assert (found.reason, found.risk > found.max_wrong) == ("risky", True)
    assert any("It does not mention: router." in reason for reason in found.reasons)


@pytest.mark.parametrize("answer", ["See the help page.", "Yes, Maria Lopez is an architect in Madrid."])
def test_entries_on_other_subjects_do_not_make_a_near_miss_look_safer(cache, answer):
    cache.ask("Is Maria Lopez an architect?", lambda _: answer)
    alone = cache.explain("Is Maria Lopez becoming an architect?")
    for thing in ("card", "transfer", "password", "refund", "statement", "overdraft", "invoice", "subscription"):
        cache.ask(f"Where do I find my {thing}?", lambda _, thing=thing: f"Your {thing} is under Account in the app.")
    crowded = cache.explain("Is Maria Lopez becoming an architect?")
    assert (crowded.hit, crowded.risk) == (False, pytest.approx(alone.risk, rel=0.2))


def test_a_terse_answer_goes_to_a_rewording_with_the_same_terms(cache):
    cache.ask("What is the capital of Peru?", lambda _: "The capital of Peru is Lima.", context="atlas")
    assert cache.lookup("Can you tell me the capital of Peru?", context="atlas").reason == "semantic"
    assert not cache.lookup("What was the capital of Peru?", context="atlas").hit
