"""What the cache asks of an application's own judge."""

import threading

import pytest

from askonce import ConfigError
from askonce._engine import judging
from tests.support.waiting import until


def test_an_async_judge_is_refused(plain):
    async def judge(question, fresh, stored):
        return False

    with pytest.raises(ConfigError, match="not an async one"):
        plain(judge=judge)


def test_a_verdict_that_is_no_boolean_is_a_fault_and_no_approval(plain, model):
    cache = plain(shadow=True, judge=lambda *_: "no")
    for _ in range(2):
        cache.ask("what is tea", model)
    assert cache.stats().errors == {"learning": 1}


def test_closing_leaves_a_slow_judge_s_backlog_to_the_built_in_one(plain, model, monkeypatch):
    monkeypatch.setattr(judging, "PATIENCE_SECONDS", 0)
    calls, release = [], threading.Event()
    cache = plain(shadow=True, judge=lambda *texts: calls.append(texts) or release.wait(60))
    for _ in range(5):
        cache.ask("what is tea", model)
    until(lambda: calls)
    (closing := threading.Thread(target=cache.close)).start()
    until(lambda: cache._engine.learning._judge._until < float("inf"))
    release.set()
    closing.join()
    assert len(calls) == 1
