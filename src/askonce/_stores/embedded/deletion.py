"""Invalidation, expiry and eviction. Each deletes in batches, so that other writers get their turn."""

import sqlite3
import time
from dataclasses import asdict, astuple

from askonce._stores.embedded.database import Database
from askonce._stores.interface import COUNTER_DAYS, MAX_EVENTS, MAX_INVALIDATIONS, spared
from askonce._stores.records import ALL_TIME, Entry, Filter

BATCH = 1000

EPOCH = "SELECT coalesce(max(epoch), 0) FROM invalidations WHERE namespace = ?"


def overtaken(connection: sqlite3.Connection, namespace: str, entry: Entry, epoch: int) -> bool:
    """Whether an invalidation after `epoch` covers the entry, or a forgotten one may."""
    later = connection.execute(
        "SELECT tag, source_version, tenant, user, id FROM invalidations WHERE namespace = ? AND epoch > ?",
        (namespace, epoch),
    ).fetchall()
    if len(later) >= MAX_INVALIDATIONS and connection.execute(EPOCH, (namespace,)).fetchone()[0] - epoch > len(later):
        return True
    return any(Filter(*row).covers(entry) for row in later)


def invalidate(database: Database, namespace: str, filter: Filter) -> int:
    named = {name: value for name, value in asdict(filter).items() if value is not None}
    values = {"namespace": namespace, **named}
    matches = "".join(f" AND {name} = :{name}" for name in named)
    with database.write(synced=True) as connection:
        epoch = connection.execute(EPOCH, (namespace,)).fetchone()[0] + 1
        connection.execute(
            "INSERT INTO invalidations VALUES (?, ?, ?, ?, ?, ?, ?)", (namespace, epoch, *astuple(filter))
        )
        forgotten = (namespace, epoch - MAX_INVALIDATIONS)
        connection.execute("DELETE FROM invalidations WHERE namespace = ? AND epoch <= ?", forgotten)
        if named.keys() <= {"tenant", "user"}:
            connection.execute(f"DELETE FROM events WHERE namespace = :namespace{matches}", values)
        # Keys are never reused, and whatever is written from here on has been checked against the new epoch.
        source = "entries JOIN tags USING (key, namespace)" if "tag" in named else "entries"
        sql = f"SELECT key FROM {source} WHERE namespace = :namespace{matches}"
        keys = [key for (key,) in connection.execute(sql, values)]
        keys.sort()
        deleted = _delete(connection, keys[:BATCH])
    for start in range(BATCH, len(keys), BATCH):
        time.sleep(0.02)
        with database.write(synced=True) as connection:
            deleted += _delete(connection, keys[start : start + BATCH])
    database.scrub()
    return deleted


def sweep(database: Database, namespace: str, now: float, max_entries: int) -> int:
    old_days = (namespace, ALL_TIME, int(now // 86400) - COUNTER_DAYS)
    expired = "SELECT key FROM entries WHERE namespace = ? AND expires <= ?"
    old_counts = "FROM counts WHERE namespace = ? AND day > ? AND day < ?"
    if not database.read(  # an idle sweep takes no lock
        f"SELECT 1 WHERE EXISTS ({expired}) OR EXISTS (SELECT 1 {old_counts}) "
        "OR EXISTS (SELECT 1 FROM namespaces WHERE namespace = ? AND (entries > ? OR events > ?))",
        (namespace, now, *old_days, namespace, max_entries, MAX_EVENTS),
    ):
        return 0
    with database.write() as connection:
        connection.execute(f"DELETE {old_counts}", old_days)
        deleted = _delete(
            connection, [key for (key,) in connection.execute(f"{expired} LIMIT {BATCH}", (namespace, now))]
        )
        totals = connection.execute("SELECT entries, events FROM namespaces WHERE namespace = ?", (namespace,))
        entries, events = totals.fetchone() or (0, 0)
        connection.execute(
            "DELETE FROM events WHERE key IN (SELECT key FROM events WHERE namespace = ? ORDER BY time, key LIMIT ?)",
            (namespace, max(0, events - MAX_EVENTS)),
        )
        if (excess := min(entries - max_entries, BATCH - deleted)) > 0:
            deleted += _delete(connection, _least_useful(connection, namespace, max_entries, excess))
    return deleted


def _least_useful(connection: sqlite3.Connection, namespace: str, max_entries: int, count: int) -> list[int]:
    newest_unspared = connection.execute(
        "SELECT created, key FROM entries WHERE namespace = ? ORDER BY created DESC, key DESC LIMIT 1 OFFSET ?",
        (namespace, spared(max_entries)),
    ).fetchone()
    rows = connection.execute(
        "SELECT key FROM entries INDEXED BY entries_by_hits WHERE namespace = ? AND (created, key) <= (?, ?) "
        "ORDER BY hits, created, key LIMIT ?",
        (namespace, *newest_unspared, count),
    )
    return [key for (key,) in rows]


def _delete(connection: sqlite3.Connection, keys: list[int]) -> int:
    return connection.execute(
        "DELETE FROM entries WHERE key IN (SELECT value FROM json_each(?))", (str(keys),)
    ).rowcount
