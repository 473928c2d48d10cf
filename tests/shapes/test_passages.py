import pytest

import askonce
from tests.shapes.site import ANSWER, PASSWORD, QUESTION, REFUNDS, REWORDED, SHIPPING, STORES, WARRANTY

FOUND = [SHIPPING, REFUNDS, PASSWORD]


def test_an_answer_is_served_wherever_the_passages_that_it_drew_on_are(desk):
    desk(passages=FOUND)
    assert desk(passages=FOUND[::-1]).reason == "exact"
    assert desk.finds(passages=[REFUNDS])
    assert desk.finds(REWORDED, passages=[WARRANTY, STORES, REFUNDS])
    assert not desk.finds()
    assert desk(passages=[SHIPPING, PASSWORD]).detail == "passages"


def test_an_answer_from_two_passages_needs_both(desk):
    desk(answer=f"{ANSWER} Shipping costs 4 euros.", passages=FOUND)
    assert desk.finds(passages=[REFUNDS, SHIPPING])
    assert not desk.finds(passages=[REFUNDS, PASSWORD])


def test_an_answer_with_no_visible_source_needs_the_very_same_passages(desk):
    desk(answer="About a week.", passages=FOUND)
    assert desk.finds(passages=FOUND[::-1])
    assert not desk.finds(passages=FOUND[:2])
    assert not desk.finds(passages=[*FOUND, STORES])


def test_a_question_about_all_the_passages_needs_the_very_same_ones(desk):
    desk("Summarise the refund policy.", passages=FOUND)
    assert not desk.finds("Summarise the refund policy.", passages=[*FOUND, STORES])


def test_a_changed_passage_makes_a_miss(desk):
    desk(passages=FOUND)
    assert not desk.finds(passages=[SHIPPING, REFUNDS.replace("5", "9"), PASSWORD])


@pytest.mark.parametrize(
    "added",
    [
        "Refunds take 14 business days.",
        "Update: the money now arrives after a month.",
        "We do not give refunds on any purchase.",
        "Refunds are never paid to a card, only by cheque.",
        "All sales are final, and no money is ever returned.",
        "Because of a fault at our bank, repayments are delayed by three weeks.",
        "Card repayments have been suspended until further notice.",
        "Money for returned goods reaches the card within ten working days.",
        "Rückerstattungen dauern jetzt vierzehn Tage und gehen nicht auf die Karte.",
    ],
)
def test_an_added_passage_that_contradicts_the_answer_makes_a_miss(desk, added):
    desk(passages=FOUND)
    assert not desk.finds(passages=[*FOUND, added])
    assert not desk.finds(REWORDED, passages=[added, REFUNDS])


@pytest.mark.parametrize(
    "citation",
    [
        "[2]",
        "[^2]",
        "【2†source】",
        "(2)",
        "(Source 2)",
        "[doc2]",
        "See document #2.",
        "The second passage says so.",
        "²",
    ],
)
def test_a_citation_by_position_is_served_only_where_it_points_to_the_same_passage(desk, citation):
    desk(answer=f"{ANSWER} {citation}", passages=FOUND)
    assert desk.finds(REWORDED, passages=FOUND)
    for moved in ([REFUNDS, SHIPPING, PASSWORD], [PASSWORD, SHIPPING, REFUNDS], [REFUNDS]):
        assert not desk.finds(passages=moved)
        assert not desk.finds(REWORDED, passages=moved)


def test_only_the_cited_position_counts(desk):
    desk(answer=f"{ANSWER} [2]", passages=FOUND)
    assert desk.finds(passages=[STORES, REFUNDS, SHIPPING])


def test_each_order_keeps_its_own_citations(desk):
    orders = {f"{ANSWER} [1]": [REFUNDS, SHIPPING], f"{ANSWER} [2]": [SHIPPING, REFUNDS]}
    for answer, passages in orders.items():
        assert not desk(answer=answer, passages=passages).hit
    assert [desk(answer="Unused.", passages=passages).answer for passages in orders.values()] == list(orders)


def test_positions_in_a_json_answer_count(desk):
    desk(answer={"answer": ANSWER, "sources": [2]}, passages=FOUND)
    assert not desk.finds(passages=[REFUNDS, SHIPPING, PASSWORD])


def test_a_score_counts_only_if_the_answer_repeats_it(desk):
    def found(distance):
        return [{"text": STORES, "distance": distance}]

    desk("Where is your shop?", "Our shop in Lisbon is 2.3 km away.", passages=found(2.3))
    desk("Can I park a bicycle?", "Yes, our shops have free parking.", passages=found(2.3))
    assert not desk.finds("Where is your shop?", passages=found(7.1))
    assert desk.finds("Can I park a bicycle?", passages=found(7.1))


def test_passages_in_context_stay_scope(desk):
    desk(context=f"Context:\n{REFUNDS}\n\n{SHIPPING}")
    assert not desk.finds(context=f"Context:\n{REFUNDS}")


@pytest.mark.parametrize("options", [{"passages": REFUNDS}, {"passages": [object()]}, {"history": ["hi"]}])
def test_bad_passages_or_history_are_refused(desk, options):
    with pytest.raises(askonce.ConfigError, match=next(iter(options))):
        desk(**options)


def test_only_digests_are_stored_and_they_outlast_a_restart(tmp_path):
    def opened():
        return askonce.Cache(tmp_path / "cache.db", prompt_variables=["Customer: (.*)"], deadline=60)

    with opened() as cache:
        cache.ask(QUESTION, lambda _: ANSWER, passages=FOUND, context="Customer: Zorblatt")
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert ANSWER.encode() in stored
    assert not any(word in stored for word in (b"Zorblatt", b"warehouse", b"store credit"))
    with opened() as cache:
        assert cache.lookup(QUESTION, passages=[REFUNDS], context="Customer: Ada").hit
        assert not cache.lookup(QUESTION, passages=[SHIPPING], context="Customer: Ada").hit
