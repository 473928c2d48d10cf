"""Invalidation, expiry and eviction. Each deletes in batches, so that other writers get their turn."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from askonce._stores.embedded.database import Database
from askonce._stores.interface import COUNTER_DAYS, HISTORY_SECONDS, MAX_EVENTS, MAX_INVALIDATIONS, Limits
from askonce._stores.keys import entry_labels, filter_labels
from askonce._types.records import ALL_TIME, Entry, Filter

BATCH = 1000

EPOCH = "SELECT coalesce(max(epoch), 0) FROM epochs WHERE namespace = ?"


def invalidated_since(
    read: Callable[[str, Sequence[Any]], Iterable[Any]], namespace: str, entry: Entry, epoch: int
) -> bool:
    """Whether an invalidation after `epoch` covers the entry. True too if the log no longer goes back that far."""
    ((latest,),) = read(EPOCH, (namespace,))
    if latest <= epoch or latest - epoch > MAX_INVALIDATIONS:
        return bool(latest > epoch)
    labels = set(entry_labels(entry))
    later = read(
        "SELECT labels FROM epochs WHERE namespace = ? AND epoch > ? AND instr(?, substr(labels, 1, 32))",
        (namespace, epoch, " ".join(labels)),
    )
    return any(labels.issuperset(wanted.split()) for (wanted,) in later)


def invalidate(database: Database, namespace: str, filter: Filter) -> int:
    fields = {name: getattr(filter, name) for name in ("source_version", "tenant", "user", "id")}
    named = {name: value for name, value in fields.items() if value is not None}
    tags = {f"tag{i}": tag for i, tag in enumerate(filter.tags)}
    values = {"namespace": namespace, **named, **tags}
    matches = "namespace = :namespace" + "".join(f" AND {name} = :{name}" for name in named)
    with database.write(synced=True) as connection:
        epoch = connection.execute(EPOCH, (namespace,)).fetchone()[0] + 1
        connection.execute("INSERT INTO epochs VALUES (?, ?, ?)", (namespace, epoch, " ".join(filter_labels(filter))))
        forgotten = (namespace, epoch - MAX_INVALIDATIONS)
        connection.execute("DELETE FROM epochs WHERE namespace = ? AND epoch <= ?", forgotten)
        if filter.erases:
            tagged = "".join(f" AND :{tag} IN (SELECT value FROM json_each(events.tags))" for tag in tags)
            connection.execute(f"DELETE FROM events WHERE {matches}{tagged}", values)
        # Keys are never reused, and whatever is written from here on has been checked against the new epoch.
        source = "entries JOIN tags USING (key, namespace)" if tags else "entries"
        selects = [f"SELECT key FROM {source} WHERE {matches}" + (tag and f" AND tag = :{tag}") for tag in tags or [""]]
        keys = sorted(key for (key,) in connection.execute(" INTERSECT ".join(selects), values))
        deleted = _delete(connection, keys[:BATCH])
    for start in range(BATCH, len(keys), BATCH):
        time.sleep(0.02)
        with database.write(synced=True) as connection:
            deleted += _delete(connection, keys[start : start + BATCH])
    database.scrub()
    return deleted


def sweep(database: Database, namespace: str, now: float, limits: Limits) -> int:
    dead = (
        "SELECT key FROM entries WHERE namespace = ? AND expires <= ? "
        "UNION ALL SELECT key FROM entries WHERE namespace = ? AND created > ?"
    )
    old_counts = "FROM counts WHERE namespace = ? AND day > ? AND day < ?"
    old_events = "FROM events WHERE namespace = ? AND time < ?"
    lives = (namespace, now, namespace, limits.latest)
    days, history = (namespace, ALL_TIME, int(now // 86400) - COUNTER_DAYS), (namespace, now - HISTORY_SECONDS)
    if not database.read(  # an idle sweep takes no lock
        f"SELECT 1 WHERE EXISTS ({dead}) OR EXISTS (SELECT 1 {old_counts}) OR EXISTS (SELECT 1 {old_events}) "
        "OR EXISTS (SELECT 1 FROM namespaces WHERE namespace = ? AND (entries > ? OR events > ?))",
        (*lives, *days, *history, namespace, limits.max_entries, MAX_EVENTS),
    ):
        return 0
    with database.write() as connection:
        connection.execute(f"DELETE {old_counts}", days)
        connection.execute(f"DELETE {old_events}", history)
        deleted = _delete(connection, [key for (key,) in connection.execute(f"{dead} LIMIT {BATCH}", lives)])
        totals = connection.execute("SELECT entries, events FROM namespaces WHERE namespace = ?", (namespace,))
        entries, events = totals.fetchone() or (0, 0)
        connection.execute(
            "DELETE FROM events WHERE key IN (SELECT key FROM events WHERE namespace = ? ORDER BY time, key LIMIT ?)",
            (namespace, max(0, events - MAX_EVENTS)),
        )
        if (excess := min(entries - limits.max_entries, BATCH - deleted)) > 0:
            deleted += _delete(connection, _least_useful(connection, namespace, limits.spared, excess))
    return deleted


def _least_useful(connection: sqlite3.Connection, namespace: str, spared: int, count: int) -> list[int]:
    newest_unspared = connection.execute(
        "SELECT created, key FROM entries WHERE namespace = ? ORDER BY created DESC, key DESC LIMIT 1 OFFSET ?",
        (namespace, spared),
    ).fetchone()
    rows = connection.execute(
        "SELECT key FROM entries INDEXED BY entries_by_hits WHERE namespace = ? AND (created, key) <= (?, ?) "
        "AND json_extract(extras, '$.pinned') IS NULL ORDER BY hits, created, key LIMIT ?",
        (namespace, *newest_unspared, count),
    )
    return [key for (key,) in rows]


def _delete(connection: sqlite3.Connection, keys: list[int]) -> int:
    return connection.execute(
        "DELETE FROM entries WHERE key IN (SELECT value FROM json_each(?))", (str(keys),)
    ).rowcount
