from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from askonce._cli.config import Config
from askonce._cli.files import report_options, source_argument, write_report
from askonce._cli.options import config_options, json_option
from askonce._cli.scopes import echo_joining
from askonce._cli.terminal import echo_json, echo_table, echo_verdict, progress
from askonce._files.rows import InputFile
from askonce._metrics.formats import count, money, percent
from askonce._settings import check_budget

if TYPE_CHECKING:
    from askonce._tools.findings import ReplayTotals

BUDGETS = "0,0.02,0.05"
COMPARED_ROWS = 2_000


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
@click.option(
    "--budget-rows",
    type=click.IntRange(min=1),
    default=COMPARED_ROWS,
    show_default=True,
    help="Compare the budgets on this many of the log's first requests.",
)
@report_options("askonce-replay.html")
@config_options(
    *("max_wrong", "threshold", "ttl", "tag_ttl", "tenant_max_wrong", "screen", "guard", "verifier", "embedder"),
    *("any_language", "cross_language", "max_entries", "models", "prices", "prompt_variables", "later_turns"),
    *("judge", "judge_borderline", "judge_daily_dollars"),
)
@json_option
def command(
    source: InputFile,
    config: Config,
    day_first: bool | None,
    model: str | None,
    budgets: list[float],
    budget_rows: int,
    report: Path | None,
    as_json: bool,
) -> None:
    """Run a log through an empty cache: what would it serve, save and get wrong?

    LOG is CSV or JSON Lines: questions with answers, chats in OpenAI's or ShareGPT's form, OpenAI or Anthropic requests
    with responses, or an export from Bedrock, Langfuse or LiteLLM. Optional columns: intent (which tells wrong hits),
    time, tenant, user, role, model, context, conversation, ttl, tags and usage. No live cache is touched.
    No chat model is called, unless one is given as --judge.
    """
    from askonce._files.log import read_log
    from askonce._metrics import wording
    from askonce._tools import findings
    from askonce._tools.adoption import adoption, gain, how_it_was_run
    from askonce._tools.joining import in_log
    from askonce._tools.rehearsed_judge import rehearsed_judge
    from askonce._tools.replay import replay

    log = read_log(source, day_first=day_first)
    judge = rehearsed_judge(config.judge, config.settings)
    runs = replay(progress(log.exchanges, "Replaying"), config.settings, config.embedder, budgets, judge, budget_rows)
    main, *others = (findings.totals(run, config.settings.prices, model) for run in runs)
    joining = in_log([each.query for each in log.exchanges if each.query], config.settings)
    joined = None
    if joining and joining.settings:
        rows = progress(log.exchanges, "Replaying with scopes joined")
        (run,) = replay(rows, joining.applied(config.settings), config.embedder, (), judge)
        joined = findings.totals(run, config.settings.prices, model)
    gained = gain(main, joined) if joined else ""
    own = findings.totals(runs[0].opening, config.settings.prices, model) if others and runs[0].opening else main
    rules = sorted([own, *others], key=lambda each: (each.threshold is not None, each.max_wrong))
    labelled = [each.intent is not None for each in log.exchanges]
    wrong_by = "intent" if all(labelled) else "both" if any(labelled) else "judge"
    verdict = adoption(main, log, config.settings, joining, joined)
    notes = how_it_was_run(main, log, config.settings, wrong_by, judge.label if judge else None)
    played = "the whole log" if own is main else f"the first {count(own.requests)} requests"
    if own is not main:
        notes.append(f"The budgets were compared on {played}. Raise --budget-rows to compare them on more.")
    reasons = [(wording.reason(name), n) for name, n in main.reasons.items()]
    if as_json:
        about = {"verdict": asdict(verdict), "wrong_by": wrong_by, "columns": asdict(log.columns)}
        split = joining and asdict(joining) | {"settings": joining.settings, "joined": joined and asdict(joined)}
        echo_json(asdict(main) | about | {"other_budgets": list(map(asdict, others)), "split": split, "notes": notes})
    else:
        echo_verdict(verdict.headline, verdict.reasons)
        if joining:
            echo_joining("What keeps requests apart", joining, gained)
        _echo(main, rules, played, reasons, notes)
    if report:
        write_report(
            report,
            "replay.html",
            name=source.path.name,
            verdict=verdict,
            joining=joining,
            gained=gained,
            main=main,
            own=own,
            played=played,
            rules=[(_rule(each), each) for each in rules],
            reasons=reasons,
            notes=[f"The log was played through an empty cache, with {_rule(main)}.", *notes, str(log.columns)],
            timed=log.exchanges[0].time != log.exchanges[-1].time,
            periods=findings.periods(runs[0].outcomes),
            repeated=findings.most_repeated(runs[0].outcomes),
            riskiest=findings.riskiest(runs[0].outcomes),
        )


def _rule(totals: "ReplayTotals") -> str:
    if totals.max_wrong == 0:
        return "exact hits only"
    return f"budget {percent(totals.max_wrong)}" if totals.threshold is None else f"threshold {totals.threshold:g}"


def _echo(
    main: "ReplayTotals", rules: "list[ReplayTotals]", played: str, reasons: list[tuple[str, int]], notes: list[str]
) -> None:
    low, high = main.wrong_interval
    wrong = f"{main.wrong_hits:,} of {main.checked:,} semantic hits; 95% interval {percent(low)} to {percent(high)}"
    click.secho(f"\n{main.requests:,} requests, {_rule(main)}", bold=True)
    summary = [
        ["Hit rate", percent(main.hit_rate), f"{main.exact_hits:,} exact and {main.semantic_hits:,} semantic hits"],
        ["Wrong hits", percent(main.wrong_rate), wrong if main.checked else "no semantic hit to check"],
        ["Saved", money(main.dollars_saved), f"{main.tokens_saved:,} tokens{' (estimated)' * main.tokens_estimated}"],
    ]
    echo_table(summary, "<><")
    click.secho("\nMisses", bold=True)
    echo_table([[reason, count(n), percent(n / main.requests)] for reason, n in reasons], "<>>")
    if len(rules) > 1:
        click.secho(f"\nThe trade-off, on {played}", bold=True)
        rows = [[_rule(r), percent(r.hit_rate), percent(r.wrong_rate), money(r.dollars_saved)] for r in rules]
        echo_table([["", "hits", "wrong", "saved"], *rows], "<>>>")
    click.echo("\n" + "\n".join(notes))
