"""SentencePiece's unigram tokenizer, from a tokenizer.json.

The `tokenizers` library holds such a vocabulary in a trie of about a kilobyte a piece, which is more than the models
themselves take. So it only normalises the text here, and the pieces are found by the Viterbi algorithm.
"""

import json
import re
from functools import lru_cache
from math import inf
from pathlib import Path

import numpy as np

from askonce._models.runtime import open_tokenizer
from askonce._word_table import WordTable

_WORD = re.compile("▁[^▁]*")
_REMEMBERED_WORDS = 4096
_LONGEST_REMEMBERED = 32
_UNKNOWN_PENALTY = 10  # below the least likely piece, as in SentencePiece


class UnigramTokenizer:
    """From a text to its token ids, without the marks around it. A typed "[SEP]" is only text."""

    def __init__(self, path: Path) -> None:
        description = json.loads(path.read_bytes())
        self.unknown: int = description["model"]["unk_id"]
        vocabulary = description["model"]["vocab"]
        self._scores = np.array([score for _, score in vocabulary]).data
        self._unknown_score = min(self._scores) - _UNKNOWN_PENALTY
        marks = {token["id"] for token in description["added_tokens"]}
        ids = [number for number in range(len(vocabulary)) if number not in marks]
        self._ids = WordTable([vocabulary[number][0] for number in ids], ids)
        self._longest = max(len(piece) for piece, _ in vocabulary)
        # The library shows its normalised text only through a model, so it gets one whose tokens are bytes.
        spell = {"type": "BPE", "vocab": {f"<0x{n:02X}>": n for n in range(256)}, "merges": [], "byte_fallback": True}
        self._normal = open_tokenizer(description | {"model": spell, "added_tokens": [], "post_processor": None})
        self._remembered = lru_cache(_REMEMBERED_WORDS)(self._segment)

    def __call__(self, text: str) -> list[int]:
        ids: list[int] = []
        for word in _WORD.findall(bytes(self._normal(text)).decode()):
            ids += self._remembered(word) if len(word) <= _LONGEST_REMEMBERED else self._segment(word)
        return ids

    def _segment(self, word: str) -> tuple[int, ...]:
        """The likeliest pieces that spell the word. A run of unknown characters is one token."""
        best = [(0.0, 0, 0)] + [(-inf, 0, 0)] * len(word)  # by end: the score, and the last piece's start and id
        for start in range(len(word)):
            for end in range(start + 1, min(start + self._longest, len(word)) + 1):
                piece = self._ids.get(word[start:end])
                if piece is not None:
                    score = best[start][0] + self._scores[piece]
                elif end == start + 1:
                    piece, score = self.unknown, best[start][0] + self._unknown_score
                else:
                    continue
                if score > best[end][0]:
                    best[end] = score, start, piece
        ids: list[int] = []
        end = len(word)
        while end:
            _, end, piece = best[end]
            if piece != self.unknown or ids[-1:] != [piece]:
                ids.append(piece)
        return tuple(reversed(ids))
