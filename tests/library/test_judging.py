"""What the cache asks of an application's own judge."""

import threading
import time

import pytest

from askonce import ConfigError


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


@pytest.mark.slow
def test_closing_leaves_a_slow_judge_s_backlog_to_the_built_in_one(plain, model):
    def judge(*texts):
        calls.append(texts)
        assert asked.wait(60)
        time.sleep(0.5)
        return True

    calls, asked = [], threading.Event()
    cache = plain(shadow=True, judge=judge)
    for _ in range(60):
        cache.ask("what is tea", model)
    asked.set()
    cache.close()
    assert 0 < len(calls) < 30
