"""Why the hit rate is low."""

from collections.abc import Callable, Hashable, Iterator

from askonce._doctor.evidence import UNRELATED, Evidence, Finding, share
from askonce._doctor.likeness import Likeness
from askonce._observe import wording
from askonce._observe.formats import count, percent
from askonce._stores.records import Event

LOW = 0.2
WARM_REQUESTS = 200
SIZEABLE = 0.25  # the share of misses that makes a cause worth naming
JUST_UNDER = 0.07
USUAL_BOUNDARY = 0.9  # where there are too few hits to tell
# With any of these, traffic that repeats would look as if it did not.
_HIDE_REPEATS = frozenset({"not_stored", "short_ttl", "split_scope", "split_by_user", "weak_embedder"})


def findings(evidence: Evidence) -> list[Finding]:
    week = evidence.week
    rate = (week.total("hit") + week.total("miss.shadow")) / max(week.requests, 1)
    if rate >= LOW:
        return []
    if week.requests < WARM_REQUESTS:
        cause = f"It has seen {count(week.requests)} requests in its latest week, too few to have met most questions."
        remedy = "Give it traffic, or preload your FAQ with `askonce warm`. If it has had more, check `--namespace`."
        return [Finding("cold_cache", "note", "The cache is cold", cause, remedy)]
    likeness = Likeness(evidence.entries)
    causes = [*_never_searched(evidence), *_split(evidence, likeness), *_weak(evidence, likeness), *_close(evidence)]
    if evidence.unrelated >= 0.5 and _HIDE_REPEATS.isdisjoint(code for code, *_ in causes):
        causes.append(_diverse(evidence))
    return [
        Finding(code, "waste", f"The hit rate is {percent(rate)}: {title}", cause, remedy)
        for code, title, cause, remedy in causes or [_otherwise(evidence)]
    ]


_Cause = tuple[str, str, str, str]  # code, title, cause and remedy


def _never_searched(evidence: Evidence) -> Iterator[_Cause]:
    week = evidence.week
    misses = week["misses"]
    for prefix, code, title, remedy in (
        (
            "miss.screen",
            "screened",
            "the screen keeps requests out",
            "Personal, time-bound and action requests must not be cached. For `language`, pass `user` or set "
            "`any_language`. `askonce explain` shows why a question is kept out.",
        ),
        (
            "miss.bypass",
            "bypassed",
            "requests bypass the cache",
            "Change the request or the policy that the reason names. Each response's `Cache-Status` gives its own.",
        ),
        (
            "not_stored",
            "not_stored",
            "answers are not stored",
            "`not_stored` on a reply says why. Answers that decline, hold personal data or are cut off are never kept.",
        ),
    ):
        why = week.under(prefix)
        if prefix == "not_stored":  # these are counted as misses of their own
            why.subtract({name: week.total(f"miss.{name}") for name in ("screen", "bypass", "shadow")})
        if (part := share((+why).total(), misses)) >= SIZEABLE:
            named = ", ".join(f"{name} ({count(n)})" for name, n in (+why).most_common(3))
            yield code, title, f"This is so for {percent(part)} of misses: {named}.", remedy
    if (part := share(week.total("miss.exact_only"), misses)) >= SIZEABLE:
        yield (
            "exact_only",
            "rewordings may not hit",
            f"{percent(part)} of misses were allowed exact hits only.",
            "Raise `max_wrong` above 0 where a rare wrong answer is acceptable. Tool results never match by meaning.",
        )
    again = _asked_again(evidence, lambda miss: miss.data["scope"], lambda miss: miss.time)
    if again >= SIZEABLE and share(week["stored"], misses) > 1 - SIZEABLE:
        yield (
            "short_ttl",
            "answers go before they are asked for again",
            f"{percent(again)} of misses repeat an earlier miss word for word, in the same scope.",
            "Raise `ttl`, or `max_entries` if the cache is full, and invalidate by tag when content changes.",
        )


