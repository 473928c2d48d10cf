"""A writer is killed, and what it acknowledged still holds."""

import contextlib
import itertools
import os
import random
import signal
import sqlite3
import time

import pytest

from tests.faults.topics import answer, exit_code, fork, open_cache, served, start
from tests.support.fakes import Clock
from tests.support.graphs import graphs, small_graphs  # noqa: F401


def integrity(path):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA integrity_check").fetchall()


def write_for_ever(path, turn, older, pipe):
    """Reports each step before and after. A topic's tag is its own name."""
    rng, cache = random.Random(turn), open_cache(path)
    for number in itertools.count():
        if older and rng.random() < 0.25:
            topic = older.pop(rng.randrange(len(older)))
            pipe.send((topic, None))
            cache.invalidate(tag=topic)
            pipe.send((topic, False))
        else:
            older.append(topic := f"t{turn}x{number}")
            pipe.send((topic, None))
            assert cache.ask(f"about {topic}", answer, tags=[topic]).stored
            pipe.send((topic, True))
        if rng.random() < 0.1:
            cache.close()  # which folds the log into the file, and saves the index
            cache = open_cache(path)


def kill_at_random(rng, path, turn, older):
    """Whether each topic that the writer touched must be cached. None where it died in the middle."""
    reader, writer = fork.Pipe(duplex=False)
    process = start(write_for_ever, path, turn, older, writer)
    writer.close()
    steps = [reader.recv() for _ in range(rng.randrange(16))]
    time.sleep(rng.random() * (0.003 if steps else 0.03))
    process.kill()
    assert exit_code(process) == -signal.SIGKILL
    with reader, contextlib.suppress(EOFError):
        while True:
            steps.append(reader.recv())
    return dict(steps)


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.usefixtures("small_graphs")
def test_100_kills_lose_nothing_and_bring_nothing_back(tmp_path):
    rng, path, known, unchecked = random.Random(0), tmp_path / "cache.db", {}, {}
    for turn in range(100):
        unchecked |= kill_at_random(rng, path, turn, [topic for topic, kept in (known | unchecked).items() if kept])
        if turn % 3 == 0:  # otherwise the next writer has to recover, and may be killed at that
            with open_cache(path) as cache:
                for topic, kept in unchecked.items():
                    known[topic] = served(cache, topic)
                    assert kept in (None, known[topic]), topic
                assert cache.health().status == "ok"
            unchecked = {}
    kept = [topic for topic in known if known[topic]]
    assert min(len(kept), len(known) - len(kept)) > 40
    assert graphs(path)
    with open_cache(path) as cache:
        assert {topic: served(cache, topic) for topic in known} == known
        assert cache.stats().entries == len(kept)
        assert all(cache.invalidate(tag=topic) == 1 for topic in kept[::10])
    assert integrity(path) == [("ok",)]


def die_at_statement(number, armed):
    """Makes this process kill itself before its `number`th SQL statement, counted from when `armed` is filled."""
    connect, counter = sqlite3.connect, itertools.count()

    def step(_):
        if armed and next(counter) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(step)
        return connection

    sqlite3.connect = traced


@pytest.mark.slow
def test_non_atomic_write(tmp_path):
    def save(path, number):
        die_at_statement(number, armed := [])
        cache = open_cache(path, clock=clock)
        miss = cache.lookup("about tea", tags=["drinks", "hot"], ttl=60)
        armed.append(True)
        cache.save(miss, answer("tea"))

    clock, outcomes = Clock(), []
    for number in itertools.count():
        code = exit_code(start(save, path := tmp_path / f"{number}.db", number))
        with open_cache(path, clock=clock) as cache:
            outcomes.append(whole := served(cache, "tea"))
            assert cache.lookup("about tea").ttl == (60 if whole else None)
            assert cache.stats().entries == whole == cache.invalidate(tag=("drinks", "hot")[number % 2])
        if whole:
            break
        assert code == -signal.SIGKILL
    assert len(outcomes) > 5


@pytest.mark.slow
def test_a_store_whose_creation_was_cut_short_opens(tmp_path):
    def create(path, number):
        die_at_statement(number, [True])
        open_cache(path)

    for number in itertools.count():
        code = exit_code(start(create, path := tmp_path / f"{number}.db", number))
        with open_cache(path) as cache:
            assert cache.ask("about tea", answer).stored
        if code != -signal.SIGKILL:
            break
    assert (code, number > 20) == (0, True)
