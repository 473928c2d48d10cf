"""The methods of `Store` that are the same on every server."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from askonce._stores import keys
from askonce._stores.remote.connection import Connection
from askonce._types.records import Document, Embedding, Entry

SCAN_PAGE = 100  # entries, each of up to a megabyte


class RemoteStore(ABC):
    embedded = False
    _connection: Connection[Any]

    def open(self) -> None:
        self._connection.open()

    def close(self) -> None:
        self._connection.close()

    def get(self, id: str, now: float, tags: Sequence[str] = ()) -> Entry | None:
        entry = self._fetch(id)
        if entry is None or not entry.live(now):
            return None
        if not set(tags).issubset(entry.tags) and not self._survives_invalidations(
            id, keys.entry_labels(entry) + keys.labels(tags)
        ):
            return None
        return entry

    def embed(self, id: str, created: float, embedding: Embedding) -> bool:
        entry = self._fetch(id)
        if entry is None or entry.created != created or entry.exact_only:
            return False
        return self._update_embedding(replace(entry, embedding=embedding))

    def scan(self, after: str = "") -> Iterator[Entry]:
        cursor: str | None = after
        while cursor is not None:
            page, cursor = self._page(cursor)
            yield from page

    def documents(self) -> Iterator[tuple[str, Document]]:
        for name in sorted(self._document_names()):
            if document := self.read(name):
                yield name, document

    @abstractmethod
    def read(self, name: str) -> Document | None: ...

    @abstractmethod
    def _fetch(self, id: str) -> Entry | None:
        """The entry, expired or not."""

    @abstractmethod
    def _survives_invalidations(self, id: str, labels: list[str]) -> bool:
        """Whether the entry would have outlasted the invalidations since it was written, with these labels."""

    @abstractmethod
    def _update_embedding(self, entry: Entry) -> bool:
        """Write this entry's embedding, if the stored one still has its creation time."""

    @abstractmethod
    def _page(self, after: str) -> tuple[Sequence[Entry], str | None]:
        """Up to SCAN_PAGE entries, and the id to go on from, if any."""

    @abstractmethod
    def _document_names(self) -> Sequence[str]: ...
