"""Counts what a paid embedder is sent, so that savings can be net of it."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from askonce._models.interface import Embedder
from askonce._request.usage import estimate_tokens


def metered(embedder: Embedder, count: Callable[[str, int], None]) -> Embedder:
    """An embedder is paid for if it has `billed_as`, the name of its model in a price list."""
    model = getattr(embedder, "billed_as", None)
    return embedder if model is None else _Metered(embedder, count, model)


class _Metered:
    def __init__(self, embedder: Embedder, count: Callable[[str, int], None], model: str) -> None:
        self._embedder, self._count, self._counter = embedder, count, f"tokens.embedding.input.{model}"
        self.name, self.multilingual, self.local = embedder.name, embedder.multilingual, embedder.local

    def load(self) -> None:
        self._embedder.load()
        self.name, self.multilingual = self._embedder.name, self._embedder.multilingual

    def reads(self, text: str) -> bool:
        return self._embedder.reads(text)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = self._embedder.embed(texts)
        self._count(self._counter, sum(map(estimate_tokens, texts)))  # the embedder's protocol reports no usage
        return vectors
