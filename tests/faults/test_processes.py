"""Several processes on one file."""

import random
import threading
import time

import pytest

from askonce._stores.embedded import database
from tests.faults.topics import answer, exit_code, fork, open_cache, served, start
from tests.support.graphs import small_graphs  # noqa: F401

TENANTS = ("acme", "globex", "initech")


@pytest.fixture(autouse=True)
def _patient_writers(monkeypatch):
    """SQLite keeps no queue, so on a busy machine one of many writers can wait long for its turn."""
    monkeypatch.setattr(database, "PATIENCE", 30)


def work(cache, seed, rounds):
    """Shares topics with everyone, and has one of its own whose fate it knows."""
    rng, own = random.Random(seed), f"own{seed}"
    hits = 0
    for _ in range(rounds):
        tenant, topic, roll = rng.choice(TENANTS), f"t{rng.randrange(150)}", rng.random()
        if roll < 0.03:
            cache.invalidate(tag=topic[-1], tenant=rng.choice([tenant, None]))
        elif roll < 0.06:
            assert cache.ask(f"about {own}", answer, tenant=tenant, tags=[own]).stored
            assert served(cache, own, tenant=tenant)
            assert cache.invalidate(tag=own) == 1
            assert not served(cache, own, tenant=tenant)
        else:
            right = [tenant, answer(topic)]
            question = f"{rng.choice(['about', 'concerning'])} {topic}"
            reply = cache.ask(question, lambda _, right=right: right, tenant=tenant, tags=[topic[-1]])
            assert reply.answer == right
            assert reply.hit or reply.stored or reply.not_stored in ("invalidated", "superseded"), reply
            hits += reply.hit
    assert hits
    assert cache.health().problems == {}


@pytest.mark.slow
@pytest.mark.usefixtures("small_graphs")
def test_eight_processes_some_forked_after_opening(tmp_path):
    def worker(cache, seed):
        together.wait(60)
        with cache or open_cache(path) as cache:
            work(cache, seed, 120)

    path, together = tmp_path / "cache.db", fork.Barrier(8)
    processes = [start(worker, None, seed) for seed in range(4)]
    with open_cache(path) as cache:
        work(cache, 8, 120)
        processes += [start(worker, cache, seed) for seed in range(4, 8)]
        work(cache, 9, 120)
        assert [exit_code(process) for process in processes] == [0] * 8
        work(cache, 10, 50)


def test_eight_processes_create_one_file_at_once(tmp_path):
    def create(topic):
        together.wait(60)
        with open_cache(path) as cache:
            assert cache.ask(f"about {topic}", answer).stored

    path, together = tmp_path / "new" / "cache.db", fork.Barrier(8)
    assert [exit_code(process) for process in [start(create, f"t{i}") for i in range(8)]] == [0] * 8
    with open_cache(path) as cache:
        assert all(served(cache, f"t{i}") for i in range(8))
        assert cache.stats().entries == 8


@pytest.mark.slow
@pytest.mark.usefixtures("small_graphs")
@pytest.mark.parametrize("in_memory", [False, True])
def test_a_fork_amid_busy_threads_leaves_no_lock_held(tmp_path, in_memory):
    def keep_busy(seed):
        rng = random.Random(seed)
        while not done.is_set():
            topic = f"t{rng.randrange(400)}"
            right.append(cache.ask(f"{rng.choice(['about', 'concerning'])} {topic}", answer).answer == answer(topic))

    def use(topic):
        assert cache.ask(f"about {topic}", answer).stored
        assert served(cache, topic)
        cache.close()

    done, right = threading.Event(), []
    with open_cache("memory://" if in_memory else tmp_path / "cache.db") as cache:
        threads = [threading.Thread(target=keep_busy, args=(seed,)) for seed in range(3)]
        for thread in threads:
            thread.start()
        try:
            for number in range(12):
                assert exit_code(start(use, f"child{number}")) == 0
        finally:
            done.set()
            for thread in threads:
                thread.join()
        use("parent")
    assert all(right)


def test_a_fork_waits_for_a_running_model(monkeypatch):
    """ONNX Runtime takes a process-wide lock for a moment of each run. Here that moment is long enough to fork in."""

    import onnxruntime  # only now, when askonce has turned its telemetry off

    def locking(*arguments):
        with lock:
            if not running.is_set():
                running.set()
                time.sleep(0.3)
            return run(*arguments)

    def use():
        assert not lock.locked()
        assert cache.ask("about rice", answer).stored
        assert served(cache, "rice")

    lock, running, run = threading.Lock(), threading.Event(), onnxruntime.InferenceSession.run
    with open_cache("memory://") as cache:
        monkeypatch.setattr(onnxruntime.InferenceSession, "run", locking)
        asking = threading.Thread(target=cache.ask, args=("about tea", answer))
        asking.start()
        assert running.wait(60)
        assert exit_code(start(use)) == 0
        asking.join()
        assert served(cache, "tea")


def test_processes_that_leave_without_atexit_are_counted(tmp_path):
    def serve_one(question):
        open_cache(tmp_path / "cache.db").ask(question, answer)

    for question in ["about tea", "concerning tea", "about tea"] * 4:
        assert exit_code(start(serve_one, question)) == 0
    with open_cache(tmp_path / "cache.db") as cache:
        stats = cache.stats()
    assert (stats.requests, stats.hits) == (12, 11)
