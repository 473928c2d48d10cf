"""The learned rule, through the cache, on traffic whose right answers are known."""

import pytest

import askonce
from tests.learning.world import BagEmbedder, World


@pytest.mark.parametrize("common", [0, 2])
def test_easy_traffic_is_served_on_any_scale_of_similarity(bag, common):
    seen = World().play(bag(embedder=BagEmbedder(common)), 300)
    assert seen["semantic"] > 150
    assert seen["wrong"] == 0


@pytest.mark.slow
def test_an_easy_scope_licenses_nothing_in_a_hard_one(bag):
    cache, easy, hard = bag(), World(), World(fickle=0.3, seed=1)
    easy.play(cache, 200, tenant="easy")
    assert hard.play(cache, 300, tenant="hard")["wrong"] <= 5
    assert hard.share_served(cache, tenant="hard") == 0
    assert easy.share_served(cache, tenant="easy") > 0.7


def test_a_stricter_budget_for_a_call_serves_less(bag):
    cache, world = bag(), World()
    world.play(cache, 200)
    assert world.share_served(cache, max_wrong=0.00001) == 0
    assert world.share_served(cache) > 0.7


def test_audits_spare_the_first_hits_then_stay_rare_and_give_a_rate(bag):
    cache, world, hits = bag(), World(), 0
    while hits < 20:
        seen = world.play(cache, 1)
        hits += seen["semantic"] + seen["exact"]
        assert not seen["audit"]
    seen = world.play(cache, 400)
    assert 0.02 < seen["audit"] / (seen["audit"] + seen["semantic"]) <= 0.05
    rate = cache.stats().wrong
    assert (rate.audits, rate.wrong, rate.enough) == (seen["audit"], 0, False)
    assert rate.low == 0 < rate.high < 0.3


@pytest.mark.slow
def test_a_flood_of_exact_hits_is_audited_by_time(bag, clock):
    cache, world = bag(), World()
    question = world.question(0)

    def audits():
        return sum(cache.ask(question, lambda _: world.answer(0)).reason == "audit" for _ in range(3_000))

    assert 15 <= audits() <= 23
    assert audits() <= 2


@pytest.mark.slow
def test_a_scope_that_turns_hard_stops_being_served(bag):
    cache, world = bag(), World()
    world.play(cache, 200)
    world.fickle = 0.5
    world.play(cache, 400)
    assert world.share_served(cache) < 0.1
    assert cache.stats().wrong.wrong > 0


def test_what_was_learned_outlives_a_restart_and_reaches_replicas_but_not_another_embedder(bag, tmp_path):
    path, world = tmp_path / "c.db", World()
    replica = bag(path)
    with bag(path) as first:
        world.play(first, 200)
        question, audits = world.question(0), first.stats().wrong.audits
        risk = first.explain(question).risk
    assert audits > 0
    assert replica.stats().wrong.audits == audits
    for cache in (replica, bag(path)):
        assert cache.explain(question).risk == pytest.approx(risk, rel=1e-3)
    assert bag(path, embedder=BagEmbedder(1)).stats().wrong.audits == 0


@pytest.mark.slow
def test_what_was_learned_outlives_expiry(bag, clock):
    cache, world = bag(), World(fickle=0.3)
    world.play(cache, 250)
    clock.advance(86_401)
    assert cache.explain(world.question(0)).reason == "no_neighbour"
    assert world.play(cache, 150)["semantic"] == 0


def test_shared_state_holds_no_text(bag):
    cache, world = bag(), World(fickle=0.2)
    world.play(cache, 100, tenant="acme-corp")
    learned = b"".join(document.body for name, document in cache._engine.store.documents() if "learned" in name)
    assert len(learned) > 1_000
    assert not any(
        word.encode() in learned for words in (["acme-corp"], *world.asking, *world.saying) for word in words
    )


def test_a_changed_answer_goes_with_all_its_entries(bag):
    cache, world = bag(), World()
    world.play(cache, 200)
    old = world.saying[0][0]
    world.saying[0] = world.words(16)
    assert world.play(cache, 100, topics=[0])["wrong"] < 40
    assert not any(old in entry.answer for entry in cache._engine.store.scan())
    assert world.share_served(cache) > 0.5


def test_an_audit_of_an_exact_hit_removes_the_other_outdated_wordings(bag):
    cache, world = bag(), World()
    world.play(cache, 100)
    question, old = (
        next(entry.question for entry in cache._engine.store.scan() if "[0," in entry.answer),
        world.saying[0],
    )
    world.saying[0] = world.words(16)
    assert any(cache.ask(question, lambda _: world.answer(0)).reason == "audit" for _ in range(300))
    cache.stats()
    assert not any(old[0] in entry.answer for entry in cache._engine.store.scan())


@pytest.mark.slow
def test_one_answer_to_unrelated_questions_is_no_evidence(bag):
    cache, world = bag(), World(topics=12)
    stock = askonce.Answer("stock", text="A colleague from our specialist team will write to you shortly.")
    world.play(cache, 300, answer=lambda topic: world.answer(topic) if topic < 6 else stock)
    assert world.share_served(cache, topics=range(6, 12)) == 0
    assert world.share_served(cache, topics=range(6)) > 0.5


@pytest.mark.slow
def test_questions_that_get_no_answer_do_not_get_their_neighbours(bag):
    cache, world = bag(), World(topics=8)
    for topic in range(4):
        world.asking[topic + 4][:8] = world.asking[topic][:8]
    sorry = "Sorry, I couldn't find that."
    world.play(cache, 300, answer=lambda topic: world.answer(topic) if topic < 4 else sorry)
    assert world.share_served(cache, topics=range(4, 8)) < 0.25
    assert any(cache.explain(world.question(4)).detail == "unanswered" for _ in range(10))


@pytest.mark.parametrize("verdict", [False, None])
def test_a_judge_of_ones_own_overrules_the_built_in_unless_it_abstains(bag, verdict):
    cache, world = bag(judge=lambda question, fresh, stored: verdict), World()
    world.play(cache, 200)
    assert (world.share_served(cache) > 0.5) == (verdict is None)


def test_reports_teach_the_rule(bag):
    cache, world = bag(), World()
    world.play(cache, 200)
    probe = world.question(0)
    risks = [cache.explain(probe, max_wrong=1e-9).risk]
    for report in (cache.report_right, cache.report_wrong):
        for reply in [cache.lookup(world.question(1)) for _ in range(10)]:
            if reply.hit:
                report(reply.id)
        cache.stats()
        risks.append(cache.explain(probe, max_wrong=1e-9).risk)
    assert risks[1] < risks[0] < risks[2]
