"""Reads a log's timestamps. The order of day and month is settled by the whole column, and never guessed."""

import re
import unicodedata
import warnings
from collections.abc import Sequence
from datetime import UTC, datetime
from enum import Enum, auto
from statistics import mode

from dateutil import parser

from askonce._errors import InputError

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e\+?\d+)?", re.IGNORECASE)
_YEAR_LAST = re.compile(r"\b(\d{1,2})([/.-])(\d{1,2})\2(?:\d{4}|\d{2})\b")
_SPREADSHEET_1970 = 25569  # spreadsheets count days from the end of 1899
_TIME_OF_DAY = re.compile(r"\d{1,2}(?::\d\d){1,2}(?:[.,]\d+)?\s*(?:[ap]\.?m\.?)?\s*(?:[a-z]{1,4}|[+-][\d:]+)?", re.I)
_DURATION = re.compile(r"[\d.,]+\s*(?:ms|s|secs?|seconds)", re.IGNORECASE)


class TimeKind(Enum):
    MOMENT = auto()
    TIME_OF_DAY = auto()
    AMOUNT = auto()  # such as a latency


def kind_of(stamps: Sequence[str]) -> TimeKind:
    """What most of a column holds, so that a stray cell is blamed on its own line."""

    def kind(stamp: str) -> TimeKind:
        amount = number(stamp)
        # Below this, a number is neither a spreadsheet's day, nor YYYYMMDD, nor a Unix time after 1970.
        if _DURATION.fullmatch(stamp) or (amount is not None and amount < 2e7 and not _is_spreadsheet_day(amount)):
            return TimeKind.AMOUNT
        return TimeKind.TIME_OF_DAY if _TIME_OF_DAY.fullmatch(stamp) else TimeKind.MOMENT

    return mode(kind(unicodedata.normalize("NFKC", stamp)) for stamp in stamps)


def number(stamp: str) -> float | None:
    return float(stamp.replace(",", ".")) if _NUMBER.fullmatch(stamp) else None


def _is_spreadsheet_day(number: float) -> bool:
    return 36_526 <= number < 73_051  # from 2000 to 2100


def day_comes_first(stamps: Sequence[tuple[int, str]]) -> bool:
    """Takes each stamp with its line."""
    dates = [(line, found) for line, stamp in stamps if (found := _YEAR_LAST.search(stamp))]
    day_first = next((line for line, found in dates if int(found[1]) > 12), None)
    month_first = next((line for line, found in dates if int(found[3]) > 12), None)
    if day_first and month_first:
        raise InputError(f"line {day_first} has the day before the month, and line {month_first} after it")
    # Within one date the order changes no interval, and points are written with the day first.
    if not (day_first or month_first) and len({found[0] for _, found in dates}) > 1 and dates[0][1][2] != ".":
        line, found = next((line, found) for line, found in dates if found[0] != dates[0][1][0])
        raise InputError(f"line {line}: {found[0]} could be day or month first: pass --day-first or --month-first")
    return not month_first


def seconds(stamp: str, *, day_first: bool) -> float:
    """Since 1970. A time without a zone is taken as UTC."""
    stamp = unicodedata.normalize("NFKC", stamp)
    try:
        if _NUMBER.fullmatch(stamp) and not re.fullmatch(r"20\d{6}(?:\d{6})?", stamp):
            return _from_number(float(stamp.replace(",", ".")))
        moment = _from_text(stamp, day_first)
    except (ValueError, OverflowError):
        raise InputError(f"{stamp[:40]!r} is not a time: write it like 2026-01-31T09:30:00Z") from None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _from_number(number: float) -> float:
    if _is_spreadsheet_day(number):
        return round((number - _SPREADSHEET_1970) * 86400, 3)
    for unit in (1, 1e3, 1e6, 1e9):
        if number / unit < 1e11:
            return number / unit
    raise ValueError(number)


def _from_text(stamp: str, day_first: bool) -> datetime:
    try:
        return datetime.fromisoformat(stamp)
    except ValueError:
        pass
    with warnings.catch_warnings(action="ignore"):  # of a zone's name, which shifts every row alike
        # Any part of the date that the text lacks would come from `default`, so two defaults expose it.
        first, second = (
            parser.parse(stamp, default=default, dayfirst=day_first and bool(_YEAR_LAST.search(stamp)))
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    if first != second:
        raise ValueError(stamp)
    return first
