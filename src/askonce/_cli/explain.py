from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import click

from askonce._cli.config import Config
from askonce._cli.options import config_options, json_option
from askonce._cli.scopes import SCOPE_SETTINGS, echo_joining, scope_options
from askonce._cli.terminal import echo_json, echo_table, plain
from askonce._metrics.formats import percent
from askonce._types.reasons import Reason

if TYPE_CHECKING:
    from askonce._engine.explanation import Explanation
    from askonce._tools.scopes import Scope

SHOWN = 10
HINT = ". Name a --scope that `askonce scopes` lists, or give your program's --context and --tenant, or a --request"
MEANINGS = {
    Reason.EXACT: "this very question is stored",
    Reason.SEMANTIC: "a stored question means the same",
    Reason.SCREEN: "such a question is neither served nor stored",
    Reason.NO_NEIGHBOUR: "nothing is stored in this scope",
    Reason.DISSIMILAR: "no stored question is near enough",
    Reason.GUARD: "the nearest question differs in something that can change the answer",
    Reason.VERIFIER: "the questions do not entail each other",
    Reason.RISKY: "the safest stored answer is too risky for the budget",
    Reason.REPORTED: "an answer served to this question was reported wrong",
    Reason.UNREADABLE: "the embedder cannot read this text whole, so it gets exact hits only",
    Reason.EXACT_ONLY: "only an exact hit is allowed here",
    Reason.STALE: "the stored answer is too old for this request",
}


@click.command("explain")
@click.argument("question")
@config_options(*SCOPE_SETTINGS, "max_wrong", "tenant_max_wrong", "threshold", "guard", "verifier", "cross_language")
@scope_options
@json_option
def command(question: str, config: Config, scope: "Scope", as_json: bool) -> None:
    """Show the neighbours, the evidence and the decision for a question. Changes nothing."""
    from askonce._engine.explanation import explanation
    from askonce._request.entry import answer_text
    from askonce._tools.joining import in_sample
    from askonce._tools.rehearsal import DEADLINE, require_health

    with config.open_existing(deadline=DEADLINE, judge=config.judge) as engine:
        attempt = engine.explain(scope.query(question, {}))
        require_health(engine, but="judge")
        searched = attempt.entry or attempt.neighbours
        joining = None if searched else in_sample(attempt.request, engine.store, config.settings)
    found = replace(explanation(attempt), answer=answer_text(attempt.entry) if attempt.entry else None)
    if as_json:
        echo_json(asdict(found) | {"split": joining and asdict(joining) | {"settings": joining.settings}})
    else:
        _echo(found, compared=joining is not None)
        if joining:
            echo_joining("Compared with the most similar recent request", joining)


def _echo(found: "Explanation", *, compared: bool) -> None:
    reason = found.reason if found.detail is None else f"{found.reason}, {found.detail}"
    click.secho(f"{'Hit' if found.hit else 'Miss'} ({reason})", bold=True, nl=False)
    meaning = MEANINGS.get(found.reason, "") + HINT * (found.reason is Reason.NO_NEIGHBOUR and not compared)
    click.echo(f": {meaning}." if meaning else "")
    facts = [
        ["Matched as", plain(found.question)],
        ["Answer", plain(found.answer or "")],
        [
            "Risk",
            "" if found.risk is None else _against_budget(found.risk, found.max_wrong),
        ],
        ["Scope", found.scope],
    ]
    echo_table([fact for fact in facts if fact[1]], "<<")
    if found.reasons:
        click.secho("\nWhy", bold=True)
        for sentence in found.reasons:
            click.echo(f"  {plain(sentence, 200)}")
    if found.neighbours:
        click.secho("\nNeighbours (> marks the candidate)", bold=True)
        shown = [each for at, each in enumerate(found.neighbours) if at < SHOWN or each.candidate]
        rows = [
            [">" * each.candidate, f"{each.similarity:.3f}", plain(each.question, 70), plain(each.conflict or "", 50)]
            for each in shown
        ]
        echo_table(rows, "<><<")


def _against_budget(risk: float, budget: float) -> str:
    from askonce._decide.budget import RISKIEST

    most = percent(RISKIEST * budget)
    return f"{percent(risk)}; the budget is a mean of {percent(budget)}, and {most} at most for one hit"
