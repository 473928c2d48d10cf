"""How calls reach a model: within its quota, several texts at once, and over this process's own connections."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

from askonce._errors import ModelError
from askonce._models.adapter import check_count
from askonce._process.forks import PerProcess

SERVICE_LANES = 8


class RateLimiter:
    """A sliding-window limit on this process's requests a minute. It refuses at once instead of waiting."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        check_count("requests_per_minute", per_minute)
        self._per_minute, self._clock = per_minute, clock
        self._sent, self._lock = deque[float](), PerProcess(threading.Lock)

    def take(self, requests: int = 1) -> None:
        with self._lock():
            now = self._clock()
            while self._sent and now - self._sent[0] >= 60:
                self._sent.popleft()
            if len(self._sent) + requests > self._per_minute:
                raise ModelError(f"throttled: the embedder has had its {self._per_minute} requests_per_minute")
            self._sent.extend([now] * requests)


class Batcher:
    """Dynamic batching: calls go straight through up to a concurrency limit, and those that wait form one batch."""

    def __init__(self, call: Callable[[list[str]], Sequence[Any]], lanes: int, size: int) -> None:
        self._call, self._size = call, size
        self._lanes, self._lock = threading.Semaphore(lanes), threading.Lock()
        self._boarding: tuple[list[str], Future[Sequence[Any]]] | None = None

    def __call__(self, texts: list[str]) -> list[Any]:
        return [row for at in range(0, len(texts), self._size) for row in self._join_batch(texts[at : at + self._size])]

    def _join_batch(self, texts: list[str]) -> Sequence[Any]:
        with self._lock:
            if self._boarding is None or len(self._boarding[0]) + len(texts) > self._size:
                self._boarding = [], Future()
            batch, rows = boarding = self._boarding
            start = len(batch)
            batch.extend(texts)
        if start == 0:  # the batch's first caller makes the call
            with self._lanes:
                with self._lock:
                    if self._boarding is boarding:
                        self._boarding = None
                try:
                    rows.set_result(self._checked(batch))
                except BaseException as error:  # raised below, to every caller in the batch
                    rows.set_exception(error)
        return rows.result()[start : start + len(texts)]

    def _checked(self, batch: list[str]) -> Sequence[Any]:
        rows = self._call(batch)
        if len(rows) != len(batch):
            raise ModelError(f"the embedder gave {len(rows)} vectors for {len(batch)} texts")
        return rows
