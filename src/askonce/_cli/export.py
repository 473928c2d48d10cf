import time
from pathlib import Path

import click

from askonce._cli.config import Config
from askonce._cli.moving import echo_moved, opened, ticking
from askonce._cli.options import json_option, store_options
from askonce._cli.terminal import echo_json


@click.command("export")
@click.argument("path", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path))
@store_options
@json_option
def command(path: Path, config: Config, as_json: bool) -> None:
    """Write a namespace to FILE: its entries and vectors, learning, counters and history.

    The cache goes on serving. FILE is JSON Lines, compressed if its name ends in .gz, and only you can read it. It
    appears once it is whole, and replaces nothing but an earlier export. To move a cache:

    \b
      askonce export cache.jsonl --store cache.db
      askonce import cache.jsonl --store postgresql://db.internal/app
    """
    from askonce._tools import export_file, transfer

    export_file.check_target(path)
    moved = transfer.Moved()
    with opened(config) as store:
        if transfer.is_unused(store):
            empty = f"the namespace {config.settings.namespace!r} is empty: check --store and --namespace"
            if export_file.has_content(path):
                raise click.ClickException(f"{empty}. {path} was left as it is.")
            click.echo(f"Warning: {empty}", err=True)
        epoch = store.epoch()
        with ticking(store.size().entries, "Exporting") as tick:
            export_file.write(path, transfer.export(store, time.time(), moved, tick))
        if store.epoch() != epoch:
            click.echo("Warning: entries were invalidated during the export, and it may still hold them", err=True)
    if as_json:
        echo_json(moved)
    else:
        echo_moved(f"Exported to {path}:", moved)
