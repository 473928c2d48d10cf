"""Threads that never keep a process alive, start when there is work and end when there is none."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from askonce._process import forks
from askonce._process.forks import PATIENCE_SECONDS

T = TypeVar("T")
_Job = tuple[Callable[[], Any], Future[Any]]

IDLE_SECONDS = 5
log = logging.getLogger("askonce")


def _start(name: str, target: Callable[..., None], *arguments: Any) -> bool:
    try:
        threading.Thread(target=target, args=arguments, name=name, daemon=True).start()
    except RuntimeError:  # the system's limit on threads, or the interpreter's end
        return False
    return True


class WorkerPool:
    """A pool that refuses work when full, since a queue would only turn overload into delay.

    `ThreadPoolExecutor` queues, and joins its threads at exit, where a hung embedder would hang the process.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[SimpleQueue[_Job]] = []
        self._threads = 0

    def submit(self, work: Callable[[], T]) -> Future[T] | None:
        with self._lock:
            if self._idle:
                inbox = self._idle.pop()  # the latest one, whose connections and caches are warm
            elif self._threads < self._limit:
                inbox = SimpleQueue()
                if not _start("askonce-worker", self._serve, inbox):
                    return None
                self._threads += 1
            else:
                return None
            future = Future[T]()
            inbox.put((work, future))
        return future

    def _serve(self, inbox: SimpleQueue[_Job]) -> None:
        while True:
            try:
                self._run(inbox.get(timeout=IDLE_SECONDS), inbox)
            except Empty:
                with self._lock:
                    if inbox in self._idle:
                        self._idle.remove(inbox)
                        self._threads -= 1
                        return

    def _run(self, job: _Job, inbox: SimpleQueue[_Job]) -> None:
        work, future = job
        result, failure = None, None
        try:
            result = work()
        except BaseException as error:
            failure = error
        with self._lock:
            self._idle.append(inbox)
        if failure is None:
            future.set_result(result)
        else:
            future.set_exception(failure)


class BackgroundTask:
    """Background work, done within `interval` seconds of each `request`."""

    def __init__(self, work: Callable[[], None], interval: float) -> None:
        self._work, self._interval = work, interval
        self._stopped = False
        forks.per_process(self._init_process)
        forks.pause(self)

    def _init_process(self) -> None:
        self.busy = threading.RLock()
        self._lock = threading.Lock()
        self._hurry = threading.Event()
        self._due = self._running = False

    def request(self, *, hurry: bool = False) -> None:
        if hurry:
            self._hurry.set()
        if self._due and self._running:
            return
        with self._lock:
            self._due = True
            if not self._running and not self._stopped:
                self._running = _start("askonce-task", self._serve)

    def run(self) -> None:
        """Do any requested work now, on this thread."""
        with self.busy:
            if self._due and not self._stopped:
                self._due = False
                self._work()

    def stop(self) -> None:
        """Start no more work, and give any that is under way a moment to end."""
        self._stopped = True
        self._hurry.set()
        if self.busy.acquire(timeout=PATIENCE_SECONDS):
            self.busy.release()

    def _serve(self) -> None:
        while True:
            self._hurry.wait(self._interval)
            self._hurry.clear()
            with self._lock:
                if self._stopped or not self._due:
                    self._running = False
                    return
            try:
                self.run()
            except Exception:
                log.exception("background work failed")
