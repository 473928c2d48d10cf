"""A large, fixed table of words in a fifth of a dict's memory."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

_SEPARATOR = "\0"


class WordTable(Mapping[str, int]):
    """A hash table that compares 64-bit hashes in place of words. They differ between runs, so it is never stored."""

    def __init__(self, words: Collection[str], numbers: Iterable[int]) -> None:
        hashes = np.fromiter((hash(word) ^ len(word) for word in words), np.int64, len(words))
        self._mask = (1 << len(words).bit_length()) - 1
        buckets = hashes & self._mask
        order = buckets.argsort()
        self._starts = buckets[order].searchsorted(np.arange(self._mask + 2)).astype(np.int32).data
        self._hashes = hashes[order].data
        self._numbers = np.fromiter(numbers, np.uint32, len(words))[order].data
        self._words = _SEPARATOR.join(words).encode()

    def get(self, word: Any, default: Any = None) -> Any:
        wanted = hash(word) ^ len(word)  # "up" and "灵" are the same two bytes to `hash`
        bucket = wanted & self._mask
        place, end = self._starts[bucket], self._starts[bucket + 1]
        while place < end:
            if self._hashes[place] == wanted:
                return self._numbers[place]
            place += 1
        return default

    def __contains__(self, word: object) -> bool:
        return self.get(word) is not None

    def __getitem__(self, word: str) -> int:
        number: int | None = self.get(word)
        if number is None:
            raise KeyError(word)
        return number

    def __iter__(self) -> Iterator[str]:
        return iter(self._words.decode().split(_SEPARATOR))

    def __len__(self) -> int:
        return len(self._hashes)
