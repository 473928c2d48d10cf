"""What splits the scopes of a log or a sample request, and the settings that would join them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from askonce._doctor.splits import LATER_TURNS, SAMPLE, Lines, ScopeDifference, differences, recorded, remedies, splits
from askonce._request.outline import Part, outline, scope_parts
from askonce._request.query import Query
from askonce._request.scope import Request, prepare
from askonce._settings import Settings
from askonce._shapes.variables import MAX_PATTERNS
from askonce._stores.interface import MAX_EVENTS, Store
from askonce._tools.patterns import as_setting, patterns

_EXAMPLES = 200  # of a line


@dataclass(frozen=True, slots=True)
class Joining:
    causes: list[str]
    remedy: str
    """For what no setting joins."""
    prompt_variables: list[str]
    """All that are needed, with those already set. Empty if those are enough."""
    later_turns: bool

    @property
    def settings(self) -> list[str]:
        return [as_setting(self.prompt_variables)] * bool(self.prompt_variables) + [LATER_TURNS] * self.later_turns

    @property
    def advice(self) -> str:
        """Leads up to `settings`."""
        return "If these differences do not change the answer, share answers across them with:" * bool(self.settings)

    def applied(self, settings: Settings) -> Settings:
        variables = self.prompt_variables or settings.prompt_variables
        return replace(settings, prompt_variables=variables, later_turns=self.later_turns or settings.later_turns)


def in_log(queries: Sequence[Query], settings: Settings) -> Joining | None:
    """None if no part of the requests differs often."""
    unscreened = replace(settings, screen=False)
    requests = (prepare(query, unscreened) for query in queries[:: len(queries) // SAMPLE + 1])
    outlined = [(request, made) for request in requests if (made := outline(request))]
    found = splits([((request.query.tenant, request.query.user), each) for request, each in outlined])
    examples = {each.difference: [outlined[at][0] for at in each.among[:_EXAMPLES]] for each in found}
    return _joining([each.clause("request", "requests") for each in found], examples, settings) if found else None


def in_sample(request: Request, store: Store, settings: Settings) -> Joining | None:
    """Compares it with the most similar of its owner's recent requests. None if there is none in another scope."""
    query = request.query
    if (own := outline(request)) is None:
        return None
    owned = [event for event in store.events(MAX_EVENTS) if (event.tenant, event.user) == (query.tenant, query.user)]
    others = {event.data["scope"]: each for event, each in recorded(owned)}
    # A scope that keeps coming back is not split, though its answers may have expired.
    if sum(event.data.get("scope") == request.scope for event in owned) > 1:
        return None
    others.pop(request.scope, None)
    compared = (differences(own, other) for other in list(others.values())[:SAMPLE])
    if (nearest := min(filter(None, compared), key=_distance, default=None)) is None:
        return None
    return _joining([each.clause for each in nearest], {each: [request] for each in nearest}, settings)


def _distance(found: Iterable[ScopeDifference]) -> int:
    return sum(1_000 if each.where is Part.CALLER else 100 if each.where is None else 1 for each in found)


def _joining(causes: list[str], examples: dict[ScopeDifference, list[Request]], settings: Settings) -> Joining:
    written = {each: _patterns(each.where, seen) for each, seen in examples.items() if isinstance(each.where, Lines)}
    new = [pattern for found in written.values() for pattern in found]
    variables = list(dict.fromkeys([*settings.prompt_variables, *new]))[:MAX_PATTERNS]
    later = ScopeDifference(Part.EARLIER) in examples and not settings.later_turns
    left = (each for each in examples if not written.get(each) and each.where is not Part.EARLIER)
    said = [f"{cause[0].upper()}{cause[1:]}." for cause in causes]
    return Joining(said, remedies(left), variables if len(variables) > len(settings.prompt_variables) else [], later)


def _patterns(where: Lines, requests: Sequence[Request]) -> list[str]:
    prompts = [parts.lines for parts in map(scope_parts, requests) if parts and len(parts.lines) >= where.first]
    return patterns([lines[where.first - 1] for lines in prompts]) if where.first == where.last else []
