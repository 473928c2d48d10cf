"""`askonce scopes`, and the options that name a scope: by its id, a library call's options or a sample request."""

import functools
import json
import os
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from askonce._cli.config import Config, flag
from askonce._cli.options import Command, config_options, json_option
from askonce._cli.terminal import echo_json, echo_table, plain
from askonce._errors import ConfigError
from askonce._types.labels import SCOPE_LABELS

if TYPE_CHECKING:
    from askonce._tools.joining import Joining
    from askonce._tools.scopes import Scope

ANTHROPIC_VERSION = "2026-10-21"  # what version 2 of its SDK sends
SCOPE_SETTINGS = (
    *("store", "namespace", "embedder", "models", "screen", "any_language", "prompt_variables", "later_turns"),
    *("openai", "anthropic", "bedrock", "scope_by_user"),
)
"""Settings that must be those of the program or the proxy whose scope is meant."""

LISTED = 20

_OPTIONS = (
    click.option("--scope", "seen", metavar="ID", help="A scope that requests have had, from `askonce scopes`."),
    *(click.option(flag(name), help=f"The scope's {name.replace('_', ' ')}.") for name in SCOPE_LABELS),
    click.option("--context", metavar="JSON", help="The scope's context, as your program passes it."),
    click.option(
        "--request",
        metavar="FILE",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="The JSON body of a sample request, to use the proxy's scope for requests like it.",
    ),
    click.option("--path", "target", help="The sample's path, where its body does not tell."),
    click.option(
        "--header",
        "headers",
        metavar="'NAME: VALUE'",
        multiple=True,
        help="A header of the sample; repeatable. The key comes from OPENAI_API_KEY or ANTHROPIC_API_KEY.",
    ),
)


@click.command("scopes")
@config_options("store", "namespace")
@json_option
def command(config: Config, as_json: bool) -> None:
    """List the scopes that the stored answers are in, the busiest first.

    A scope is everything but the question that shapes an answer: the caller's key, the model, the prompt and any
    earlier turns. Give one's id to warm or explain as --scope.
    """
    from askonce._protocols.seen_scopes import seen_scopes

    with config.open_existing(max_wrong=0, screen=False) as engine:
        scopes = seen_scopes(engine.store.scan())
    rows = [
        {"scope": each.id, "entries": each.entries, "hits": each.hits}
        | {name: getattr(each.sample, name) for name in ("model", "tenant", "user")}
        | {"example": each.sample.wording or each.sample.question}
        for each in scopes
    ]
    if as_json:
        echo_json(rows)
    elif rows:
        cells = [["" if value is None else plain(str(value), 50) for value in row.values()] for row in rows[:LISTED]]
        echo_table([[name.capitalize() for name in rows[0]], *cells], "<>><<<<", indent=0)
        if len(rows) > LISTED:
            click.echo(f"There are {len(rows) - LISTED:,} more, which --json lists.")
    else:
        click.echo("Nothing is stored yet. Send the application one question, and its scope will show here.")


def echo_joining(title: str, joining: "Joining", gain: str = "") -> None:
    click.secho(f"\n{title}", bold=True)
    for sentence in filter(None, (*joining.causes, joining.remedy, joining.advice)):
        click.echo(textwrap.fill(sentence, 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False))
    for setting in joining.settings:  # never wrapped, so that it can be copied
        click.echo(f"    {setting}")
    if gain:
        click.echo(textwrap.fill(gain, 100, initial_indent="  ", subsequent_indent="  "))


def scope_options(command: Command) -> Command:
    """Hands the command one `scope`. Goes below the options that give it `config`."""

    @functools.wraps(command)
    def with_scope(
        config: Config,
        seen: str | None,
        context: str | None,
        request: Path | None,
        target: str | None,
        headers: tuple[str, ...],
        **keywords: Any,
    ) -> Any:
        labels = {name: value for name in SCOPE_LABELS if (value := keywords.pop(name)) is not None}
        if seen is not None and (labels or context or request or target or headers):
            raise ConfigError("--scope names the whole scope, so it goes without --context, --request and the like")
        scope = _scope(config, labels, context, request, target, headers) if seen is None else _seen(config, seen)
        return command(config=config, scope=scope, **keywords)

    for option in reversed(_OPTIONS):
        option(with_scope)
    return with_scope


def _seen(config: Config, id: str) -> "Scope":
    from askonce._protocols.seen_scopes import find_scope

    with config.open_existing(max_wrong=0, screen=False) as engine:
        return find_scope(engine.store.scan(), id)


def _scope(
    config: Config,
    labels: dict[str, str],
    context: str | None,
    request: Path | None,
    target: str | None,
    headers: Iterable[str],
) -> "Scope":
    from askonce._protocols import sample_path
    from askonce._tools.scopes import LibraryScope, ProxyScope

    if request is None:
        if target or headers:
            raise ConfigError("--path and --header describe a sample: give it with --request")
        return LibraryScope(labels, None if context is None else _json("--context", context))
    if context is not None:
        raise ConfigError("give --context for a program's scope or --request for the proxy's, not both")
    body = _json(str(request), request.read_bytes())
    if not isinstance(body, dict):
        raise ConfigError(f"{request} must hold one JSON object: a request's body")
    target = target or sample_path(body)
    return ProxyScope(config.proxy, config.settings, labels, target, body, _headers(target, headers))


def _json(origin: str, text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{origin} is not JSON: {error}") from None


def _headers(target: str, typed: Iterable[str]) -> dict[str, str]:
    """What an SDK would send, since the proxy keeps callers apart by their keys."""
    from askonce._protocols.headers import KEY_HEADERS

    if not all(":" in header for header in typed):
        raise ConfigError("--header takes 'NAME: VALUE'")
    given = {name.strip().lower(): value.strip() for name, value in (header.split(":", 1) for header in typed)}
    anthropic = target.partition("?")[0].endswith("/messages")
    headers = {"anthropic-version": ANTHROPIC_VERSION} if anthropic else {}
    if not (given.keys() & KEY_HEADERS or target.startswith("/model/")):
        variable = "ANTHROPIC_API_KEY" if anthropic else "OPENAI_API_KEY"
        if not (key := os.environ.get(variable)):
            raise ConfigError(
                f"the proxy keeps callers apart by key: set {variable} to your program's, give it with --header, "
                "or pass --header 'Authorization:' for callers that send none"
            )
        headers["authorization"] = f"Bearer {key}"
    return headers | {name: value for name, value in given.items() if value}
