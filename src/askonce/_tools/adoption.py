"""What a replay means for the reader: whether to adopt the cache, and how the run was made."""

import math
from dataclasses import dataclass
from enum import StrEnum

from askonce._files.log import TrafficLog
from askonce._metrics.formats import count, duration, money, percent
from askonce._metrics.summary import checks_needed
from askonce._settings import Settings
from askonce._tools.findings import ReplayTotals
from askonce._tools.joining import Joining
from askonce._tools.replay import Obstacle

MIN_REQUESTS = 200  # fewer have hardly begun to repeat
WORTHWHILE = 0.05  # of spend
SIZEABLE = 0.1  # the share of requests that makes an obstacle worth naming

_OBSTACLES = {
    Obstacle.EXPIRED: "repeated a question whose answer had expired. Try a longer --ttl, such as --ttl inf",
    Obstacle.SCREENED: "repeated a question that is personal or time-bound, which is never cached. If that is "
    "harmless here, --no-screen shows what caching them would save",
    Obstacle.NOT_STORED: "repeated a question whose answer could not be stored, because it declined, failed or held "
    "personal data",
    Obstacle.OTHER_INPUTS: "repeated a question with other passages or prompt values than its stored answer may have "
    "drawn on",
    Obstacle.OTHER_SCOPE: "repeated a question under another prompt, conversation, tenant or user. To see what "
    "sharing between tenants or users would save, --ignore their column",
}


class Advice(StrEnum):
    ADOPT = "adopt"
    TRIAL = "trial"
    OVER_BUDGET = "over_budget"
    OBSTRUCTED = "obstructed"
    DOES_NOT_PAY = "does_not_pay"
    TOO_SMALL = "too_small"


@dataclass(frozen=True, slots=True)
class Adoption:
    advice: Advice
    headline: str
    reasons: str


def gain(totals: ReplayTotals, joined: ReplayTotals) -> str:
    """What the same log came to with the settings that join its scopes."""
    if joined.hits <= totals.hits:
        return "On this log, that would have served no more requests."
    unit = "tokens" if joined.dollars_spent is None else f"spend ({money(joined.dollars_saved)})"
    return (
        f"That would have answered {percent(joined.hit_rate)} of requests instead of {percent(totals.hit_rate)}, and "
        f"saved {percent(joined.share_saved)} of {unit} instead of {percent(totals.share_saved)}."
        + f" {_wrong(joined)}"
        * bool(joined.semantic_hits)
    )


def adoption(
    totals: ReplayTotals, log: TrafficLog, settings: Settings, joining: Joining | None, joined: ReplayTotals | None
) -> Adoption:
    unit = "tokens" if totals.dollars_spent is None else f"the {money(totals.dollars_spent)} spent"
    rate, share = percent(totals.hit_rate), percent(totals.share_saved)
    saves = f"It would have answered {rate} of requests and saved {share} of {unit}."
    obstacle, lost = max(totals.lost_repeats.items(), key=lambda item: item[1], default=(Obstacle.EXPIRED, 0))
    obstructed = lost >= SIZEABLE * totals.requests
    cause = f"{percent(lost / totals.requests)} of requests {_OBSTACLES[obstacle]}." if obstructed else ""
    if joining and joined and joined.share_saved >= totals.share_saved + WORTHWHILE:
        step = f"With the settings below, it would have saved {percent(joined.share_saved)}."
        cause, obstructed = " ".join([*joining.causes, step]), True
    elif joining and obstructed and obstacle is Obstacle.OTHER_SCOPE:
        cause = " ".join([*joining.causes, cause])
    low, high = totals.wrong_interval

    def verdict(advice: Advice, headline: str, *reasons: str) -> Adoption:
        return Adoption(advice, headline, " ".join(filter(None, (*reasons, cause))))

    if totals.checked and low > totals.max_wrong:
        step = "Read the riskiest hits in the report, then try a lower --max-wrong, or 0 for exact repeats only."
        return verdict(
            Advice.OVER_BUDGET, "Do not adopt these settings: too many hits are wrong.", saves, _wrong(totals), step
        )
    if totals.share_saved < WORTHWHILE and obstructed:
        return verdict(Advice.OBSTRUCTED, "Questions repeat, but the cache could not serve them.", saves)
    if totals.requests < MIN_REQUESTS:
        step = (
            f"It has {count(totals.requests)} requests. Replay at least {MIN_REQUESTS} in a row, and better thousands."
        )
        return verdict(Advice.TOO_SMALL, "This log is too small to judge by.", step)
    if totals.share_saved < WORTHWHILE:
        span = (log.exchanges[-1].time or 0) - (log.exchanges[0].time or 0)
        step = (
            "A longer log, or --ttl inf, may show more."
            if span > (settings.ttl or math.inf)
            else "A longer log may show more."
        )
        return verdict(Advice.DOES_NOT_PAY, "A cache does not pay on this log.", saves, step)
    if not totals.semantic_hits:
        return verdict(Advice.ADOPT, "Adopt the cache.", saves, "Every hit was an exact repeat of a question.")
    if high <= totals.max_wrong:
        return verdict(Advice.ADOPT, "Adopt the cache.", saves, _wrong(totals), "Start it with askonce serve.")
    needed = checks_needed(totals.checked, totals.wrong_rate or 0, totals.max_wrong)
    takes = (
        "The rate is too near the budget to tell"
        if needed is None
        else f"It takes about {count(needed - totals.checked)} more checked hits to know"
    )
    step = f"{takes}: replay a longer log, or run in shadow mode, which serves nothing."
    headline = "Worth a trial: the cache saves, but it is not yet known whether wrong hits are within budget."
    return verdict(Advice.TRIAL, headline, saves, _wrong(totals), step)


