"""Reads a row's values, typed in JSON or spelled out in a spreadsheet."""

import json
import math
import re
import unicodedata
from typing import Any

from askonce._errors import InputError
from askonce._files.rows import Row

_YES = {"true", "t", "yes", "y", "1", "1.0", "1,0", "same", "hit", "should hit"}
_NO = {"false", "f", "no", "n", "0", "0.0", "0,0", "different", "miss", "should miss"}
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[,. '’]\d{3})+")
_MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "-"}


def required(row: Row, column: str) -> Any:
    if column not in row.values:
        raise InputError(f"{column} is missing")
    return row.values[column]


def text(row: Row, column: str) -> str:
    value = required(row, column)
    if isinstance(value, list | dict):
        raise InputError(f"{column} must be text")
    return str(value)


def name(row: Row, column: str) -> str | None:
    return unicodedata.normalize("NFC", text(row, column)) if column in row.values else None


def flag(row: Row, column: str) -> bool:
    word = " ".join(re.split(r"[\s_-]+", unicodedata.normalize("NFKC", text(row, column)).lower()))
    if word not in _YES | _NO:
        raise InputError(f"{column} must be true or false, not {word[:40]!r}")
    return word in _YES


def whole_number(row: Row, column: str) -> int | None:
    """A count or a number of seconds. In an integer, a separator before three digits can only mark thousands."""
    value = row.values.get(column)
    digits = unicodedata.normalize("NFKC", str(value))
    if value is None or digits.lower() in _MISSING:
        return None
    try:
        grouped = isinstance(value, str) and _GROUPED.fullmatch(digits)
        number = float(re.sub(r"\D", "", digits) if grouped else digits.replace(",", "."))
    except ValueError:
        number = math.nan
    if not (number >= 0 and number.is_integer()):
        raise InputError(f"{column} must be a whole number, 0 or more, not {digits[:40]!r}")
    return int(number)


def usage(row: Row) -> dict[str, Any]:
    given = structure(row, "usage")
    counts = {name: whole_number(row, name) for name in ("input_tokens", "output_tokens", "cached_tokens")}
    return given if isinstance(given, dict) else counts


def lifetime(row: Row) -> float | None:
    return math.inf if str(row.values.get("ttl")).lower() in ("inf", "infinity") else whole_number(row, "ttl")


def structure(row: Row, column: str) -> Any:
    """A JSON value, which a CSV cell holds as text."""
    return embedded_json(row.values.get(column))


def embedded_json(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def items(row: Row, column: str, separators: str) -> list[str]:
    value = structure(row, column)
    if value is None:
        return []
    parts = value if isinstance(value, list) else re.split(f"[{separators}]", str(value))
    if any(isinstance(part, list | dict) for part in parts) or isinstance(value, dict):
        raise InputError(f"{column} must be a list of texts")
    return [str(part).strip() for part in parts if part is not None and str(part).strip()]
