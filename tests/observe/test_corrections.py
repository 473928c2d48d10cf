"""Correcting an answer, and telling a wrong match from a wrong answer."""

import asyncio

import pytest

import askonce
from askonce import ConfigError
from askonce._engine.corrections import delete_outdated, overruling
from askonce._proxy.settings import Key
from tests.support.fakes import ScriptedEmbedder
from tests.support.internals import store_of
from tests.support.proxy import running_proxy

OLD, NEW = "Returns are accepted for 30 days.", "Returns are accepted for 60 days."
FIRST, SECOND, REWORDED = "How long can I return things?", "What is the return window?", "How long may I return things?"


def two_wordings(site, **options):
    """Both are stored with the old answer, and each is near enough to serve the other."""
    site.embedder.relate(FIRST, SECOND, 0.95).relate(FIRST, REWORDED, 0.99)
    misses = [site.cache.lookup(question, context={"model": "m"}, **options) for question in (FIRST, SECOND)]
    return [site.cache.save(miss, OLD) for miss in misses]


def served(site, *questions, **options):
    return [site.cache.lookup(question, context={"model": "m"}, **options).answer for question in questions]


def test_a_correction_covers_every_wording_on_every_replica_for_its_lifetime(any_site):
    site = any_site
    operator, _ = site.open(ttl=60), site.open(ttl=60)
    first, _ = two_wordings(site, tenant="acme")
    two_wordings(site, tenant="zenith")
    assert operator.correct(first.id, NEW, ttl=3600) == 2
    assert served(site, FIRST, SECOND, REWORDED, tenant="acme") == [NEW] * 3
    assert served(site, FIRST, tenant="zenith") == [OLD]
    site.clock.advance(3599)
    assert served(site, FIRST, REWORDED, tenant="acme", ttl=60) == [NEW] * 2
    site.clock.advance(2)
    assert served(site, FIRST, tenant="acme") == [None]


@pytest.mark.parametrize("cap", [{"max_entries": 10}, {"max_bytes": 10_000}])
def test_a_correction_outlasts_a_full_cache_which_keeps_to_its_cap(any_site, cap):
    site = any_site
    cache = site.open(**cap)
    cache.correct(site.ask(FIRST, OLD).id, NEW, ttl=3600)
    for number in range(25):
        site.clock.advance(1)
        for _ in range(2):
            site.ask(f"What is in aisle {number}?", f"Aisle {number} has shelves. " * 40)
        cache.stats()
    size = store_of(cache).size()
    assert size.entries <= cap.get("max_entries", 20)
    assert size.bytes <= cap.get("max_bytes", 20_000)
    assert served(site, FIRST) == [NEW]


def test_a_model_call_under_way_does_not_replace_a_correction(any_site):
    site = any_site
    cache = site.open()
    slow = cache.lookup(FIRST, context={"model": "m"})
    cache.correct(site.ask(FIRST, OLD).id, NEW)
    assert cache.save(slow, OLD).not_stored == "corrected"
    site.clock.advance(10 * 365 * 86400)
    assert served(site, FIRST) == [NEW]


def test_a_correction_is_never_audited_or_outdated(site):
    cache = site.open(threshold=None)
    cache.correct(two_wordings(site)[0].id, NEW)
    assert {site.ask(FIRST, OLD).reason for _ in range(300)} == {"exact"}
    for number in range(30):
        question = f"return period, wording {'abcdef'[number % 6]}{'uvwxy'[number % 5]}"
        site.embedder.relate(FIRST, question, 0.98)
        site.clock.advance(60)
        site.ask(question, "Nothing can be sent back at all.")
        cache.stats()
    assert served(site, FIRST, SECOND) == [NEW] * 2


def test_a_farther_answer_does_not_outvote_a_correction_and_only_it_can_be_outdated(site):
    cache = site.open(threshold=0.999)
    site.embedder.relate(FIRST, SECOND, 0.95)
    fixed, rival = site.ask(FIRST, OLD).id, site.ask(SECOND, "You have thirty days to return it.").id
    cache.correct(fixed, NEW)
    store, now = store_of(cache), site.clock()
    chosen = store.get(rival, now)
    for question, instead in ((FIRST, [fixed]), (SECOND, [])):
        neighbours = store.nearest(chosen.scope, site.embedder.name, site.embedder.vector(question), 5, now)
        assert [each.id for each in overruling(store, neighbours, chosen, now)] == instead
    assert [delete_outdated(store, id, now) for id in (fixed, rival)] == [0, 1]


def test_the_old_answer_is_not_stored_again_for_a_new_wording(site):
    cache = site.open()
    site.embedder.relate(FIRST, SECOND, 0.8)
    cache.correct(site.ask(FIRST, OLD, tags=["returns"]).id, NEW)
    assert not site.ask(SECOND, OLD).hit
    assert served(site, SECOND) == [NEW]
    assert cache.invalidate(tag="returns") == 2


