"""A plain function as an embedder."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray


class FunctionEmbedder:
    multilingual = False
    local = False

    def __init__(self, function: Callable[[str], Sequence[float]]) -> None:
        self._function = function
        self.name = ""

    def load(self) -> None:
        self.name = f"function:{len(self._function('probe'))}"

    def reads(self, text: str) -> bool:
        return text.isascii() and len(text) < 1000

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = np.array([self._function(text) for text in texts], dtype=np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors
