"""Reads a safetensors file piece by piece, so that none of it stays in this process's memory."""

import mmap
import os
import weakref
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import orjson
from numpy.typing import NDArray

_REMEMBERED_ROWS = 1024


class Weights:
    """Float32 tensors by name. Safe across threads and forks, since no read moves the file's position."""

    def __init__(self, path: Path) -> None:
        self._file = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._file)
        length = int.from_bytes(self._read(0, 8), "little")
        self._tensors = orjson.loads(self._read(8, length))
        self._tensors.pop("__metadata__", None)
        self._start = 8 + length
        if self._start + max(one["data_offsets"][1] for one in self._tensors.values()) != os.path.getsize(path):
            raise ValueError(f"{path.name} is incomplete")

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        start, stop = self._tensors[name]["data_offsets"]
        return np.frombuffer(self._read(self._start + start, stop - start), "<f4").reshape(self._tensors[name]["shape"])

    def rows(self, name: str) -> Callable[[Sequence[int]], NDArray[np.float32]]:
        """A function from row numbers to those rows of a table that is too large to load."""
        start, size = self._start + self._tensors[name]["data_offsets"][0], 4 * self._tensors[name]["shape"][1]

        @lru_cache(_REMEMBERED_ROWS)
        def row(number: int) -> bytes:
            return self._read(start + number * size, size)

        return lambda numbers: np.frombuffer(b"".join(map(row, numbers)), "<f4").reshape(len(numbers), -1)

    def _read(self, start: int, size: int) -> bytes:
        # A lasting map would keep every page that was touched, and its neighbours, resident.
        lead = start % mmap.ALLOCATIONGRANULARITY
        with mmap.mmap(self._file, lead + size, offset=start - lead, access=mmap.ACCESS_READ) as piece:
            return piece[lead:]
