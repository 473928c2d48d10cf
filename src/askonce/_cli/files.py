"""Options for commands that read a user's file or write a report."""

import functools
import os
from pathlib import Path
from typing import Any

import click

from askonce._cli.options import Command
from askonce._cli.terminal import plain
from askonce._errors import ConfigError
from askonce._files.columns import ColumnChoices
from askonce._files.rows import InputFile


def source_argument(metavar: str) -> Command:
    """The file and how to read it. Hands the command one `source`."""

    def decorate(command: Command) -> Command:
        @click.argument("path", metavar=metavar, type=click.Path(exists=True, dir_okay=False, path_type=Path))
        @click.option("--encoding", default="utf-8-sig", help="The file's encoding.  [default: UTF-8]")
        @click.option("--skip-bad-rows", is_flag=True, help="Report bad rows and go on, instead of stopping.")
        @click.option("--column", metavar="NAME=HEADING", multiple=True, help="Where a column is; repeatable.")
        @click.option("--ignore", metavar="COLUMN", multiple=True, help="A column to leave out; repeatable.")
        @functools.wraps(command)
        def with_source(
            path: Path,
            encoding: str,
            skip_bad_rows: bool,
            column: tuple[str, ...],
            ignore: tuple[str, ...],
            **keywords: Any,
        ) -> Any:
            if not all("=" in each for each in column):
                raise ConfigError("--column takes NAME=HEADING, such as question=Subject")
            choices = ColumnChoices(
                {name.strip().lower(): heading for name, heading in (each.split("=", 1) for each in column)}, ignore
            )
            return command(
                source=InputFile(path, encoding, _skipped if skip_bad_rows else None, choices, _tell), **keywords
            )

        return with_source

    return decorate


def _skipped(message: str) -> None:
    _tell(f"Skipped {plain(message, 400)}")


def _tell(message: str) -> None:
    click.echo(plain(message, 1_000), err=True)


def report_options(default: str) -> Command:
    """Hands the command `report`, a path or None."""

    def decorate(command: Command) -> Command:
        path = click.Path(dir_okay=False, writable=True, path_type=Path)

        @click.option("--report", type=path, default=default, show_default=True, help="Where the HTML report goes.")
        @click.option("--no-report", is_flag=True, help="Write no report.")
        @functools.wraps(command)
        def with_report(report: Path, no_report: bool, **keywords: Any) -> Any:
            if not no_report:
                _check_report(report)
            return command(report=None if no_report else report, **keywords)

        return with_report

    return decorate


def _check_report(path: Path) -> None:
    """Before the work starts, which can take minutes."""
    if path.suffix.lower() not in (".html", ".htm"):  # so that a slip cannot overwrite a log or a store
        raise ConfigError(f"the report's name must end in .html, unlike {path}")
    if not os.access(path.absolute().parent, os.W_OK):
        raise ConfigError(f"cannot write {path}: name another place with --report, or pass --no-report")


def write_report(path: Path, template: str, **values: Any) -> None:
    from markupsafe import Markup

    from askonce._dashboard.pages import content_policy, environment

    pages = environment("askonce._tools")
    style = Markup(pages.globals["style"]) + Markup(pages.get_template("report.css").render())
    page = pages.get_template(template).render(values, style=style, policy=content_policy(style))
    try:
        path.touch(0o600)  # it quotes people's questions
        path.write_text(page, "utf-8", "replace")
    except OSError as error:
        raise click.ClickException(f"cannot write {path}: {error.strerror}") from None
    click.echo(f"Report: {path}", err=True)
