"""Entries that were read lately, already decoded. Each read still asks the database whether the row is the same."""

from operator import length_hint
from typing import Any

from askonce._stores.embedded import rows
from askonce._stores.embedded.database import Database
from askonce._types.records import Entry

StoredEntry = tuple[Entry, int]  # with the epoch at which its request began

GET_PATIENCE = 0.1  # seconds, and only for a new connection: the first to open a file briefly locks out the rest
MAX_BYTES = 4 << 20  # roughly
MAX_ENTRY_BYTES = 64 << 10
_OVERHEAD = 1_500  # bytes of the objects that make an entry

# A key is never used again, and of a row only its vector and its count of hits change.
_UNCHANGED = "SELECT 1 FROM entries WHERE key = ? AND seq IS ? AND created = ?"
_ENTRY = f"SELECT key, e.seq, e.created, {rows.SELECT.removeprefix('SELECT ')} e.id = ?"


class RecentEntries:
    """Starts afresh when full. It needs no lock: a race can only lose an entry, or put off that moment a little."""

    def __init__(self, database: Database, namespace: str) -> None:
        self._database, self._namespace = database, namespace
        self.clear()

    def clear(self) -> None:
        self._kept: dict[str, tuple[tuple[Any, ...], StoredEntry]] = {}
        self._bytes = 0

    def get(self, id: str) -> StoredEntry | None:
        if (known := self._kept.get(id)) is not None:
            if self._database.read(_UNCHANGED, known[0], GET_PATIENCE):
                return known[1]
            self._kept.pop(id, None)
        if not (found := self._database.read(_ENTRY, (self._namespace, id), GET_PATIENCE)):
            return None
        (row,) = found
        stored = rows.to_entry(row[3:]), row[-1]
        if (size := _OVERHEAD + sum(map(length_hint, row))) <= MAX_ENTRY_BYTES:
            if self._bytes + size > MAX_BYTES:
                self.clear()
            self._kept[id] = row[:3], stored
            self._bytes += size
        return stored
