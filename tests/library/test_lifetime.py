"""How entries end: expiry, invalidation and the size cap."""

import uuid

import pytest

from askonce import Answer, ConfigError


def test_expired_entry_served(plain, embedder, model, clock):
    cache = plain(ttl=60)
    embedder.relate("asked", "nearest", 0.99).relate("asked", "runner up", 0.905)
    cache.ask("nearest", model)
    clock.advance(30)
    runner_up = cache.save(cache.lookup("runner up", max_wrong=0), "From the runner-up.")
    assert cache.lookup("asked").answer == "This is answer 1."
    clock.advance(31)
    assert cache.lookup("nearest").answer != "This is answer 1."
    assert cache.lookup("asked").answer == runner_up.answer


def test_sliding_ttl(plain, embedder, model, clock):
    cache = plain(ttl=60)
    embedder.relate("what is tea", "define tea", 0.99)
    cache.ask("what is tea", model)
    for step, question in ((20, "what is tea"), (20, "define tea"), (19, "what is tea")):
        clock.advance(step)
        reply = cache.ask(question, model)
        assert (reply.hit, reply.age + reply.ttl) == (True, 60)
    clock.advance(2)
    assert (cache.lookup("what is tea").hit, cache.lookup("define tea").hit) == (False, False)


@pytest.mark.parametrize(
    ("options", "answer", "ttl"),
    [
        ({}, {}, 100),
        ({"ttl": 500}, {}, 500),
        ({"ttl": 500}, {"ttl": 7}, 7),
        ({"tags": ["howto"]}, {}, 9000),
        ({"tags": ["howto"]}, {"tags": ["price"]}, 5),
        ({"tags": ["price"], "ttl": 500}, {}, 5),
        ({"ttl": float("inf")}, {}, None),
    ],
)
def test_the_shortest_ttl_that_was_asked_for_holds(plain, options, answer, ttl):
    cache = plain(ttl=100, tag_ttl={"price": 5, "howto": 9000})
    cache.ask("what is tea", lambda _: Answer("A drink.", **answer), **options)
    assert cache.lookup("what is tea").ttl == ttl


def test_a_call_with_a_ttl_gets_nothing_older(plain, embedder, model, clock):
    cache = plain()
    embedder.relate("what is tea", "define tea", 0.99)
    cache.ask("what is tea", model)
    clock.advance(120)
    assert not cache.lookup("define tea", ttl=60).hit
    assert cache.ask("what is tea", model, ttl=60).reason == "stale"
    assert cache.lookup("what is tea").answer == "This is answer 2."


def test_filters_combine_with_and(plain, model):
    cache = plain()
    for tenant in "ab":
        for user in "xy":
            cache.ask("what is tea", model, tenant=tenant, user=user, tags=[f"of-{user}"], source_version="1")
    assert cache.invalidate(tenant="a", tag="of-x") == 1
    assert cache.invalidate(user="y", source_version="2") == 0
    assert cache.invalidate(user="y", source_version="1") == 2
    assert cache.lookup("what is tea", tenant="b", user="x", source_version="1").hit
    for nothing in ({}, {"tenant": None}, {"id": "not an id"}):
        with pytest.raises(ConfigError):
            cache.invalidate(**nothing)
    assert cache.clear() == 1


@pytest.mark.parametrize(("early", "late"), [(["policy"], []), ([], ["policy"])])
def test_invalidation_races_a_write(plain, tmp_path, early, late):
    cache, other_process = plain(tmp_path / "c.db"), plain(tmp_path / "c.db")

    def slow(_):
        other_process.invalidate(tag="policy")
        return Answer("Thirty days.", tags=late)

    reply = cache.ask("what is the policy", slow, tags=early)
    assert (reply.answer, reply.not_stored) == ("Thirty days.", "invalidated")
    assert cache.ask("what is the policy", slow, tags=["other"]).stored == (not late)


def test_one_off_questions_do_not_push_out_an_entry_that_earns_hits(plain, model, clock):
    cache = plain(max_entries=20)
    for _ in range(3):
        cache.ask("the popular one", model)
    for number in range(100):
        clock.advance(1)
        cache.ask(f"one-off {number}", model)
    assert cache.stats().entries <= 20
    assert cache.lookup("the popular one").hit


def test_tables_keyed_by_number_or_uuid_hold_for_those_labels(plain, embedder, model):
    clinic = uuid.uuid4()
    cache = plain(tenant_max_wrong={clinic: 0}, tag_ttl={7: 5})
    embedder.relate("what is tea", "define tea", 0.99)
    cache.ask("what is tea", model, tenant=clinic, tags=[7])
    assert cache.lookup("define tea", tenant=clinic).reason == "exact_only"
    assert cache.lookup("what is tea", tenant=clinic).ttl == 5


def test_a_call_with_a_short_lived_tag_gets_nothing_older(plain, embedder, model, clock):
    cache = plain(tag_ttl={"prices": 60})
    embedder.relate("tell me about tea", "what does tea cost", 0.99)
    cache.ask("tell me about tea", model)
    assert cache.lookup("what does tea cost", tags=["prices"]).hit
    clock.advance(120)
    assert not cache.lookup("what does tea cost", tags=["prices"]).hit
    assert cache.lookup("tell me about tea", tags=["prices"]).reason == "stale"
    assert cache.lookup("tell me about tea").hit
