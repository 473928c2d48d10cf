"""Splits the text of a JSON Lines, JSON or CSV file into records, as people and spreadsheets save it."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from askonce._errors import InputError
from askonce._files.columns import ColumnChoices, Layout

MAX_CHARACTERS = 1_000_000_000
TITLE_LINES = 50  # how far down the header may be
SEPARATORS = ",;\t|"

_SPACE = re.compile(r"\s*")
_AFTER_QUOTE = re.compile(r'(?<!")((?:"")*+") +$')  # an odd run of quotes closes a cell
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_FENCED = re.compile(r"\s*```\w*\n(.*\n)```\s*", re.DOTALL)
_JSON_START = re.compile(r"\s*(?:\{|\[\s*[{\]])")


class Record(NamedTuple):
    line: int
    headings: tuple[str, ...] = ()
    cells: Sequence[Any] = ()
    fault: str | None = None


def split_records(text: str, layouts: Sequence[Layout], choices: ColumnChoices) -> tuple[Layout, list[Record]]:
    """With the first of the layouts that fits. The last is the plain one, which errors describe."""
    if fenced := _FENCED.fullmatch(text):  # pasted from a chat; its lines keep their numbers
        text = "\n" * text.count("\n", 0, fenced.start(1)) + fenced[1]
    if _JSON_START.match(text):
        records = list(_json_records(text))
        fitting = (_fitting(each.headings, layouts, choices) for each in records[:TITLE_LINES])
        return next(filter(None, fitting), layouts[-1]), records
    lines = text.split("\n")
    layout, above, separator, header = _find_header(lines, layouts, choices)
    if layout.quoted or separator != "\t":
        rows = _csv_rows(lines, above, separator)
    else:
        rows = ((at, [*map(_unquoted, line.split("\t"))]) for at, line in islice(enumerate(lines, 1), above, None))
    width = max(at for at, heading in enumerate(header) if heading.strip()) + 1
    too_wide = f"there are more cells than the header's {width}: quote text that holds {separator!r}"
    return layout, [
        Record(line, fault=too_wide) if "".join(cells[width:]).strip() else Record(line, header, cells)
        for line, cells in rows
        if "".join(cells).strip() and tuple(cells) != header
    ]


def _fitting(headings: Sequence[str], layouts: Sequence[Layout], choices: ColumnChoices) -> Layout | None:
    return next((layout for layout in layouts if layout.fits(layout.match(headings, choices))), None)


def _json_records(text: str) -> Iterator[Record]:
    """Objects one after another, on a line each or not, and inside a list or not."""
    decode, at, line, listed = json.JSONDecoder().raw_decode, 0, 1, text.lstrip().startswith("[")
    between = re.compile(r"[\s,\[\]]*") if listed else _SPACE
    while (start := between.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            value, at = decode(text, start)
        except (ValueError, RecursionError) as error:
            end = text.find("\n", start)
            at = len(text) if end < 0 else end
            cause = "nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
            yield Record(line, fault=f"this is not JSON ({cause})")
        else:
            if isinstance(value, dict):
                yield Record(line, tuple(value), list(value.values()))
            else:
                yield Record(line, fault="a row must be a JSON object")
        line += text.count("\n", start, at)


def _csv_rows(lines: Sequence[str], above: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_CHARACTERS)
    # Strict, so that a stray quote cannot swallow the rows below it; spaces at a line's end would trip that.
    body = (_AFTER_QUOTE.sub(r"\1", line) + "\n" for line in islice(lines, above, None))
    reader, line = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True), above + 1
    try:
        for cells in reader:
            yield line, cells
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a quote is out of place ({error})") from None


def _unquoted(cell: str) -> str:
    """A spreadsheet that saves such a file again adds quotes."""
    return found[1].replace('""', '"') if (found := _QUOTED.fullmatch(cell.strip())) else cell


def _find_header(
    lines: Sequence[str], layouts: Sequence[Layout], choices: ColumnChoices
) -> tuple[Layout, int, str, tuple[str, ...]]:
    """Its layout, the number of lines up to and including it, its separator and its cells."""
    headers = []
    for number, line in enumerate(lines[:TITLE_LINES], 1):
        for separator in SEPARATORS:
            cells = tuple(next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), []))
            if layout := _fitting(cells, layouts, choices):
                headers.append((layout, number, separator, cells))
    if not headers:
        wanted = ", or ".join(" and ".join(map(repr, names)) for names in layouts[-1].required)
        raise InputError(
            f"found neither JSON objects nor a CSV header with {wanted}. If yours have other names, give each "
            f"like --column {layouts[-1].required[0][0]}=HEADING"
        )
    return max(headers, key=lambda header: len(header[0].match(header[3], choices)))
