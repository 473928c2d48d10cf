import time

import click

from askonce._cli.config import Config
from askonce._cli.moving import echo_counts, opened, ticking
from askonce._cli.options import config_options, json_option
from askonce._cli.terminal import echo_json


@click.command("reembed")
@config_options("store", "namespace", "embedder", "models")
@json_option
def command(config: Config, as_json: bool) -> None:
    """Give every entry a vector from the configured embedder, while the cache goes on serving.

    Switch your application to the new embedder first. Entries serve exact hits throughout, and reworded questions
    again as they are moved. Interrupt it at any time: the next run skips what is done. The exit code is 1 if the
    embedder failed on any entry.

    \b
      askonce reembed --store cache.db --embedder openai:text-embedding-3-small
    """
    from askonce._models.choose import choose_embedder
    from askonce._tools.reembedding import Reembedding

    embedder = choose_embedder(config.embedder, config.settings.models)
    with opened(config) as store, ticking(store.size().entries, "Re-embedding") as tick:
        embedder.load()
        result = Reembedding(store, embedder, config.settings.models, time.time).run(tick)
    if as_json:
        echo_json(result)
    else:
        click.echo(f"Embedder {result.embedder}:")
        echo_counts(
            (result.moved, "entries moved"),
            (result.already, "had its vectors already"),
            (result.exact_only, "serve exact hits only, by their kind or because it cannot read them"),
            (result.failed, "failed"),
        )
    if result.late:
        click.echo("Warning: something still stores with another embedder. Switch it, and run this again.", err=True)
    if result.failed:
        raise click.ClickException("the embedder refused some entries. They serve exact hits; run this again to retry.")
