"""Runs the user's `check` on a hit, within the lookup's deadline."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.waiting import Flow
from askonce._errors import AskonceError, ConfigError
from askonce._process.threads import WorkerPool
from askonce._request.attempt import Miss
from askonce._types.reasons import Reason
from askonce._types.reply import Reply

Check = Callable[[str, Reply], bool | Coroutine[Any, Any, bool]]
"""Given the question and the hit that it would get, says whether to serve it."""

MAX_CHECKS = 256  # at once; more are misses


class Checker:
    def __init__(self, check: Check, breaker: CircuitBreaker) -> None:
        if not callable(check):
            raise ConfigError("check must be a function of the question and the reply")
        self._check, self._breaker = check, breaker
        self._workers = WorkerPool(MAX_CHECKS)  # its own, so that a check that hangs cannot stop answers being saved

    def run(
        self, question: str, hit: Reply, seconds: float, loop: asyncio.AbstractEventLoop | None
    ) -> Flow[Miss | None]:
        """A miss, unless the check passes in time. An async check runs on the caller's `loop`, if it has one."""

        def call() -> object:
            verdict = self._check(question, hit)
            if not asyncio.iscoroutine(verdict):
                return verdict
            bounded = asyncio.wait_for(verdict, seconds + 1)  # cancels one that nobody waits for any more
            if loop is None:
                return asyncio.run(bounded)
            return asyncio.run_coroutine_threadsafe(bounded, loop).result()

        verdict, passed = self._workers.submit(call), False
        if verdict is None:
            return Miss(Reason.OVERLOADED, "check")
        yield verdict, seconds
        if not verdict.done():
            self._breaker.failed("check", AskonceError("no verdict within the deadline"))
            return Miss(Reason.TIMEOUT, "check")
        with self._breaker.guarding("check"):
            passed = bool(verdict.result())
        return None if passed else Miss(Reason.CHECK)
