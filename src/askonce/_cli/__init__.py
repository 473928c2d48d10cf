"""The `askonce` command. Each subcommand is a module, imported only when it runs."""

import logging
from importlib import import_module
from typing import Any

import click

from askonce._errors import AskonceError, ConfigError

_COMMANDS = {
    "serve": "Run the caching proxy.",
    "download": "Fetch the models, so that nothing needs the network later.",
    "replay": "See what a cache would save on a log of your traffic, and how often it would be wrong.",
    "calibrate": "Measure thresholds and the full pipeline on labelled pairs.",
    "warm": "Preload an FAQ.",
    "scopes": "List the scopes that requests have had, for warm and explain.",
    "explain": "Show how a question would be decided.",
    "stats": "Print hits, misses, savings and the wrong-hit rate.",
    "dashboard": "Serve the dashboard for a store, without a proxy.",
    "doctor": "Find what is wrong with a cache, and what to do about it.",
    "invalidate": "Delete entries by tag, source version, tenant, user or id.",
    "reembed": "Move a live cache to another embedder.",
    "export": "Write a cache to a file.",
    "import": "Read an export into a store.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"askonce._cli.{'import_' if name == 'import' else name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AskonceError as error:
            failure = click.ClickException(str(error))
            if isinstance(error, ConfigError):
                failure = click.UsageError(str(error))
            raise failure from error


@click.group(
    "askonce", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="askonce")
def main() -> None:
    """A semantic cache for LLM applications that keeps wrong hits within a budget."""
    logging.basicConfig(format="%(levelname)s %(name)s: %(message)s")
