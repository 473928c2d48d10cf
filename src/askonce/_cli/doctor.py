"""`askonce doctor`."""

import textwrap
import time
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from askonce._cli.config import Config
from askonce._cli.options import config_options, json_option
from askonce._cli.terminal import echo_json, echo_table, plain
from askonce._errors import StoreError

if TYPE_CHECKING:
    from askonce._doctor import Finding
    from askonce._doctor.checks import Check
    from askonce._metrics.summary import Summary

_PROVIDERS = ("openai", "anthropic", "bedrock")
_COLOURS = {"danger": "red", "waste": "yellow", "note": "blue"}


@click.command("doctor")
@config_options("store", "namespace", "embedder", "judge", "models", *_PROVIDERS)
@json_option
def command(config: Config, as_json: bool) -> None:
    """Check the store, embedder and upstream, then name the cause and remedy of what is wrong with the cache.

    It looks for wrong hits, slow hits, bloat and a low hit rate in the latest week of traffic. Only an upstream that
    you name is tried, without credentials. The exit code is 1 if a check fails or anything but a note is found.
    """
    checks, findings, summary = _examine(config)
    healthy = all(check.status != "failed" for check in checks) and all(each.level == "note" for each in findings)
    verdict = _verdict(checks, findings, summary)
    if as_json:
        echo_json(
            {
                "healthy": healthy,
                "verdict": verdict,
                "checks": [*map(asdict, checks)],
                "findings": [*map(asdict, findings)],
            }
        )
    else:
        click.echo(textwrap.fill(verdict, 100, break_on_hyphens=False) + "\n")
        echo_table(((check.part, check.status, plain(check.detail, 400)) for check in checks), "<<<", indent=0)
        for finding in findings:
            click.secho(f"\n{finding.title} [{finding.code}]", fg=_COLOURS[finding.level], bold=True)
            for name, text in (("Cause: ", finding.cause), ("Remedy:", finding.remedy)):
                click.echo(
                    textwrap.fill(
                        text, 100, initial_indent=f"  {name} ", subsequent_indent=" " * 10, break_on_hyphens=False
                    )
                )
    raise SystemExit(0 if healthy else 1)


def _verdict(checks: list["Check"], findings: list["Finding"], summary: "Summary | None") -> str:
    failed = [check.part for check in checks if check.status == "failed"]
    if failed:
        step = f"First mend what failed its check: {', '.join(failed)}."
    elif findings:
        step = f'Start with the remedy under "{findings[0].title}".'
    else:  # its advice may be to come here
        step = (
            summary.advice
            if summary and "askonce doctor" not in summary.advice
            else "The latest week shows nothing to change."
        )
    return step if summary is None else str(summary._replace(advice=step))


def _examine(config: Config) -> tuple[list["Check"], list["Finding"], "Summary | None"]:
    from askonce._doctor import diagnose
    from askonce._doctor.checks import Check, check_embedder, check_judge, check_store, check_upstream
    from askonce._metrics.stats import read_store, summarise
    from askonce._metrics.status import Status
    from askonce._metrics.summary import summary
    from askonce._models.choose import choose_embedder

    status, findings, summed = Status(), [], None
    try:
        with config.open_existing(max_wrong=0, screen=False) as engine:
            store = engine.store
            reading = read_store(store)
            status = reading.status
            findings = diagnose(store, reading, status.applied(config.settings), time.time())
            summed = summary(summarise(reading, status.applied(config.settings)))
            checks = [check_store(store)]
    except StoreError as error:
        checks = [Check("store", "failed", str(error))]
    if status.applied(config.settings).max_wrong == 0:
        checks.append(Check("embedder", "skipped", "max_wrong is 0, so nothing is embedded"))
    else:
        checks.append(check_embedder(choose_embedder(config.embedder, config.settings.models), status.embedder))
    if config.judge is not None:
        checks.append(check_judge(config.judge))
    upstreams = [check_upstream(name, url) for name in _PROVIDERS if (url := getattr(config.proxy, name))]
    unnamed = Check("upstream", "skipped", "name one with --openai, --anthropic or --bedrock")
    return checks + (upstreams or [unnamed]), findings, summed
