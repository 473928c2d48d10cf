"""Runs work that may hang or fail, so that the caller gets a result or a named cause in time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from askonce._engine.circuit_breaker import CircuitBreaker, Part
from askonce._engine.waiting import Flow
from askonce._errors import AskonceError
from askonce._process.threads import WorkerPool
from askonce._request.attempt import Miss
from askonce._types.reasons import Reason

T = TypeVar("T")


class GaveUp(Exception):
    """The work was not done, for a reason that a reply can give."""

    def __init__(self, reason: Reason, part: Part | None = None) -> None:
        self.miss = Miss(reason, part)


class Deadline:
    """The time that one request has left, and the part that is spending it."""

    def __init__(self, seconds: float, breaker: CircuitBreaker) -> None:
        self._seconds, self._breaker = seconds, breaker
        self._end = time.monotonic() + seconds
        self._part: Part | None = None

    def left(self) -> float:
        return max(self._end - time.monotonic(), 0)

    def extend(self, seconds: float) -> None:
        self._end += seconds

    @contextmanager
    def using(self, part: Part) -> Iterator[None]:
        if not self.left():
            raise GaveUp(Reason.TIMEOUT, part)
        if self._breaker.paused(part):
            raise GaveUp(Reason.ERROR, part)
        outer, self._part = self._part, part
        try:
            yield
        except GaveUp:
            raise
        except Exception as error:
            if self.left():  # otherwise `run` has counted it
                self._breaker.failed(part, error)
            raise GaveUp(Reason.ERROR, part) from error
        else:
            if self.left():  # a late success must not hide a slow part
                self._breaker.worked(part)
        finally:
            self._part = outer

    def run(self, workers: WorkerPool, work: Callable[[], T]) -> Flow[T]:
        future = workers.submit(work)
        if future is None:
            raise GaveUp(Reason.OVERLOADED)
        yield future, self.left()
        if future.done():
            return future.result()
        part = self._part
        if part is not None:
            self._breaker.failed(part, AskonceError(f"no answer within {self._seconds:g} s"))
        raise GaveUp(Reason.TIMEOUT, part)
