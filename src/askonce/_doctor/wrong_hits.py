"""Signs that the cache serves wrong answers."""

from collections import Counter
from collections.abc import Iterator

from askonce._decide.reader import read_question
from askonce._doctor.evidence import MIN_CASES, DiagnosticData, Finding, share
from askonce._match.vetoes import veto
from askonce._metrics import wording
from askonce._metrics.formats import count, percent
from askonce._screen import screen_question

JUST_OVER = 0.02
SPIKE = 0.5
NEAR_IDENTICAL = 0.95  # above this, hits crowd together because the scale ends
MAX_READ = 500  # texts that go through the guard or the screen
_PERSONAL = ("asker", "personal_data", "secret")
_REVIEW = "Mark the riskiest hits in the dashboard's review queue."


def findings(evidence: DiagnosticData) -> Iterator[Finding]:
    for check in (_over_budget, _near_opposites, _spike, _no_tenant):
        yield from check(evidence)


def _over_budget(evidence: DiagnosticData) -> Iterator[Finding]:
    worst = wording.headline(wording.estimates(evidence.stats))
    if worst and worst.verdict == "over budget":
        cause = (
            f"{count(worst.wrong)} of {count(worst.checked)} {worst.source} were wrong, which puts the rate at "
            f"{worst.interval} against a budget of {percent(evidence.settings.max_wrong)}."
        )
        remedy = f"{_stricter(evidence)} {_REVIEW} If answers have changed, run `askonce invalidate`."
        yield Finding("over_budget", "danger", "Wrong hits are over budget", cause, remedy)


def _near_opposites(evidence: DiagnosticData) -> Iterator[Finding]:
    hits = evidence.hits[-MAX_READ:]
    conflicts = (veto(*(read_question(hit.data[key], None) for key in ("question", "matched"))) for hit in hits)
    kinds = Counter(found.kind for found in conflicts if found)
    if kinds and not evidence.settings.guard:
        named = ", ".join(f"{kind} ({n})" for kind, n in kinds.most_common(3))
        cause = (
            f"In {kinds.total()} of {len(hits)} recent semantic hits the two questions differ in a key word: {named}."
        )
        remedy = "Set `guard=True`: no threshold separates these."
        yield Finding("near_opposites", "danger", "Near-opposites are served as hits", cause, f"{remedy} {_REVIEW}")


def _spike(evidence: DiagnosticData) -> Iterator[Finding]:
    boundary = evidence.boundary
    if boundary is not None and boundary < NEAR_IDENTICAL:
        barely = sum(boundary <= hit.data["similarity"] < boundary + JUST_OVER for hit in evidence.hits)
        if (part := share(barely, len(evidence.hits))) >= SPIKE:
            cause = (
                f"{percent(part)} of semantic hits score within {JUST_OVER} of {boundary:.2f}, where hits start. "
                "Rewordings spread out, so such a spike is often one template filled with different things."
            )
            remedy = f"{_REVIEW} {_stricter(evidence)}"
            yield Finding("just_over", "danger", "Scores spike just over the boundary", cause, remedy)


def _no_tenant(evidence: DiagnosticData) -> Iterator[Finding]:
    """A cache with one audience needs no tenant, so its absence alone is no finding."""
    shared = [entry for entry in evidence.entries if entry.tenant is None and entry.user is None]
    named = sum(entry.tenant is not None for entry in evidence.entries)
    personal = sum(screen_question(entry.question) in _PERSONAL for entry in shared[:MAX_READ])
    if personal and not evidence.settings.screen:
        cause = (
            f"The screen is off, and {count(personal)} sampled entries with no tenant or user are about their asker."
        )
    elif named >= MIN_CASES and (served := sum(entry.hits > 0 for entry in shared)):
        cause = f"Other requests name a tenant, but {count(served)} sampled entries with none have served hits."
    else:
        return
    yield Finding(
        "no_tenant",
        "danger",
        "No tenant is set, so one customer can get another's answer",
        cause,
        "Pass `tenant` on every request (`Askonce-Tenant`, or keys that map to tenants, in the proxy), and `user` "
        "for personal answers. Give what is meant for everyone a tenant too, such as `public`.",
    )


def _stricter(evidence: DiagnosticData) -> str:
    if evidence.settings.threshold is None:
        return f"Set `max_wrong={evidence.settings.max_wrong / 4:g}`, or 0 for exact hits only."
    return "Set `threshold=None` so that the budget decides, or raise it with `askonce calibrate`."
