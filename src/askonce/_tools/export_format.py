"""The records of an export, to and from lines of JSON. docs/reference.md describes the format."""

import json
import re
import sys
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np

from askonce._errors import InputError
from askonce._files.rows import InputFile
from askonce._types.labels import UNSTORABLE
from askonce._types.records import EXTRAS, CountKey, Embedding, Entry, Event, extras_of, from_extras

FORMAT = "askonce-export"
VERSION = 2
MAX_LINE = 256 << 20


class NamedDocument(NamedTuple):
    name: str
    body: bytes


class Count(NamedTuple):
    key: CountKey
    value: float


Record = Entry | NamedDocument | Count | Event


def encode(records: Iterable[Record]) -> Iterator[bytes]:
    """The lines of an export. They are ASCII, so no editor's choice of encoding changes them."""
    total = 0
    yield _line({"format": FORMAT, "version": VERSION})
    for record in records:
        total += 1
        yield _line(_to_json(record))
    yield _line({"type": "end", "records": total})


def decode(lines: Iterable[str], source: InputFile) -> Iterator[Record]:
    """Raises InputError at the first fault, unless the source skips bad rows. A lost row shows only at the end."""
    rows = ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())
    number, line = next(rows, (0, ""))
    with source.locating_errors():
        _check_header(line)
    total, ended = 0, False
    for number, line in rows:
        record = None
        with source.locating_errors(number):
            if ended:
                raise InputError("it follows the end of the export; import one export at a time")
            total += 1
            row = _parse(line)
            if ended := row.get("type") == "end":
                if (written := _take(row, {"records": _WHOLE})["records"]) != total - 1:
                    raise InputError(f"the export was written with {written:,} rows, but has {total - 1:,}")
            else:
                record = _from_json(row)
        if record is not None:
            yield record
    if not ended:
        with source.locating_errors(number):
            raise InputError("the export is cut short here")


def _line(value: dict[str, Any]) -> bytes:
    return json.dumps(value, separators=(",", ":"), default=_base64).encode() + b"\n"


def _parse(line: str) -> dict[str, Any]:
    if len(line) >= MAX_LINE:
        raise InputError(f"it is longer than {MAX_LINE >> 20} MB")
    try:
        row = json.loads(line)
    except json.JSONDecodeError as error:
        raise InputError(f"it is cut short or is not JSON ({error.msg}: column {error.colno})") from None
    except (ValueError, RecursionError):
        raise InputError("it is nested too deeply, or has a number that is too long") from None
    if not isinstance(row, dict):
        raise InputError("it is not a JSON object")
    return row


def _base64(data: bytes) -> str:
    return b64encode(data).decode()


def _to_json(record: Record) -> dict[str, Any]:
    if isinstance(record, NamedDocument):
        return {"type": "document", **record._asdict()}
    if isinstance(record, Count):
        return {"type": "count", **record.key._asdict(), "value": record.value}
    row = {field.name: getattr(record, field.name) for field in fields(record) if field.name not in EXTRAS}
    if isinstance(record, Event):
        return {"type": "event", **{name: value for name, value in row.items() if value != ()}}
    if found := record.embedding:
        vector = found.vector.astype("<f4").tobytes()
        row["embedding"] = {"embedder": found.embedder, "vector": vector, "gist": found.fingerprint}
    if extras := extras_of(record):
        row["extras"] = extras
    return {"type": "entry", **row}


def _check_header(line: str) -> None:
    if not line:
        raise InputError("the file is empty")
    try:
        row = _parse(line)
    except InputError:
        row = {}
    if row.get("format") != FORMAT:
        raise InputError(
            "its first line is not the one that `askonce export` writes; `askonce warm` loads questions and answers"
        )
    if (version := _take(row, {"version": _WHOLE})["version"]) not in range(1, VERSION + 1):
        raise InputError(f"its format is version {version}, and this askonce reads up to {VERSION}: upgrade askonce")


class _Kind(NamedTuple):
    wanted: str
    fits: Callable[[Any], object]
    convert: Callable[[Any], Any] = lambda value: value


def _number(wanted: str, least: float, limit: float) -> _Kind:
    return _Kind(wanted, lambda v: type(v) in (int, float) and least <= v < limit, float)


def _whole(wanted: str, least: int, limit: int) -> _Kind:
    """2.0 is whole too: some JSON tools write every number with a point."""
    return _Kind(wanted, lambda v: type(v) in (int, float) and least <= v < limit and v == int(v), int)


