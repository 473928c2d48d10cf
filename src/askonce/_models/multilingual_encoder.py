"""paraphrase-multilingual-MiniLM-L12-v2, int8, on ONNX Runtime.

The graph takes one sequence's word vectors, so the word table (384 of the file's 471 MB) stays on disk.
"""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from askonce._errors import ModelError
from askonce._models import hub
from askonce._models.graph import GraphBuilder
from askonce._models.runtime import ModelSession
from askonce._models.unigram import UnigramTokenizer
from askonce._models.weights import Weights

_WIDTH = 384
_HEADS = 12
_HEAD = _WIDTH // _HEADS
_LAYERS = 12
_EPSILON = 1e-12
_WINDOW = 128  # tokens; the model was not trained past this
_MAX_CHARS = _WINDOW * 16  # no piece is longer than 16, so longer text is never tokenised
_RECENT = 256  # vectors kept, since the screen and then the search need the same one
_START, _END = 0, 2  # the ids of <s> and </s>


def _build(weights: Weights) -> ModelSession:
    """BERT, from the sums of word, position and type vectors to the last layer's states."""
    graph = GraphBuilder(weights, _EPSILON)
    hidden = graph.norm(graph.input("tokens", "float32", "n", _WIDTH), "embeddings.LayerNorm")
    for number in range(_LAYERS):
        layer = f"encoder.layer.{number}"
        query, key, value = (
            graph.heads(graph.dense(hidden, f"{layer}.attention.self.{part}"), _HEADS, _HEAD)
            for part in ("query", "key", "value")
        )
        attended = graph.mix(graph.scores(query, key), _HEAD**-0.5, value)
        hidden = graph.after_attention(attended, hidden, layer)
    return graph.session(hidden, "n", _WIDTH)


class _MultilingualModel:
    def __init__(self, tokenizer: Path, file: Path) -> None:
        self.tokens = UnigramTokenizer(tokenizer)
        weights = Weights(file)
        self.session = _build(weights)
        self.words = weights.rows("embeddings.word_embeddings.weight")
        positions = weights["embeddings.position_embeddings.weight"][:_WINDOW]
        self.places = positions + weights["embeddings.token_type_embeddings.weight"][0]
        self.recent_vector = lru_cache(_RECENT)(self.vector)

    def vector(self, text: str) -> NDArray[np.float32]:
        ids = [_START, *self.tokens(text[:_MAX_CHARS])[: _WINDOW - 2], _END]
        states = self.session.run({"tokens": self.words(ids) + self.places[: len(ids)]})
        total: NDArray[np.float32] = states.sum(axis=0)
        total /= np.sqrt(total @ total)
        return total


class MultilingualEncoder:
    """About fifty languages. Text past the window is embedded by its beginning; `reads` says when that would happen."""

    name = f"{hub.MULTILINGUAL.repo}@{hub.MULTILINGUAL.revision[:8]}/{_WIDTH}"
    multilingual = True
    local = True

    def __init__(self, models: str | None = None) -> None:
        self._models = models
        self._network: _MultilingualModel | None = None

    def load(self) -> None:
        self._network = hub.load(hub.MULTILINGUAL, self._models, _MultilingualModel)
        _shared[:] = [self]

    def reads(self, text: str) -> bool:
        if len(text) > _MAX_CHARS or not any(map(str.isalpha, text)):
            return False
        tokens = self._loaded().tokens
        ids = tokens(text)
        return 0 < len(ids) <= _WINDOW - 2 and tokens.unknown not in ids

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        network = self._loaded()
        return np.array([network.recent_vector(text[:_MAX_CHARS]) for text in texts], np.float32).reshape(-1, _WIDTH)

    def _loaded(self) -> _MultilingualModel:
        if self._network is None:
            raise ModelError(f"{hub.MULTILINGUAL.repo} is not loaded")
        return self._network


_shared: list[MultilingualEncoder] = []


def loaded_encoder() -> MultilingualEncoder | None:
    """The one that this process has loaded, if any. Like every model, it is shared by all caches in the process."""
    return _shared[0] if _shared else None
