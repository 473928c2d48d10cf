"""The `Store` for postgresql://."""

from collections.abc import Mapping, Sequence
from typing import Any

from askonce._stores import keys
from askonce._stores.interface import Limits
from askonce._stores.postgres import deletion, vectors
from askonce._stores.postgres.connection import PostgresConnection
from askonce._stores.postgres.schema import SWEEPING
from askonce._stores.remote import packing
from askonce._stores.remote.address import StoreUrl
from askonce._stores.remote.store import SCAN_PAGE, RemoteStore
from askonce._types.records import CLOCK_SKEW, CountKey, Document, Entry, Event, Filter, Neighbour, Size, Vector

_MINE = "namespace = %(namespace)s"
_SELECT = f"""
    SELECT body, (SELECT sketch FROM askonce_vectors v WHERE (v.namespace, v.id) = (e.namespace, e.id)), hits
    FROM askonce_entries e WHERE {_MINE}
"""
_PUT = f"""
    WITH written AS (
        INSERT INTO askonce_entries AS old
        SELECT %(namespace)s, %(id)s, %(created)s, %(expires)s, %(hits)s, %(bytes)s, %(epoch)s, %(labels)s::text[],
            %(body)s, %(started)s
        WHERE {deletion.not_invalidated_since("%(epoch)s")}
        ON CONFLICT (namespace, id) DO UPDATE SET (created, expires, hits, bytes, epoch, labels, body, started) = (
            excluded.created, excluded.expires, greatest(old.hits, excluded.hits), excluded.bytes, excluded.epoch,
            excluded.labels, excluded.body, excluded.started
        )
        WHERE coalesce(old.started, old.created) <= excluded.started
            OR coalesce(old.started, old.created) > excluded.created + {CLOCK_SKEW}
        RETURNING namespace, id, created, expires
    )
    INSERT INTO askonce_vectors
    SELECT *, %(shelf)s::text, {vectors.GRAPHED}, %(vector)s::text::halfvec, %(sketch)s::bytea FROM written
    ON CONFLICT (namespace, id) DO UPDATE SET (created, expires, shelf, graphed, vector, sketch) = (
        excluded.created, excluded.expires, excluded.shelf, excluded.graphed, excluded.vector, excluded.sketch
    )
    RETURNING true
"""
_UPDATE_EMBEDDING = f"""
    UPDATE askonce_vectors
    SET (shelf, graphed, vector, sketch) = (%(shelf)s::text, {vectors.GRAPHED}, %(vector)s::text::halfvec, %(sketch)s)
    WHERE {_MINE} AND id = %(id)s AND created = %(created)s RETURNING true
"""
_ADD_HITS = f"""
    WITH locked AS MATERIALIZED (
        SELECT id FROM askonce_entries WHERE {_MINE} AND id = ANY (%(ids)s::text[]) ORDER BY id FOR NO KEY UPDATE
    )
    UPDATE askonce_entries e SET hits = e.hits + new.hits
    FROM locked JOIN unnest(%(ids)s::text[], %(hits)s::bigint[]) new (id, hits) USING (id)
    WHERE {_MINE} AND e.id = new.id
"""
_ADD_COUNTS = """
    INSERT INTO askonce_counts AS old
    SELECT %(namespace)s, * FROM unnest(%(ids)s::text[], %(days)s::int[], %(names)s::bytea[], %(values)s::float8[])
    ORDER BY 2 ON CONFLICT (namespace, day, id) DO UPDATE SET value = old.value + excluded.value
"""
_DROP_COUNTS = f"""
    DELETE FROM askonce_counts WHERE {_MINE} AND id = ANY (ARRAY(
        SELECT id FROM askonce_counts WHERE {_MINE} AND id = ANY (%(ids)s::text[]) ORDER BY id FOR UPDATE
    ))
"""
_ADD_EVENTS = """
    INSERT INTO askonce_events (namespace, id, time, labels, body)
    SELECT %(namespace)s, id, time, string_to_array(labels, ' '), body
    FROM unnest(%(ids)s::text[], %(times)s::float8[], %(labels)s::text[], %(bodies)s::bytea[])
        new (id, time, labels, body)
"""
_CREATE_DOCUMENT = """
    INSERT INTO askonce_documents VALUES (%(namespace)s, %(id)s, %(name)s, 1, %(body)s)
    ON CONFLICT DO NOTHING RETURNING true
"""
_REPLACE_DOCUMENT = f"""
    UPDATE askonce_documents SET body = %(body)s, version = version + 1
    WHERE {_MINE} AND id = %(id)s AND version = %(version)s RETURNING true
"""


