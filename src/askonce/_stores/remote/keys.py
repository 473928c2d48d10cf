"""Names reach a server's queries only as digests, so no character in a tenant or tag can mean anything there."""

import secrets
import time
from dataclasses import asdict
from hashlib import blake2b

import orjson

from askonce._stores.records import Entry, Event, Filter

NEVER = 1e15  # an expiry that every server can compare


def digest(*parts: object) -> str:
    return blake2b(orjson.dumps(parts), digest_size=16).hexdigest()


def shelf(namespace: str, scope: str, embedder: str, width: int) -> str:
    """Names the vectors that may be compared with each other."""
    return digest(namespace, scope, embedder, width)


def expiry(entry: Entry) -> float:
    return NEVER if entry.expires is None else min(float(entry.expires), NEVER)


def filter_labels(filter: Filter) -> list[str]:
    """A filter covers whatever has all of its labels."""
    return _labels(**asdict(filter))


def entry_labels(entry: Entry) -> list[str]:
    named = _labels(id=entry.id, tenant=entry.tenant, user=entry.user, source_version=entry.source_version)
    return named + [digest("tag", tag) for tag in entry.tags]


def event_labels(event: Event) -> list[str]:
    return _labels(tenant=event.tenant, user=event.user)


def erases_events(filter: Filter) -> bool:
    return filter.tag is None and filter.source_version is None and filter.id is None


def serials(count: int) -> list[str]:
    """32 hex digits each, which keep events of one moment apart and in the order in which they were written."""
    batch = f"{time.time_ns():016x}{secrets.token_hex(5)}"
    return [f"{batch}{i:06x}" for i in range(count)]


def _labels(**names: str | None) -> list[str]:
    return [digest(field, name) for field, name in names.items() if name is not None]
