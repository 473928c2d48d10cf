"""JSON documents that every process on a store shares."""

import json
import random
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from askonce._errors import StoreError
from askonce._stores.interface import Store

T = TypeVar("T")

MAX_TRIES = 20
MAX_PAUSE = 3.0  # seconds between tries, which then outlast the lag of reads on OpenSearch Serverless
PAGE_ROWS = 2_000
_PREFIX = "observe/1/"  # the format's version


def full_name(name: str) -> str:
    return _PREFIX + name


def read(store: Store, name: str, absent: T) -> T:
    document = store.read(_PREFIX + name)
    return absent if document is None else json.loads(document.body)


def edit(store: Store, name: str, absent: T, change: Callable[[T], T]) -> T:
    """Apply `change`, again if another process got in first, and return the result. Writes only a difference."""
    for attempt in range(MAX_TRIES):
        version, body = store.read(_PREFIX + name) or (0, encode(absent))
        value = change(json.loads(body))
        if (changed := encode(value)) == body or store.swap(_PREFIX + name, version, changed):
            return value
        time.sleep(random.uniform(0.5, 1) * min(0.001 * 2**attempt, MAX_PAUSE))
    raise StoreError(f"the {name} document changed {MAX_TRIES} times while it was being written")


Rows = dict[str, list[Any]]


class Table:
    """Rows by key, spread over several documents. A row starts with its time, and a full page loses its oldest."""

    def __init__(self, name: str, pages: int) -> None:
        self._name, self._pages = name, pages

    def holds(self, document: str) -> bool:
        return document.startswith(full_name(f"{self._name}/"))

    def get(self, store: Store, key: str) -> list[Any] | None:
        return read(store, self._page(key), Rows()).get(key)

    def rows(self, store: Store) -> Rows:
        pages = (read(store, f"{self._name}/{page}", Rows()) for page in range(self._pages))
        return {key: row for page in pages for key, row in page.items()}

    def put(self, store: Store, rows: Mapping[str, list[Any]]) -> list[str]:
        """Of two rows with one key the later stays. Returns the keys that were pushed out."""
        return [key for page, keys in self._by_page(rows) for key in _put(store, page, {k: rows[k] for k in keys})]

    def remove(self, store: Store, keys: Iterable[str]) -> None:
        gone = set(keys)
        for page, _ in self._by_page(gone):
            edit(store, page, Rows(), lambda rows: {key: row for key, row in rows.items() if key not in gone})

    def _page(self, key: str) -> str:
        return f"{self._name}/{zlib.crc32(key.encode()) % self._pages}"

    def _by_page(self, keys: Iterable[str]) -> Iterable[tuple[str, list[str]]]:
        pages: dict[str, list[str]] = {}
        for key in keys:
            pages.setdefault(self._page(key), []).append(key)
        return pages.items()


def _put(store: Store, page: str, new: Rows) -> list[str]:
    pushed_out: list[str] = []

    def merge(rows: Rows) -> Rows:
        rows |= {key: row for key, row in new.items() if key not in rows or rows[key][0] < row[0]}
        pushed_out[:] = sorted(rows, key=lambda key: rows[key][0])[:-PAGE_ROWS]
        for key in pushed_out:
            del rows[key]
        return rows

    edit(store, page, Rows(), merge)
    return pushed_out


def encode(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
