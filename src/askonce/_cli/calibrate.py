from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from askonce._cli.config import Config
from askonce._cli.files import report_options, source_argument, write_report
from askonce._cli.options import config_options, json_option
from askonce._cli.terminal import echo_json, echo_table, echo_verdict, plain, progress
from askonce._errors import InputError
from askonce._files.pairs import read_pairs
from askonce._files.rows import InputFile
from askonce._metrics.formats import percent

if TYPE_CHECKING:
    from askonce._tools.calibration import Calibration

SHOWN = 5


@click.command("calibrate")
@source_argument("PAIRS")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.01,
    show_default=True,
    help="The share of should-miss pairs that may be served.",
)
@click.option("--compare", metavar="EMBEDDER", multiple=True, help="Another embedder to measure; repeatable.")
@click.option("--check", is_flag=True, help="Exit with 1 if the configured cache is over the tolerance.")
@click.option("--min-hits", type=click.FloatRange(0, 1), help="Check, and fail below this share of should-hit pairs.")
@report_options("askonce-calibrate.html")
@config_options(
    "embedder",
    "threshold",
    "max_wrong",
    "guard",
    "verifier",
    "cross_language",
    "models",
    "judge",
    "judge_borderline",
    "judge_daily_dollars",
)
@json_option
def command(
    source: InputFile,
    config: Config,
    tolerance: float,
    compare: tuple[str, ...],
    check: bool,
    min_hits: float | None,
    report: Path | None,
    as_json: bool,
) -> None:
    """Sweep the threshold over pairs of questions, and recommend one for a tolerance, with 95% confidence.

    PAIRS is CSV or JSON Lines with the columns a, b and same (true where b should get a's answer). Each pair is
    tried in an empty scope, with the screen off. A --judge needs a's answer too, in the column answer.
    """
    from askonce._tools.calibration import advice, calibrate, comparison, score
    from askonce._tools.rehearsed_judge import rehearsed_judge

    pairs = read_pairs(source)
    should_hit = sum(pair.same for pair in pairs)
    should_miss = len(pairs) - should_hit
    if not (should_hit and should_miss):
        raise InputError(f"{source.path}: there are too few pairs: none has same={str(not should_hit).lower()}")
    settings, judge = config.settings, rehearsed_judge(config.judge, config.settings)
    if judge and not any(pair.answer for pair in pairs):
        click.echo("The judge is left out: it reads answers, and the file has no column named answer.", err=True)
        settings, judge = replace(settings, judge_borderline=False), None
    results = [
        calibrate(*score(progress(pairs, "Scoring"), settings, embedder, judge), settings.threshold, tolerance)
        for embedder in (config.embedder, *compare)
    ]
    if as_json:
        counts = {"should_hit": should_hit, "should_miss": should_miss, "tolerance": tolerance}
        echo_json(counts | {"embedders": [_document(result) for result in results]})
    else:
        for result in results:
            _echo(result, comparison(result), advice(result, should_miss, tolerance))
        click.echo(f"{should_hit:,} should-hit and {should_miss:,} should-miss pairs; tolerance {percent(tolerance)}")
    if report:
        sections = [(result, comparison(result), advice(result, should_miss, tolerance)) for result in results]
        counts = {"should_hit": should_hit, "should_miss": should_miss, "tolerance": tolerance}
        write_report(
            report, "calibrate.html", name=source.path.name, settings=config.settings, sections=sections, **counts
        )
    rates = results[0].configured
    if (check or min_hits is not None) and rates.wrong > tolerance:
        raise click.ClickException(f"{percent(rates.wrong)} of should-miss pairs are served: over the tolerance")
    if min_hits is not None and rates.hits < min_hits:
        raise click.ClickException(f"{percent(rates.hits)} of should-hit pairs are served: under --min-hits")


def _document(result: "Calibration") -> dict[str, Any]:
    lists = ("mistakes", "identical", "let_through", "held_back")
    return asdict(result) | {name: [asdict(each.pair) for each in getattr(result, name)] for name in lists}


def _echo(result: "Calibration", rows: list[list[str]], advice: tuple[str, str]) -> None:
    echo_verdict(*advice)
    click.echo(f"\n{plain(result.embedder)}")
    echo_table(rows, "<>>>>")
    lists = {"Should-miss pairs that your settings serve": result.mistakes}
    if not result.keep and result.checked.recommended:
        lists["Should-miss pairs that the recommended threshold serves"] = result.let_through
    lists["Should-hit pairs that still miss"] = result.held_back
    for title, scored in lists.items():
        if scored:
            click.echo(f"\n{title} ({len(scored):,}):")
            shown = [each.pair for each in scored[:SHOWN]]
            echo_table([[f"line {pair.line}", plain(pair.stored, 48), plain(pair.asked, 48)] for pair in shown], "<<<")
    click.echo()
