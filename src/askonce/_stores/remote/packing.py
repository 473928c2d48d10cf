"""Records to and from the bytes that a server keeps. A change here is a new format for every remote store.

An entry has two parts: its body, and a sketch with all that a neighbour search returns.
"""

import json
from collections.abc import Iterable
from dataclasses import astuple, fields, replace

import numpy as np
import orjson

from askonce._errors import StoreError
from askonce._stores.interface import COUNTER_DAYS
from askonce._types.records import (
    CLOCK_SKEW,
    EXTRAS,
    CountKey,
    Embedding,
    Entry,
    Event,
    Neighbour,
    Vector,
    extras_of,
    from_extras,
)

_BODY = [field.name for field in fields(Entry) if field.name not in ("embedding", "hits", *EXTRAS)]


def body(entry: Entry) -> bytes:
    return orjson.dumps({name: getattr(entry, name) for name in _BODY} | {"extras": extras_of(entry)})


def searchable(entry: Entry) -> Embedding | None:
    """The embedding to store. Servers accept vectors that are not numbers, and may rank them first."""
    if entry.embedding is None or entry.exact_only:
        return None
    if not 0.9 < entry.embedding.vector @ entry.embedding.vector < 1.1:
        raise StoreError("a stored vector must be finite and of unit length")
    return entry.embedding


def raw(vector: Vector) -> bytes:
    return np.asarray(vector, "<f4").tobytes()


def sketch(entry: Entry, embedding: Embedding) -> bytes:
    head = [entry.id, entry.question, entry.created, embedding.embedder, len(embedding.vector)]
    return b"".join((orjson.dumps(head), b"\n", raw(embedding.vector), embedding.fingerprint))


def to_entry(body: bytes, sketch: bytes | None, hits: int) -> Entry:
    values = orjson.loads(body)
    values["tags"] = tuple(values["tags"])
    extras = from_extras(values.pop("extras", {}))
    return Entry(**values, **extras, embedding=_unpack(sketch)[3] if sketch else None, hits=hits)


def to_neighbours(sketches: Iterable[bytes], vector: Vector, count: int, now: float) -> list[Neighbour]:
    """Servers only suggest candidates. Similarity is worked out here, so that it is the same on all of them."""
    found = [
        Neighbour(
            id, min(float(embedding.vector @ vector), 1.0), question, embedding.vector, embedding.fingerprint, created
        )
        for id, question, created, embedding in map(_unpack, sketches)
        if created <= now + CLOCK_SKEW
    ]
    return sorted(found, key=lambda neighbour: -neighbour.similarity)[:count]


def _unpack(sketch: bytes) -> tuple[str, str, float, Embedding]:
    head, _, rest = sketch.partition(b"\n")
    id, question, created, embedder, width = orjson.loads(head)
    return id, question, created, Embedding(embedder, np.frombuffer(rest, "<f4", width), rest[4 * width :])


def event(event: Event) -> bytes:
    return json.dumps(astuple(event), separators=(",", ":")).encode()


def to_event(packed: bytes | str) -> Event:
    event = Event(*json.loads(packed))
    return replace(event, tags=tuple(event.tags))


def count_key(key: CountKey) -> bytes:
    return orjson.dumps(tuple(key))


def to_count_key(packed: bytes | str) -> CountKey:
    return CountKey(*orjson.loads(packed))


def first_counted_day(now: float) -> int:
    return int(now // 86400) - COUNTER_DAYS