def _or_null(kind: _Kind) -> _Kind:
    return _Kind(f"{kind.wanted}, or null", lambda value: value is None or kind.fits(value), kind.convert)


_TEXT = _Kind("text without NUL or lone surrogates", lambda v: isinstance(v, str) and not UNSTORABLE.search(v))
_LABEL = _or_null(_TEXT)
_DIGEST = _Kind("32 hex digits", lambda v: isinstance(v, str) and re.fullmatch("[0-9a-f]{32}", v))
_NUMBER = _number("a number", -sys.float_info.max, sys.float_info.max)
_TIME = _number("seconds since 1970", -1e11, 1e11)
_WHOLE = _whole("a whole number, 0 or more", 0, 2**63)
_OBJECT = _Kind("an object", lambda v: isinstance(v, dict))
_TEXTS = _Kind("a list of text", lambda v: isinstance(v, list) and all(map(_TEXT.fits, v)))
_FLAG = _Kind("true or false", lambda v: isinstance(v, bool))
_EXTRA_KINDS: dict[type, _Kind] = {str: _TEXT, float: _NUMBER, int: _WHOLE, bool: _FLAG, tuple: _TEXTS}
_FIELDS = {
    "entry": {
        "id": _DIGEST,
        "scope": _DIGEST,
        "question": _TEXT,
        "answer": _TEXT,
        "created": _TIME,
        "expires": _or_null(_NUMBER),
        **dict.fromkeys(("text", "tenant", "user", "source_version", "model"), _LABEL),
        "tags": _TEXTS,
        **dict.fromkeys(("input_tokens", "output_tokens", "hits"), _WHOLE),
        "exact_only": _FLAG,
        "embedding": _or_null(_OBJECT),
    },
    "document": {"name": _TEXT, "body": _TEXT},
    "count": {
        "day": _whole("a day's number, or -1", -1, 2**31),
        **dict.fromkeys(("tenant", "model", "name"), _TEXT),
        "value": _NUMBER,
    },
    "event": {"id": _TEXT, "time": _TIME, "kind": _TEXT, "tenant": _LABEL, "user": _LABEL, "data": _OBJECT},
}


def _take(row: dict[str, Any], kinds: dict[str, _Kind]) -> dict[str, Any]:
    for name, kind in kinds.items():
        if name not in row:
            raise InputError(f"'{name}' is missing")
        if not kind.fits(row[name]):
            raise InputError(f"'{name}' must be {kind.wanted}")
    return {name: None if row[name] is None else kind.convert(row[name]) for name, kind in kinds.items()}


def _from_json(row: dict[str, Any]) -> Record:
    kind = str(row.get("type"))
    if kind not in _FIELDS:
        raise InputError(f"'type' must be {', '.join(_FIELDS)} or end")
    values = _take(row, _FIELDS[kind])
    if kind == "document":
        return NamedDocument(values["name"], _bytes(values, "body"))
    if kind == "count":
        value = values.pop("value")
        return Count(CountKey(**values), value)
    if kind == "event":
        return Event(**values, tags=tuple(_take({"tags": [], **row}, {"tags": _TEXTS})["tags"]))
    try:
        json.loads(values["answer"])
    except (ValueError, RecursionError):
        raise InputError("'answer' must be text that holds JSON") from None
    embedding = None if values["embedding"] is None else _embedding(values["embedding"])
    given = _take({"extras": {}, **row}, {"extras": _OBJECT})["extras"]
    extras = _take(given, {name: _or_null(_EXTRA_KINDS[kind]) for name, kind in EXTRAS.items() if name in given})
    return Entry(**{**values, "tags": tuple(values["tags"]), "embedding": embedding}, **from_extras(extras))


def _embedding(row: dict[str, Any]) -> Embedding:
    values = _take(row, dict.fromkeys(("embedder", "vector", "gist"), _TEXT))
    data = _bytes(values, "vector")
    vector = np.frombuffer(data, "<f4", len(data) // 4)
    if len(data) % 4 or not (abs(vector) < 2).all() or not 0.99 < vector @ vector < 1.01:
        raise InputError("'vector' must be little-endian float32, finite and of unit length")
    return Embedding(values["embedder"], vector, _bytes(values, "gist"))


def _bytes(values: dict[str, Any], name: str) -> bytes:
    try:
        return b64decode(values[name], validate=True)
    except ValueError:
        raise InputError(f"'{name}' must be base64") from None
