"""What stored answers do and do not prove, with the real models."""

import itertools
import random

import pytest

import askonce
from askonce._request.query import Query
from tests.learning.world import BagEmbedder
from tests.support.fakes import ScriptedEmbedder

CLOSING = "Open Settings, choose Account and press Close account. Any balance is paid out within 5 days."
RESETTING = "Choose Forgot password on the sign-in page, and follow the link that we email to you."
REFUNDING = "Unused items are refunded in full within 30 days of delivery."
DISCLAIMER = (
    "Always read the label, and keep to the stated terms. If problems persist, talk to a qualified adviser. "
    "This information is general and does not replace professional advice."
)
CLOSE_WORDINGS = [
    frame.format(action)
    for frame, action in itertools.product(
        ("How do I {}?", "I want to {}", "What are the steps to {}?", "Help me {} today", "Where can I {}?"),
        (
            "close my account",
            "delete my account",
            "shut down my account",
            "get rid of my account",
            "cancel my account for good",
            "terminate my account",
        ),
    )
]


def warm(cache, wordings, answer):
    for wording in wordings:
        cache._engine.preload(cache._engine.explain(Query(wording)), lambda: askonce.Answer(answer))


@pytest.mark.parametrize("max_wrong", [0.01, 0.2])
def test_crowded_near_miss(real, max_wrong):
    cache = real(max_wrong=max_wrong)
    warm(cache, CLOSE_WORDINGS, CLOSING)
    for asked in (
        "How do I reopen my account?",
        "How do I open my account?",
        "How do I verify my account?",
        "How do I close my wife's account?",
        "I want to not close my account",
        "Why did you close my account?",
        "How do I close 2 accounts?",
    ):
        assert not cache.lookup(asked).hit, asked
    assert cache.lookup("Help me close my account for good").answer == CLOSING


def test_loose_rewordings_hit_once_other_wordings_support_them(real):
    cache = real()
    warm(cache, ["How do I reset my password?"], RESETTING)
    warm(cache, ["What is your refund policy?"], REFUNDING)
    assert not cache.lookup("I forgot my login").hit
    assert not cache.lookup("Can I get a refund?").hit
    warm(cache, ["I forgot my password", "I can't remember my login details", "I lost my login"], RESETTING)
    warm(cache, ["Do you give refunds?", "Can I get my money back?", "I want a refund for my order"], REFUNDING)
    assert cache.lookup("I forgot my login").answer == RESETTING
    assert cache.lookup("Can I get a refund?").answer == REFUNDING
    assert cache.stats().wrong.audits == 0


def test_a_hard_conflict_needs_evidence_about_that_very_difference(real):
    cache = real()
    answer = "The switch for alerts is under Settings, then Notifications."
    warm(cache, ["How do I enable alerts?", "Where do I enable alerts in the app?", "I want to enable alerts"], answer)
    assert cache.explain("I want to disable alerts").reason == "guard"
    warm(cache, ["Where do I disable alerts in the app?"], answer)
    assert cache.explain("I want to disable alerts").reason != "guard"
    assert cache.explain("I want to not enable alerts").reason == "guard"


def test_answers_that_differ_in_a_number_excuse_nothing(real):
    cache = real()
    warm(cache, ["I want the fee for sending 5 parcels"], "The fee for that many parcels is $20 in all.")
    warm(cache, ["What is the fee for sending 50 parcels abroad?"], "The fee for that many parcels is $90 in all.")
    assert not cache.lookup("I want the fee for sending 50 parcels").hit


def test_a_near_miss_does_not_hide_a_true_rewording(real):
    cache = real()
    warm(cache, ["How do I convert 100 USD to EUR?"], "Multiply the dollars by the day's euro rate.")
    warm(cache, ["What's the way to convert 100 EUR into USD?"], "Divide by the rate, and you have your total.")
    assert cache.lookup("How do I convert 100 EUR to USD?").answer == "Divide by the rate, and you have your total."


@pytest.mark.parametrize("seed", range(2))
def test_filled_in_templates_are_different_answers(real, seed):
    cache = real()
    rows = [
        (wording.format(drug + group), f"The typical dose of {drug}{group} is {dose} mg once a day. {DISCLAIMER}")
        for drug in ("cetirizine", "loratadine", "omeprazole")
        for group, dose in (("", 10), (" for children", 5), (" in kidney disease", 5))
        for wording in ("What is the dose of {}?", "Dosage of {}", "What is the recommended amount of {}?")
    ]
    random.Random(seed).shuffle(rows)
    for question, answer in rows:
        assert cache.ask(question, lambda _, answer=answer: answer).answer == answer


def test_a_crowd_does_not_answer_for_what_all_of_it_says_and_the_question_leaves_out(real):
    cache = real()
    wordings = ["What is the aspirin dose for children?", "How much aspirin can children take?", "Kids' aspirin amount"]
    warm(cache, wordings, "The dose of aspirin for children is set by a doctor.")
    assert not cache.lookup("What amount of aspirin can I take?").hit


def test_a_shared_disclaimer_makes_no_crowd(real):
    cache = real()
    for question, answer in (
        ("How do I pause my plan?", "Use the calendar."),
        ("Can I cancel my order?", "Only before packing."),
        ("How do I change an order?", "Write to the warehouse."),
    ):
        warm(cache, [question], f"{answer} {DISCLAIMER}")
    assert not cache.lookup("How do I cancel my plan?").hit


def test_wrong_hit_cannot_be_corrected(real, tmp_path):
    asked = "Help me close my account for good"
    with real(tmp_path / "c.db") as cache:
        warm(cache, CLOSE_WORDINGS, CLOSING)
        wrong = cache.lookup(asked)
        assert wrong.hit
        cache.report_wrong(wrong.id)
        assert not cache.lookup(asked).hit
    cache = real(tmp_path / "c.db")
    assert not cache.lookup(asked).hit
    assert cache.lookup("How can I close my account?").hit
    assert cache.invalidate(id=wrong.id) == 1


def test_a_translation_is_served_once_several_wordings_agree_unless_a_number_differs(real):
    embedder = ScriptedEmbedder()
    embedder.multilingual = True
    asked, other = "How can I change my password?", "How can I change my 2 passwords?"
    wordings = ["Wie kann ich mein Passwort ändern?", "Wie ändere ich mein Kennwort?", "Wo ist das mit dem Passwort?"]
    for text in (*wordings, other):
        embedder.relate(asked, text, 0.999 if text == other else 0.9)
    cache = real(embedder=embedder, cross_language=True, verifier=False)
    warm(cache, wordings[:1], "Öffnen Sie die Einstellungen.")
    assert not cache.lookup(asked).hit
    warm(cache, wordings[1:], "Öffnen Sie die Einstellungen.")
    assert (cache.lookup(asked).hit, cache.lookup(other).hit) == (True, False)


@pytest.mark.parametrize("cross_language", [False, True])
def test_another_language_is_served_only_on_request(real, cross_language):
    embedder = BagEmbedder(common=9)
    embedder.multilingual = True
    cache = real(embedder=embedder, threshold=0.9, guard=False, verifier=False, cross_language=cross_language)
    warm(cache, ["Wie kann ich mein Passwort ändern?"], "Öffnen Sie die Einstellungen.")
    assert cache.lookup("How can I change my password?").hit == cross_language
    assert cache.lookup("Wie ändere ich denn mein Passwort?").hit
