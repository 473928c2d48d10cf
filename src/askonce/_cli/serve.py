"""`askonce serve`."""

from functools import partial

import click

from askonce._cli.config import Config
from askonce._cli.options import serve_options
from askonce._errors import ConfigError

_CLIENT_VARIABLES = {
    "openai": "OPENAI_BASE_URL={}/v1",
    "anthropic": "ANTHROPIC_BASE_URL={}",
    "bedrock": "AWS_ENDPOINT_URL_BEDROCK_RUNTIME={}",
}


@click.command("serve")
@serve_options
def command(config: Config) -> None:
    """Run the caching proxy.

    Point an SDK's base URL at the printed address. With no --openai, --anthropic or --bedrock, the proxy stands in
    front of OpenAI's and Anthropic's public endpoints, and each caller brings its own key.
    """
    from askonce._engine.engine import Engine
    from askonce._proxy.server import serve
    from askonce._proxy.upstreams import Upstreams

    if config.proxy.workers > 1 and config.store.lower().startswith("memory:"):
        raise ConfigError("workers must be 1 with memory://, which processes cannot share; use a file")

    def announce(address: str) -> None:
        lines = [f"askonce is listening on {address}"]
        for upstream in Upstreams(config.proxy):
            variable = _CLIENT_VARIABLES[upstream.provider].format(address)
            lines.append(f"  export {variable}  # in front of {upstream.base}")
        closed = bool(config.proxy.keys) and config.proxy.admin_token is None
        lines.append(f"  dashboard: {'set admin_token to open it' if closed else f'{address}/dashboard'}")
        click.echo("\n".join(lines))

    serve(partial(Engine, config.store, config.settings, config.embedder, config.judge), config.proxy, announce)
