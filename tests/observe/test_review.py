import json
import random

import pytest

from askonce._dashboard.queue import give_verdict
from askonce._engine.feedback import Judgement
from askonce._files.pairs import read_pairs
from askonce._files.rows import InputFile
from askonce._metrics import review
from askonce._stores import make_store
from askonce._stores.interface import MAX_EVENTS
from askonce._types.records import Event
from tests.support.internals import flush, store_of


def history(site):
    flush(site.cache)
    return store_of(site.cache).events(MAX_EVENTS)


def everything_kept(site):
    """Apart from the entries."""
    return repr([history(site), list(store_of(site.cache).documents()), store_of(site.cache).counts()])


def test_a_reviewer_who_starts_with_the_worst_and_stops_early_gets_an_unbiased_rate():
    chance, store = random.Random(0), make_store("memory://", "default")
    risks = [chance.random() for _ in range(1_000)]  # the riskiest tenth are the wrong ones
    data = {"similarity": 0.9, "question": "b", "matched": "a"}
    hits = [
        Event(f"{n}", n, "hit", data=data | {"risk": risk, "lot": f"{chance.getrandbits(48):012x}"})
        for n, risk in enumerate(risks)
    ]
    for finished in range(16):
        batch = review.sample(store, hits)
        assert [hit.data["risk"] for hit in batch] == sorted((hit.data["risk"] for hit in batch), reverse=True)
        for hit in batch[: 3 if finished == 15 else None]:
            review.note_verdict(store, hit, right=hit.data["risk"] < 0.9)
    rate = review.reviewed_rate(store)
    assert rate.checked == 15 * review.BATCH
    assert rate.low < sum(risk >= 0.9 for risk in risks) / len(risks) < rate.high
    store.close()


def test_verdicts_outside_a_sample_leave_the_rate_alone(site):
    cache = site.open()
    for number in range(3):
        cache.report_wrong(site.reword(f"topic {number}", f"subject {number}").id)
    stats = cache.stats()
    assert (stats.reported_wrong, stats.reviewed.checked) == (3, 0)


def test_a_sample_that_loses_a_hit_counts_for_nothing(site):
    engine = site.open()._engine
    marked, _ = (site.reword("topic", "subject", tenant=tenant) for tenant in "ab")
    assert len(review.sample(engine.store, history(site))) == 2
    give_verdict(engine, marked.id, Judgement.WRONG_MATCH)
    site.cache.invalidate(tenant="b")
    assert review.reviewed_rate(engine.store).checked == 0


def test_one_verdict_on_a_repeated_hit_is_one_review(site):
    engine = site.open()._engine
    hits = [site.reword("topic", "subject") for _ in range(25)]
    review.sample(engine.store, history(site))
    give_verdict(engine, hits[0].id, Judgement.RIGHT)
    review.sample(engine.store, history(site))
    assert site.cache.stats().reviewed == review.Rate.of(0, 1)


def test_old_reviews_leave_the_rate(site):
    engine = site.open()._engine
    for question, judgement in (("subject", Judgement.WRONG_MATCH), ("theme", Judgement.RIGHT)):
        site.clock.advance(review.WINDOW + 1)
        site.reword("topic", question)
        (hit,) = review.sample(engine.store, history(site))
        give_verdict(engine, hit.id, judgement)
    assert review.reviewed_rate(engine.store) == review.Rate.of(0, 1)


def test_reviewed_hits_export_as_pairs_and_outlast_the_history(site, tmp_path):
    engine, server = site.open()._engine, site.serve()
    for asked, verdict in (('say "pay", please\\', "right"), ("how do i play", "match")):
        reply = site.reword("how do i pay", asked)
        assert server.request("POST", f"/dashboard/verdict?id={reply.id}&verdict={verdict}").status == 200
    site.cache.report_right(site.reword("what is a fee", "define a fee").id)
    assert site.ask("how do i play").reason == "reported"

    (tmp_path / "pairs.jsonl").write_bytes(server.request("GET", "/dashboard/pairs.jsonl").body)
    pairs = read_pairs(InputFile(tmp_path / "pairs.jsonl", "utf-8", None))
    assert [(pair.stored, pair.same) for pair in pairs] == [
        ("how do i pay", True),
        ("how do i pay", False),
        ("what is a fee", True),
    ]
    assert len(review.pairs(engine.store, events=[])) == 2


def test_reviewed_pairs_are_bounded(site, monkeypatch):
    monkeypatch.setattr(review, "MAX_PAIR_TEXT", 50)
    engine = site.open()._engine
    for number in range(5):
        give_verdict(engine, site.reword(f"topic {number}", f"subject {number}").id, Judgement.RIGHT)
    assert [pair["a"] for pair in review.pairs(engine.store, [])] == ["topic 2", "topic 3", "topic 4"]


@pytest.mark.parametrize("filter", [{"tenant": "acme"}, {"user": "u1"}, {"tenant": "acme", "user": "u1"}])
def test_invalidating_an_owner_removes_their_text(site, filter):
    engine = site.open()._engine
    give_verdict(engine, site.reword("walrus care", "walrus upkeep", tenant="acme", user="u1").id, Judgement.RIGHT)
    give_verdict(engine, site.reword("otter care", "otter upkeep", tenant="zenith", user="u2").id, Judgement.RIGHT)
    site.reword("walrus food", "walrus diet", tenant="acme", user="u1")  # not yet in the store's history
    site.cache.invalidate(**filter)
    assert "walrus" not in everything_kept(site)
    assert [pair["b"] for pair in review.pairs(engine.store, [])] == ["otter upkeep"]


def test_an_invalidation_reaches_history_that_another_worker_has_not_written_yet(site):
    admin, worker = site.open(), site.open()
    with worker._engine.housekeeping.upkeep.busy:
        site.reword("walrus care", "walrus upkeep", tenant="acme")
        site.reword("otter care", "otter upkeep", tenant="zenith")
        admin.invalidate(tenant="acme")
    assert "walrus" not in everything_kept(site)
    assert "otter upkeep" in everything_kept(site)


def test_a_verdict_that_races_an_invalidation_keeps_no_text(site):
    engine = site.open()._engine
    site.reword("walrus care", "walrus upkeep", tenant="acme")
    hit = next(event for event in history(site) if event.kind == "hit")
    site.cache.invalidate(tenant="acme")
    review.note_verdict(engine.store, hit, right=True)
    assert "walrus" not in everything_kept(site)


def test_screened_and_missed_text_is_never_kept(site, capsys):
    site.open(screen=True, emf=True)
    assert site.ask("My card is 4111 1111 1111 1111, is the walrus on it?").reason == "screen"
    site.ask("What does a walrus eat?")
    kept = everything_kept(site) + capsys.readouterr().out
    assert "walrus" not in kept
    assert "4111 1111" not in kept
    assert len(history(site)) == 1


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("verdict?id=nonsense&verdict=right", "reply's id"),
        (f"verdict?id={'0' * 32}&verdict=right", "left the history"),
        (f"verdict?id={'0' * 32}", "must be right"),
        ("purge", "a tag or an id"),
        ("purge?tag=", "a tag or an id"),
        ("purge?tag=help&tennant=acme", "a tag or an id"),
    ],
)
def test_a_bad_action_names_its_cause_and_deletes_nothing(site, path, cause):
    cache = site.open()
    site.ask("what is a fee", tags=["help"])
    response = site.serve().request("POST", f"/dashboard/{path}")
    assert (response.status, cache.stats().entries) == (400, 1)
    assert cause in json.loads(response.body)["error"]
