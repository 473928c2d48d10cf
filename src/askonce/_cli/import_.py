import time
from dataclasses import asdict, replace

import click

from askonce._cli.config import Config
from askonce._cli.files import source_argument
from askonce._cli.moving import echo_moved, opened, ticking
from askonce._cli.options import config_options, json_option
from askonce._cli.terminal import echo_json
from askonce._errors import InputError, StoreError
from askonce._files.rows import InputFile


@click.command("import")
@source_argument("FILE")
@click.option("--replace-learning", is_flag=True, help="Take the export's learning even where the store has its own.")
@config_options("store", "namespace", "max_entries")
@json_option
def command(source: InputFile, replace_learning: bool, config: Config, as_json: bool) -> None:
    """Merge a FILE from `askonce export` into a namespace of any store, which may be serving.

    The whole file is checked before anything is written. Entries keep their expiry, and of two answers to one question
    the later stays. Importing again, or after an interruption, doubles nothing. What this store has invalidated or
    erased since the export stays gone.
    """
    from askonce._tools import export_file, transfer

    if not source.path.is_file():
        raise InputError(f"{source.path} is read twice, so must be a regular file")
    try:
        total = sum(1 for _ in export_file.read(source))
    except InputError as error:
        advice = " --skip-bad-rows imports what can be read." if f"{source.path}: line " in str(error) else ""
        raise InputError(f"{error}. Nothing was imported.{advice}") from None

    skipped: list[str] = []
    records = export_file.read(replace(source, skip=source.skip and skipped.append))
    with opened(config, create=True) as store, ticking(total, "Importing") as tick:
        replace_learning = replace_learning or transfer.is_unused(store)
        try:
            moved = transfer.import_(store, records, time.time(), tick, replace_learning=replace_learning)
        except StoreError as error:
            raise StoreError(f"{error}. The import is incomplete: run it again to finish.") from error
        if (size := store.size().entries) > (cap := config.settings.max_entries):
            click.echo(f"Warning: the store holds {size:,} entries, and a cache evicts those past {cap:,}", err=True)
    if as_json:
        echo_json(asdict(moved) | {"bad_rows": len(skipped)})
    else:
        echo_moved(
            f"Imported into the namespace {config.settings.namespace!r}:",
            moved,
            (moved.entries_kept, "entries left out, as the store has the same or a later word on them"),
            (moved.documents_kept, "documents left out, as the store has its own; see --replace-learning"),
            (len(skipped), "bad rows skipped"),
        )
