"""Compares stored entries with each other, by their vectors and by their answers' words."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from askonce._doctor.evidence import share
from askonce._match.tokens import split_words
from askonce._types.records import Entry

RELATED = 0.7  # cosine of two questions
MUCH_NEARER = 0.15
SAME_ANSWER = 0.7  # cosine of two answers' weighted words
MIN_WORDS = 8  # "Yes" answers any number of different questions
NEAR = 0.05  # the share of entries that count as a question's neighbourhood
_WORD_BINS = 2_048


class PairwiseSimilarity:
    """The similarity of every pair of entries, among those of the most used embedder."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        names = Counter(entry.embedding.embedder for entry in entries if entry.embedding)
        name = max(names, key=names.__getitem__, default=None)
        embedded = [(entry, entry.embedding) for entry in entries if entry.embedding]
        self._entries = [entry for entry, embedding in embedded if embedding.embedder == name]
        vectors = np.array([embedding.vector for _, embedding in embedded if embedding.embedder == name], ndmin=2)
        self._questions = vectors @ vectors.T

    def asked_elsewhere(self, owner: Callable[[Entry], Hashable], part: Callable[[Entry], Hashable]) -> float:
        """The share of questions whose owner has a much better match for them in another part of the cache."""
        if not self._entries:
            return 0
        owned, together = self._same(owner), self._same(part)
        np.fill_diagonal(owned, False)
        here, there = (self._questions.max(axis=1, where=owned & side, initial=0) for side in (together, ~together))
        return share((there >= np.maximum(RELATED, here + MUCH_NEARER)).sum(), len(self._entries))

    def kept_apart(self) -> float:
        """Of the questions whose answer another one shares, the share whose vector is near no such question.

        It goes by rank, since each embedder has a scale of its own.
        """
        if not self._entries:
            return 0
        twins = self._answers() >= SAME_ANSWER
        np.fill_diagonal(twins, False)
        near = self._questions >= np.quantile(self._questions, 1 - NEAR, axis=1, keepdims=True)
        paired = twins.any(axis=1)
        # With many twins, one of them is near by chance: ask for several times what chance would give.
        found = (twins & near).sum(axis=1) >= 4 * NEAR * np.minimum(twins.sum(axis=1), NEAR * len(twins))
        apart = (paired & ~found).sum()
        return share(apart, paired.sum()) if paired.mean() >= 0.2 else 0

    def _same(self, key: Callable[[Entry], Hashable]) -> NDArray[np.bool_]:
        numbers: dict[Hashable, int] = {}
        keys = [numbers.setdefault(key(entry), len(numbers)) for entry in self._entries]
        return np.equal.outer(keys, keys)

    def _answers(self) -> NDArray[np.float32]:
        bags = np.zeros((len(self._entries), _WORD_BINS), np.float32)
        for bag, entry in zip(bags, self._entries, strict=True):
            words = set(split_words(entry.text or ""))
            if len(words) >= MIN_WORDS:
                bag[[crc32(word.encode()) % _WORD_BINS for word in words]] = 1
        # Inverse document frequency, so that a greeting in every answer counts for nothing.
        bags *= np.log(len(bags) / np.maximum(bags.sum(axis=0), 1))
        bags /= np.maximum(np.linalg.norm(bags, axis=1, keepdims=True), 1e-9)
        return bags @ bags.T
