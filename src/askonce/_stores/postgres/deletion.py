"""Invalidation, expiry and eviction, each in batches.

Writers share a lock that an invalidation takes alone while it starts its epoch. So a write either sees the
invalidation and gives way, or has committed before the deleting begins.
"""

from askonce._stores import keys
from askonce._stores.interface import HISTORY_SECONDS, MAX_EVENTS, MAX_INVALIDATIONS, Limits
from askonce._stores.postgres.connection import PostgresConnection
from askonce._stores.postgres.schema import SWEEPING
from askonce._stores.remote import packing
from askonce._types.records import ALL_TIME, Filter

BATCH = 1000

_MINE = "namespace = %(namespace)s"
_EPOCH_LOCK = "hashtextextended('askonce epoch ' || %(namespace)s, 0)"
_LATEST = f"(SELECT coalesce(max(epoch), 0) FROM askonce_invalidations WHERE {_MINE})"
_ENTRIES = f"(SELECT coalesce(sum(entries), 0)::bigint FROM askonce_totals WHERE {_MINE})"

EPOCH = f"SELECT {_LATEST}"
HOLD_EPOCH = f"SELECT pg_advisory_xact_lock_shared({_EPOCH_LOCK})"


def not_invalidated_since(epoch: str) -> str:
    return f"""
        {_LATEST} - {epoch} BETWEEN 0 AND {MAX_INVALIDATIONS} AND NOT EXISTS (
            SELECT FROM askonce_invalidations i WHERE {_MINE} AND i.epoch > {epoch} AND i.labels <@ %(labels)s::text[]
        )
    """


_START_EPOCH = (
    f"SELECT pg_advisory_xact_lock({_EPOCH_LOCK})",
    f"DELETE FROM askonce_invalidations WHERE {_MINE} AND epoch <= {_LATEST} + 1 - {MAX_INVALIDATIONS}",
    f"INSERT INTO askonce_invalidations VALUES (%(namespace)s, {_LATEST} + 1, %(labels)s::text[]) RETURNING epoch",
)
_ERASE_EVENTS = f"DELETE FROM askonce_events WHERE {_MINE} AND labels @> %(labels)s::text[]"
_PLAN_AFRESH = "SET LOCAL plan_cache_mode = force_custom_plan"  # a label may cover one entry or all


def _delete(which: str) -> str:
    return f"""
        WITH gone AS (
            DELETE FROM askonce_entries WHERE {_MINE}
            AND id = ANY (ARRAY(SELECT id FROM askonce_entries WHERE {_MINE} AND {which})) RETURNING id
        ) SELECT count(*), max(id), {_ENTRIES} FROM gone
    """


# Rows are locked in order of id, or skipped if locked, so that no two statements wait for each other.
_COVERED = _delete(
    f"id > %(after)s AND labels @> %(labels)s::text[] AND epoch < %(epoch)s ORDER BY id LIMIT {BATCH} FOR UPDATE"
)
_EXPIRED = _delete(f"{SWEEPING} AND expires <= %(now)s ORDER BY expires LIMIT {BATCH} FOR UPDATE SKIP LOCKED")
_POSTDATED = _delete(f"{SWEEPING} AND created > %(latest)s LIMIT {BATCH} FOR UPDATE SKIP LOCKED")
_ONE_EVICTOR = "SELECT pg_advisory_xact_lock(hashtextextended('askonce eviction ' || %(namespace)s, 0))"
_LEAST_USEFUL = _delete(f"""
    {SWEEPING} AND '{keys.PINNED}' <> ALL (labels) AND (created, id) <= (
        SELECT created, id FROM askonce_entries WHERE {_MINE} AND {SWEEPING}
        ORDER BY created DESC, id DESC OFFSET %(spared)s LIMIT 1
    ) ORDER BY hits, created, id LIMIT least({BATCH}, greatest(0, {_ENTRIES} - %(max)s)) FOR UPDATE SKIP LOCKED
""")
_OLD_COUNTS = f"DELETE FROM askonce_counts WHERE {_MINE} AND day > {ALL_TIME} AND day < %(first_day)s"
_EXPIRED_EVENTS = f"""
    DELETE FROM askonce_events WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM askonce_events WHERE {_MINE} AND time < %(now)s - {HISTORY_SECONDS} FOR UPDATE SKIP LOCKED
    ))
"""
_OLD_EVENTS = f"""
    DELETE FROM askonce_events WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM askonce_events WHERE {_MINE} AND (time, serial) <= (
            SELECT time, serial FROM askonce_events WHERE {_MINE}
            ORDER BY time DESC, serial DESC OFFSET {MAX_EVENTS} LIMIT 1
        ) LIMIT {MAX_EVENTS} FOR UPDATE SKIP LOCKED
    ))
"""


def invalidate(connection: PostgresConnection, namespace: str, filter: Filter) -> int:
    values = {"namespace": namespace, "labels": keys.filter_labels(filter)}
    ((epoch,),) = connection.transact(*_START_EPOCH, values=values)
    total, deleted, after = 0, BATCH, ""
    while deleted == BATCH:
        ((deleted, after, _),) = connection.transact(
            _PLAN_AFRESH, _COVERED, values={**values, "epoch": epoch, "after": after}
        )
        total += deleted
    if filter.erases:
        connection.transact(_ERASE_EVENTS, values=values)
    return total


def sweep(connection: PostgresConnection, namespace: str, now: float, limits: Limits) -> int:
    values = {
        "namespace": namespace,
        "now": float(now),
        "first_day": packing.first_counted_day(now),
        "latest": float(limits.latest),
        "max": limits.max_entries,
        "spared": limits.spared,
    }
    ((deleted, _, entries),) = connection.transact(
        _PLAN_AFRESH, _OLD_COUNTS, _EXPIRED_EVENTS, _OLD_EVENTS, _EXPIRED, values=values
    )
    if not deleted and limits.latest < keys.NEVER:
        ((deleted, _, _),) = connection.transact(_PLAN_AFRESH, _POSTDATED, values=values)
    if not deleted and entries > limits.max_entries:
        ((deleted, _, _),) = connection.transact(_PLAN_AFRESH, _ONE_EVICTOR, _LEAST_USEFUL, values=values)
    return int(deleted)
