"""Reads a user's file into rows of known columns, and reports each error with its line number."""

import gzip
import logging
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from askonce._errors import AskonceError, InputError
from askonce._files.columns import ColumnChoices, ColumnUse, Layout, check_choices
from askonce._files.records import MAX_CHARACTERS, split_records
from askonce._types.labels import SCOPE_LABELS

T = TypeVar("T")

NAMES = (*SCOPE_LABELS, "model", "group", "tags")  # columns that must match exactly


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    values: dict[str, Any]  # by column; an empty cell is left out
    fault: str | None = None


@dataclass(slots=True)
class ParsedTable:
    layout: Layout
    rows: list[Row]
    use: ColumnUse

    def texts(self, column: str) -> list[str]:
        return [str(row.values[column]) for row in self.rows if column in row.values]

    def drop(self, *columns: str) -> None:
        for column in (column for column in columns if column in self.use.used):
            self.use.ignored.append(self.use.used.pop(column))
            for row in self.rows:
                row.values.pop(column, None)


@dataclass(frozen=True, slots=True)
class InputFile:
    path: Path
    encoding: str = "utf-8-sig"
    skip: Callable[[str], None] | None = None
    """Told of each bad row, which is then left out. Without it, the first bad row is an error."""
    choices: ColumnChoices = field(default_factory=ColumnChoices)
    tell: Callable[[str], None] = lambda message: None
    """Told how the file is read."""

    def table(self, *layouts: Layout) -> ParsedTable:
        text = self._text()
        with self.locating_errors():
            layout, records = split_records(text, layouts, self.choices)
        positions = cache(lambda headings: {at: column for column, at in layout.match(headings, self.choices).items()})
        rows, used, ignored = [], dict[str, str](), dict[str, None]()
        for line, headings, cells, fault in records:
            try:
                columns = positions(headings)
            except InputError as error:
                columns, fault = {}, str(error)
            values = {}
            for at, (heading, cell) in enumerate(zip(headings, cells, strict=False)):
                if (value := cell.strip() if isinstance(cell, str) else cell) in ("", None):
                    continue
                if at in columns:
                    values[columns[at]] = value
                    used.setdefault(columns[at], heading.strip())
                else:
                    ignored[heading.strip() or f"column {at + 1}"] = None
            rows.append(Row(line, values, fault))
        use = ColumnUse(layout.name, used, list(ignored))
        with self.locating_errors():
            check_choices(layout, self.choices, use)
        return ParsedTable(layout, rows, use)

    def parse(self, table: ParsedTable, parse: Callable[[Row], T]) -> list[T]:
        if table.rows:
            self.tell(str(table.use))
        parsed, spellings = [], _Spellings(self.path)
        for row in table.rows:
            spellings.check(row)
            with self.locating_errors(row.line):
                if row.fault is not None:
                    raise InputError(row.fault)
                parsed.append(parse(row))
        if not parsed:
            raise InputError(f"{self.path}: there are no rows")
        return parsed

    @contextmanager
    def locating_errors(self, line: int | None = None) -> Iterator[None]:
        """Names the file in an error, and the line if it is one row's."""
        try:
            yield
        except AskonceError as error:
            message = f"{self.path}: {error}" if line is None else f"{self.path}: line {line}: {error}"
            if line is None or self.skip is None:
                raise InputError(message) from None
            self.skip(message)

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
