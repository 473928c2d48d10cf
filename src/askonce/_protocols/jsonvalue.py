"""JSON as the protocols need it: read strictly, and put together from the pieces of a stream."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import orjson

Json = dict[str, Any]

MAX_BODY = 32 * 2**20
"""Bytes of a request, or of a response, that are still read. Larger ones pass through."""

MAX_VALUES = 1_000_000
"""Brackets, commas and lines in one body, which bound the objects that parsing it makes."""

MALFORMED = (AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""What reading a document of the wrong shape raises."""

_QUICK_BYTES = 131_072  # orjson takes a dozen times a document's size in memory


class Uncacheable(Exception):
    """This request or response is not for the cache. The argument names the cause in one word."""


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    document = dict(pairs)
    if len(document) != len(pairs):
        raise ValueError("a repeated key")
    return document


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError("not a finite number")
    return number


# orjson alone would keep the last of two keys and round a huge integer, where the provider may do otherwise.
_decode = json.JSONDecoder(object_pairs_hook=_unique, parse_float=_finite, parse_constant=_finite).decode


def check_size(data: bytes) -> None:
    if len(data) > MAX_BODY or (len(data) > MAX_VALUES and sum(map(data.count, b"{[,\r\n")) > MAX_VALUES):
        raise Uncacheable("too_large")


def read_json(data: bytes, decode: Callable[[str], Any] = json.loads) -> Any:
    """As `decode`, but much faster on compact JSON, which SDKs send and stores keep.

    If orjson writes back the very bytes that it read, then it dropped no key and rounded no number.
    """
    try:
        if len(data) <= _QUICK_BYTES and orjson.dumps(value := orjson.loads(data)) == data:
            return value
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        pass
    return decode(data.decode())


def load(data: bytes) -> Json:
    """Parse a JSON object, refusing what parsers disagree on, such as duplicate keys."""
    check_size(data)
    document = read_json(data, _decode)
    if not isinstance(document, dict):
        raise TypeError("not an object")
    return document


def parse(text: str) -> Any:
    """Parse any JSON value, as strictly as `load`."""
    return _decode(text)


def dig(document: Any, path: str) -> Any:
    """The value at a dotted path, or None."""
    for key in path.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    return document


def without(document: Mapping[str, Any], *keys: str) -> Json:
    return {key: value for key, value in document.items() if key not in keys}


def is_blank(value: Any) -> bool:
    return value is None or value in ("", [], {})


def expect(piece: Json, *keys: str) -> None:
    """Refuse a stream chunk with an unknown field, since a replay would lose that field."""
    if not all(map(is_blank, without(piece, *keys).values())):
        raise Uncacheable("unfaithful")


def merge_chunk(whole: Json, piece: Json) -> None:
    """Merge a stream chunk into the response. A field that changes is refused: it could mean append or replace."""
    for key, value in piece.items():
        known = whole.get(key)
        if isinstance(known, dict) and isinstance(value, dict):
            merge_chunk(known, value)
        elif is_blank(known):
            whole[key] = value
        elif not is_blank(value) and value != known:
            raise Uncacheable("unfaithful")


def pruned(value: Any) -> Any:
    """Without blank fields, which streamed and unstreamed responses write differently."""
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if not is_blank(kept := pruned(item))}
    return [pruned(item) for item in value] if isinstance(value, list) else value


class StringBuffers:
    """Strings that arrive in pieces, joined once at the end so that time stays linear."""

    def __init__(self) -> None:
        self._pieces: dict[tuple[int, str], tuple[Json, list[str]]] = {}

    def add(self, owner: Json, key: str, piece: str) -> None:
        self._pieces.setdefault((id(owner), key), (owner, []))[1].append(piece)

    def join(self) -> None:
        for (_, key), (owner, pieces) in self._pieces.items():
            owner[key] = (owner.get(key) or "") + "".join(pieces)


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Every value that is no list or object, with the name of the field that holds it."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, key)
    else:
        yield key, value
