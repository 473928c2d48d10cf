"""Options that commands share. All but `json_option` hand the command one `config`, a `Config`."""

import functools
from collections.abc import Callable
from dataclasses import MISSING
from typing import Any

import click

from askonce._cli.config import FILE, SETTINGS, flag, kind, load

Command = Callable[..., Any]

_METAVARS = {int: "INTEGER", float: "NUMBER", str: "TEXT", list: "PATTERN", dict: "NAME=NUMBER|JSON"}


def config_options(*names: str) -> Callable[[Command], Command]:
    """--config and a flag for each named setting. The others still come from variables and the file."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_config(*arguments: Any, config: str | None, **keywords: Any) -> Any:
            flags = {name: keywords.pop(name) for name in names}
            return command(*arguments, config=load(config, flags), **keywords)

        for name in reversed(names):
            _option(name)(with_config)
        return click.option("--config", metavar="FILE", help=f"Settings file.  [default: ./{FILE}]")(with_config)

    return decorate


def _option(name: str) -> Callable[[Command], Command]:
    setting = SETTINGS[name]
    help = setting.metadata["help"]
    if setting.default not in (None, MISSING, ()):
        help += f"  [default: {str(setting.default).lower()}]"
    if kind(name) is bool:
        return click.option(f"{flag(name)}/{flag('no_' + name)}", name, default=None, help=help)
    return click.option(flag(name), name, metavar=_METAVARS[kind(name)], multiple=kind(name) in (dict, list), help=help)


store_options = config_options("store", "namespace")
"""For a command that only reads or deletes what is stored."""

serve_options = config_options(*SETTINGS)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
