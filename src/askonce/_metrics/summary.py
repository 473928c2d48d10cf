"""The few sentences that open a report: what the cache saves, whether it is within its budget, and what to do next."""

import math
from enum import Enum
from typing import NamedTuple

from askonce._learn.interval import binomial_interval
from askonce._metrics import wording
from askonce._metrics.formats import count, money, percent
from askonce._metrics.stats import Stats

MAX_CHECKS = 100_000
MIN_REQUESTS = 100  # before a hit rate says much
LOW_HIT_RATE = 0.1


class Standing(Enum):
    """Against the budget for wrong hits."""

    UNKNOWN = "not known yet"
    EXACT_ONLY = "exact repeats only"
    WITHIN = "within budget"
    OVER = "over budget"


class Summary(NamedTuple):
    standing: Standing
    saving: str
    safety: str
    advice: str
    checks_needed: int | None = None  # in all, to tell which side of the budget the cache is on

    def __str__(self) -> str:
        return " ".join(filter(None, (self.saving, self.safety, self.advice)))


def summary(stats: Stats) -> Summary:
    if not stats.requests:
        return Summary(Standing.UNKNOWN, "No request has reached the cache yet.", "", "Send it some traffic.")
    saving, budget = _saving(stats), f"the budget of {percent(stats.max_wrong)}"
    best = wording.headline(wording.estimates(stats))
    if best and best.verdict in ("over budget", "within budget"):
        over = best.verdict == "over budget"
        safety = (
            f"Wrong hits are {'over' if over else 'within'} {budget}: {count(best.wrong)} of {count(best.checked)} "
            f"{best.source} found one, which puts the rate at {best.interval}."
        )
        advice = "Review the riskiest hits now, and follow `askonce doctor`." if over else _when_safe(stats)
        return Summary(Standing.OVER if over else Standing.WITHIN, saving, safety + _marked(stats), advice)
    if not (best or stats.semantic_hits or (stats.shadow and stats.shadow.on and stats.shadow.semantic_hits)):
        safety = "It has matched no reworded question, so there is no wrong-hit rate to check."
        return Summary(Standing.EXACT_ONLY, saving, safety, _for_more_hits(stats) or "Look again as traffic grows.")

    checked, rate = (best.checked, best.rate) if best else (0, 0.0)
    needed = checks_needed(checked, rate, stats.max_wrong)
    done = "no random check has been made"
    if best:
        done = f"{count(best.wrong)} of {count(checked)} random checks found one"
    rest = "that is too near the budget for more checks to settle it"
    if needed is not None:
        pace = "at this rate" if rate else "if none is wrong"
        rest = f"about {count(needed - checked)} more will tell, {pace}"
    safety = f"It is not known yet whether wrong hits are within {budget}: {done}, and {rest}."
    return Summary(Standing.UNKNOWN, saving, safety + _marked(stats), _to_find_out(stats, rate), needed)


def checks_needed(checked: int, rate: float, budget: float) -> int | None:
    """How many checks in all would put the 95% interval to one side of the budget, if the rate stayed as it is."""
    checks = checked
    while checks < MAX_CHECKS:
        checks += max(checks // 20, 1)
        low, high = binomial_interval(math.ceil(rate * checks) if rate <= budget else int(rate * checks), checks)
        if high <= budget or low > budget:
            return checks
    return None


def _saving(stats: Stats) -> str:
    saved, shadow = stats.savings, stats.shadow
    if shadow and shadow.on:
        said = f"In shadow mode, the cache would have answered {percent(shadow.hit_rate)} of {_requests(stats)}"
        if not shadow.saved.dollars:
            return f"{said}."
        share = f", {percent(min(shadow.saved.dollars / saved.spent, 1))} of model spend" if saved.spent else ""
        return f"{said} and saved {money(shadow.saved.dollars)}{share}."
    said = f"answered {percent(stats.hit_rate)} of {_requests(stats)}"
    about = "about " if saved.hits.estimated else ""
    if saved.dollars is not None and saved.dollars < 0:
        cause = "the judge" if (saved.judge.dollars or 0) > (saved.embedding.dollars or 0) else "embedding"
        return f"The cache has {said}, but {cause} has cost {money(-saved.dollars)} more than that saved."
    if saved.dollars and saved.share:
        return f"The cache has saved {about}{percent(saved.share)} of model spend ({money(saved.dollars)}), and {said}."
    if saved.dollars:
        return f"The cache has {said}, and saved {about}{money(saved.dollars)}."
    return f"The cache has {said}{'; without a price, the money saved is not known' if stats.hits else ''}."


def _requests(stats: Stats) -> str:
    return f"{count(stats.requests)} request{'s' * (stats.requests != 1)}"


def _marked(stats: Stats) -> str:
    if not stats.reported_wrong:
        return ""
    marked = stats.reported_wrong + stats.reported_right
    return f" People have marked {count(stats.reported_wrong)} of {count(marked)} hits as wrong matches."


def _to_find_out(stats: Stats, rate: float) -> str:
    if rate > stats.max_wrong or stats.reported_wrong:
        return "Review a sample of hits in the dashboard now."
    return "To find out sooner, review a sample of hits in the dashboard."


def _when_safe(stats: Stats) -> str:
    if stats.errors:
        return "Parts of the cache have failed: run `askonce doctor`."
    if advice := _for_more_hits(stats):
        return advice
    return "You can turn shadow mode off." if stats.shadow and stats.shadow.on else "Keep it running as it is."


def _for_more_hits(stats: Stats) -> str | None:
    hit_rate = stats.shadow.hit_rate if stats.shadow and stats.shadow.on else stats.hit_rate
    if stats.requests >= MIN_REQUESTS and hit_rate < LOW_HIT_RATE:
        return "Run `askonce doctor` to see why so few requests hit."
    return None
