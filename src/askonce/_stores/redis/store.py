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
from askonce._stores.redis.link import RedisLink, Session
from askonce._stores.remote import packing
from askonce._stores.remote.address import Address
from askonce._stores.remote.store import SCAN_PAGE, RemoteStore
from askonce._types.records import CLOCK_SKEW, CountKey, Document, Entry, Event, Filter, Neighbour, Size, Vector

GRACE = 60  # seconds that a key outlives its entry, since the caller's clock decides and the server's only tidies up
SPARE = 8  # candidates beyond those asked for, since vector sets rank at 8 bits
MAX_SEARCHES = 4  # in one lookup, while candidates turn out to have been evicted
EVENT_PAGE = 1000


class RedisStore(RemoteStore):
    _link: RedisLink

    def __init__(self, url: str, namespace: str) -> None:
        self._link = RedisLink(Address(url), namespace)
        self._namespace = namespace

    def nearest(self, scope: str, embedder: str, vector: Vector, count: int, now: float) -> list[Neighbour]:
        shelf = keys.shelf(self._namespace, scope, embedder, len(vector))

        def work(session: Session) -> list[Neighbour]:
            search = session.search
            for attempt in range(MAX_SEARCHES):
                ids = search.candidates(shelf, vector, (count + SPARE) << attempt, now)
                pairs = [part for id in ids for part in (id, search.key(shelf, len(vector), id))]
                sketches = self._link.evaluate(session, "sketches", search.name, shelf, *pairs) if ids else []
                if len(sketches) >= min(count, len(ids)):
                    break
            return packing.to_neighbours(sketches, vector, count, now)

        return self._link.run(work)

    def epoch(self) -> int:
        return int(self._link.script("epoch"))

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
        }
        life = "" if expires == keys.NEVER else math.ceil(1000 * (max(expires - entry.created, 0) + GRACE))
        horizon = _sortable(entry.created + CLOCK_SKEW)

        def work(session: Session) -> Any:
            head = (entry.id, orjson.dumps(card), horizon, session.format, life, packing.body(entry))
            return self._link.evaluate(session, "put", *head, *self._shelving(session, entry))

        return bool(self._link.run(work))

    def invalidate(self, filter: Filter) -> int:
        labels = " ".join(keys.filter_labels(filter))
        epoch = self._link.script("start_epoch", labels, time.time_ns() // 1_000_000)
        total, after = 0, ""
        while after is not None:
            deleted, after = self._link.script("delete_covered", labels, epoch, after)
            total += deleted
        stamp = "" if filter.erases else None
        while stamp is not None:
            stamp = self._link.script("erase_events", labels, stamp)
        return total

    def scrub(self) -> None:
        self._link.run(lambda session: persistence.rewrite(session.primary(self._link.prefix)))

    def add_hits(self, hits: Mapping[str, int]) -> None:
        if hits:
            self._link.script("add_hits", orjson.dumps(dict(hits)), repeatable=False)

    def sweep(self, now: float, limits: Limits) -> int:
        self._link.script("trim", packing.first_counted_day(now), _sortable(now - HISTORY_SECONDS), MAX_EVENTS)
        return int(
            self._link.script("sweep", _sortable(now), _sortable(limits.latest), limits.max_entries, limits.spared)
        )

    def size(self) -> Size:
        return Size(*self._link.script("size"))

    def latest(self) -> float:
        created = self._link.script("latest")
        return struct.unpack(">d", bytes.fromhex(created.decode()))[0] if created else 0.0

    def read(self, name: str) -> Document | None:
        version, body = self._link.script("read", name)
        return None if version is None else Document(int(version), body)

    def swap(self, name: str, version: int, body: bytes) -> bool:
        return bool(self._link.script("swap", name, version, body, repeatable=False))

    def drop(self, name: str) -> None:
        self._link.script("drop", name)

    def add_counts(self, counts: Mapping[CountKey, float]) -> None:
        rows = [(str(key.day), packing.count_key(key).decode(), repr(float(value))) for key, value in counts.items()]
        if rows:
            self._link.script("add_counts", orjson.dumps(rows), repeatable=False)

    def counts(self) -> dict[CountKey, float]:
        pairs = (pair for day in self._link.script("counts") for pair in zip(day[::2], day[1::2], strict=True))
        return {packing.to_count_key(name): float(value) for name, value in pairs}

    def drop_counts(self, counters: Sequence[CountKey]) -> None:
        rows = [(str(key.day), packing.count_key(key).decode()) for key in counters]
        self._link.script("drop_counts", orjson.dumps(rows))

    def add_events(self, events: Sequence[Event]) -> None:
        members = [
            f"{_sortable(event.time)}{serial}{keys.digest(event.id)}{' '.join(keys.event_labels(event))}\n"
            + packing.event(event).decode()
            for serial, event in zip(keys.serials(len(events)), events, strict=True)
        ]
        for start in range(0, len(members), EVENT_PAGE):
            self._link.script("add_events", *members[start : start + EVENT_PAGE])

    def events(self, limit: int, id: str | None = None) -> list[Event]:
        members: list[bytes] = []
        if id is not None:
            members = self._link.script("events_of", keys.digest(id), limit)
        else:
            stamp = b"\xff"
            while page := self._link.script("events_before", stamp, min(limit - len(members), EVENT_PAGE)):
                members += page
                stamp = page[-1][1:49]
        return [packing.to_event(member.partition(b"\n")[2]) for member in members]

    def _fetch(self, id: str) -> Entry | None:
        found = self._link.script("fetch", id)
        return packing.to_entry(*found) if found else None

    def _stands(self, id: str, labels: list[str]) -> bool:
        return bool(self._link.script("stands", id, " ".join(labels)))

    def _reshelve(self, entry: Entry) -> bool:
        def work(session: Session) -> Any:
            return self._link.evaluate(
                session, "reshelve", entry.id, _sortable(entry.created), *self._shelving(session, entry)
            )

        return bool(self._link.run(work))

    def _page(self, after: str) -> tuple[list[Entry], str | None]:
        found, last = self._link.script("page", after, SCAN_PAGE)
        return [packing.to_entry(*parts) for parts in found], last and last.decode()

    def _document_names(self) -> list[str]:
        return [name.decode() for name in self._link.script("document_names")]

    def _shelving(self, session: Session, entry: Entry) -> tuple[Any, ...]:
        """The arguments of `shelve` in ledger.lua."""
        embedding = packing.searchable(entry)
        if embedding is None:
            return ()
        width = len(embedding.vector)
        shelf = keys.shelf(self._namespace, entry.scope, embedding.embedder, width)
        place = (session.search.name, session.search.key(shelf, width, entry.id), shelf)
        return packing.sketch(entry, embedding), *place, f"{keys.expiry(entry):.7f}", packing.raw(embedding.vector)


def _sortable(seconds: float) -> str:
    return struct.pack(">d", max(0.0, seconds)).hex()
