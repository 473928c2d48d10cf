import click

from askonce._cli.config import Config
from askonce._cli.options import config_options


@click.command("download")
@click.option("--multilingual", is_flag=True, help="Also fetch the encoder for other languages than English (480 MB).")
@config_options("models")
def command(config: Config, multilingual: bool) -> None:
    """Fetch the default embedder and the verifier, so that nothing needs the network later.

    They go to the Hugging Face cache, or with --models into a folder that you can copy into an image.
    """
    from askonce._models.hub import download

    download(config.settings.models, multilingual=multilingual)
    click.echo(f"The models are in {config.settings.models or 'the Hugging Face cache'}.")
