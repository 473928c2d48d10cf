import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askonce import ModelError
from askonce._models.traffic import Batcher, RateLimiter
from tests.support.fakes import Clock


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 4)), max_size=40))
def test_the_limiter_refuses_only_what_would_overfill_a_minute(steps):
    clock, sent = Clock(), []
    limiter = RateLimiter(5, clock)
    for seconds, requests in steps:
        clock.advance(seconds)
        if sum(clock.now - then < 60 for then in sent) + requests <= 5:
            limiter.take(requests)
            sent += [clock.now] * requests
        else:
            with pytest.raises(ModelError, match="throttled"):
                limiter.take(requests)


@pytest.mark.parametrize("fails", [False, True])
def test_callers_who_find_no_free_lane_share_the_next_call(fails):
    calls, busy, go = [], threading.Event(), threading.Event()

    def call(texts):
        calls.append(list(texts))
        busy.set()
        go.wait()
        if fails and len(texts) > 1:
            raise ModelError("down")
        return [text.upper() for text in texts]

    batcher = Batcher(call, lanes=1, size=10)
    with ThreadPoolExecutor(6) as pool:
        first = pool.submit(batcher, ["first"])
        busy.wait()
        waiting = {letter: pool.submit(batcher, [letter]) for letter in "abcde"}
        while batcher._boarding is None or len(batcher._boarding[0]) < 5:
            time.sleep(0.005)
        go.set()
    assert first.result() == ["FIRST"]
    assert list(map(sorted, calls)) == [["first"], list("abcde")]
    for letter, future in waiting.items():
        assert isinstance(future.exception(), ModelError) if fails else future.result() == [letter.upper()]
    assert batcher(["after"]) == ["AFTER"]


def test_no_caller_gets_anothers_rows():
    def call(texts):
        assert len(texts) <= 5
        time.sleep(0.001)
        return list(texts)

    batcher = Batcher(call, lanes=2, size=5)
    jobs = [[f"{job}.{n}" for n in range(job % 8)] for job in range(200)]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(batcher, jobs)) == jobs
