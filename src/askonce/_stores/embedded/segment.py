"""Quantized copies of vectors in memory, searched by a full scan or through an HNSW graph."""

from collections.abc import Callable, Sequence
from typing import Any, Self, TypeVar

import faiss
import numpy as np
from numpy.typing import NDArray

from askonce._process import forks
from askonce._types.records import Vector

T = TypeVar("T")

LINKS = 16
BUILD_REACH = 80
SEARCH_REACH = 256

Row = tuple[int, float, bytes]  # seq, expiry, code

_BYTES = faiss.ScalarQuantizer.QT_8bit_direct_signed


def encode(vector: Vector) -> bytes:
    """Scalar quantization to one byte a dimension. Distances between codes give cosines to about 0.002."""
    return bytes((np.rint(vector.clip(-1, 1) * 127) + 128).astype(np.uint8))


def _single_threaded(call: Callable[..., T], *arguments: Any) -> T:
    """Keeps faiss on the calling thread: OpenMP's workers spin between calls, and hang a forked child."""
    with forks.native_call():
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)
        try:
            return call(*arguments)
        finally:
            faiss.omp_set_num_threads(threads)


class Segment:
    """Part of a partition, in order of seq. It only grows: a deleted row is marked as having expired long ago."""

    def __init__(self, index: Any, seqs: NDArray[np.int64], expires: NDArray[np.float64]) -> None:
        self.index = index
        self.seqs = seqs
        self.expires = expires
        self._graph = isinstance(index, faiss.IndexHNSW)
        self._storage = index.storage if self._graph else index
        self._width: int = index.d

    @classmethod
    def empty(cls, width: int, *, graph: bool) -> Self:
        padded = -(-width // 32) * 32  # faiss's integer kernels take whole blocks
        index: Any
        if graph:
            index = faiss.IndexHNSWSQ(padded, _BYTES, LINKS)
            index.hnsw.efConstruction = BUILD_REACH
        else:
            index = faiss.IndexScalarQuantizer(padded, _BYTES)
        return cls(index, np.empty(0, np.int64), np.empty(0, np.float64))

    def copy(self) -> Self:
        return type(self)(faiss.clone_index(self.index), self.seqs, self.expires.copy())

    def __len__(self) -> int:
        return len(self.seqs)

    @property
    def latest(self) -> int:
        return int(self.seqs[-1]) if len(self) else 0

    @property
    def bytes(self) -> int:
        return len(self) * (self._width + 16)

    def add(self, rows: Sequence[Row]) -> None:
        seqs, expires, codes = zip(*rows, strict=True)
        block = np.full((len(rows), self._width), 128, np.uint8)
        block[:, : len(codes[0])] = np.frombuffer(b"".join(codes), np.uint8).reshape(len(rows), -1)
        if self._graph:
            _single_threaded(self.index.add, block.astype(np.float32) - 128)
        else:
            self.index.add_sa_codes(block)
        self.seqs = np.concatenate((self.seqs, seqs))
        self.expires = np.concatenate((self.expires, expires))

    def forget(self, seqs: Sequence[int]) -> None:
        if len(self):
            places = self.seqs.searchsorted(seqs).clip(max=len(self) - 1)
            self.expires[places[self.seqs[places] == seqs]] = -np.inf

    def scrub(self, kept: NDArray[np.int64]) -> bool:
        """Overwrite a graph's deleted vectors, and say whether any changed.

        A graph cannot lose a node, so each takes the vector of a living neighbour, and still leads a walk the same way.
        """
        alive = np.isin(self.seqs, kept)
        dead = np.flatnonzero(~alive)
        self.expires[dead] = -np.inf
        hnsw, storage = self.index.hnsw, faiss.downcast_index(self._storage)
        starts = faiss.vector_to_array(hnsw.offsets).astype(np.int64)[dead]
        links = faiss.vector_to_array(hnsw.neighbors)[starts[:, None] + np.arange(2 * LINKS)]
        usable = (links >= 0) & alive[links]
        codes = faiss.rev_swig_ptr(storage.codes.data(), storage.codes.size()).reshape(len(self), -1)
        stand_ins = codes[links[np.arange(len(dead)), usable.argmax(axis=1)]]
        stand_ins[~usable.any(axis=1)] = 128
        changed = not np.array_equal(codes[dead], stand_ins)
        codes[dead] = stand_ins
        return changed

    def search(self, vector: Vector, count: int, now: float) -> list[tuple[float, int]]:
        """The distances and seqs of the nearest live rows."""
        if not len(self):
            return []
        query = np.zeros((1, self._width), np.float32)
        np.rint(vector * 127, out=query[0, : len(vector)])
        distances, places = _single_threaded(self._walk if self._graph else self._scan, query, count, now)
        return list(zip(distances.tolist(), self.seqs[places].tolist(), strict=True))

    def _walk(self, query: Vector, count: int, now: float) -> tuple[Any, Any]:
        """Search the graph, or scan after all where too many of the rows around are dead."""
        for reach in (max(count, SEARCH_REACH), 8 * max(count, SEARCH_REACH)):
            distances, places = self.index.search(query, reach, params=faiss.SearchParametersHNSW(efSearch=reach))
            live = (places >= 0) & (self.expires[places] > now)
            if live.sum() >= count:
                return distances[live][:count], places[live][:count]
        return self._scan(query, count, now)

    def _scan(self, query: Vector, count: int, now: float) -> tuple[Any, Any]:
        count = min(count, len(self))
        if self.expires[self.expires.argmin()] > now:
            distances, places = self._storage.search(query, count)
            return distances[0], places[0]
        live = faiss.IDSelectorBitmap(np.packbits(self.expires > now, bitorder="little"))
        distances, places = self._storage.search(query, count, params=faiss.SearchParameters(sel=live))
        found = places >= 0
        return distances[found], places[found]
