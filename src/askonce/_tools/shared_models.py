"""Models that a rehearsal's caches share, so that none repeats another's work and a second core works ahead.

ONNX Runtime releases the GIL. Other threads here only fill caches of pure functions, so timing changes no result.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from askonce._models.interface import Embedder
from askonce._models.verifier import Logits, Verifier
from askonce._types.records import Vector

T = TypeVar("T")

REMEMBERED = 20_000  # texts
AHEAD, TOO_LATE = 32, 2  # rows before its turn at which work on a row is asked for, and given up


class RememberingEmbedder:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._vectors: dict[str, Vector] = {}
        self._loaded = False
        self.name, self.multilingual = embedder.name, embedder.multilingual
        self.local = True  # so that start-up waits for it

    def load(self) -> None:
        if not self._loaded:
            self._embedder.load()
            self.name, self.multilingual, self._loaded = self._embedder.name, self._embedder.multilingual, True

    def reads(self, text: str) -> bool:
        return self._embedder.reads(text)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if len(self._vectors) > REMEMBERED:
            self._vectors = {}  # not cleared, since another thread may be reading it
        vectors = self._vectors
        if new := [text for text in dict.fromkeys(texts) if text not in vectors]:
            vectors.update(zip(new, self._embedder.embed(new), strict=True))
        return np.array([vectors[text] for text in texts])


class SpeculativeVerifier(Verifier):
    """Most readings of a pair are followed by the reverse one, so it makes the two side by side."""

    def __init__(self, models: str | None, executor: Executor) -> None:
        super().__init__(models)
        self._executor = executor
        self._reverse: tuple[tuple[str, str] | None, Future[Logits | None]] = None, Future()

    def logits(self, premise: str, hypothesis: str) -> Logits | None:
        pair, reading = self._reverse
        begun = not reading.cancel()
        if pair != (premise, hypothesis):
            self._reverse = (hypothesis, premise), self._executor.submit(super().logits, hypothesis, premise)
        elif begun:
            return reading.result()
        return super().logits(premise, hypothesis)


def prefetched(items: Iterable[T], work: Callable[[T], object], executor: Executor) -> Iterator[T]:
    """The items, with `work` done on each beforehand if the executor gets to it in time. Its outcome is ignored."""
    window = deque[tuple[T, Future[object]]]()
    for item in items:
        window.append((item, executor.submit(work, item)))
        if len(window) > AHEAD:
            window[TOO_LATE][1].cancel()
            yield window.popleft()[0]
    yield from (item for item, _ in window)