def _split(evidence: Evidence, likeness: Likeness) -> Iterator[_Cause]:
    by_context = max(
        _asked_again(
            evidence, lambda miss: (miss.tenant, miss.user, miss.data["model"]), lambda miss: miss.data["scope"]
        ),
        likeness.asked_elsewhere(lambda entry: (entry.tenant, entry.user, entry.model), lambda entry: entry.scope),
    )
    if by_context >= SIZEABLE:
        scopes = len({miss.data["scope"] for miss in evidence.misses})
        yield (
            "split_scope",
            "the scope keeps changing",
            f"{percent(by_context)} of missed questions, or ones like them, came in another context of that tenant and "
            f"user; {count(len(evidence.misses))} misses fell into {count(scopes)} scopes. The usual cause is a "
            "timestamp, request id or name in the system prompt. Earlier turns, passages and API keys split it too.",
            "Keep what changes with each request out of the system prompt and `context`. Round a date that you need "
            "to the day.",
        )
    by_user = max(
        _asked_again(evidence, lambda miss: (miss.tenant, miss.data["model"]), lambda miss: miss.user),
        likeness.asked_elsewhere(lambda entry: (entry.tenant, entry.model), lambda entry: entry.user),
    )
    if by_user >= SIZEABLE:
        yield (
            "split_by_user",
            "each user has a cache of their own",
            f"{percent(by_user)} of missed questions or ones like them came from another user of the same tenant.",
            "Pass `user`, or set `scope_by_user`, only where the answer depends on who asks.",
        )


def _asked_again(evidence: Evidence, owner: Callable[[Event], Hashable], part: Callable[[Event], Hashable]) -> float:
    """The share of misses whose very question the same owner had missed with before, in another part."""
    first: dict[Hashable, Hashable] = {}
    asked = [miss for miss in evidence.misses if miss.data["asked"] and miss.data["reason"] != "refresh"]
    again = sum(first.setdefault((owner(miss), miss.data["asked"]), part(miss)) != part(miss) for miss in asked)
    return share(again, len(evidence.misses))


def _weak(evidence: Evidence, likeness: Likeness) -> Iterator[_Cause]:
    remedy = "Compare embedders on your own pairs with `askonce calibrate`, then move the cache with `askonce reembed`."
    if (part := share(evidence.week.total("miss.unreadable"), evidence.week["misses"])) >= SIZEABLE:
        cause = f"{percent(part)} of misses are too long for it, or in a language that it does not know."
        yield "unreadable", "the embedder cannot read the questions", cause, remedy
    if (part := likeness.kept_apart()) >= 0.5:
        cause = f"Of the questions that got nearly the same answer as another, it puts {percent(part)} far from it."
        yield "weak_embedder", "the embedder is weak on this traffic", cause, remedy


def _close(evidence: Evidence) -> Iterator[_Cause]:
    boundary = evidence.boundary or USUAL_BOUNDARY
    near = sum(
        miss.data["reason"] in ("dissimilar", "risky", "verifier") and miss.data["similarity"] >= boundary - JUST_UNDER
        for miss in evidence.misses
        if miss.data["similarity"]
    )
    if (part := share(near, len(evidence.misses))) >= SIZEABLE:
        yield (
            "just_under",
            "scores pile up just under the boundary",
            f"{percent(part)} of misses had a stored question within {JUST_UNDER} of {boundary:.2f}, where hits start.",
            _serve_more(evidence),
        )


def _diverse(evidence: Evidence) -> _Cause:
    return (
        "diverse_traffic",
        "the traffic does not repeat",
        f"{percent(evidence.unrelated)} of searches that missed found no question in their scope at a similarity of "
        f"{UNRELATED} or more.",
        "A semantic cache will not pay on this traffic. Cache only the routes that repeat, or set `max_wrong=0` to "
        "keep exact hits without embedding. Your provider's prompt caching may save more.",
    )


def _otherwise(evidence: Evidence) -> _Cause:
    reasons = "; ".join(
        f"{wording.reason(name)} ({count(n)})" for name, n in evidence.week.under("miss").most_common(3)
    )
    title = "questions are related, but few are safely the same"
    return "few_rewordings", title, f"The commonest reasons: {reasons}.", _serve_more(evidence)


def _serve_more(evidence: Evidence) -> str:
    if evidence.settings.threshold is not None:
        return (
            "Unset `threshold` to let the cache learn its boundary, or find a safe lower one with `askonce calibrate`."
        )
    return (
        "The rule serves more as evidence grows: `askonce warm` with several wordings for each answer speeds that up. "
        "`askonce replay` shows where the hit rate will end up, and what a larger `max_wrong` would gain and risk."
    )
