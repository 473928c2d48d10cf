"""`askonce dashboard`."""

import signal
from contextlib import closing, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from askonce._cli.config import Config
from askonce._cli.options import config_options, json_option
from askonce._cli.terminal import echo_json
from askonce._errors import AskonceError, ConfigError

if TYPE_CHECKING:
    from askonce._engine.engine import Engine


@click.command("dashboard")
@click.option("--port", type=click.IntRange(0, 65535), default=8485, show_default=True, help="0 picks a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other address needs --admin-token.")
@config_options("store", "namespace", "admin_token", "embedder", "models", "prices")
@json_option
def command(config: Config, host: str, port: int, as_json: bool) -> None:
    """Serve the dashboard and /metrics for a store, without a proxy, until interrupted.

    Your application can go on using the store. If it has its own embedder, name that with --embedder, so that your
    reviews also teach the learned rule.
    """
    import uvicorn
    from starlette.applications import Starlette
    from starlette.responses import RedirectResponse
    from starlette.routing import Route

    from askonce._dashboard.web import routes
    from askonce._proxy.keys import Keys
    from askonce._proxy.protection import AdminAuthMiddleware, is_loopback
    from askonce._proxy.server import address, listen
    from askonce._proxy.settings import ProxySettings

    token = config.proxy.admin_token
    if token is None and not is_loopback(host):
        raise ConfigError("the dashboard shows users' questions, so beyond loopback it needs admin_token")
    with listen(host, port) as listener, closing(_engine(config)) as engine:
        pages = Starlette(routes=[*routes(engine), Route("/", RedirectResponse("dashboard"))])
        protected = AdminAuthMiddleware(pages, Keys(ProxySettings(admin_token=token)))
        server = uvicorn.Config(protected, proxy_headers=False, access_log=False, log_config=None)
        url = f"{address(listener)}/dashboard"
        if as_json:
            echo_json({"url": url})
        else:
            click.echo(f"The dashboard is at {url}")
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the last reviews are still learned
        with suppress(KeyboardInterrupt):
            uvicorn.Server(server).run([listener])


def _engine(config: Config) -> "Engine":
    """Has the running cache's settings, and loads no embedder but that cache's own: another would mislead its rule."""
    from askonce._engine.engine import Engine
    from askonce._metrics.status import read_status
    from askonce._models.choose import choose_embedder

    with config.open_existing(max_wrong=0, screen=False) as engine:
        status = read_status(engine.store)
    settings = replace(status.applied(config.settings), verifier=False, emf=False, judge_borderline=False)
    embedder = choose_embedder(config.embedder, settings.models)
    engine = Engine(config.store, settings, embedder)
    if status.embedder is not None:
        with suppress(AskonceError):
            embedder.load()
        if embedder.name == status.embedder:
            engine.load()
        if engine.models.learner is None:
            click.echo(f"Reviews will bar wrong hits but not teach the rule, which needs {status.embedder}.", err=True)
    return engine
