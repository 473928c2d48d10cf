"""What the embedders around other people's models share: checked vectors, a window, an identity, their languages."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from hashlib import shake_128
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askonce._errors import ConfigError, ModelError
from askonce._match import language

WINDOW = 256  # tokens, where the model's own is unknown: that of the smallest in common use

_PROBES = ("The dog is sleeping in the garden.", "How much money does this book cost?", "My train leaves very early.")
# Translations of the probes, in turn. They share no letters with them, so only meaning can pair them up.
_TRANSLATIONS = (
    "Собака спит в саду.",
    "这本书多少钱？",
    "私の電車はとても早く出発します。",
    "الكلب نائم في الحديقة.",
    "Сколько стоит эта книга?",
    "我的火车很早就出发。",
)
# Symbols and emoji, and for an English model other scripts: many tokenizers make one unknown token of them all.
_SYMBOL = re.compile("[\u2190-\u2bff\U0001f000-\U0001faff]")
_NOT_LATIN = re.compile("[^\0-\u024f\u2000-\u20cf]")
_LETTER = re.compile(r"[^\W\d_]")


class BaseEmbedder(ABC):
    """A subclass gives `_vectors`, and `_name` for the vectors that the probes got."""

    local = False

    def __init__(self, label: str, multilingual: bool | None, window: int) -> None:
        check_count("window", window)
        if not isinstance(multilingual, bool | None):
            raise ConfigError(f"embedder: multilingual must be true or false, not {multilingual!r}")
        self.name = self._label = label
        self.multilingual, self._ask_languages = bool(multilingual), multilingual is None
        # More tokens than real tokenizers make of prose: one for every three letters, and one for anything else.
        self._within_window = re.compile(rf"(?s)(?: ?(?:[A-Za-z]{{1,3}}|.)){{0,{window}}}+")
        self._width: int | None = None

    @abstractmethod
    def _vectors(self, texts: list[str]) -> Sequence[Any]:
        """The model's own vectors, for texts that are neither empty nor too long."""

    @abstractmethod
    def _name(self, probes: NDArray[np.float32]) -> str:
        """What tells this model from others of its width."""

    def load(self) -> None:
        probes = self._unit(_PROBES)
        if self._ask_languages:
            self.multilingual = all(
                np.argmax(probes @ self._unit([text])[0]) == turn % len(_PROBES)
                for turn, text in enumerate(_TRANSLATIONS)
            )
        language.load(self.multilingual)
        self._width = probes.shape[1]
        self.name = f"{self._name(probes)}/{self._width}"

    def reads(self, text: str) -> bool:
        if self._clip(text) != text or not _LETTER.search(text):
            return False
        if self.multilingual:
            return not _SYMBOL.search(text)
        return language.is_english(text) and not _NOT_LATIN.search(text)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if self._width is None:
            raise ModelError(f"{self._label} is not loaded")
        if not texts:
            return np.empty((0, self._width), np.float32)
        vectors = self._unit(texts)
        if vectors.shape[1] != self._width:
            raise ModelError(f"{self._label} gave a vector of {vectors.shape[1]} numbers after ones of {self._width}")
        if not vectors.any(axis=1).all():
            raise ModelError(f"{self._label} gave a vector of zeros")
        return vectors

    def _clip(self, text: str) -> str:
        within = self._within_window.match(text)
        assert within is not None
        return within[0]

    def _unit(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # Services refuse lone surrogates and blank text.
        rows = self._vectors([self._clip(text).encode(errors="replace").decode().strip() or "." for text in texts])
        try:
            vectors = np.asarray(rows, np.float64)
        except (TypeError, ValueError):
            vectors = np.empty(0)
        if vectors.ndim != 2 or len(vectors) != len(texts) or vectors.shape[1] < 2 or not np.isfinite(vectors).all():
            raise ModelError(f"{self._label} did not give one list of finite numbers for each text")
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        unit: NDArray[np.float32] = (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)
        return unit


def fingerprint(probes: NDArray[np.float32], size: int) -> str:
    """A random-hyperplane hash (SimHash) of the probes' vectors, in `size` bytes.

    Rounding noise seldom crosses a plane, and another model crosses half of them. More bytes tell closer relatives
    apart and bear less noise. Stores keep the result, so neither the planes nor the probes may ever change.
    """
    planes = np.frombuffer(shake_128(b"askonce").digest(8 * size * probes.size), np.uint8).reshape(8 * size, -1)
    return np.packbits((planes - 127.5) @ probes.ravel() > 0).tobytes().hex()


def check_count(name: str, value: object) -> None:
    if type(value) is not int or not 0 < value <= 10**9:
        raise ConfigError(f"embedder: {name} must be a whole number above 0, not {value!r}")
