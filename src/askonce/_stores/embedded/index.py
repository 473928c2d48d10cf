"""Vector search in a namespace: keeps an LRU cache of `ScopeIndex`es, and checks their results against the database."""

import contextlib
import logging
import threading
import time
from collections import OrderedDict
from itertools import starmap
from operator import itemgetter
from pathlib import Path

import numpy as np

from askonce._process import forks
from askonce._stores.embedded import graph_file, scope_index
from askonce._stores.embedded.database import Database
from askonce._stores.embedded.scope_index import IndexStats, ScopeIndex
from askonce._types.records import CLOCK_SKEW, Neighbour, Vector

log = logging.getLogger("askonce")

SMALL_INDEX_BYTES = 256 << 20  # for all of them; large partitions are slow to load again, and stay
OPEN_WAIT = 3.0  # seconds that opening waits for large partitions to load
LOOKUP_WAIT = 0.1  # seconds that a lookup waits for one
SPARE = 4  # candidates beyond those wanted, since their codes are coarse

_STATS = "SELECT shelf, width, size, latest FROM shelves WHERE namespace = ? AND "
_ONE_STOCK = _STATS + "scope = ? AND embedder = ? AND width = ?"
_CANDIDATES = (
    "SELECT v.id, question, vector, gist, created, seq FROM json_each(?) CROSS JOIN vectors v ON seq = value "
    "WHERE shelf = ?"
)


class VectorIndex:
    def __init__(self, database: Database, namespace: str) -> None:
        self._database = database
        self._namespace = namespace
        self._folder = None if database.path is None else Path(f"{database.path}-index")
        self._lock = threading.Lock()
        self._build_lock = threading.Lock()
        self._indexes: OrderedDict[int, ScopeIndex] = OrderedDict()  # least recently used first
        self._bytes_by_index: dict[int, int] = {}
        self._bytes = self._survivors = 0
        forks.watch(self)

    def load(self) -> None:
        """Start loading the large partitions, since a lookup could not do so within its deadline."""
        rows = self._database.read(_STATS + "size > ?", (self._namespace, scope_index.SCAN_LIMIT))
        give_up = time.monotonic() + OPEN_WAIT
        for index in [self._index_for(IndexStats(*row), build=False) for row in rows]:
            index.wait(max(0, give_up - time.monotonic()))

    def nearest(self, scope: str, embedder: str, vector: Vector, count: int, now: float) -> list[Neighbour]:
        rows = self._database.read(_ONE_STOCK, (self._namespace, scope, embedder, len(vector)))
        if not rows:
            return []
        index = self._index_for(IndexStats(*rows[0]), build=True)
        if not index.wait(LOOKUP_WAIT):
            log.info("A large scope of %s is still loading, and serves exact hits only", self._database.name)
            return []
        wanted = count + SPARE
        for attempt, reach in enumerate((wanted, 3 * wanted, 12 * wanted, 3 * wanted)):
            if attempt == 3:
                index.forget_deleted()
            seqs = index.search(vector, reach, now)
            rows = self._database.read(_CANDIDATES, (str(seqs), index.number))
            if len(rows) < len(seqs):
                index.forget(list(set(seqs).difference(row[5] for row in rows)))
            if len(rows) >= count or len(seqs) < reach:
                break
        if not rows:
            return []
        ids, questions, blobs, gists, created, _ = zip(*rows, strict=True)
        vectors = np.frombuffer(b"".join(blobs), "<f4").reshape(len(rows), -1)
        similarities = np.minimum(vectors @ vector, 1).tolist()
        fields = zip(ids, similarities, questions, vectors, gists, created, strict=True)
        found = sorted(fields, key=itemgetter(1), reverse=True)
        if max(created) > now + CLOCK_SKEW:
            found = [each for each in found if each[5] <= now + CLOCK_SKEW]
        return list(starmap(Neighbour, found[:count]))

    def tidy(self) -> None:
        """Free the indexes and graphs that deletions have made useless."""
        self._drop_graphs()
        if len(self._indexes) > 2 * self._survivors:
            self._drop_gone()

    def scrub(self) -> None:
        """Take deleted vectors out of the saved graphs. A process that is building one does so as it saves."""
        for number in {number for number, _ in graph_file.saved(self._folder)} if self._folder else ():
            if self._folder and self._database.read(_STATS + "shelf = ?", (self._namespace, number)):
                file = graph_file.GraphFile(self._folder, number)
                with file.claim() as mine:
                    graph = file.load() if mine else None
                    if graph is not None and graph.scrub(scope_index.stored_seqs(self._database, number)):
                        file.save(graph)

    def close(self) -> None:
        with self._lock:
            dropped = [self._drop(number) for number in list(self._indexes)]
        for index in filter(None, dropped):
            index.stop()

    def before_fork(self) -> None:
        self._lock.acquire()

    def after_fork(self, child: bool) -> None:
        if child:
            self._build_lock = threading.Lock()
            for number, index in list(self._indexes.items()):
                if not index.move_to_child(self._build_lock):
                    self._drop(number)
        self._lock.release()

    def _index_for(self, stats: IndexStats, *, build: bool) -> ScopeIndex:
        number = stats.partition
        with self._lock:
            index = self._indexes.get(number)
            if index is None:
                file = graph_file.GraphFile(self._folder, number) if self._folder else None
                index = self._indexes[number] = ScopeIndex(self._database, stats, file, self._build_lock)
            self._indexes.move_to_end(number)
        index.refresh(stats, build=build)
        charge = 0 if index.large else index.bytes
        if charge != self._bytes_by_index.get(number):
            self._account_memory(number, charge)
        return index

    def _account_memory(self, number: int, charge: int) -> None:
        with self._lock:
            if number in self._indexes:
                self._bytes += charge - self._bytes_by_index.get(number, 0)
                self._bytes_by_index[number] = charge
            while self._bytes > SMALL_INDEX_BYTES:
                self._drop(next(other for other in self._indexes if self._bytes_by_index.get(other)))

    def _drop_gone(self) -> None:
        """Free the indexes of emptied partitions. A finished conversation's scope is never looked up again."""
        with self._lock:
            small = [number for number, charge in self._bytes_by_index.items() if charge]
        sql = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT shelf FROM shelves)"
        gone = self._database.read(sql, (str(small),))
        with self._lock:
            for (number,) in gone:
                self._drop(number)
            self._survivors = len(self._indexes)

    def _drop_graphs(self) -> None:
        """Remove the graphs of partitions that are gone or now small, from memory and disk."""
        with self._lock:
            large = {number for number, charge in self._bytes_by_index.items() if not charge}
        files = list(graph_file.saved(self._folder)) if self._folder else []
        for number in large.union(number for number, _ in files):
            sql = "SELECT 1 FROM shelves WHERE shelf = ? AND size > ?"
            if not self._database.read(sql, (number, scope_index.SCAN_LIMIT // 2)):
                with self._lock:
                    index = self._drop(number)
                if index is not None:
                    index.stop()
                for path in (path for owner, path in files if owner == number):
                    with contextlib.suppress(OSError):
                        path.unlink()

    def _drop(self, number: int) -> ScopeIndex | None:
        self._bytes -= self._bytes_by_index.pop(number, 0)
        return self._indexes.pop(number, None)
