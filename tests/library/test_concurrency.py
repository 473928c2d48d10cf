"""Requests at the same time, on threads and on an event loop."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from askonce import Answer, AsyncCache
from tests.faults.topics import exit_code, start
from tests.support.internals import store_of
from tests.support.proxy import running_proxy
from tests.support.proxy_upstream import running_upstream
from tests.support.waiting import followers, until


def at_once(count, work):
    barrier = threading.Barrier(count)

    def run(number):
        barrier.wait()
        return work(number)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def test_identical_misses_make_one_call(plain, model):
    def generate(question):
        until(lambda: followers(cache._engine) == 19)
        return model(question)

    cache = plain()
    replies = at_once(20, lambda _: cache.ask("what is tea", generate))
    assert [reply.answer for reply in replies] == ["This is answer 1."] * 20
    assert sum(reply.hit for reply in replies) == 19


def test_tenant_leak_while_a_call_is_in_flight(plain):
    cache, both_calling = plain(), threading.Barrier(2, timeout=30)

    def ask(number):
        return cache.ask("summarise our contract", lambda _: [f"for {number}", both_calling.wait()][0], tenant=number)

    assert [reply.answer for reply in at_once(2, ask)] == ["for 0", "for 1"]


def test_an_answer_that_is_not_stored_is_not_shared_and_makes_no_queue(plain):
    cache, first, rest = plain(), threading.Lock(), threading.Barrier(4, timeout=30)

    def ask(number):
        def generate(_):
            until(lambda: followers(cache._engine) == 4) if first.acquire(blocking=False) else rest.wait()
            return Answer(f"for {number}", store=False)

        return cache.ask("what is tea", generate).answer

    assert at_once(5, ask) == [f"for {number}" for number in range(5)]


def test_a_question_asked_again_inside_its_own_call_does_not_wait_for_itself(plain, model):
    cache = plain()
    assert cache.ask("what is tea", lambda question: cache.ask(question, model).answer).stored


def test_when_the_leader_is_cancelled_one_waiter_takes_over(plain, model):
    async def scenario():
        cache, calling = plain(kind=AsyncCache), asyncio.Event()

        async def hang(_):
            calling.set()
            await asyncio.Event().wait()

        async def answer(question):
            await asyncio.sleep(0.1)
            return model(question)

        leader = asyncio.create_task(cache.ask("what is tea", hang))
        await calling.wait()
        waiters = [asyncio.create_task(cache.ask("what is tea", answer)) for _ in range(10)]
        await asyncio.to_thread(until, lambda: followers(cache._engine) == 10)
        waiters.pop().cancel()
        leader.cancel()
        return await asyncio.gather(*waiters)

    assert {reply.answer for reply in asyncio.run(scenario())} == {"This is answer 1."}


@pytest.mark.parametrize("asked", ["what is tea", "define tea"])
def test_a_request_that_arrives_before_the_write_joins_it(embedder, asked):
    embedder.relate("what is tea", "define tea", 0.99)
    settings = {"embedder": embedder, "threshold": 0.9, "guard": False, "verifier": False}
    with running_upstream() as upstream, running_proxy(openai=upstream.url, **settings) as proxy:
        put = proxy.engine.store.put
        proxy.engine.store.put = lambda *args: time.sleep(0.2) or put(*args)
        first, second = proxy.ask("what is tea"), proxy.ask(asked)
    assert (second.hit, second.text) == (True, first.text)


def test_sync_differs_from_async(plain, embedder):
    embedder.relate("what is tea", "just over", 0.903).relate("what is tea", "just under", 0.897)
    script = ["what is tea", "just over", "just under", "what is tea", "just under", "something else"]

    def seen(replies, stats):
        return [(r.hit, r.reason, r.answer, r.id, r.similarity) for r in replies], stats.reasons, stats.hits

    async def awaited():
        async with plain(kind=AsyncCache) as cache:
            return seen([await cache.ask(question, str.title) for question in script], await cache.stats())

    cache = plain()
    expected = seen([cache.ask(question, str.title) for question in script], cache.stats())
    assert asyncio.run(awaited()) == expected
    assert [reply[0] for reply in expected[0]] == [False, True, False, True, True, False]


def test_the_async_cache_memoizes_checks_and_invalidates(plain, model):
    async def scenario():
        loop = asyncio.get_running_loop()

        async def check(question, reply):
            return asyncio.get_running_loop() is loop

        cache = plain(kind=AsyncCache, check=check)

        @cache.memoize(tags=["drinks"])
        async def answer(question):
            return model(question)

        assert await answer("what is tea") == await answer("What is tea?")
        assert await cache.invalidate(tag="drinks") == 1

    asyncio.run(scenario())


@pytest.mark.parametrize("slow", ["embedder", "store"])
def test_blocked_event_loop(plain, embedder, slow):
    """The slow part goes on only when the loop ticks, so a blocked loop would fail it."""
    cache, ticked = plain(kind=AsyncCache), threading.Event()

    def needs_a_tick():
        ticked.clear()
        assert ticked.wait(30)

    if slow == "embedder":
        embedder.before = needs_a_tick
    else:
        put = store_of(cache).put
        store_of(cache).put = lambda *args: needs_a_tick() or put(*args)

    async def scenario():
        asking = asyncio.create_task(cache.ask("what is tea", str.title))
        while not asking.done():
            ticked.set()
            await asyncio.sleep(0.01)
        return asking.result()

    reply = asyncio.run(scenario())
    assert (reply.reason, reply.stored, cache.health().status) == ("no_neighbour", True, "ok")


def test_forked_processes_that_each_serve_one_request_are_counted_and_audited(real, tmp_path):
    cache, answer = real(tmp_path / "cache.db"), "Choose Forgot password on the sign-in page and follow the link."
    cache.ask("How do I reset my password?", lambda _: answer)
    for _ in range(50):
        assert exit_code(start(cache.ask, "How can I reset my password?", lambda _: answer)) == 0
    stats = cache.stats()
    assert stats.requests == 51
    assert stats.wrong.audits > 0
