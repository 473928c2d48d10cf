"""Finds the rows of a JSON Lines, JSON or CSV file, as people and spreadsheets save it."""

import csv
import gzip
import json
import logging
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from askonce._errors import AskonceError, InputError
from askonce._request.labels import SCOPE_LABELS

T = TypeVar("T")

MAX_CHARACTERS = 1_000_000_000
TITLE_LINES = 50  # how far down the header may be
SEPARATORS = ",;\t|"
NAMES = (*SCOPE_LABELS, "model", "group", "tags")  # columns that must match exactly

_SPACE = re.compile(r"\s*")
_AFTER_QUOTE = re.compile(r'(?<!")((?:"")*+") +$')  # an odd run of quotes closes a cell
_JSON_START = re.compile(r"\s*(?:\{|\[\s*[{\]])")


@dataclass(frozen=True, slots=True)
class Columns:
    names: Mapping[str, Sequence[str]]
    """Each column, with the other names that it goes by."""
    required: Sequence[Sequence[str]]
    """A header has all the columns of one of these."""

    def match(self, headings: Sequence[str]) -> dict[str, int]:
        """The position of each known column. Earlier columns choose first, each by the first of its names."""
        plain = [_plain(heading) for heading in headings]
        found: dict[str, int] = {}
        for column, others in self.names.items():
            free = (name for name in map(_plain, (column, *others)) if name in plain)
            name = next((name for name in free if plain.index(name) not in found.values()), None)
            if name is not None:
                if plain.count(name) > 1:
                    raise InputError(f"there are two columns named {headings[plain.index(name)].strip()!r}")
                found[column] = plain.index(name)
        return found


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    values: dict[str, Any]  # by column; an empty cell is left out
    fault: str | None = None


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    encoding: str = "utf-8-sig"
    skip: Callable[[str], None] | None = None
    """Told of each bad row, which is then left out. Without it, the first bad row is an error."""

    def read(self, columns: Columns, parse: Callable[[Row], T]) -> list[T]:
        parsed, spellings = [], _Spellings(self.path)
        for row in self._rows(columns):
            spellings.check(row)
            with self.blamed(row.line):
                if row.fault is not None:
                    raise InputError(row.fault)
                parsed.append(parse(row))
        if not parsed:
            raise InputError(f"{self.path}: there are no rows")
        return parsed

    @contextmanager
    def blamed(self, line: int | None = None) -> Iterator[None]:
        """Names the file in an error, and the line if it is one row's."""
        try:
            yield
        except AskonceError as error:
            message = f"{self.path}: {error}" if line is None else f"{self.path}: line {line}: {error}"
            if line is None or self.skip is None:
                raise InputError(message) from None
            self.skip(message)

    def _rows(self, columns: Columns) -> Iterator[Row]:
        text = self._text()
        with self.blamed():
            yield from _json_rows(text, columns) if _JSON_START.match(text) else _csv_rows(text, columns)

    def _text(self) -> str:
        opener: Any = gzip.open if self.path.suffix.lower() == ".gz" else open
        try:
            with opener(self.path, "rt", encoding=self.encoding) as file:
                text: str = file.read(MAX_CHARACTERS + 1)
        except UnicodeError:
            raise InputError(
                f"{self.path} is not {self.encoding.removesuffix('-sig')} text: save it as CSV UTF-8, "
                "or name its encoding, such as --encoding cp1252 or --encoding utf-16"
            ) from None
        except (OSError, EOFError, LookupError, zlib.error) as error:
            raise InputError(f"cannot read {self.path}: {getattr(error, 'strerror', None) or error}") from None
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"{self.path} has over {MAX_CHARACTERS:,} characters: use a part of it")
        return text


class _Spellings:
    """Points out names that may be one name typed twice. Only their owner can tell, so they stay apart."""

    def __init__(self, path: Path) -> None:
        self._path, self._columns = path, set(NAMES)
        self._first: dict[tuple[str, str], tuple[str, int]] = {}

    def check(self, row: Row) -> None:
        for column in self._columns & row.values.keys():
            value = str(row.values[column])
            loose = unicodedata.normalize("NFKC", value).casefold().rstrip(".")
            first, line = self._first.setdefault((column, loose), (value, row.line))
            if unicodedata.normalize("NFC", first) != unicodedata.normalize("NFC", value):
                self._columns.remove(column)
                message = "%s: %s is %.40r on line %d and %.40r on line %d, and these count as two"
                logging.getLogger("askonce").warning(message, self._path, column, first, line, value, row.line)


@lru_cache(maxsize=1024)
def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).lower())


def _row(line: int, positions: Mapping[str, int], cells: Sequence[Any]) -> Row:
    values = {column: cells[at] for column, at in positions.items() if at < len(cells)}
    values = {column: value.strip() if isinstance(value, str) else value for column, value in values.items()}
    return Row(line, {column: value for column, value in values.items() if value not in ("", None)})


def _json_rows(text: str, columns: Columns) -> Iterator[Row]:
    """Objects one after another, on a line each or not, and inside a list or not."""
    decode, at, line, listed = json.JSONDecoder().raw_decode, 0, 1, text.lstrip().startswith("[")
    between = re.compile(r"[\s,\[\]]*") if listed else _SPACE
    while (start := between.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            value, at = decode(text, start)
            row = _object_row(line, value, columns)
        except (ValueError, RecursionError) as error:
            end = text.find("\n", start)
            at = len(text) if end < 0 else end
            cause = "nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
            row = Row(line, {}, str(error) if isinstance(error, InputError) else f"this is not JSON ({cause})")
        yield row
        line += text.count("\n", start, at)


def _object_row(line: int, value: Any, columns: Columns) -> Row:
    if not isinstance(value, dict):
        return Row(line, {}, "a row must be a JSON object")
    return _row(line, columns.match(list(value)), list(value.values()))


def _csv_rows(text: str, columns: Columns) -> Iterator[Row]:
    lines = text.split("\n")
    above, separator, header = _find_header(lines, columns)
    positions = columns.match(header)
    csv.field_size_limit(MAX_CHARACTERS)
    # Strict, so that a stray quote cannot swallow the rows below it; spaces at a line's end would trip that.
    body = (_AFTER_QUOTE.sub(r"\1", line) + "\n" for line in islice(lines, above, None))
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    width = max(at for at, heading in enumerate(header) if heading.strip()) + 1
    while True:
        line = above + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            raise InputError(f"line {line}: a quote is out of place ({error})") from None
        if "".join(cells[width:]).strip():
            yield Row(line, {}, f"there are more cells than the header's {width}: quote text that holds {separator!r}")
        elif "".join(cells).strip() and cells != header:
            yield _row(line, positions, cells)


def _find_header(lines: Sequence[str], columns: Columns) -> tuple[int, str, list[str]]:
    """The number of lines up to and including the header, its separator and its cells."""
    best: tuple[int, int, str, list[str]] = (0, 0, "", [])
    for number, line in enumerate(lines[:TITLE_LINES], 1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
            found = columns.match(cells)
            if len(found) > best[0] and any(found.keys() >= set(names) for names in columns.required):
                best = len(found), number, separator, cells
    if not best[0]:
        wanted = ", or ".join(" and ".join(map(repr, names)) for names in columns.required)
        raise InputError(f"found neither JSON objects nor a CSV header with {wanted}")
    return best[1:]
