"""Walks a JSON value."""

from collections.abc import Iterator
from typing import Any


def json_leaves(value: Any) -> Iterator[tuple[str, Any]]:
    """Each string, number and boolean in order, with the nearest key above it."""
    stack = [("", value)]
    while stack:
        key, item = stack.pop()
        if isinstance(item, dict):
            stack.extend(reversed(item.items()))
        elif isinstance(item, list | tuple):
            stack.extend((key, each) for each in reversed(item))
        elif item is not None:
            yield key, item