def _wrong(totals: ReplayTotals) -> str:
    if not totals.checked:
        return "None of its hits on reworded questions could be checked."
    low, high = totals.wrong_interval
    return (
        f"{count(totals.wrong_hits)} of {count(totals.checked)} checked hits on reworded questions were wrong, so the "
        f"true rate is between {percent(low)} and {percent(high)}, against a budget of {percent(totals.max_wrong)}."
    )


def how_it_was_run(
    totals: ReplayTotals, log: TrafficLog, settings: Settings, wrong_by: str, judge: str | None
) -> list[str]:
    safeguards = {
        "the screen for personal and time-bound questions": settings.screen,
        "the guard against near-opposites": settings.guard,
        "the verifier of meaning": settings.verifier,
    }
    notes = []
    if off := [name for name, on in safeguards.items() if not on]:
        notes.append(f"Safeguards were turned off: {'; '.join(off)}. A cache with them on would serve less.")
    if log.skipped:
        notes.append(f"{count(log.skipped)} of the log's rows could not be read, and were skipped.")
    by_intent = "a hit is wrong if its answer came from a row with another intent"
    judged = (
        "a hit counts as wrong if the judge finds that it differs from the logged answer. That includes the judge's "
        "false alarms and the model's own changes of mind"
    )
    if judge:
        judged = f"each hit is put to {judge}, whose verdict is weighed with a comparison with the logged answer"
    how = {
        "intent": f"The log names intents, so {by_intent}.",
        "judge": f"The log names no intents, so {judged}.",
        "both": f"Where both rows name an intent, {by_intent}. Elsewhere {judged}.",
    }
    notes.append(how[wrong_by])
    if judge:
        asked = "hits, near misses and borderline requests" if settings.judge_borderline else "hits and near misses"
        notes.append(f"Savings are net of the {money(totals.judge_dollars)} that {judge} cost, for {asked}.")
    if not log.timed:
        notes.append("The log has no times, so nothing expired. A live cache would serve less.")
    elif settings.ttl is not None and settings.ttl != math.inf:
        notes.append(f"Answers expired after {duration(settings.ttl)}, unless a row or a tag said otherwise.")
    if log.scoped_by:
        notes.append(f"Hits stayed within each {', '.join(log.scoped_by)}.")
    if totals.tokens_estimated:
        notes.append("Where a row has no token counts, they are estimated from the length of its text.")
    if totals.unpriced_tokens:
        notes.append(f"No price is known for {count(totals.unpriced_tokens)} tokens: see --model and --prices.")
    return notes
