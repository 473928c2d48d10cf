"""One flow serves threads and event loops: it yields what it waits for, and a driver does the waiting."""

import asyncio
from collections.abc import Generator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

Flow = Generator[tuple[Future[Any], float | None], None, T]
"""Yields a future and the longest wait for it, in seconds. Once resumed, it asks the future whether it is done."""


def drive(flow: Flow[T]) -> T:
    try:
        while True:
            future, timeout = next(flow)
            with suppress(TimeoutError):
                future.exception(timeout)
    except StopIteration as end:
        result: T = end.value
        return result
    finally:
        flow.close()


async def adrive(flow: Flow[T]) -> T:
    try:
        while True:
            await wait_for(*next(flow))
    except StopIteration as end:
        result: T = end.value
        return result
    finally:
        flow.close()


async def wait_for(future: Future[Any], timeout: float | None) -> None:
    # Not `wrap_future`: several requests can share a future, and one that is cancelled must not cancel it.
    loop, done = asyncio.get_running_loop(), asyncio.Event()

    def wake(_: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(done.set)

    future.add_done_callback(wake)
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            await done.wait()
