"""What the cache needs of a store."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from askonce._stores.keys import NEVER
from askonce._types.records import CountKey, Document, Embedding, Entry, Event, Filter, Neighbour, Size, Vector

MAX_EVENTS = 20_000
MAX_INVALIDATIONS = 10_000
COUNTER_DAYS = 90
HISTORY_SECONDS = 30 * 86400


class Limits(NamedTuple):
    """What a sweep brings a namespace down to."""

    max_entries: int
    max_spared: float = math.inf
    latest: float = NEVER  # entries that were created after this go, as expired ones do

    @property
    def spared(self) -> int:
        """How many of the newest entries the cap leaves alone, so that they have time to earn hits."""
        return int(min(-(-self.max_entries // 10), self.max_spared))


class Store(Protocol):
    """One namespace of one database.

    Methods block, are safe across threads, processes and forks, and raise only `StoreError`. A constructor does no
    I/O. Times come from the caller, never from the server's clock.
    """

    embedded: bool
    """Whether `get` is so quick, and so sure not to wait on a lock, that an event loop may call it."""

    def open(self) -> None:
        """Connect, and create or check the schema. Raises `StoreRefused` where retrying cannot help.

        After any other failure here, the other methods open the store when they can.
        """

    def close(self) -> None: ...

    def get(self, id: str, now: float, tags: Sequence[str] = ()) -> Entry | None:
        """The live entry, as of the latest write or invalidation by any replica.

        It is left out if it would have been invalidated, had it carried `tags` too.
        """

    def nearest(self, scope: str, embedder: str, vector: Vector, count: int, now: float) -> list[Neighbour]:
        """The most similar live entries of this scope and embedder, nearest first."""

    def epoch(self) -> int:
        """The number of the latest invalidation, or 0."""

    def put(self, entry: Entry, epoch: int) -> bool:
        """Write or replace an entry atomically, unless an invalidation later than `epoch` covers it.

        The last MAX_INVALIDATIONS are remembered, and an older epoch is refused. A replaced entry hands on its hits:
        the greater of the two counts is kept. An entry with a later `as_of` stays, unless it is from the future.
        """

    def embed(self, id: str, created: float, embedding: Embedding) -> bool:
        """Set the embedding of the entry with this id and creation time. Never brings an entry back."""

    def invalidate(self, filter: Filter) -> int:
        """Delete the covered entries for every replica, start a new epoch, and return how many went.

        A filter that `erases` also deletes the events that it covers.
        """

    def scrub(self) -> None:
        """Remove what has been deleted from the store's files too, as far as a client can. May take long."""

    def scan(self, after: str = "") -> Iterator[Entry]:
        """Every entry with an id above `after`, expired or not, in order of id, read in pages."""

    def add_hits(self, hits: Mapping[str, int]) -> None:
        """Credit entries with hits, by id. Their expiry stays."""

    def sweep(self, now: float, limits: Limits) -> int:
        """Do a bounded share of the housekeeping, and return how many entries went. Call again until that is 0.

        Expired entries go first. Above `max_entries`, those with the fewest hits follow, oldest first, apart from the
        `spared` newest. Pinned entries count towards the cap, but others go in their place. Events beyond MAX_EVENTS or
        HISTORY_SECONDS and daily counters older than COUNTER_DAYS go too.
        """

    def size(self) -> Size: ...

    def latest(self) -> float:
        """When the newest entry was created, or 0."""

    def read(self, name: str) -> Document | None: ...

    def swap(self, name: str, version: int, body: bytes) -> bool:
        """Write a document if it is still at `version` (0: absent). Documents neither expire nor are invalidated."""

    def drop(self, name: str) -> None:
        """Delete a document, if it is there."""

    def documents(self) -> Iterator[tuple[str, Document]]: ...

    def add_counts(self, counts: Mapping[CountKey, float]) -> None: ...

    def counts(self) -> dict[CountKey, float]: ...

    def drop_counts(self, counters: Sequence[CountKey]) -> None: ...

    def add_events(self, events: Sequence[Event]) -> None: ...

    def events(self, limit: int, id: str | None = None) -> list[Event]:
        """The latest events, newest first, or only those of one reply."""
