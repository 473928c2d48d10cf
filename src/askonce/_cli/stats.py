"""`askonce stats`."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from askonce._cli.config import Config
from askonce._cli.options import config_options, json_option
from askonce._cli.terminal import echo_json, echo_table, plain
from askonce._metrics.formats import count, duration, money, percent, size

if TYPE_CHECKING:
    from askonce._metrics.savings import Tokens
    from askonce._metrics.stats import Stats


@click.command("stats")
@click.option("--tenant", help="Count only this tenant's requests.")
@click.option("--model", help="Count only the requests for this model.")
@config_options("store", "namespace", "prices")
@json_option
def command(config: Config, tenant: str | None, model: str | None, as_json: bool) -> None:
    """Print hits, misses, savings and the wrong-hit rate, over every process that shares the store.

    The budget and prices are those that the cache runs with. It loads no model and changes nothing. The exit code is 1
    if the store cannot be read.
    """
    from askonce._metrics.stats import read_store, summarise
    from askonce._metrics.summary import summary

    with config.open_existing(max_wrong=0, screen=False) as engine:
        reading = read_store(engine.store)
    stats = summarise(reading, reading.status.applied(config.settings), tenant, model)
    if as_json:
        return echo_json(stats)
    click.echo(textwrap.fill(str(summary(stats)), 100) + "\n")
    echo_table(_rows(stats), "<<", indent=0)
    for note in stats.notes:
        click.echo(f"Note: {plain(note, 500)}")
    return None


def _rows(stats: "Stats") -> Iterator[tuple[str, str]]:
    from askonce._metrics import wording

    yield "Requests", count(stats.requests)
    kinds = f"{count(stats.exact_hits)} exact, {count(stats.semantic_hits)} semantic"
    yield "Hits", f"{count(stats.hits)} ({percent(stats.hit_rate)}): {kinds}"
    if shadow := stats.shadow:
        saved = _worth(shadow.saved.dollars, shadow.saved)
        yield "Shadow mode", f"would have served {count(shadow.hits)} ({percent(shadow.hit_rate)}) and saved {saved}"

    estimates = wording.estimates(stats)
    tightened = "; the rule has tightened itself" if stats.wrong and stats.wrong.tightened else ""
    yield (
        "Wrong hits",
        f"budget {percent(stats.max_wrong)}{tightened}{'' if estimates else '; too few checked to tell'}",
    )
    for each in estimates:
        rate = "too few to tell" if each.verdict == "too few" else f"{percent(each.rate)}, {each.verdict}"
        yield f"  {each.source}", f"{rate}: {count(each.wrong)} of {count(each.checked)}, 95% interval {each.interval}"
    if stats.reported_wrong:
        yield "  reported", count(stats.reported_wrong)

    yield "Saved", f"{_worth(stats.savings.dollars, stats.savings.hits)}, net of audits, embedding and judging"
    if stats.verdicts:
        verdicts = ", ".join(f"{count(n)} {fit}" for fit, n in stats.verdicts.items())
        yield "Judge", f"{verdicts} among hits and near misses, for {money(stats.savings.judge.dollars)}"
    latency = stats.latency
    yield "Hit time", f"p50 {duration(latency.hit_p50)}, p95 {duration(latency.hit_p95)}"
    yield "Miss time", f"p50 {duration(latency.miss_p50)}, p95 {duration(latency.miss_p95)}"
    yield "Entries", f"{count(stats.entries)} ({size(stats.bytes)})"
    yield "Misses", count(stats.misses)
    for name, misses in stats.reasons.items():
        yield "", f"{count(misses):>{len(count(stats.misses))}}  {wording.reason(name)}"
    not_stored = {f"{wording.not_stored(name)}:": n for name, n in stats.not_stored.items()}
    for title, counts in (("Not stored", not_stored), ("Failures", stats.errors)):
        if counts:
            yield title, ", ".join(f"{name} {count(n)}" for name, n in counts.items())


def _worth(dollars: float | None, tokens: "Tokens") -> str:
    counted = f"{count(tokens.input)} input and {count(tokens.output)} output tokens"
    return counted if dollars is None else f"{money(dollars)} ({counted})"
