"""JSON documents that every process on a store shares."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from askonce._errors import StoreError
from askonce._stores.interface import Store

T = TypeVar("T")

MAX_TRIES = 20
_PREFIX = "observe/1/"  # the format's version


def read(store: Store, name: str, absent: T) -> T:
    document = store.read(_PREFIX + name)
    return absent if document is None else json.loads(document.body)


def edit(store: Store, name: str, absent: T, change: Callable[[T], T]) -> T:
    """Apply `change`, again if another process got in first, and return the result. Writes only a difference."""
    for _ in range(MAX_TRIES):
        version, body = store.read(_PREFIX + name) or (0, _encode(absent))
        value = change(json.loads(body))
        if (changed := _encode(value)) == body or store.swap(_PREFIX + name, version, changed):
            return value
    raise StoreError(f"the {name} document changed {MAX_TRIES} times while it was being written")


def _encode(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
