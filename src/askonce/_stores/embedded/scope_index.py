"""One process's index of one partition: the vectors of one scope and embedder, which the schema calls a "shelf".

A graph covers the older rows of a large partition, and a tail that is scanned in full covers the rest. Both only
suggest candidates. The database decides, so a stale index can cost time but never serves a deleted entry.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askonce._errors import StoreError
from askonce._process import shutdown
from askonce._stores.embedded.database import Database
from askonce._stores.embedded.graph_file import GraphFile
from askonce._stores.embedded.segment import Row, Segment
from askonce._types.records import Vector

log = logging.getLogger("askonce")

SCAN_LIMIT = 16_384  # rows up to which a partition has no graph, and the most that a lookup loads itself
PAGE = 1024
RETRY_SECONDS = 5.0


class IndexStats(NamedTuple):
    """A partition's row in the database."""

    partition: int
    width: int
    size: int
    latest: int


def stored_seqs(database: Database, partition: int) -> NDArray[np.int64]:
    ((listed,),) = database.read("SELECT group_concat(seq) FROM codes WHERE shelf = ?", (partition,))
    return np.fromstring(listed or "", np.int64, sep=",")


class ScopeIndex:
    def __init__(
        self, database: Database, stats: IndexStats, file: GraphFile | None, build_lock: threading.Lock
    ) -> None:
        self.number = stats.partition
        self._database = database
        self._width = stats.width
        self._file = file
        self._build_lock = build_lock  # held while building, so that a store's graphs take one core between them
        self._lock = threading.Lock()
        self._graph: Segment | None = None
        self._tail = Segment.empty(stats.width, graph=False)
        self._latest = 0
        self._loaded = threading.Event()
        self._loaded.set()
        self._stopping = threading.Event()
        self._worker: threading.Thread | None = None
        self._not_before = 0.0

    @property
    def large(self) -> bool:
        return self._graph is not None or len(self._tail) > SCAN_LIMIT or not self._loaded.is_set()

    @property
    def bytes(self) -> int:
        return 4096 + self._tail.bytes

    def refresh(self, stats: IndexStats, *, build: bool = True) -> None:
        """Catch up with the database, leaving a long job to the background."""
        with self._lock:
            if not self._loaded.is_set():
                return
            if stats.size <= SCAN_LIMIT and self._held() > 2 * stats.size + 64:
                self._graph, self._tail, self._latest = None, Segment.empty(self._width, graph=False), 0
            if stats.latest > self._latest:
                if stats.size - self._held() > SCAN_LIMIT or not self._catch_up():
                    self._start(build, load=True)
                    return
                self._latest = max(self._latest, stats.latest)
            if build and self._wants_graph(stats) and time.monotonic() >= self._not_before:
                self._start(build, load=False)

    def wait(self, seconds: float) -> bool:
        """Whether the partition can be searched."""
        return self._loaded.is_set() or self._loaded.wait(seconds)

    def search(self, vector: Vector, count: int, now: float) -> list[int]:
        with self._lock:
            graph, found = self._graph, self._tail.search(vector, count, now)
        if graph is not None:  # it no longer grows, so needs no lock
            found = sorted(found + graph.search(vector, count, now))[:count]
        return [seq for _, seq in found]

    def forget(self, seqs: Sequence[int]) -> None:
        with self._lock:
            for segment in self._segments():
                segment.forget(seqs)

    def forget_deleted(self) -> None:
        """Mark all deleted rows in one pass. After a bulk deletion, that is faster than finding them by search."""
        with self._lock:
            kept = stored_seqs(self._database, self.number)
            for segment in self._segments():
                segment.expires[~np.isin(segment.seqs, kept)] = -np.inf

    def stop(self) -> None:
        """End the background work for good. A graph that is part built is saved, to be continued."""
        self._stopping.set()
        if self._worker is not None:
            self._worker.join()

    def move_to_child(self, build_lock: threading.Lock) -> bool:
        """Whether a forked child may keep this index. It may not if another thread was changing it at the fork."""
        self._build_lock = build_lock
        # Not `locked()`, which is still false while a thread that has just got the lock waits for the GIL.
        if not (self._loaded.is_set() and self._lock.acquire(blocking=False)):
            return False
        self._lock.release()
        self._loaded = threading.Event()  # the worker may have been inside `set`, holding the event's own lock
        self._loaded.set()
        return True

    def _segments(self) -> list[Segment]:
        return [self._tail] if self._graph is None else [self._graph, self._tail]

    def _held(self) -> int:
        return len(self._tail) + len(self._graph or ())

    def _needs_rebuild(self, stats: IndexStats) -> bool:
        return self._held() > 1.5 * stats.size

    def _wants_graph(self, stats: IndexStats) -> bool:
        # Extending a graph copies all of it, so the tail may grow in proportion.
        long_tail = len(self._tail) > max(SCAN_LIMIT // 4, stats.size // 32)
        return stats.size > SCAN_LIMIT and (long_tail or self._needs_rebuild(stats))

    def _pages(self, after: int) -> Iterator[list[Row]]:
        sql = "SELECT seq, expires, code FROM codes WHERE shelf = ? AND seq > ? ORDER BY seq LIMIT ?"
        while rows := self._database.read(sql, (self.number, after, PAGE)):
            yield rows
            if len(rows) < PAGE:
                return
            after = rows[-1][0]

    def _catch_up(self) -> bool:
        limit = len(self._tail) + SCAN_LIMIT
        for rows in self._pages(self._latest):
            self._tail.add(rows)
            self._latest = self._tail.latest
            if len(self._tail) > limit:
                return False
        return True

    def _start(self, build: bool, *, load: bool) -> None:
        if self._stopping.is_set() or (self._worker is not None and self._worker.is_alive()):
            return
        if load:
            self._loaded.clear()
        worker = threading.Thread(target=self._work, args=(build,), name="askonce-index", daemon=True)
        try:
            worker.start()
        except RuntimeError as error:
            self._loaded.set()  # so that the next lookup tries again
            raise StoreError(f"{self._database.name} cannot be indexed: {error}") from error
        self._worker = worker
        shutdown.at_exit(self.stop, shutdown.Stage.INDEXES)

    def _work(self, build: bool) -> None:
        try:
            if not self._adopt_saved() and not self._loaded.is_set():
                self._install(self._graph)
            self._loaded.set()
            if build:
                self._build_with_lock()
        except Exception as error:
            log.warning("Indexing %s failed, and will be tried again: %s", self._database.name, error)
            self._not_before = time.monotonic() + RETRY_SECONDS
        finally:
            self._loaded.set()

    def _stats(self) -> IndexStats:
        rows = self._database.read("SELECT shelf, width, size, latest FROM shelves WHERE shelf = ?", (self.number,))
        return IndexStats(*rows[0]) if rows else IndexStats(self.number, self._width, 0, 0)

    def _adopt_saved(self) -> bool:
        graph = self._file.load() if self._file else None
        # A graph can be ahead of a database that was restored from a backup.
        if graph is None or graph.latest > self._stats().latest:
            return False
        self._install(graph)
        return True

    def _install(self, graph: Segment | None) -> None:
        tail = Segment.empty(self._width, graph=False)
        covered = 0 if graph is None else graph.latest
        for rows in self._pages(covered):
            if self._stopping.is_set():
                return
            tail.add(rows)
        with self._lock:
            # Rows that came meanwhile, which a lookup may have caught up with and be about to search for.
            for rows in self._pages(max(covered, tail.latest)):
                tail.add(rows)
            self._graph, self._tail, self._latest = graph, tail, max(covered, tail.latest)

    def _build_with_lock(self) -> None:
        if not self._wants_graph(self._stats()):
            return
        if self._build_lock.acquire(blocking=False):
            try:
                with self._file.claim() if self._file else contextlib.nullcontext(True) as mine:
                    if mine:
                        self._adopt_saved()
                        self._build()
                        return
            finally:
                self._build_lock.release()
        self._not_before = time.monotonic() + RETRY_SECONDS

    def _build(self) -> None:
        stats = self._stats()
        if not self._wants_graph(stats):
            return
        old = self._graph
        graph = Segment.empty(self._width, graph=True) if old is None or self._needs_rebuild(stats) else old.copy()
        for rows in self._pages(graph.latest):
            graph.add(rows)
            if self._stopping.is_set() or graph.latest >= stats.latest:
                break
        if self._file and len(graph) and not (self._stopping.is_set() and old and graph.latest < old.latest):
            graph.scrub(stored_seqs(self._database, self.number))
            self._file.save(graph)
        self._install(graph)
