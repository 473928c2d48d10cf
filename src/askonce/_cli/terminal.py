"""What commands share when they print."""

import json
import re
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, is_dataclass
from typing import Any, TypeVar

import click

T = TypeVar("T")

PROGRESS_SECONDS = 10  # between lines, where there is no terminal to draw a bar in

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def plain(text: str, width: int = 100) -> str:
    """A user's text on one line, with nothing that a terminal would act on."""
    line = _CONTROL.sub(" ", text)
    return line if len(line) <= width else f"{line[: width - 1]}…"


def echo_json(value: Any) -> None:
    click.echo(json.dumps(asdict(value) if is_dataclass(value) and not isinstance(value, type) else value, indent=2))


def echo_verdict(headline: str, reasons: str) -> None:
    click.secho(textwrap.fill(headline, 100), bold=True)
    click.echo(textwrap.fill(reasons, 100, break_on_hyphens=False))


def echo_table(rows: Iterable[Sequence[str]], align: str, indent: int = 2) -> None:
    """`align` has a < or > for each column."""
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = (f"{cell:{side}{width}}" for cell, side, width in zip(row, align, widths, strict=True))
        click.echo(" " * indent + "  ".join(cells).rstrip())


def progress(items: Sequence[T], description: str) -> Iterator[T]:
    if sys.stderr.isatty():
        with click.progressbar(items, label=description, file=sys.stderr) as bar:
            yield from bar
        return
    told = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - told >= PROGRESS_SECONDS:
            click.echo(f"{description}: {done:,} of {len(items):,}", err=True)
            told = time.monotonic()
        yield item