class PostgresStore(RemoteStore):
    _connection: PostgresConnection

    def __init__(self, url: str, namespace: str) -> None:
        self._connection = PostgresConnection(StoreUrl(url))
        self._namespace = namespace

    def nearest(self, scope: str, embedder: str, vector: Vector, count: int, now: float) -> list[Neighbour]:
        partition = keys.partition(self._namespace, scope, embedder, len(vector))
        return vectors.nearest(self._connection, partition, vector, count, now)

    def epoch(self) -> int:
        return int(self._query(deletion.EPOCH)[0][0])

    def put(self, entry: Entry, epoch: int) -> bool:
        values = {
            **vectors.columns(self._connection, self._namespace, entry),
            "hits": entry.hits,
            "bytes": entry.bytes,
            "started": float(entry.as_of),
            "epoch": epoch,
            "labels": keys.entry_labels(entry),
            "body": packing.body(entry),
        }
        return bool(self._connection.transact(deletion.HOLD_EPOCH, _PUT, values=values))

    def invalidate(self, filter: Filter) -> int:
        return deletion.invalidate(self._connection, self._namespace, filter)

    def scrub(self) -> None:
        """Only an administrator can rewrite the server's files."""

    def add_hits(self, hits: Mapping[str, int]) -> None:
        if hits:
            self._write(_ADD_HITS, ids=list(hits), hits=list(hits.values()))

    def sweep(self, now: float, limits: Limits) -> int:
        return deletion.sweep(self._connection, self._namespace, now, limits)

    def size(self) -> Size:
        (totals,) = self._query(f"SELECT sum(entries), sum(bytes) FROM askonce_totals WHERE {_MINE}")
        return Size(*(int(total or 0) for total in totals))

    def latest(self) -> float:
        return self._query(f"SELECT max(created) FROM askonce_entries WHERE {_MINE} AND {SWEEPING}")[0][0] or 0.0

    def read(self, name: str) -> Document | None:
        sql = f"SELECT version, body FROM askonce_documents WHERE {_MINE} AND id = %(id)s"
        found = self._query(sql, id=keys.digest(name))
        return Document(*found[0]) if found else None

    def swap(self, name: str, version: int, body: bytes) -> bool:
        sql = _REPLACE_DOCUMENT if version else _CREATE_DOCUMENT
        return bool(self._write(sql, id=keys.digest(name), name=name.encode(), version=version, body=body))

    def drop(self, name: str) -> None:
        self._write(f"DELETE FROM askonce_documents WHERE {_MINE} AND id = %(id)s", id=keys.digest(name))

    def add_counts(self, counts: Mapping[CountKey, float]) -> None:
        if counts:
            self._write(
                _ADD_COUNTS,
                ids=[keys.digest(*key) for key in counts],
                days=[key.day for key in counts],
                names=[packing.count_key(key) for key in counts],
                values=[float(value) for value in counts.values()],
            )

    def counts(self) -> dict[CountKey, float]:
        found = self._query(f"SELECT name, value FROM askonce_counts WHERE {_MINE}")
        return {packing.to_count_key(name): value for name, value in found}

    def drop_counts(self, counters: Sequence[CountKey]) -> None:
        self._write(_DROP_COUNTS, ids=[keys.digest(*key) for key in counters])

    def add_events(self, events: Sequence[Event]) -> None:
        if events:
            self._write(
                _ADD_EVENTS,
                ids=[keys.digest(event.id) for event in events],
                times=[float(event.time) for event in events],
                labels=[" ".join(keys.event_labels(event)) for event in events],
                bodies=[packing.event(event) for event in events],
            )

    def events(self, limit: int, id: str | None = None) -> list[Event]:
        which = _MINE if id is None else f"{_MINE} AND id = %(id)s"
        sql = f"SELECT body FROM askonce_events WHERE {which} ORDER BY time DESC, serial DESC LIMIT %(limit)s"
        return [packing.to_event(body) for (body,) in self._query(sql, id=keys.digest(id), limit=limit)]

    def _fetch(self, id: str) -> Entry | None:
        found = self._query(f"{_SELECT} AND id = %(id)s", id=id)
        return packing.to_entry(*found[0]) if found else None

    def _survives_invalidations(self, id: str, labels: list[str]) -> bool:
        valid = deletion.not_invalidated_since("e.epoch")
        sql = f"SELECT 1 FROM askonce_entries e WHERE {_MINE} AND id = %(id)s AND {valid}"
        return bool(self._query(sql, id=id, labels=labels))

    def _update_embedding(self, entry: Entry) -> bool:
        return bool(
            self._connection.transact(
                _UPDATE_EMBEDDING, values=vectors.columns(self._connection, self._namespace, entry)
            )
        )

    def _page(self, after: str) -> tuple[list[Entry], str | None]:
        rows = self._query(f"{_SELECT} AND id > %(after)s ORDER BY id LIMIT {SCAN_PAGE}", after=after)
        page = [packing.to_entry(*row) for row in rows]
        return page, page[-1].id if page else None

    def _document_names(self) -> list[str]:
        return [name.decode() for (name,) in self._query(f"SELECT name FROM askonce_documents WHERE {_MINE}")]

    def _query(self, sql: str, **values: Any) -> list[Any]:
        return self._connection.query(sql, {"namespace": self._namespace, **values})

    def _write(self, sql: str, **values: Any) -> list[Any]:
        """For writes that must not be made twice."""
        return self._connection.transact(sql, values={"namespace": self._namespace, **values}, repeatable=False)
