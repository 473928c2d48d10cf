"""Small text classifiers: a convolution over static word vectors, pooled, with one hidden layer (Kim, 2014).

The word vectors are distilled from all-MiniLM-L6-v2. `python -m training.screen` writes the weights.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

WEIGHTS = files(__package__) / "weights.npz"
MARKS = ("<edge>", "<unknown>", "<code>", "<quote>")  # the first rows of the vocabulary
EDGE, UNKNOWN = 0, 1
VECTOR_SCALE = 1 / 32  # of the stored integers

_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]{1,200}`", re.S)
_QUOTE = re.compile(r"""["“][^"“”\n]{1,400}["”]|(?<!\w)['‘][^\n]{1,120}?'(?!\w)""")
# The weights were trained on this split, so it cannot be that of `_match/tokens.py`.
_TOKEN = re.compile(r"<code>|<quote>|[^\W\d_]+|\d+(?:[.,:]\d+)*|[$£€%,:=(]|[.?!;\n][\s.?!;]*")
_SAME = {"£": "$", "€": "$"}

Floats = NDArray[np.float32]


def tokenize(text: str) -> list[str]:
    """Words in lower case, without apostrophes. Code and quotations are what a text is about, so each is one mark."""
    text = text.lower().replace("’", "'").strip()
    if not _QUOTE.fullmatch(text):
        text = _QUOTE.sub(" <quote> ", _CODE.sub(" <code> ", text))
    tokens = [token if token.isalpha() else _shape(token) for token in _TOKEN.findall(text.replace("'", ""))]
    return tokens[:-1] if tokens[-1:] == ["."] else tokens


def _shape(token: str) -> str:
    if token[0].isdigit():
        return "1990" if len(token) == 4 and "1000" < token < "2025" and token.isdigit() else "7"
    return "." if token[0] in ".?!;\n" else _SAME.get(token, token)


class Vocabulary:
    def __init__(self, words: Sequence[str], vectors: NDArray[np.int8]) -> None:
        self.rows, self.vectors = {word: row for row, word in enumerate(words)}, vectors

    def encode(self, tokens: Sequence[str]) -> list[int]:
        find = self.rows.get
        return [EDGE, *[find(token) or find(token.removesuffix("s"), UNKNOWN) for token in tokens], EDGE]


@dataclass(frozen=True, slots=True)
class Classifier:
    vocabulary: Vocabulary
    weights: Mapping[str, Floats]

    def logits(self, texts: Sequence[Sequence[str]]) -> Floats:
        """A row for each tokenized text, and a column for each label. Labels do not exclude each other."""
        encoded = [self.vocabulary.encode(tokens) for tokens in texts]
        lengths = np.array([len(rows) for rows in encoded])
        filters = self.convolve(self.windows(np.fromiter(chain.from_iterable(encoded), np.intp)))
        return self.output(self.hidden(pool(filters, lengths)))

    def logits_of(self, tokens: Sequence[str]) -> Floats:
        """As `logits` for one text, with half the calls into numpy. Every new question takes this path."""
        rows = np.array(self.vocabulary.encode(tokens))
        words = self._words(rows)
        # Overlapping views, since a word's window is contiguous. The edges' windows are zero, and so are left out.
        width, step = words.shape[1], words.strides[0]
        windows = np.ndarray((len(tokens), 3 * width), np.float32, words, strides=(step, words.itemsize))
        filters = self.convolve(windows)
        pooled = np.maximum.reduce(filters, initial=0), np.add.reduce(filters) / len(rows)
        return self.output(self.hidden(np.concatenate(pooled)))

    def windows(self, rows: NDArray[np.intp]) -> Floats:
        """Each word beside its two neighbours."""
        words = self._words(rows)
        windows = np.zeros((len(rows), 3, words.shape[1]), np.float32)
        windows[1:, 0], windows[:, 1], windows[:-1, 2] = words[:-1], words, words[1:]
        windows[rows == EDGE] = 0  # or a window would reach into the next text
        return windows.reshape(len(rows), -1)

    def convolve(self, windows: Floats) -> Floats:
        # Row by row: for one whole product OpenBLAS wakes its threads, which then spin for milliseconds.
        filters: Floats = np.maximum((windows[:, None] @ self.weights["filters"])[:, 0], 0)
        return filters

    def hidden(self, pooled: Floats) -> Floats:
        return np.maximum(pooled @ self.weights["hidden"] + self.weights["hidden_bias"], 0)

    def output(self, hidden: Floats) -> Floats:
        return hidden @ self.weights["output"] + self.weights["output_bias"]

    def _words(self, rows: NDArray[np.intp]) -> Floats:
        """Common words come first, and have a learned vector as well."""
        static = self.vocabulary.vectors.take(rows, axis=0) * np.float32(VECTOR_SCALE)
        return np.concatenate([static, self.weights["learned"].take(rows, axis=0, mode="clip")], axis=1)


def pool(filters: Floats, lengths: NDArray[Any]) -> Floats:
    """The maximum and the mean of each filter over each text."""
    starts = lengths.cumsum() - lengths
    means = np.add.reduceat(filters, starts) / lengths[:, None].astype(np.float32)
    return np.concatenate([np.maximum.reduceat(filters, starts), means], axis=1)


@cache
def classifiers() -> dict[str, Classifier]:
    with WEIGHTS.open("rb") as file, np.load(file) as stored:
        vocabulary = Vocabulary(stored["words"].tobytes().decode().split(), stored["vectors"])
        weights: dict[str, dict[str, Floats]] = {}
        for key in stored.files:
            name, _, layer = key.partition(".")
            if layer:
                weights.setdefault(name, {})[layer] = stored[key].astype(np.float32)
    return {name: Classifier(vocabulary, layers) for name, layers in weights.items()}