def test_a_terse_answer_is_corrected_for_its_own_question_only(site):
    cache = site.open()
    shoes, _ = site.ask("Can I return shoes?", "Yes."), site.ask("Do you ship to Peru?", "Yes.")
    assert cache.correct(shoes.id, "No.") == 1
    assert served(site, "Can I return shoes?", "Do you ship to Peru?") == ["No.", "Yes."]


def test_a_correction_can_be_corrected_and_survives_a_late_report_and_an_export(site, tmp_path):
    cache = site.open()
    first, second = two_wordings(site)
    assert (cache.correct(first.id, "Never."), cache.correct(second.id, NEW)) == (2, 2)
    cache.report_wrong(first.id)
    assert site.run("export", "backup.jsonl").exit_code == 0
    site.store = str(tmp_path / "other.db")
    assert site.run("import", "backup.jsonl").exit_code == 0
    site.open()
    assert served(site, FIRST, SECOND, ttl=0) == [NEW] * 2


@pytest.mark.parametrize(
    ("old", "answer", "ttl", "cause"),
    [
        (OLD, " ", None, "blank"),
        (OLD, None, None, "blank"),
        (OLD, "a\0b", None, "NUL"),
        (OLD, object(), None, "JSON value"),
        (OLD, "x" * 2000, None, "max_entry_bytes"),
        (OLD, NEW, 0, "above 0"),
        (OLD, NEW, "1d", "number of seconds"),
        ({"days": 30}, NEW, None, "must be JSON"),
        ({"days": 30}, "[60]", None, "JSON object"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_bad_correction_names_its_cause_and_changes_nothing(site, old, answer, ttl, cause):
    cache = site.open(max_entry_bytes=1000)
    with pytest.raises(ConfigError, match=cause):
        cache.correct(site.ask(FIRST, old).id, answer, ttl=ttl)
    assert served(site, FIRST) == [old]


def test_the_async_cache_corrects_and_refuses_an_answer_that_has_gone():
    async def run():
        async with askonce.AsyncCache("memory://", embedder=ScriptedEmbedder(), verifier=False, deadline=30) as cache:
            reply = await cache.ask(FIRST, lambda _: {"days": 30})
            assert await cache.correct(reply.id, {"days": 60}) == 1
            assert (await cache.lookup(FIRST)).answer == {"days": 60}
            await cache.clear()
            with pytest.raises(ConfigError, match="no stored answer"):
                await cache.correct(reply.id, NEW)

    asyncio.run(run())


def test_a_tenants_key_corrects_only_its_own_answers(site):
    cache = site.open(max_wrong=0)
    ids = [site.ask(FIRST, OLD, tenant=tenant).id for tenant in ("acme", "zenith")]
    keys = [Key(tenant="acme", key="acme-key-0123456789")]
    with running_proxy(site.store, openai=site.serve().url, max_wrong=0, screen=False, keys=keys) as proxy:
        headers = {"authorization": "Bearer acme-key-0123456789"}
        statuses = [proxy.request("POST", "/askonce/correct", {"id": id, "answer": NEW}, headers).status for id in ids]
    assert statuses == [200, 404]
    assert [served(site, FIRST, tenant=tenant) for tenant in ("acme", "zenith")] == [[NEW], [OLD]]
    assert cache.stats().entries == 2


def test_reporting_an_exact_hit_stops_the_answer_in_any_words(any_site):
    site = any_site
    cache = site.open()
    reworded = cache.lookup(REWORDED, context={"model": "m"})
    first, _ = two_wordings(site)
    site.embedder.relate(FIRST, "Time limit on returns?", 0.95)
    cache.save(reworded, "You have 30 days to send things back.")
    cache.report_wrong(first.id)
    assert OLD not in served(site, SECOND)
    assert served(site, FIRST) == [None]
    site.ask(FIRST, NEW)
    assert served(site, FIRST) == [NEW]


@pytest.mark.parametrize(("cause", "left", "counted"), [("match", OLD, 1), ("answer", None, 0)])
def test_a_wrong_match_keeps_the_answer_and_a_wrong_answer_is_no_wrong_hit(site, cause, left, counted):
    cache = site.open()
    two_wordings(site)
    cache.report_wrong(site.ask(REWORDED).id, cause=cause)
    assert served(site, REWORDED, FIRST, SECOND) == [None, left, left]
    assert cache.stats().reported_wrong == counted


def test_a_slip_can_be_undone(any_site):
    site = any_site
    cache = site.open()
    two_wordings(site)
    hit = site.ask(REWORDED)
    cache.report_wrong(hit.id)
    cache.report_right(cache.lookup(REWORDED, context={"model": "m"}).id)  # another reply, so the report stands
    assert served(site, REWORDED) == [None]
    cache.report_right(hit.id)
    assert (served(site, REWORDED), cache.stats().reported_wrong) == ([OLD], 0)
