"""A broken or slow part makes a miss, is counted and reported, and is used again when it is back."""

import dataclasses
import logging
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from askonce import ModelError, StoreError
from tests.support.internals import store_of
from tests.support.waiting import until


def fail(error):
    def failing(*_):
        raise error

    return failing


def test_hidden_store_error(plain, model, caplog):
    cache = plain()
    store_of(cache).nearest = fail(StoreError("no vector index"))
    replies = [cache.ask(f"question {number}", model) for number in range(3)]
    assert {(reply.reason, reply.detail, reply.stored) for reply in replies} == {("error", "search", True)}
    assert cache.health().problems == {"search": "no vector index"}
    assert cache.stats().errors == {"search": 3}
    assert caplog.text.count("no vector index") == 1
    assert cache.lookup("question 1").hit


def test_a_store_that_is_down_gives_misses_and_invalidate_says_so(plain, model, monkeypatch):
    cache = plain()
    cache.ask("what is tea", model)
    with monkeypatch.context() as down:
        for method in ("get", "epoch", "put", "invalidate"):
            down.setattr(store_of(cache), method, fail(StoreError("gone")))
        reply = cache.ask("what is tea", model)
        assert (reply.reason, reply.answer, reply.not_stored) == ("error", "This is answer 2.", "error")
        with pytest.raises(StoreError):
            cache.invalidate(tag="any")
    assert (cache.lookup("what is tea").hit, cache.health().status) == (True, "ok")


def test_a_locked_store_still_serves_and_the_asker_still_gets_an_answer(plain, model, tmp_path):
    with plain(tmp_path / "c.db") as patient:
        patient.ask("what is tea", model)
    cache = plain(tmp_path / "c.db", deadline=1)
    other = sqlite3.connect(tmp_path / "c.db", isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    assert cache.lookup("what is tea").hit
    assert cache.ask("what is coffee", model).not_stored == "error"
    other.close()


def test_long_input_crash(plain, embedder, model):
    cache, long = plain(), "word " * 100_000
    embedder.before = fail(ValueError("too long"))
    assert cache.ask(long, model).reason == "exact_only"
    assert (model.calls, cache.lookup(long).hit, cache.health().status) == ([long], True, "ok")


@pytest.mark.slow
def test_embedder_hang(plain, embedder, model, clock):
    cache, back, tries = plain(deadline=2), threading.Event(), []  # the store must keep this deadline too
    embedder.relate("question 0", "reworded", 0.99)
    embedder.before = lambda: tries.append(1) or back.wait()
    with ThreadPoolExecutor(5) as pool:  # together, so that the deadline is waited for once
        replies = list(pool.map(lambda number: cache.ask(f"question {number}", model), range(5)))
    replies += [cache.ask(f"question {number}", model) for number in range(5, 20)]
    assert all(reply.stored for reply in replies)
    assert (replies[0].reason, replies[0].detail) == ("timeout", "embedder")
    assert len(tries) == 5  # after which it is paused for two seconds
    assert cache.lookup("question 0").hit
    back.set()
    clock.advance(2)
    until(lambda: cache.lookup("reworded").hit)  # the entry has been given its vector
    assert cache.health().status == "ok"


@pytest.mark.parametrize("hangs", [False, True])
def test_embedder_fails_at_start_up(plain, embedder, model, clock, hangs):
    embedder.relate("what is tea", "define tea", 0.99)
    embedder.local, embedder.before = False, threading.Event().wait if hangs else fail(ModelError("429"))
    cache = plain()
    assert [cache.ask("what is tea", model).reason for _ in range(2)] == ["error", "exact"]
    assert list(cache.health().problems) == ["embedder"]
    embedder.before = lambda: None
    clock.advance(60)
    until(lambda: cache.lookup("define tea").hit)
    assert cache.health().status == "ok"


def test_a_broken_verifier_never_makes_a_hit(real):
    cache = real()
    cache.ask("What is your refund policy?", lambda _: "Refunds are given within 30 days of purchase.")
    rewordings = [
        "What's your policy on refunds?",
        "What are the rules for refunds?",
        "How do refunds work?",
        "Do you give refunds?",
        "Can I get my money back?",
    ]
    verified = next(each for each in rewordings if cache.explain(each).detail == "verified")
    cache._engine.models.verifier.logits = fail(RuntimeError("quotes the question"))
    reply = cache.lookup(verified)
    assert (reply.hit, reply.reason, reply.detail) == (False, "error", "verifier")
    assert cache.health().problems == {"verifier": "RuntimeError"}


def test_models_that_are_missing_leave_exact_hits_and_a_remedy(real, model, tmp_path):
    cache = real(models=str(tmp_path))
    assert [cache.ask("what is tea", model).hit for _ in range(2)] == [False, True]
    assert "askonce download" in cache.health().problems["embedder"]


def test_overload_skips_the_search_instead_of_queueing(plain, embedder, model):
    cache, stuck, free = plain(), [], threading.Event()
    embedder.before = lambda: stuck.append(1) or free.wait(60)
    with ThreadPoolExecutor(64) as pool:
        slow = pool.map(cache.lookup, [f"slow one {number}" for number in range(64)])
        until(lambda: len(stuck) == 64)
        reply = cache.ask("what is tea", model)
        free.set()
    assert (reply.reason, reply.stored) == ("overloaded", True)
    assert "overloaded" not in {each.reason for each in slow}


def test_self_installing_dependencies():
    script = """
import sys
sys.modules["redis"] = None
sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "os.system") and print("ran a program"))
import askonce
try:
    askonce.Cache("redis://127.0.0.1:1")
except ImportError as error:
    print(error)
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "'redis' extra" in printed
    assert "ran a program" not in printed


def test_a_script_that_never_closes_its_cache_keeps_its_counts(plain, tmp_path):
    script = "import askonce, sys; askonce.Cache(sys.argv[1], max_wrong=0).ask('what is tea', str.title)"
    subprocess.run([sys.executable, "-c", script, tmp_path / "c.db"], check=True)
    assert plain(tmp_path / "c.db").stats().requests == 1


def test_a_store_that_takes_no_writes_can_still_invalidate(plain, model):
    cache = plain()
    cache.ask("Why?", model, tags=["old"])
    store_of(cache).add_counts = fail(StoreError("full"))
    assert cache.invalidate(tag="old") == 1
    assert not cache.lookup("Why?").hit


def test_running_out_of_threads_is_a_miss(plain, model, monkeypatch):
    cache = plain()
    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "start", fail(RuntimeError("can't start new thread")))
        reply = cache.ask("Why?", model)
    assert (reply.answer, reply.reason) == ("This is answer 1.", "overloaded")
    assert cache.ask("Why?", model).stored


def test_another_librarys_message_stays_out_of_the_log_even_at_debug_level(plain, embedder, model, caplog):
    caplog.set_level(logging.DEBUG, "askonce")
    cache = plain()
    embedder.before = fail(RuntimeError("key dummy-key may not embed this"))
    assert cache.ask("what is tea", model).detail == "embedder"
    assert "in failing" in caplog.text
    assert "dummy-key" not in caplog.text


def test_a_damaged_answer_is_a_miss(plain, model):
    cache = plain()
    entry = store_of(cache).get(cache.ask("Why?", model).id, cache._engine.clock())
    store_of(cache).put(dataclasses.replace(entry, answer='"cut o'), 0)
    reply = cache.ask("Why?", model)
    assert (reply.answer, reply.reason, reply.detail) == ("This is answer 2.", "error", "store")
