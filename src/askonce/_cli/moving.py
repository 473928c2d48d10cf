"""What export, import and reembed share."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from askonce._cli.config import Config
from askonce._cli.terminal import echo_table, progress
from askonce._errors import ConfigError

if TYPE_CHECKING:
    from askonce._stores.interface import Store
    from askonce._tools.transfer import Moved


@contextmanager
def opened(config: Config, *, create: bool = False) -> Iterator["Store"]:
    """The store alone: no model is loaded, and nothing is swept or counted."""
    if config.store == "memory://":
        raise ConfigError("a store in memory lasts only as long as its process: name another with --store")
    config = replace(config, embedder=None)
    with (config.open if create else config.open_existing)(max_wrong=0, screen=False) as engine:
        yield engine.store


@contextmanager
def ticking(total: int, description: str) -> Iterator[Callable[[], object]]:
    """A progress bar, as a function to call for each step. A live store may take more or fewer than `total`."""

    def steps() -> Generator[int, None, None]:
        yield from progress(range(total), description)

    with closing(steps()) as bar:
        yield lambda: next(bar, None)


def echo_moved(heading: str, moved: "Moved", *more: tuple[int, str]) -> None:
    click.echo(heading)
    echo_counts(
        (moved.entries, "entries"),
        (moved.documents, "documents (learning and reports)"),
        (moved.counters, "counters"),
        (moved.events, "events of history"),
        (moved.expired, "entries left out, as they have expired"),
        *more,
    )


def echo_counts(first: tuple[int, str], *rest: tuple[int, str]) -> None:
    """Past the first, a count of 0 is left out."""
    echo_table(((f"{count:,}", what) for count, what in (first, *(row for row in rest if row[0]))), "><")
