import pkgutil
import sys
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING

import click

from askonce._cli.config import SETTINGS, Config
from askonce._cli.files import source_argument
from askonce._cli.options import config_options, json_option
from askonce._cli.scopes import SCOPE_SETTINGS, scope_options
from askonce._cli.terminal import echo_json, progress
from askonce._errors import ConfigError, InputError
from askonce._files.rows import InputFile
from askonce._metrics.formats import duration

if TYPE_CHECKING:
    from askonce._engine.engine import Engine
    from askonce._tools.scopes import Scope
    from askonce._tools.warming import Generate, Warmed

SAMPLE = 2_000  # entries that show who uses a store


@click.command("warm")
@source_argument("FILE")
@click.option("--generate", metavar="MODULE:FUNCTION", help="Your function from a question to its answer.")
@click.option("--tag", "tags", multiple=True, help="A tag for every entry; repeatable.")
@click.option("--refresh", is_flag=True, help="Store every answer anew, which also restarts its TTL.")
@config_options(*SCOPE_SETTINGS, "ttl", "tag_ttl")
@scope_options
@json_option
def command(
    source: InputFile,
    config: Config,
    scope: "Scope",
    generate: str | None,
    tags: tuple[str, ...],
    refresh: bool,
    as_json: bool,
) -> None:
    """Preload an FAQ. Run it again to go on after an interruption, or to store what has changed.

    FILE is CSV or JSON Lines with question and answer. Several wordings of one answer are evidence that lets looser
    rewordings hit: list them in a wordings column, separated by |, or repeat the answer. Optional columns: group,
    tags, ttl, tenant, user, role and source_version. QnA Maker exports and chats, as OpenAI or ShareGPT lay them
    out, work too.

    A row without an answer gets one from --generate or, with --request, from the proxy's upstream: one call for all
    its wordings. Exits with 1 if any wording could not be stored.
    """
    from askonce._files.faq import read_faq
    from askonce._tools.rehearsal import DEADLINE, require_health
    from askonce._tools.scopes import LibraryScope
    from askonce._tools.warming import Warming

    topics, generator = read_faq(source), _generator(generate, scope)
    if generator is None and (open_topic := next((topic for topic in topics if topic.answer is None), None)):
        line = open_topic.wordings[0].line
        raise InputError(f"{source.path}: line {line}: the answer is missing: add it, or give --generate or --request")
    with config.open(deadline=DEADLINE, shadow=False) as engine:
        require_health(engine)
        named = any(topic.labels for topic in topics) or click.get_current_context().params["context"] is not None
        if scope == LibraryScope({}, None) and not named:
            scope = _default_scope(engine, scope)
        result = Warming(engine, scope, generator, tags, refresh).run(progress(topics, "Warming"))
    if as_json:
        echo_json(asdict(result))
    else:
        _echo(result, config.settings.ttl)
    sys.exit(1 if result.not_stored else 0)


def _default_scope(engine: "Engine", bare: "Scope") -> "Scope":
    """A proxy's requests never have the scope of a bare `ask`, so on its store that would be warmed for nobody."""
    from askonce._protocols.seen_scopes import seen_scopes

    scopes = seen_scopes(islice(engine.store.scan(), SAMPLE))
    if not scopes or not all(each.proxied for each in scopes):
        return bare
    if len(scopes) > 1 or scopes[0].sample.tenant or scopes[0].sample.user:
        raise ConfigError(
            f"say whose answers these are with --scope: `askonce scopes` lists this store's, and the busiest is "
            f"{scopes[0].id}. For calls to `ask` without a context, pass --context null"
        )
    click.echo(f"Using scope {scopes[0].id}, the one that this store's requests have.", err=True)
    return scopes[0]


def _generator(name: str | None, scope: "Scope") -> "Generate | None":
    from askonce._request.options import as_answer
    from askonce._tools.scopes import ProxyScope

    if name is None:
        return scope.generate if isinstance(scope, ProxyScope) else None
    sys.path.append("")
    try:
        function = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ConfigError(f"--generate: cannot find {name}: {error}") from None
    if not callable(function):
        raise ConfigError(f"--generate takes MODULE:FUNCTION, and {name} is not a function")
    return lambda question, labels: as_answer(function(question))


def _echo(result: "Warmed", ttl: float | None) -> None:
    click.echo(
        f"Stored {result.stored:,}, already stored {result.already_stored:,}, not stored {len(result.not_stored):,}; "
        f"model calls {result.model_calls:,}."
    )
    if result.removed:
        click.echo(f"Removed {result.removed:,} that held an answer which has been replaced.")
    for each in result.not_stored:
        click.echo(f"  line {each.line}, wording {each.wording}: not stored ({each.reason})")
    if result.stored and ttl == SETTINGS["ttl"].default:
        click.echo(f"Unless a row or a tag says otherwise, they expire in {duration(ttl)}; --ttl changes that.")
