"""What the dashboard, `askonce stats` and `askonce doctor` say about the same figures."""

from typing import Literal, NamedTuple

from askonce._metrics.formats import percent
from askonce._metrics.stats import Stats

Verdict = Literal["too few", "within budget", "near budget", "over budget"]

_REASONS = {
    "audit": "sent to the model as a check",
    "bypass": "cannot be cached",
    "check": "refused by your check",
    "dissimilar": "nothing similar enough",
    "error": "a part failed",
    "exact_only": "exact hits only",
    "guard": "differs in a key word",
    "loading": "models still loading",
    "no_neighbour": "first with its prompt and settings",
    "overloaded": "too many lookups at once",
    "refresh": "caller asked for a fresh answer",
    "reported": "reported wrong before",
    "risky": "too risky for the budget",
    "screen": "personal or time-bound",
    "shadow": "would hit, but for shadow mode",
    "stale": "older than the caller allows",
    "timeout": "past the deadline",
    "unreadable": "the embedder cannot read it",
    "verifier": "not the same meaning",
}
_NOT_STORED = {
    "closed": "the cache was closing",
    "corrected": "a correction takes its place",
    "invalid": "not text or JSON",
    "invalidated": "deleted during the model call",
    "no_store": "caller asked not to store it",
    "non_answer": "a refusal, or no real answer",
    "overloaded": "too many writes at once",
    "shadow": "a live cache would have hit",
    "superseded": "a newer answer came first",
    "too_large": "too large",
}


class Estimate(NamedTuple):
    """One source's wrong-hit rate, with its 95% interval."""

    source: str
    checked: int
    wrong: int
    rate: float
    low: float
    high: float
    verdict: Verdict

    @property
    def interval(self) -> str:
        return f"{percent(self.low)} to {percent(self.high)}"


def not_stored(name: str) -> str:
    return _NOT_STORED.get(name) or reason(name)


def reason(name: str) -> str:
    return _REASONS.get(name, name)


def estimates(stats: Stats) -> list[Estimate]:
    """From each source that has checked a hit. Audits come first."""
    budget, found = stats.max_wrong, []

    def add(source: str, checked: int, wrong: int, rate: float, low: float, high: float, enough: bool) -> None:
        verdict: Verdict = "near budget" if enough else "too few"
        if low > budget or high <= budget:
            verdict = "over budget" if low > budget else "within budget"
        found.append(Estimate(source, checked, wrong, rate, low, high, verdict))

    if (audited := stats.wrong) and audited.audits:
        add("audits", audited.audits, audited.wrong, audited.rate or 0, audited.low, audited.high, audited.enough)
    shadow = stats.shadow.wrong if stats.shadow and stats.shadow.on else None
    for source, share in (("shadow hits", shadow), ("reviews", stats.reviewed)):
        if share and share.checked:
            # With none wrong, it takes 3 / budget checks to bound the rate below the budget.
            enough = share.checked * budget >= 3
            add(source, share.checked, share.wrong, share.rate or 0, share.low, share.high, enough)
    return found


def headline(found: list[Estimate]) -> Estimate | None:
    """The estimate to lead with: any that is over budget, or else the one that rests on most checks."""
    return max(found, key=lambda each: (each.verdict == "over budget", each.checked), default=None)
