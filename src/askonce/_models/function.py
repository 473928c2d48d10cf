"""A plain function as an embedder."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from askonce._errors import ConfigError
from askonce._models.adapter import WINDOW, BaseEmbedder, fingerprint


class FunctionEmbedder(BaseEmbedder):
    """Calls `function(text)` for a vector, from several threads at once.

    The model is known by the vectors that it gives a few fixed sentences, unless `name` says which it is.
    `multilingual` is found out likewise. `window` is the number of tokens that the model reads, and `billed_as`
    its name in a price list, if calls cost money.
    """

    def __init__(
        self,
        function: Callable[[str], ArrayLike],
        *,
        name: str | None = None,
        multilingual: bool | None = None,
        window: int = WINDOW,
        billed_as: str | None = None,
    ) -> None:
        if inspect.iscoroutinefunction(function):
            raise ConfigError("embedder must not be async: it runs on a worker thread, under AsyncCache too")
        super().__init__("the embedder function", multilingual, window)
        self._function, self._given_name, self.billed_as = function, name, billed_as

    def _vectors(self, texts: list[str]) -> Sequence[Any]:
        return [self._function(text) for text in texts]

    def _name(self, probes: NDArray[np.float32]) -> str:
        return f"function:{self._given_name}" if self._given_name else f"function@{fingerprint(probes, 4)}"
