"""The default embedder: all-MiniLM-L6-v2, int8, on ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from askonce._errors import ModelError
from askonce._match import language
from askonce._models import hub
from askonce._models.runtime import ModelSession, open_tokenizer

DEFAULT_EMBEDDER = hub.EMBEDDER.repo

_WIDTH = 384
_WINDOW = 256  # tokens; the model was not trained past this
_MAX_CHARS = _WINDOW * 16  # no readable text within the window is longer, so longer text is never tokenised
_UNKNOWN = 100  # the id of [UNK]


class _EmbeddingModel:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        self.tokens = open_tokenizer(tokenizer)
        self.session = ModelSession(weights)
        self.ones = np.ones((1, _WINDOW), np.int64)
        self.zeros = np.zeros((1, _WINDOW), np.int64)

    def vector(self, text: str) -> NDArray[np.float32]:
        ids = self.tokens(text[:_MAX_CHARS])
        del ids[_WINDOW - 1 : -1]
        inputs = {
            "input_ids": np.array([ids], np.int64),
            "attention_mask": self.ones[:, : len(ids)],
            "token_type_ids": self.zeros[:, : len(ids)],
        }
        total: NDArray[np.float32] = self.session.run(inputs)[0].sum(axis=0)
        total /= np.sqrt(total @ total)
        return total


class OnnxEmbedder:
    """English only. Text past the window is embedded by its beginning; `reads` says when that would happen."""

    name = f"{DEFAULT_EMBEDDER}@{hub.EMBEDDER.revision[:8]}/{_WIDTH}"
    multilingual = False
    local = True

    def __init__(self, models: str | None = None) -> None:
        self._models = models
        self._network: _EmbeddingModel | None = None

    def load(self) -> None:
        language.load(self.multilingual)
        self._network = hub.load(hub.EMBEDDER, self._models, _EmbeddingModel)

    def reads(self, text: str) -> bool:
        if len(text) > _MAX_CHARS or not language.is_english(text):
            return False
        ids = self._loaded().tokens(text)
        return 2 < len(ids) <= _WINDOW and _UNKNOWN not in ids

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        network = self._loaded()
        vectors = np.empty((len(texts), _WIDTH), np.float32)
        # One at a time: int8 scales are chosen per call, so in a batch each vector would depend on the others.
        for row, text in enumerate(texts):
            vectors[row] = network.vector(text)
        return vectors

    def _loaded(self) -> _EmbeddingModel:
        if self._network is None:
            raise ModelError(f"{DEFAULT_EMBEDDER} is not loaded")
        return self._network
