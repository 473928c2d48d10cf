"""After a tenant or user is erased, no store and no export holds a readable trace, and nothing brings one back."""

import json
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest

import askonce
from askonce._files.rows import InputFile
from askonce._metrics import documents, reports, review
from askonce._protocols import plan
from askonce._protocols.chat import Chat
from askonce._protocols.headers import CallerIdentity
from askonce._stores.interface import MAX_EVENTS
from askonce._tools import export_format, transfer
from tests.support.databases import stored_bytes
from tests.support.entries import digest
from tests.support.fakes import Clock, ScriptedEmbedder, never_audit
from tests.support.internals import store_of

# How a request can name someone: the caller's own names, headers, the body, and the filter that erases them.
NAMINGS = {
    "tenant": lambda name: ({"tenant": name}, {}, {}, {"tenant": name}),
    "user": lambda name: ({"tenant": "acme"}, {"askonce-user": name}, {}, {"user": name}),
    "inner tenant": lambda name: ({"tenant": "acme"}, {"askonce-tenant": name}, {}, {"tenant": name}),
    "inner user": lambda name: ({"user": "app"}, {"askonce-user": name}, {}, {"user": name}),
    "body": lambda name: ({"tenant": "acme"}, {}, {"user": name}, {"tenant": "acme", "user": name}),
}


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def site(url, clock):
    """Opens a cache on the test's namespace."""
    namespace, embedder = f"t{uuid.uuid4().hex[:12]}", ScriptedEmbedder()
    with ExitStack() as stack:

        def site(**settings):
            options = {"embedder": embedder, "threshold": 0.9, "guard": False, "verifier": False, "screen": False}
            cache = askonce.Cache(url, namespace=namespace, clock=clock, deadline=30, **options, **settings)
            return never_audit(stack.enter_context(cache))

        site.embedder, site.namespace = embedder, namespace
        yield site


def chat(cache, question, naming):
    caller, headers, fields, _ = naming
    body = json.dumps({"model": "m", "messages": [{"role": "user", "content": question}], **fields}).encode()
    call = plan(Chat(), "https://api.openai.com", "/v1/chat/completions", headers, body, CallerIdentity(**caller))
    reply = cache._engine.begin(call.query)
    return reply if reply.hit else cache._engine.finish(reply, call.answer(f"Here is all about {question}."))


def live(site, cache, name, naming):
    """A miss, a semantic hit, a review and a report, each of which leaves a record."""
    site.embedder.relate(f"{name} stored", f"{name} reworded", 0.95)
    assert chat(cache, f"{name} stored", naming).stored
    hit = chat(cache, f"{name} reworded", naming)
    cache.report_wrong(hit.id)
    store = store_of(cache)
    review.note_verdict(store, next(event for event in store.events(5, hit.id) if event.kind == "hit"), right=False)
    cache.stats()


def export(cache):
    store, now = store_of(cache), cache._engine.clock()
    return [line.decode() for line in export_format.encode(transfer.export(store, now, transfer.Moved(), lambda: 0))]


def restore(cache, lines):
    records = export_format.decode(lines, InputFile(Path("x")))
    transfer.import_(store_of(cache), records, cache._engine.clock(), lambda: 0, replace_learning=True)


def everything(cache):
    store = store_of(cache)
    return repr([list(store.scan()), list(store.documents()), store.counts(), store.events(MAX_EVENTS)])


@pytest.mark.parametrize("kind", NAMINGS)
def test_nothing_readable_is_left_and_an_import_brings_nothing_back(site, url, kind):
    doomed, spared = (f"{fate}{uuid.uuid4().hex[:8]}" for fate in ("doomed", "spared"))
    cache, naming = site(), NAMINGS[kind]
    for name in (doomed, spared):
        live(site, cache, name, naming(name))
    backup, requests = export(cache), cache.stats().requests
    assert doomed.encode() in stored_bytes(url, site.namespace, everything(cache))

    assert cache.invalidate(**naming(doomed)[3]) == 1
    for _ in range(2):
        left = stored_bytes(url, site.namespace, everything(cache))
        assert (doomed.encode() in left, spared.encode() in left) == (False, True)
        assert doomed not in "".join(export(cache))
        assert everything(cache).count("reported/") == (2 if kind == "body" else 1)  # a shared answer's report stays
        assert cache.stats().requests == requests
        restore(cache, backup)
    assert not chat(cache, f"{doomed} stored", naming(doomed)).hit
    assert chat(cache, f"{spared} stored", naming(spared)).hit


