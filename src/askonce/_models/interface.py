"""What the cache needs of an embedder."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray


@runtime_checkable
class Embedder(Protocol):
    """Turns text into vectors. Safe across threads; a constructor does no I/O.

    One that costs money also has `billed_as`, its model's name in a price list, so that savings are net of it.
    """

    name: str
    """Model, revision and width, known once loaded. Vectors are compared only under one name."""

    multilingual: bool
    """Whether it reads languages other than English. Known once loaded."""

    local: bool
    """Whether `load` only downloads and reads a model, so that start-up should wait for it however long it takes."""

    def load(self) -> None:
        """Get ready, or raise. Called again after a failure."""

    def reads(self, text: str) -> bool:
        """Whether a vector would stand for the whole of this text: within the window, in a known language."""

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One finite unit vector a row."""
