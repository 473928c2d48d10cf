"""Writes a new process's first counts and audits before it replies, since it may end without running `atexit`."""

from collections.abc import Callable

from askonce._engine.waiting import Flow
from askonce._process import forks
from askonce._process.threads import WorkerPool

FIRST_STEPS = 20  # a hit takes one and a miss two; a process that lives longer has its background work


class WriteThrough:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._workers = WorkerPool(FIRST_STEPS)
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        self._left = FIRST_STEPS

    @property
    def active(self) -> bool:
        return self._left > 0

    def stop(self) -> None:
        self._left = 0

    def run(self, write: Callable[[], None], spent: float = 0) -> Flow[None]:
        """Waits until `seconds` are spent. A failure is left for the background work to retry and report."""
        if not self.active:
            return
        self._left -= 1
        if (written := self._workers.submit(write)) is not None:
            yield written, max(self._seconds - spent, 0)
            if not written.done():
                self.stop()