def test_erasures_move_with_an_export_and_spare_what_came_after(site, clock):
    cache = site()
    cache.ask("Before?", lambda _: "Early.", tenant="acme")
    cache.ask("Tagged?", lambda _: "Outdated.", tags="prices")
    before = export(cache)
    cache.invalidate(tenant="acme")
    cache.invalidate(tag="prices")
    clock.advance(1)
    cache.ask("After?", lambda _: "Late.", tenant="acme")
    with askonce.Cache("memory://", max_wrong=0, clock=clock) as other:
        for lines in (export(cache), before):
            restore(other, lines)
        assert [entry.question for entry in store_of(other).scan()] == ["after"]


def test_a_backup_is_restored_after_the_cache_is_emptied(site):
    cache = site()
    cache.ask("What is tea?", lambda _: "A drink.", user="ann")
    backup = export(cache)
    cache.clear()
    restore(cache, backup)
    assert cache.lookup("What is tea?", user="ann").hit


def test_work_in_progress_on_another_replica_does_not_write_the_name_again(site, url, clock):
    if url == "memory://":
        pytest.skip("has no replicas")
    admin, replica = site(), site()
    with replica._engine.housekeeping.upkeep.busy:
        replica.ask("What is tea?", lambda _: "A drink.", tenant="doomed")
        slow, other = (replica.lookup(f"What is {drink}?", tenant="doomed") for drink in ("coffee", "cocoa"))
        admin.invalidate(tenant="doomed")
    for step in (lambda: None, lambda: replica.save(slow, "Another drink."), lambda: replica.save(other, "")):
        clock.advance(1)
        step()
        assert replica.stats().requests == 3
        assert "doomed" not in everything(admin)


def test_only_the_latest_reports_are_kept(store, monkeypatch):
    monkeypatch.setattr(documents, "PAGE_ROWS", 2)
    monkeypatch.setattr(reports, "OWNERS", documents.Table("reports", pages=1))
    for i in range(4):
        reports.bar(store, f"{digest('entry')}-{digest(i)}", i)
    assert [bool(reports.reported_entry(store, digest(i))) for i in range(4)] == [False, False, True, True]
    assert len(list(store.documents())) == 3


def test_history_goes_after_thirty_days(site, clock):
    cache = site(ttl=60)
    live(site, cache, "old", NAMINGS["tenant"]("acme"))
    clock.advance(31 * 86400)
    assert not [line for line in export(cache) if '"event"' in line]
    cache.lookup("Anything new?")
    cache.stats()
    assert [event.time for event in store_of(cache).events(5)] == [clock()]


def test_a_tag_that_only_a_hit_carried_invalidates_its_answer(site):
    cache = site()
    site.embedder.relate("shipping cost", "delivery cost", 0.95)
    cache.ask("Shipping cost?", lambda _: "Four euros.", tags=["a"])
    questions = ("Delivery cost?", "Shipping cost?")
    assert all(cache.lookup(question, tags=["b"]).hit for question in questions)
    cache.invalidate(tag="b")
    assert not any(cache.lookup(question, tags=["b"]).hit for question in questions)
    cache.ask("Shipping cost?", lambda _: "Five euros.", tags=["b"])
    assert [cache.lookup(question, tags=["b"]).answer for question in questions] == ["Five euros."] * 2


def test_a_slow_call_does_not_replace_a_newer_answer(site, clock):
    cache = site()
    slow = cache.lookup("Shipping cost?")
    clock.advance(1)
    cache.save(cache.lookup("Shipping cost?"), "Five euros.")
    clock.advance(1)
    assert cache.save(slow, "Four euros.").not_stored == "superseded"
    assert cache.lookup("Shipping cost?").answer == "Five euros."


def test_what_a_fast_clock_stored_is_never_served(site, clock):
    cache = site(ttl=60)
    site.embedder.relate("shipping cost", "delivery cost", 0.95)
    clock.advance(365 * 86400)
    cache.ask("Shipping cost?", lambda _: "Four euros.")
    for seconds in (-365 * 86400, 30 * 86400, 335 * 86400):
        clock.advance(seconds)
        assert not any(cache.lookup(question).hit for question in ("Shipping cost?", "Delivery cost?"))
        cache.stats()


def test_max_bytes_evicts_large_one_offs_before_what_earns_hits(site, clock):
    cache = site(max_bytes=100_000)
    for _ in range(2):
        cache.ask("What is tea?", lambda _: "A drink.")
    for i in range(12):
        clock.advance(1)
        assert cache.ask(f"Report {i}?", lambda _: "Long text. " * 2000).stored
        if i % 6 == 5:
            cache.stats()
            assert 70_000 < store_of(cache).size().bytes <= 100_000
    assert all(cache.lookup(question).hit for question in ("What is tea?", "Report 11?"))
    assert cache.ask("Everything?", lambda _: "Long text. " * 10_000).not_stored == "too_large"
