"""Runs work that may hang or fail, so that the caller gets a result or a named cause in time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from askonce._engine.circuit_breaker import CircuitBreaker, Part
from askonce._engine.waiting import Flow
from askonce._errors import AskonceError
from askonce._process.threads import WorkerPool
from askonce._request.attempt import Miss
from askonce._types.reasons import Reason

T = TypeVar("T")

_inline = ContextVar("inline", default=False)


@contextmanager
def without_workers() -> Iterator[None]:
    """Within the block, this thread does its own work. That is quicker, and is only for work that cannot hang."""
    token = _inline.set(True)
    try:
        yield
    finally:
        _inline.reset(token)


class GaveUp(Exception):
    """The work was not done, for a reason that a reply can give."""

    def __init__(self, reason: Reason, part: Part | None = None) -> None:
        self.miss = Miss(reason, part)


class Deadline:
    """The time that one request has left, and the part that is spending it."""

    def __init__(self, seconds: float, breaker: CircuitBreaker) -> None:
        self._seconds, self.breaker = seconds, breaker
        self._end = time.monotonic() + seconds
        self.part: Part | None = None

    def left(self) -> float:
        return max(self._end - time.monotonic(), 0)

    def extend(self, seconds: float) -> None:
        self._end += seconds

    def using(self, part: Part) -> "_Using":
        """Within the block, the time is this part's, and so is the blame for an exception. Raises `GaveUp`."""
        if not self.left():
            raise GaveUp(Reason.TIMEOUT, part)
        if self.breaker.paused(part):
            raise GaveUp(Reason.ERROR, part)
        return _Using(self, part)

    def run(self, workers: WorkerPool, work: Callable[[], T]) -> Flow[T]:
        if _inline.get():
            return work()
        future = workers.submit(work)
        if future is None:
            raise GaveUp(Reason.OVERLOADED)
        yield future, self.left()
        if future.done():
            return future.result()
        part = self.part
        if part is not None:
            self.breaker.failed(part, AskonceError(f"no answer within {self._seconds:g} s"))
        raise GaveUp(Reason.TIMEOUT, part)


class _Using:
    """A class, since a search has half a dozen such blocks and `contextmanager` costs several times as much."""

    __slots__ = ("_deadline", "_outer", "_part")

    def __init__(self, deadline: Deadline, part: Part) -> None:
        self._deadline, self._part, self._outer = deadline, part, deadline.part

    def __enter__(self) -> None:
        self._deadline.part = self._part

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        deadline, part = self._deadline, self._part
        deadline.part = self._outer
        if error is None:
            if deadline.left():  # a late success must not hide a slow part
                deadline.breaker.worked(part)
        elif isinstance(error, Exception) and not isinstance(error, GaveUp):
            if deadline.left():  # otherwise `run` has counted it
                deadline.breaker.failed(part, error)
            raise GaveUp(Reason.ERROR, part) from error
