"""What a store keeps."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askonce._types.frozen import frozen

Vector = NDArray[np.float32]

CLOCK_SKEW = 60  # seconds by which the clocks of two replicas may differ
OWNER_TAGS = ("askonce-tenant=", "askonce-user=", "askonce-asker=")  # how the tags that name someone start


@frozen
class Embedding:
    """An entry as one embedder sees it."""

    embedder: str
    vector: Vector  # of the question: finite, unit length
    fingerprint: bytes  # the judge's compact summary of the answer, its vector included; opaque to stores


@frozen
class Entry:
    """One question and its answer, written whole or not at all. Its strings hold no NUL and no lone surrogate."""

    id: str  # 32 hex digits, a digest of scope and normalized question, so an exact lookup is a read by id
    scope: str  # 32 hex digits
    question: str  # normalized, without passages
    answer: str  # JSON
    created: float
    expires: float | None  # None: never
    text: str | None = None  # the answer's prose, where `answer` wraps it in a protocol's envelope
    tenant: str | None = None
    user: str | None = None
    source_version: str | None = None
    tags: tuple[str, ...] = ()
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    exact_only: bool = False  # never gets an embedding, so is never a neighbour
    embedding: Embedding | None = None
    hits: int = 0  # `scan` gives the stored count; `get` may give an older one
    # The rest are listed in EXTRAS.
    cached_tokens: int = 0  # of `input_tokens`, those that a repeat would read from the provider's prompt cache
    tokens_estimated: bool = False
    wording: str | None = None  # the question as it was typed
    literal_id: str | None = None  # a digest of scope and question as typed; None in the first release
    started: float | None = None  # when the request that it answers began
    corrects: str | None = None  # on an operator's correction: a digest of the answer that it replaced
    pinned: bool = False  # never evicted: an operator wrote it
    unscreened: bool = False  # stored before the screen could read it, so it is screened before it is served
    # Digests of the passages and variables of its request: see `Grounding`.
    needs: tuple[str, ...] = ()
    may_need: tuple[str, ...] = ()
    saw: tuple[str, ...] = ()

    def live(self, now: float) -> bool:
        """Not expired, and not from the future: what a wrong clock stored has no known age."""
        return self.created <= now + CLOCK_SKEW and (self.expires is None or now < self.expires)

    @property
    def as_of(self) -> float:
        """The answer knows of nothing that happened after this."""
        return self.created if self.started is None else self.started

    @property
    def bytes(self) -> int:
        """What counts towards `max_bytes`: all of its text."""
        texts = (self.question, self.answer, self.text or "", *self.tags, *map(str, extras_of(self).values()))
        return sum(len(text.encode()) for text in texts)


EXTRAS: dict[str, type] = {
    "wording": str,
    "literal_id": str,
    "started": float,
    "cached_tokens": int,
    "tokens_estimated": bool,
    "corrects": str,
    "pinned": bool,
    "unscreened": bool,
    "needs": tuple,
    "may_need": tuple,
    "saw": tuple,
}
"""The optional fields of an entry, which stores and exports keep together as one JSON object.

A new one needs no migration: give it a default in `Entry`, and list it here as str, float, int, bool or tuple of text.
"""
_DEFAULTS = {each.name: each.default for each in fields(Entry) if each.name in EXTRAS}


def extras_of(entry: Entry) -> dict[str, Any]:
    """Those that are set."""
    return {name: value for name, default in _DEFAULTS.items() if (value := getattr(entry, name)) != default}


def from_extras(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords for `Entry`. Fields that a later release wrote are left out."""
    return {name: EXTRAS[name](value) for name, value in stored.items() if name in EXTRAS and value is not None}


class Neighbour(NamedTuple):
    """The part of an entry that a decision reads. The answer is fetched only for the one that is served."""

    id: str
    similarity: float  # cosine, on every store
    question: str
    vector: Vector
    fingerprint: bytes
    created: float


@dataclass(frozen=True, slots=True)
class Filter:
    """Which entries an invalidation covers. Fields combine with "and"; with none set it covers everything."""

    tag: str | None = None
    source_version: str | None = None
    tenant: str | None = None
    user: str | None = None
    id: str | None = None
    more_tags: tuple[str, ...] = ()

    @property
    def tags(self) -> tuple[str, ...]:
        return self.more_tags if self.tag is None else (self.tag, *self.more_tags)

    @property
    def erases(self) -> bool:
        """Whether it names nothing but owners, and so covers their history too."""
        return self.source_version is None and self.id is None and all(tag.startswith(OWNER_TAGS) for tag in self.tags)

    def covers(self, entry: Entry) -> bool:
        return (
            all(tag in entry.tags for tag in self.tags)
            and self.source_version in (None, entry.source_version)
            and self.tenant in (None, entry.tenant)
            and self.user in (None, entry.user)
            and self.id in (None, entry.id)
        )


@dataclass(frozen=True, slots=True)
class Event:
    """One line of history: a decision, or a review of one."""

    id: str  # the reply's id; several events can share it
    time: float
    kind: str  # "hit", "miss" or "review"
    tenant: str | None = None
    user: str | None = None
    data: dict[str, Any] = field(default_factory=dict)  # JSON; opaque to stores
    tags: tuple[str, ...] = ()  # only OWNER_TAGS


class CountKey(NamedTuple):
    """Names one counter."""

    day: int  # days since 1970 in UTC, or ALL_TIME
    tenant: str  # "" for none
    model: str  # "" for none
    name: str


ALL_TIME = -1


class Document(NamedTuple):
    """A small shared value, such as the learned rule."""

    version: int  # 1 for the first write
    body: bytes


class Size(NamedTuple):
    """How much a namespace holds, expired entries that await the sweep included."""

    entries: int
    bytes: int  # the sum of `Entry.bytes`
