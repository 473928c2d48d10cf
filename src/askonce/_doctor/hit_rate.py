"""Why the hit rate is low."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from statistics import median
from typing import NamedTuple

from askonce._doctor import kept_out
from askonce._doctor.evidence import UNRELATED, DiagnosticData, Finding, share
from askonce._doctor.similarity import PairwiseSimilarity
from askonce._doctor.splits import SAMPLE, Lines, recorded, remedies, splits
from askonce._metrics import wording
from askonce._metrics.formats import count, duration, percent
from askonce._protocols.seen_scopes import SHORT_ID
from askonce._types.records import Event

LOW, HIGH = 0.2, 0.8
WARM_REQUESTS = 200
SIZEABLE = 0.25  # the share of misses that makes a cause worth naming
JUST_UNDER = 0.07
USUAL_BOUNDARY = 0.9  # where there are too few hits to tell
# With any of these, traffic that repeats would look as if it did not.
_HIDE_REPEATS = frozenset({"not_stored", "short_ttl", "split_scope", "split_by_user", "weak_embedder"})
# These lose hits that nobody meant to give up, so they are named however high the hit rate is.
_NEVER_MEANT = frozenset({"split_scope", "short_ttl", "unreadable"})


class _Cause(NamedTuple):
    code: str
    title: str
    cause: str
    remedy: str


def findings(evidence: DiagnosticData) -> list[Finding]:
    week = evidence.week
    rate = (week.total("hit") + week.total("miss.shadow")) / max(week.requests, 1)
    if rate >= HIGH:
        return []
    likeness = PairwiseSimilarity(evidence.entries)
    causes = [*_kept_out(evidence), *_too_strict(evidence), *_split(evidence, likeness), *_weak(evidence, likeness)]
    if rate >= LOW:
        causes = [cause for cause in causes if cause.code in _NEVER_MEANT]
    elif week.requests >= WARM_REQUESTS:
        causes += _close(evidence)
        if evidence.unrelated >= 0.5 and _HIDE_REPEATS.isdisjoint(cause.code for cause in causes):
            causes.append(_diverse(evidence))
        causes = causes or [_otherwise(evidence)]
    elif not causes:
        cause = f"It has seen {count(week.requests)} requests in its latest week, too few to have met most questions."
        remedy = f"Give it traffic, or preload your FAQ: {_warm(evidence)} If it has had more, check `--namespace`."
        return [Finding("cold_cache", "note", "The cache is cold", cause, remedy)]
    return [
        Finding(each.code, "waste", f"The hit rate is {percent(rate)}: {each.title}", each.cause, each.remedy)
        for each in causes
    ]


def _warm(evidence: DiagnosticData) -> str:
    """The command for the scope that most requests have."""
    stored = {entry.scope for entry in evidence.entries}
    asked = Counter(event.data["scope"] for event in (*evidence.misses, *evidence.hits))
    scope = next((scope for scope, _ in asked.most_common() if scope in stored), None)
    if scope is None:
        return "once the application has had one answer stored, `askonce scopes` shows the scope to load it into."
    return (
        f"`askonce warm faq.csv --scope {scope[:SHORT_ID]}`, on the same store and namespace, loads the busiest scope."
    )


def _kept_out(evidence: DiagnosticData) -> Iterator[_Cause]:
    week = evidence.week
    for prefix, code, title, reasons in (
        ("miss.screen", "screened", "requests are kept out as personal or time-bound", kept_out.SCREENED),
        ("miss.bypass", "bypassed", "requests bypass the cache", kept_out.BYPASSED),
        ("not_stored", "not_stored", "answers are not stored", kept_out.NOT_STORED),
    ):
        why = week.under(prefix)
        if prefix == "not_stored":  # these are counted as misses of their own
            why.subtract({name: week.total(f"miss.{name}") for name in ("screen", "bypass", "shadow")})
        if (part := share((+why).total(), week["misses"])) >= SIZEABLE:
            found = [
                (reasons.get(name, kept_out.BypassAdvice(name.replace("_", " "))), n)
                for name, n in (+why).most_common(3)
            ]
            named = "; ".join(f"{reason.said} ({count(n)})" for reason, n in found)
            remedy = " ".join(reason.remedy for reason, _ in found if reason.remedy)
            remedy = remedy.format(warm=_warm(evidence), larger=4 * evidence.settings.max_entry_bytes)
            leave = (
                "No setting makes these safe to cache. Put the cache in front of the routes that ask general questions."
            )
            yield _Cause(code, title, f"This is so for {percent(part)} of misses: {named}.", remedy or leave)


def _too_strict(evidence: DiagnosticData) -> Iterator[_Cause]:
    week = evidence.week
    if (part := share(week.total("miss.exact_only"), week["misses"])) >= SIZEABLE:
        yield _Cause(
            "exact_only",
            "rewordings may not hit",
            f"{percent(part)} of misses were allowed exact hits only.",
            "Set `max_wrong=0.01` where a rare wrong answer is acceptable."
            if evidence.settings.max_wrong == 0
            else "Leave out `exact_only`, and any budget of 0 for a tenant or route, where a rare wrong answer is "
            "acceptable. Labels, translations and tool calls are served only to the very same text.",
        )
    last, gaps = dict[Hashable, float](), []
    for miss in _asked(evidence):
        if (key := (miss.data["scope"], miss.data["asked"])) in last and miss.time != last[key]:
            gaps.append(miss.time - last[key])
        last[key] = miss.time
    again = share(len(gaps), len(evidence.misses))
    if again >= SIZEABLE and share(week["stored"], week["misses"]) > 1 - SIZEABLE:
        gap = median(gaps)
        yield _Cause(
            "short_ttl",
            "answers go before they are asked for again",
            f"{percent(again)} of misses repeat an earlier miss word for word, typically {duration(gap)} later.",
            _keep_longer(evidence, gap),
        )


def _keep_longer(evidence: DiagnosticData, gap: float) -> str:
    settings = evidence.settings
    if (evidence.stats.entries or 0) >= 0.9 * settings.max_entries:
        return f"The cache is full: set `max_entries={10 * settings.max_entries}`."
    if settings.ttl is not None and gap >= settings.ttl:
        return f"Set `ttl={math.ceil(10 * gap)}`, and invalidate by tag when content changes."
    return "The cache's own `ttl` is long enough. Leave out any shorter one on a request or a tag, and invalidate less."


def _split(evidence: DiagnosticData, likeness: PairwiseSimilarity) -> Iterator[_Cause]:
    by_context = max(
        _asked_again(
            evidence, lambda miss: (miss.tenant, miss.user, miss.data["model"]), lambda miss: miss.data["scope"]
        ),
        likeness.asked_elsewhere(lambda entry: (entry.tenant, entry.user, entry.model), lambda entry: entry.scope),
        _in_new_contexts(evidence),
    )
    if by_context >= SIZEABLE:
        scopes = len({miss.data["scope"] for miss in evidence.misses})
        parts, remedy = _splitting_parts(evidence)
        yield _Cause(
            "split_scope",
            "the scope keeps changing",
            f"{percent(by_context)} of misses came with a prompt or context that was new, or unlike that of a "
            f"similar question; {count(len(evidence.misses))} misses fell into {count(scopes)} scopes. {parts}",
            remedy,
        )
    by_user = max(
        _asked_again(evidence, lambda miss: (miss.tenant, miss.data["model"]), lambda miss: miss.user),
        likeness.asked_elsewhere(lambda entry: (entry.tenant, entry.model), lambda entry: entry.user),
    )
    if by_user >= SIZEABLE:
        yield _Cause(
            "split_by_user",
            "each user has a cache of their own",
            f"{percent(by_user)} of missed questions or ones like them came from another user of the same tenant.",
            "Pass `user`, or set `scope_by_user`, only where the answer depends on who asks.",
        )


def _splitting_parts(evidence: DiagnosticData) -> tuple[str, str]:
    """The cause and its remedy."""
    found = splits([((miss.tenant, miss.user), each) for miss, each in recorded(evidence.misses[-SAMPLE:])])
    if not found:
        return (
            "The usual cause is a timestamp, request id or name in the system prompt.",
            "Keep what changes with each request out of the system prompt and `context`.",
        )
    cause = "; ".join(each.clause("miss", "misses") for each in found)
    remedy = remedies(each.difference for each in found)
    if lines := [each.difference for each in found if isinstance(each.difference.where, Lines)]:
        sample = "--context JSON" if lines[0].opaque else "--request FILE"
        remedy += f" Prompts are not stored, so give a new one to `askonce explain QUESTION {sample}` for the pattern."
    return f"{cause[0].upper()}{cause[1:]}.", remedy


def _asked_again(
    evidence: DiagnosticData, owner: Callable[[Event], Hashable], part: Callable[[Event], Hashable]
) -> float:
    """The share of misses whose very question the same owner had missed with before, in another part."""
    first: dict[Hashable, Hashable] = {}
    asked = _asked(evidence)
    again = sum(first.setdefault((owner(miss), miss.data["asked"]), part(miss)) != part(miss) for miss in asked)
    return share(again, len(evidence.misses))


def _asked(evidence: DiagnosticData) -> list[Event]:
    return [miss for miss in evidence.misses if miss.data["asked"] and miss.data["reason"] not in ("refresh", "audit")]


def _in_new_contexts(evidence: DiagnosticData) -> float:
    """The share of misses that had a scope to themselves, beyond one for each tenant, user and model."""
    uses = Counter(event.data["scope"] for event in (*evidence.misses, *evidence.hits))
    served = {entry.scope for entry in evidence.entries if entry.hits}
    lone = [miss for miss in evidence.misses if uses[miss.data["scope"]] == 1 and miss.data["scope"] not in served]
    owners = {(miss.tenant, miss.user, miss.data["model"]) for miss in lone}
    return share(len(lone) - len(owners), len(evidence.misses))


def _weak(evidence: DiagnosticData, likeness: PairwiseSimilarity) -> Iterator[_Cause]:
    remedy = (
        "Choose another `embedder`: compare some on your own pairs with `askonce calibrate --compare`, then move the "
        "cache with `askonce reembed`."
    )
    if (part := share(evidence.week.total("miss.unreadable"), evidence.week["misses"])) >= SIZEABLE:
        cause = f"{percent(part)} of misses are too long for it, or in a language that it does not know."
        yield _Cause("unreadable", "the embedder cannot read the questions", cause, remedy)
    if (part := likeness.kept_apart()) >= 0.5:
        cause = f"Of the questions that got nearly the same answer as another, it puts {percent(part)} far from it."
        yield _Cause("weak_embedder", "the embedder is weak on this traffic", cause, remedy)


def _close(evidence: DiagnosticData) -> Iterator[_Cause]:
    boundary = evidence.boundary or USUAL_BOUNDARY
    near = sum(
        miss.data["reason"] in ("dissimilar", "risky", "verifier") and miss.data["similarity"] >= boundary - JUST_UNDER
        for miss in evidence.misses
        if miss.data["similarity"]
    )
    if (part := share(near, len(evidence.misses))) >= SIZEABLE:
        yield _Cause(
            "just_under",
            "scores pile up just under the boundary",
            f"{percent(part)} of misses had a stored question within {JUST_UNDER} of {boundary:.2f}, where hits start.",
            _serve_more(evidence),
        )


def _diverse(evidence: DiagnosticData) -> _Cause:
    return _Cause(
        "diverse_traffic",
        "the traffic does not repeat",
        f"{percent(evidence.unrelated)} of searches that missed found no question in their scope at a similarity of "
        f"{UNRELATED} or more.",
        "A semantic cache will not pay on this traffic. Cache only the routes that repeat, or set `max_wrong=0` to "
        "keep exact hits without embedding. Your provider's prompt caching may save more.",
    )


def _otherwise(evidence: DiagnosticData) -> _Cause:
    reasons = "; ".join(
        f"{wording.reason(name)} ({count(n)})" for name, n in evidence.week.under("miss").most_common(3)
    )
    title = "questions are related, but few are safely the same"
    return _Cause("few_rewordings", title, f"The commonest reasons: {reasons}.", _serve_more(evidence))


def _serve_more(evidence: DiagnosticData) -> str:
    if evidence.settings.threshold is not None:
        return "Set `threshold=None` to let the budget decide, or find a safe lower one with `askonce calibrate`."
    return (
        f"Preload the usual wordings of each answer: {_warm(evidence)} `askonce replay` shows where the hit rate will "
        "end up, and what a larger `max_wrong` would gain and risk."
    )
