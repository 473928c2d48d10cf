"""Sums up a replay: what the cache would have served, saved and got wrong."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from askonce._learn.interval import binomial_interval
from askonce._learn.learner import WrongRate
from askonce._metrics.prices import Overrides, dollars
from askonce._request.entry import estimated_usage, prose
from askonce._request.usage import Usage, read_usage
from askonce._screen import screen_answer
from askonce._tools.replay import Obstacle, Outcome, Run
from askonce._types.reasons import Reason

PERIODS = 30
LISTED = 10


@dataclass(frozen=True, slots=True)
class ReplayTotals:
    max_wrong: float
    threshold: float | None
    requests: int
    hits: int
    exact_hits: int
    semantic_hits: int
    hit_rate: float
    checked: int
    """Semantic hits that could be told right or wrong."""
    wrong_hits: int
    wrong_rate: float | None
    """Of `checked`."""
    wrong_interval: tuple[float, float]
    audited: WrongRate | None
    """What the cache's own audits would have shown."""
    reasons: dict[str, int]
    tokens_saved: int
    tokens_estimated: bool
    dollars_saved: float | None
    unpriced_tokens: int
    dollars_spent: float | None
    """What the whole log cost, without a cache."""
    share_saved: float
    """Of that or, where no price is known, of the tokens."""
    lost_repeats: dict[Obstacle, int]
    judge_dollars: float = 0.0
    """Deducted from `dollars_saved`."""


@dataclass(frozen=True, slots=True)
class Period:
    end: float  # a time, or a number of requests
    hit_rate: float | None
    exact_rate: float | None
    wrong_hits: int


@dataclass(frozen=True, slots=True)
class Repeated:
    question: str
    hits: int
    wordings: int


@dataclass(frozen=True, slots=True)
class Risky:
    line: int
    asked: str
    matched: str
    served: str
    logged: str | None
    similarity: float | None
    risk: float | None
    wrong: bool | None


def totals(run: Run, prices: Overrides, model: str | None) -> ReplayTotals:
    """`model` prices the rows that name none."""
    hits = [each for each in run.outcomes if each.hit]
    semantic = [each for each in hits if each.reason == Reason.SEMANTIC]
    checked, wrong = sum(each.wrong is not None for each in semantic), sum(each.wrong or 0 for each in semantic)
    usages = [_usage(each, model) for each in hits]
    costs = [dollars(name, usage.repeated(), prices) for name, usage in usages]
    tokens = [usage.total for _, usage in usages]
    priced = [cost for cost in costs if cost is not None]
    calls = [_usage(each, model) for each in run.outcomes]
    spent = sum(dollars(name, usage, prices) or 0 for name, usage in calls)
    saved = sum(priced) - run.judge_dollars
    return ReplayTotals(
        run.max_wrong,
        run.threshold,
        requests=len(run.outcomes),
        hits=len(hits),
        exact_hits=len(hits) - len(semantic),
        semantic_hits=len(semantic),
        hit_rate=len(hits) / len(run.outcomes),
        checked=checked,
        wrong_hits=round(wrong),
        wrong_rate=wrong / checked if checked else None,
        wrong_interval=binomial_interval(round(wrong), checked),
        audited=run.audited,
        reasons=dict(Counter(each.reason for each in run.outcomes if not each.hit).most_common()),
        tokens_saved=sum(tokens),
        tokens_estimated=any(usage.estimated for _, usage in usages),
        dollars_saved=round(saved, 6) if priced or not hits else None,
        unpriced_tokens=sum(count for count, cost in zip(tokens, costs, strict=True) if cost is None),
        dollars_spent=round(spent, 6) if spent else None,
        share_saved=saved / spent if spent else sum(tokens) / max(sum(usage.total for _, usage in calls), 1),
        lost_repeats=dict(Counter(each.obstacle for each in run.outcomes if each.obstacle)),
        judge_dollars=round(run.judge_dollars, 6),
    )


def _usage(outcome: Outcome, model: str | None) -> tuple[str | None, Usage]:
    """The logged call's model and tokens."""
    query, answer = outcome.exchange.query, outcome.exchange.answer
    if query is None or answer is None:
        return None, Usage()
    usage = read_usage(answer.usage)
    return answer.model or query.model or model, usage if usage.total else estimated_usage(query, answer)


def periods(outcomes: Sequence[Outcome]) -> list[Period]:
    """Equal stretches of time or, where the log has none, of requests."""
    places = [each.exchange.time or 0.0 for each in outcomes]
    if places[0] == places[-1]:
        places = [float(number) for number in range(1, len(outcomes) + 1)]
    count = max(min(PERIODS, len(outcomes) // 10), 1)
    width = (places[-1] - places[0]) / count or 1
    groups: list[list[Outcome]] = [[] for _ in range(count)]
    for place, each in zip(places, outcomes, strict=True):
        groups[min(int((place - places[0]) / width), count - 1)].append(each)
    return [
        Period(
            places[0] + width * number,
            sum(each.hit for each in group) / len(group) if group else None,
            sum(each.reason == Reason.EXACT for each in group) / len(group) if group else None,
            round(sum(each.wrong or 0 for each in group if each.reason == Reason.SEMANTIC)),
        )
        for number, group in enumerate(groups, 1)
    ]


def most_repeated(outcomes: Sequence[Outcome]) -> list[Repeated]:
    served: dict[str, list[str]] = {}
    for each in outcomes:
        if each.topic:
            served.setdefault(each.topic, []).append(each.question)
    ranked = sorted(served.items(), key=lambda item: -len(item[1]))[:LISTED]
    typed = {each.question: each for each in reversed(outcomes)}
    return [Repeated(typed[question].typed, len(asked), len({question, *asked})) for question, asked in ranked]


def riskiest(outcomes: Sequence[Outcome]) -> list[Risky]:
    """Wrong hits first, then those that the cache was least sure of."""
    by_row = {each.exchange: each for each in outcomes}
    semantic = [each for each in outcomes if each.reason == Reason.SEMANTIC]
    semantic.sort(key=lambda each: (-(each.wrong or 0), -(each.risk or 0), each.similarity))
    return [
        Risky(
            each.exchange.line,
            each.typed,
            by_row[each.origin].typed,
            prose(each.origin.answer),
            _shown(each),
            each.similarity,
            each.risk,
            None if each.wrong is None else each.wrong >= 0.5,
        )
        for each in semantic[:LISTED]
        if each.origin and each.origin.answer
    ]


def _shown(hit: Outcome) -> str | None:
    """The logged answer never met the screen, and a report gets passed around."""
    text = hit.exchange.answer and prose(hit.exchange.answer)
    return text if text and screen_answer(text, hit.question) is None else None
