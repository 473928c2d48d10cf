"""The `Store` for redis:// and valkey://. The work is done on the server, by the scripts beside this file."""

import math
import struct
import time
from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from askonce._stores import keys
from askonce._stores.interface import HISTORY_SECONDS, MAX_EVENTS, Limits
from askonce._stores.redis import persistence
from askonce._stores.redis.connection import RedisConnection, Session
from askonce._stores.remote import packing
from askonce._stores.remote.address import StoreUrl
from askonce._stores.remote.store import SCAN_PAGE, RemoteStore
from askonce._types.records import CLOCK_SKEW, CountKey, Document, Entry, Event, Filter, Neighbour, Size, Vector

GRACE = 60  # seconds that a key outlives its entry, since the caller's clock decides and the server's only tidies up
SPARE = 8  # candidates beyond those asked for, since vector sets rank at 8 bits
MAX_SEARCHES = 4  # in one lookup, while candidates turn out to have been evicted
EVENT_PAGE = 1000


class RedisStore(RemoteStore):
    _connection: RedisConnection

    def __init__(self, url: str, namespace: str) -> None:
        self._connection = RedisConnection(StoreUrl(url), namespace)
        self._namespace = namespace

    def nearest(self, scope: str, embedder: str, vector: Vector, count: int, now: float) -> list[Neighbour]:
        partition = keys.partition(self._namespace, scope, embedder, len(vector))

        def work(session: Session) -> list[Neighbour]:
            search = session.search
            for attempt in range(MAX_SEARCHES):
                ids = search.candidates(partition, vector, (count + SPARE) << attempt, now)
                pairs = [part for id in ids for part in (id, search.key(partition, len(vector), id))]
                sketches = self._connection.evaluate(session, "sketches", search.name, partition, *pairs) if ids else []
                if len(sketches) >= min(count, len(ids)):
                    break
            return packing.to_neighbours(sketches, vector, count, now)

        return self._connection.run(work)

    def epoch(self) -> int:
        return int(self._connection.script("epoch"))

    def put(self, entry: Entry, epoch: int) -> bool:
        expires = keys.expiry(entry)
        card = {
            "created": _sortable(entry.created),
            "started": _sortable(entry.as_of),
            "expires": _sortable(expires),
            "hits": f"{entry.hits:016}",
            "epoch": f"{epoch:016}",
            "bytes": entry.bytes,
            "labels": " ".join(keys.entry_labels(entry)),
            "pinned": entry.pinned,
        }
        # A full server evicts the keys that have a native TTL, so a pinned entry's expiry is left to the sweep.
        lasting = expires == keys.NEVER or entry.pinned
        life = "" if lasting else math.ceil(1000 * (max(expires - entry.created, 0) + GRACE))
        horizon = _sortable(entry.created + CLOCK_SKEW)

        def work(session: Session) -> Any:
            head = (entry.id, orjson.dumps(card), horizon, session.format, life, packing.body(entry))
            return self._connection.evaluate(session, "put", *head, *self._vector_arguments(session, entry))

        return bool(self._connection.run(work))

    def invalidate(self, filter: Filter) -> int:
        labels = " ".join(keys.filter_labels(filter))
        epoch = self._connection.script("start_epoch", labels, time.time_ns() // 1_000_000)
        total, after = 0, ""
        while after is not None:
            deleted, after = self._connection.script("delete_covered", labels, epoch, after)
            total += deleted
        stamp = "" if filter.erases else None
        while stamp is not None:
            stamp = self._connection.script("erase_events", labels, stamp)
        return total

    def scrub(self) -> None:
        self._connection.run(lambda session: persistence.rewrite(session.primary(self._connection.prefix)))

    def add_hits(self, hits: Mapping[str, int]) -> None:
        if hits:
            self._connection.script("add_hits", orjson.dumps(dict(hits)), repeatable=False)

    def sweep(self, now: float, limits: Limits) -> int:
        self._connection.script("trim", packing.first_counted_day(now), _sortable(now - HISTORY_SECONDS), MAX_EVENTS)
        return int(
            self._connection.script(
                "sweep", _sortable(now), _sortable(limits.latest), limits.max_entries, limits.spared
            )
        )

    def size(self) -> Size:
        return Size(*self._connection.script("size"))

    def latest(self) -> float:
        created = self._connection.script("latest")
        return struct.unpack(">d", bytes.fromhex(created.decode()))[0] if created else 0.0

    def read(self, name: str) -> Document | None:
        version, body = self._connection.script("read", name)
        return None if version is None else Document(int(version), body)

    def swap(self, name: str, version: int, body: bytes) -> bool:
        return bool(self._connection.script("swap", name, version, body, repeatable=False))

    def drop(self, name: str) -> None:
        self._connection.script("drop", name)

    def add_counts(self, counts: Mapping[CountKey, float]) -> None:
        rows = [(str(key.day), packing.count_key(key).decode(), repr(float(value))) for key, value in counts.items()]
        if rows:
            self._connection.script("add_counts", orjson.dumps(rows), repeatable=False)

    def counts(self) -> dict[CountKey, float]:
        pairs = (pair for day in self._connection.script("counts") for pair in zip(day[::2], day[1::2], strict=True))
        return {packing.to_count_key(name): float(value) for name, value in pairs}

    def drop_counts(self, counters: Sequence[CountKey]) -> None:
        rows = [(str(key.day), packing.count_key(key).decode()) for key in counters]
        self._connection.script("drop_counts", orjson.dumps(rows))

    def add_events(self, events: Sequence[Event]) -> None:
        members = [
            f"{_sortable(event.time)}{serial}{keys.digest(event.id)}{' '.join(keys.event_labels(event))}\n"
            + packing.event(event).decode()
            for serial, event in zip(keys.serials(len(events)), events, strict=True)
        ]
        for start in range(0, len(members), EVENT_PAGE):
            self._connection.script("add_events", *members[start : start + EVENT_PAGE])

    def events(self, limit: int, id: str | None = None) -> list[Event]:
        members: list[bytes] = []
        if id is not None:
            members = self._connection.script("events_of", keys.digest(id), limit)
        else:
            stamp = b"\xff"
            while page := self._connection.script("events_before", stamp, min(limit - len(members), EVENT_PAGE)):
                members += page
                stamp = page[-1][1:49]
        return [packing.to_event(member.partition(b"\n")[2]) for member in members]

    def _fetch(self, id: str) -> Entry | None:
        found = self._connection.script("fetch", id)
        return packing.to_entry(*found) if found else None

    def _survives_invalidations(self, id: str, labels: list[str]) -> bool:
        return bool(self._connection.script("stands", id, " ".join(labels)))

    def _update_embedding(self, entry: Entry) -> bool:
        def work(session: Session) -> Any:
            return self._connection.evaluate(
                session, "update_embedding", entry.id, _sortable(entry.created), *self._vector_arguments(session, entry)
            )

        return bool(self._connection.run(work))

    def _page(self, after: str) -> tuple[list[Entry], str | None]:
        found, last = self._connection.script("page", after, SCAN_PAGE)
        return [packing.to_entry(*parts) for parts in found], last and last.decode()

    def _document_names(self) -> list[str]:
        return [name.decode() for name in self._connection.script("document_names")]

    def _vector_arguments(self, session: Session, entry: Entry) -> tuple[Any, ...]:
        """The arguments of `add_vector` in ledger.lua."""
        embedding = packing.searchable(entry)
        if embedding is None:
            return ()
        width = len(embedding.vector)
        partition = keys.partition(self._namespace, entry.scope, embedding.embedder, width)
        place = (session.search.name, session.search.key(partition, width, entry.id), partition)
        return packing.sketch(entry, embedding), *place, f"{keys.expiry(entry):.7f}", packing.raw(embedding.vector)


def _sortable(seconds: float) -> str:
    return struct.pack(">d", max(0.0, seconds)).hex()
