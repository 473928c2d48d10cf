from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from askonce._cli.config import Config
from askonce._cli.files import report_options, source_argument, write_report
from askonce._cli.options import config_options, json_option
from askonce._cli.terminal import echo_json, echo_table, progress
from askonce._files.rows import Source
from askonce._observe.formats import count, duration, money, percent
from askonce._settings import Settings, check_budget

if TYPE_CHECKING:
    from askonce._files.log import Log
    from askonce._tools.findings import Totals

BUDGETS = "0,0.02,0.05"


def _budgets(context: click.Context, option: click.Parameter, text: str) -> list[float]:
    try:
        budgets = [float(part) for part in text.split(",") if part.strip()]
    except ValueError:
        raise click.BadParameter(f"give shares with commas between them, such as {BUDGETS}") from None
    for budget in budgets:
        check_budget("--budgets", budget)
    return budgets


@click.command("replay")
@source_argument("LOG")
@click.option("--day-first/--month-first", default=None, help="How to read a date such as 01/02/2026.")
@click.option("--model", help="Price the rows that name no model as this one.")
@click.option("--budgets", default=BUDGETS, show_default=True, callback=_budgets, help="Others to try; '' for none.")
@report_options("askonce-replay.html")
@config_options(
    *("max_wrong", "threshold", "ttl", "tag_ttl", "tenant_max_wrong", "screen", "guard", "verifier", "embedder"),
    *("any_language", "cross_language", "max_entries", "models", "prices"),
)
@json_option
def command(
    source: Source,
    config: Config,
    day_first: bool | None,
    model: str | None,
    budgets: list[float],
    report: Path | None,
    as_json: bool,
) -> None:
    """Run a log through an empty cache: what would it serve, save and get wrong?

    LOG is CSV or JSON Lines with question and answer, a log of OpenAI or Anthropic requests and responses, or a
    Bedrock invocation log. Optional columns: intent (which tells wrong hits), time, tenant, user, role, model,
    context, conversation, ttl, tags, input_tokens and output_tokens. No live cache or chat model is touched.
    """
    from askonce._files.log import read_log
    from askonce._tools import findings
    from askonce._tools.replay import replay

    log = read_log(source, day_first=day_first)
    by_intent = any(each.intent is not None for each in log.exchanges)
    runs = replay(progress(log.exchanges, "Replaying"), config.settings, config.embedder, budgets, by_intent=by_intent)
    main, *others = (findings.totals(run, config.settings.prices, model) for run in runs)
    rules = sorted([main, *others], key=lambda each: (each.threshold is not None, each.max_wrong))
    notes, outcomes = _notes(log, main, config.settings, by_intent), runs[0].outcomes
    if as_json:
        wrong_by = "intent" if by_intent else "judge"
        echo_json(
            asdict(main)
            | {
                "wrong_by": wrong_by,
                "columns": asdict(log.columns),
                "other_budgets": list(map(asdict, others)),
                "notes": notes,
            }
        )
    else:
        _echo(main, rules, notes)
    if report:
        write_report(
            report,
            "replay.html",
            name=source.path.name,
            main=main,
            rules=[(_rule(each), each) for each in rules],
            notes=notes,
            timed=log.exchanges[0].time != log.exchanges[-1].time,
            periods=findings.periods(outcomes),
            repeated=findings.most_repeated(outcomes),
            riskiest=findings.riskiest(outcomes),
        )


def _rule(totals: "Totals") -> str:
    if totals.max_wrong == 0:
        return "exact hits only"
    return f"budget {percent(totals.max_wrong)}" if totals.threshold is None else f"threshold {totals.threshold:g}"


def _notes(log: "Log", main: "Totals", settings: Settings, by_intent: bool) -> list[str]:
    judged = (
        "The log has no intent column, so a hit counts as wrong where the judge finds that it differs from the logged "
        "answer. That includes the judge's false alarms and the model's own changes of mind."
    )
    notes = ["A hit is wrong where its answer came from a row with another intent." if by_intent else judged]
    if not log.timed:
        notes.append("The log has no times, so nothing expired. A live cache would serve less.")
    elif settings.ttl is not None and settings.ttl != float("inf"):
        notes.append(f"Answers expired after {duration(settings.ttl)}, unless a row or a tag said otherwise.")
    if log.scoped_by:
        notes.append(f"Hits stayed within each {', '.join(log.scoped_by)}.")
    if main.tokens_estimated:
        notes.append("Where a row has no token counts, they are estimated from its question and answer alone.")
    if main.unpriced_tokens:
        notes.append(f"No price is known for {count(main.unpriced_tokens)} tokens: see --model and --prices.")
    return notes


def _echo(main: "Totals", rules: "list[Totals]", notes: list[str]) -> None:
    low, high = main.wrong_interval
    wrong = f"{main.wrong_hits:,} of {main.checked:,} semantic hits; 95% interval {percent(low)} to {percent(high)}"
    click.secho(f"{main.requests:,} requests, {_rule(main)}", bold=True)
    summary = [
        ["Hit rate", percent(main.hit_rate), f"{main.exact_hits:,} exact and {main.semantic_hits:,} semantic hits"],
        ["Wrong hits", percent(main.wrong_rate), wrong if main.checked else "no semantic hit to check"],
        ["Saved", money(main.dollars_saved), f"{main.tokens_saved:,} tokens"],
    ]
    echo_table(summary, "<><")
    click.secho("\nMisses", bold=True)
    echo_table([[reason, count(n), percent(n / main.requests)] for reason, n in main.reasons.items()], "<>>")
    if len(rules) > 1:
        click.secho("\nThe trade-off", bold=True)
        rows = [[_rule(r), percent(r.hit_rate), percent(r.wrong_rate), money(r.dollars_saved)] for r in rules]
        echo_table([["", "hits", "wrong", "saved"], *rows], "<>>>")
    click.echo("\n" + "\n".join(notes))
