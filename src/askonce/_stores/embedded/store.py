"""The `Store` for a path or memory://."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from askonce._stores.embedded import deletion, rows
from askonce._stores.embedded.database import Database
from askonce._stores.embedded.index import VectorIndex
from askonce._stores.embedded.recent import GET_PATIENCE, RecentEntries
from askonce._stores.interface import Limits
from askonce._types.records import CountKey, Document, Embedding, Entry, Event, Filter, Neighbour, Size, Vector

SCAN_PAGE = 200


class EmbeddedStore:
    embedded = True

    def __init__(self, path: str | None, namespace: str) -> None:
        self._namespace = namespace
        self._database = Database(path)
        self._index = VectorIndex(self._database, namespace)
        self._recent = RecentEntries(self._database, namespace)

    def open(self) -> None:
        self._index.load()

    def close(self) -> None:
        self._recent.clear()
        self._index.close()
        self._database.close()

    def get(self, id: str, now: float, tags: Sequence[str] = ()) -> Entry | None:
        found = self._recent.get(id)
        if found is None or not found[0].live(now):
            return None
        entry, epoch = found
        if tags and not set(tags).issubset(entry.tags):
            tagged = replace(entry, tags=(*entry.tags, *tags))
            if deletion.invalidated_since(self._read_quickly, self._namespace, tagged, epoch):
                return None
        return entry

    def nearest(self, scope: str, embedder: str, vector: Vector, count: int, now: float) -> list[Neighbour]:
        return self._index.nearest(scope, embedder, vector, count, now)

    def epoch(self) -> int:
        return int(self._database.read(deletion.EPOCH, (self._namespace,))[0][0])

    def put(self, entry: Entry, epoch: int) -> bool:
        with self._database.write() as connection:
            if deletion.invalidated_since(connection.execute, self._namespace, entry, epoch):
                return False
            return rows.insert(connection, self._namespace, entry, epoch)

    def embed(self, id: str, created: float, embedding: Embedding) -> bool:
        with self._database.write() as connection:
            return rows.embed(connection, self._namespace, id, created, embedding)

    def invalidate(self, filter: Filter) -> int:
        deleted = deletion.invalidate(self._database, self._namespace, filter)
        self._index.tidy()
        return deleted

    def scrub(self) -> None:
        self._recent.clear()
        self._index.scrub()
        self._database.rewrite()

    def scan(self, after: str = "") -> Iterator[Entry]:
        sql = rows.SELECT + f"e.id > ? ORDER BY e.id LIMIT {SCAN_PAGE}"
        while page := self._database.read(sql, (self._namespace, after)):
            yield from map(rows.to_entry, page)
            after = page[-1][0]

    def add_hits(self, hits: Mapping[str, int]) -> None:
        self._write_each(
            "UPDATE entries SET hits = hits + ? WHERE namespace = ? AND id = ?",
            [(count, self._namespace, id) for id, count in hits.items()],
        )

    def sweep(self, now: float, limits: Limits) -> int:
        deleted = deletion.sweep(self._database, self._namespace, now, limits)
        self._database.tidy()
        self._index.tidy()
        return deleted

    def size(self) -> Size:
        found = self._database.read("SELECT entries, bytes FROM namespaces WHERE namespace = ?", (self._namespace,))
        return Size(*found[0]) if found else Size(0, 0)

    def latest(self) -> float:
        sql = "SELECT max(created) FROM entries WHERE namespace = ?"
        return self._database.read(sql, (self._namespace,))[0][0] or 0.0

    def read(self, name: str) -> Document | None:
        sql = "SELECT version, body FROM documents WHERE namespace = ? AND name = ?"
        found = self._database.read(sql, (self._namespace, name))
        return Document(*found[0]) if found else None

    def swap(self, name: str, version: int, body: bytes) -> bool:
        if version == 0:
            sql = "INSERT OR IGNORE INTO documents (body, namespace, name, version) VALUES (?, ?, ?, ? + 1)"
        else:
            sql = (
                "UPDATE documents SET body = ?, version = version + 1 WHERE namespace = ? AND name = ? AND version = ?"
            )
        with self._database.write() as connection:
            return connection.execute(sql, (body, self._namespace, name, version)).rowcount == 1

    def drop(self, name: str) -> None:
        self._write_each("DELETE FROM documents WHERE namespace = ? AND name = ?", [(self._namespace, name)])

    def documents(self) -> Iterator[tuple[str, Document]]:
        sql = "SELECT name FROM documents WHERE namespace = ? ORDER BY name"
        for (name,) in self._database.read(sql, (self._namespace,)):
            if document := self.read(name):
                yield name, document

    def add_counts(self, counts: Mapping[CountKey, float]) -> None:
        self._write_each(
            "INSERT INTO counts VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (namespace, day, tenant, model, name) DO UPDATE SET value = value + excluded.value",
            [(self._namespace, *key, value) for key, value in counts.items()],
        )

    def counts(self) -> dict[CountKey, float]:
        sql = "SELECT day, tenant, model, name, value FROM counts WHERE namespace = ?"
        return {CountKey(*key): value for *key, value in self._database.read(sql, (self._namespace,))}

    def drop_counts(self, counters: Sequence[CountKey]) -> None:
        self._write_each(
            "DELETE FROM counts WHERE (namespace, day, tenant, model, name) = (?, ?, ?, ?, ?)",
            [(self._namespace, *key) for key in counters],
        )

    def add_events(self, events: Sequence[Event]) -> None:
        self._write_each(
            "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (self._namespace, e.id, e.time, e.kind, e.tenant, e.user, json.dumps(e.data), json.dumps(e.tags))
                for e in events
            ],
        )

    def events(self, limit: int, id: str | None = None) -> list[Event]:
        condition, values = ("", ()) if id is None else ("AND id = ?", (id,))
        found = self._database.read(
            f"SELECT id, time, kind, tenant, user, data, tags FROM events WHERE namespace = ? {condition} "
            "ORDER BY time DESC, key DESC LIMIT ?",
            (self._namespace, *values, limit),
        )
        return [
            Event(id, time, kind, tenant, user, json.loads(data), tuple(json.loads(tags)))
            for id, time, kind, tenant, user, data, tags in found
        ]

    def _read_quickly(self, sql: str, values: Sequence[object]) -> list[Any]:
        return self._database.read(sql, values, GET_PATIENCE)

    def _write_each(self, sql: str, values: Sequence[Sequence[object]]) -> None:
        if values:
            with self._database.write() as connection:
                connection.executemany(sql, values)
