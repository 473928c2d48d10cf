"""One slow or hostile request does not hold up the others."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import askonce
from tests.support.fakes import ScriptedEmbedder
from tests.support.proxy import running_proxy
from tests.support.proxy_upstream import running_upstream
from tests.support.waiting import until


@pytest.mark.slow
def test_identical_proxy_requests_do_not_wait_for_a_call_that_hangs():
    with running_upstream() as upstream, running_proxy(openai=upstream.url, embedder=ScriptedEmbedder()) as proxy:
        upstream.handler = lambda exchange: exchange.wait_for_hang_up()
        hanging = proxy.begin("What is tea?")
        until(lambda: upstream.seen)
        upstream.handler = upstream.answer
        with ThreadPoolExecutor(20) as pool:
            responses = list(pool.map(lambda number: proxy.ask("What is tea?", stream=number % 2 == 0), range(20)))
        assert {response.status for response in responses} == {200}
        assert not upstream.hung_up.is_set()
        hanging.close()


def test_a_slow_call_does_not_replace_a_newer_answer(plain, clock):
    cache = plain()
    slow = cache.lookup("what is tea")
    clock.advance(1)
    cache.ask("What is tea?", lambda _: "The newer answer.")
    clock.advance(1)
    assert cache.save(slow, "The older answer.").not_stored == "superseded"
    assert cache.lookup("what is tea").answer == "The newer answer."


@pytest.mark.parametrize("marks", ["\u0301" * 20_000 + "\u0316" * 20_000, "\u0301\u200b\u0316\uff9e" * 9_000], ids=len)
def test_stacked_marks_pass_through(plain, model, marks):
    cache = plain(screen=True)
    assert cache.ask("What is a" + marks, model).reason == "bypass"
    assert cache.ask("What is tea?", lambda _: "It is a" + marks).not_stored == "too_large"


def test_a_slow_check_is_a_miss_at_the_deadline(plain, model):
    release = threading.Event()
    cache = plain(deadline=1, max_wrong=0, check=lambda *_: release.wait(60))
    cache.ask("what is tea", model)
    late = cache.ask("what is tea", model)
    release.set()
    assert (late.hit, late.reason, late.detail, late.stored) == (False, "timeout", "check", True)
    assert until(lambda: cache.lookup("what is tea").answer) == late.answer


def test_a_slow_async_check_is_a_miss_at_the_deadline(plain, model):
    async def check(*_):
        await asyncio.Event().wait()

    async def twice(cache):
        return [await cache.ask("what is tea", model) for _ in range(2)][-1]

    late = asyncio.run(twice(plain(kind=askonce.AsyncCache, deadline=0.2, max_wrong=0, check=check)))
    assert (late.reason, late.detail) == ("timeout", "check")
