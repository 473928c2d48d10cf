"""Names are stored as digests, so a tenant or tag cannot inject into a query, and no log keeps an erased name."""

import secrets
import time
from collections.abc import Iterable
from hashlib import blake2b

import orjson

from askonce._types.records import Entry, Event, Filter

NEVER = 1e15  # an expiry that every server can compare


def digest(*parts: object) -> str:
    return blake2b(orjson.dumps(parts), digest_size=16).hexdigest()


PINNED = digest("pinned")  # a label that no filter has, on the entries that eviction passes over


def partition(namespace: str, scope: str, embedder: str, width: int) -> str:
    """The id of a set of vectors that may be compared with each other. The stored formats call it a "shelf"."""
    return digest(namespace, scope, embedder, width)


def expiry(entry: Entry) -> float:
    return NEVER if entry.expires is None else min(float(entry.expires), NEVER)


def filter_labels(filter: Filter) -> list[str]:
    """The digests of a filter's conditions. It covers an entry or event that has all of them."""
    return labels(
        filter.tags, source_version=filter.source_version, tenant=filter.tenant, user=filter.user, id=filter.id
    )


def entry_labels(entry: Entry) -> list[str]:
    named = labels(entry.tags, id=entry.id, tenant=entry.tenant, user=entry.user, source_version=entry.source_version)
    return [*named, PINNED] if entry.pinned else named


def event_labels(event: Event) -> list[str]:
    return labels(event.tags, tenant=event.tenant, user=event.user)


def serials(count: int) -> list[str]:
    """32 hex digits each, which keep events of one moment apart and in the order in which they were written."""
    batch = f"{time.time_ns():016x}{secrets.token_hex(5)}"
    return [f"{batch}{i:06x}" for i in range(count)]


def labels(tags: Iterable[str] = (), **names: str | None) -> list[str]:
    named = [digest(field, name) for field, name in names.items() if name is not None]
    return [digest("tag", tag) for tag in tags] + named
