import click

from askonce._cli.config import Config
from askonce._cli.options import json_option, store_options
from askonce._cli.terminal import echo_json


def _once(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Otherwise the last one would win, and the others' entries would silently stay."""
    if len(values) > 1:
        raise click.BadParameter("give it once, and run the command again for each further one")
    return values[0] if values else None


@click.command("invalidate")
@click.option("--tag", multiple=True, callback=_once, help="Entries with this tag.")
@click.option("--source-version", multiple=True, callback=_once, help="Entries made from this version of your content.")
@click.option("--tenant", multiple=True, callback=_once, help="This tenant's entries.")
@click.option("--user", multiple=True, callback=_once, help="This user's entries.")
@click.option("--id", multiple=True, callback=_once, help="The entry that a reply's id names.")
@click.option("--all", "everything", is_flag=True, help="Every entry of the namespace.")
@store_options
@json_option
def command(config: Config, as_json: bool, everything: bool, **filters: str | None) -> None:
    """Delete the entries that match every given filter, for every process that shares the store.

    With only --tenant or --user, all else that the store holds of them is erased too.
    """
    from askonce._request.options import make_filter
    from askonce._types.records import Filter

    if everything == any(value is not None for value in filters.values()):
        raise click.UsageError("give --tag, --source-version, --tenant, --user or --id, or else --all alone")
    with config.open_existing(max_wrong=0, screen=False) as engine:
        if not engine.store.size().entries:
            click.echo(
                f"Warning: the namespace {config.settings.namespace!r} is empty: check --store and --namespace",
                err=True,
            )
        deleted = engine.invalidate(Filter() if everything else make_filter(**filters))
    if as_json:
        echo_json({"deleted": deleted})
    else:
        click.echo(f"Deleted {deleted:,} {'entry' if deleted == 1 else 'entries'}.")
