"""Finds a stored answer to the same question in other words."""

from collections.abc import Callable, Sequence
from concurrent.futures import wait
from dataclasses import dataclass
from typing import NamedTuple

from askonce._decide.entailment import Logits
from askonce._decide.matcher import Matcher
from askonce._decide.outcome import NEIGHBOURS, Decision
from askonce._engine.candidates import PASSAGES, CandidateFilter
from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.corrections import find_correction, overruling
from askonce._engine.deadline import Deadline, GaveUp
from askonce._engine.models import Models
from askonce._engine.single_flight import SingleFlight
from askonce._engine.waiting import Flow
from askonce._learn.learner import Learner
from askonce._metrics.reports import reported_entry
from askonce._models.interface import Embedder
from askonce._process.threads import WorkerPool
from askonce._request.attempt import Attempt, Hit, Miss
from askonce._request.scope import Request
from askonce._settings import Settings
from askonce._stores.interface import Store
from askonce._types.reasons import Reason
from askonce._types.records import Entry, Neighbour, Vector

MAX_SEARCHES = 64  # at once; more are misses
_ROUNDING = 1e-5  # of a cosine

Borderline = Callable[[Request, Decision], bool]
"""Whether a model judge could turn this miss into a hit. Its entry must then pass all that a hit's does."""


class SearchResult(NamedTuple):
    outcome: Hit | Miss
    vector: Vector | None = None
    neighbours: Sequence[Neighbour] = ()
    decision: Decision | None = None
    borderline: Entry | None = None


@dataclass(slots=True)
class _Partial:
    """What a search has found so far. One that fails or runs out of time still leaves a vector to store."""

    embedder: Embedder
    vector: Vector | None = None
    neighbours: Sequence[Neighbour] = ()
    borderline: Entry | None = None


class SemanticLookup:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        models: Models,
        flights: SingleFlight,
        breaker: CircuitBreaker,
        clock: Callable[[], float],
        fresh: Callable[[Entry, Request], bool],
        borderline: Borderline,
    ) -> None:
        self._borderline = borderline
        self._store, self._settings, self._models, self._fresh = store, settings, models, fresh
        self._flights, self._breaker, self._clock = flights, breaker, clock
        self._searchers = WorkerPool(MAX_SEARCHES)

    def find(self, request: Request, deadline: Deadline) -> Flow[SearchResult]:
        learner, matcher = self._models.learner, self._models.matcher
        if request.exact_only or request.policy.max_wrong == 0:
            return SearchResult(Miss(Reason.EXACT_ONLY))
        self._models.retry()
        if learner is None or matcher is None:
            failed = "embedder" in self._breaker.problems()
            return SearchResult(Miss(Reason.ERROR, "embedder") if failed else Miss(Reason.LOADING))
        reader, text = matcher.reader, request.question
        embedder = reader.embedder(text)
        if embedder is None or (reader.encoder(text) is None and request.policy.threshold is None):
            return SearchResult(Miss(Reason.LOADING if self._models.languages.loading else Reason.UNREADABLE))
        found = _Partial(embedder)
        try:
            outcome, decision = yield from deadline.run(
                self._searchers, lambda: self._search(request, found, matcher, learner, deadline)
            )
        except GaveUp as cause:
            return SearchResult(cause.miss, found.vector, found.neighbours)
        return SearchResult(outcome, found.vector, found.neighbours, decision, found.borderline)

    def _search(
        self, request: Request, found: _Partial, matcher: Matcher, learner: Learner, deadline: Deadline
    ) -> tuple[Hit | Miss, Decision]:
        embedder = found.embedder
        with deadline.using("embedder"):
            if not embedder.reads(request.question):
                raise GaveUp(Reason.UNREADABLE)
            found.vector = embedder.embed([request.question])[0]
        result = self._search_scope(request, request.scope, found, matcher, learner, deadline)
        if request.first_turn is not None and not isinstance(result[0], Hit):
            first = _Partial(embedder, found.vector)
            shared = self._search_scope(request, request.first_turn, first, matcher, learner, deadline)
            if isinstance(shared[0], Hit):
                found.neighbours = first.neighbours
                return shared
        return result

    def _search_scope(
        self, request: Request, scope: str, found: _Partial, matcher: Matcher, learner: Learner, deadline: Deadline
    ) -> tuple[Hit | Miss, Decision]:
        vector = found.vector
        assert vector is not None
        with deadline.using("search"):
            found.neighbours = self._neighbours(request, scope, found.embedder.name, vector, deadline)

        def get(id: str) -> Entry | None:
            with deadline.using("store"):
                return self._store.get(id, self._clock())

        def verify(premise: str, hypothesis: str) -> Logits | None:
            if self._models.verifier_loading:
                raise GaveUp(Reason.LOADING)
            with deadline.using("verifier"):
                return self._models.verify(premise, hypothesis)

        verifier = verify if self._settings.verifier else None
        varies = request.inputs.identity or scope != request.scope
        candidates = CandidateFilter(request, found.neighbours, learner, get) if varies else None
        refusal = candidates.refusal if candidates else None
        # Further turns, since an entry that has just gone, or that a passage overrules, must not hide the runner-up.
        for _ in range(3 if candidates else 2):
            with deadline.using("decision"):
                risk = learner.risk(scope)
                decision = matcher.decide(
                    request.question, request.wording, vector, found.neighbours, request.policy, risk, verifier, refusal
                )
                decision = candidates.or_twin(decision) if candidates else decision
            candidate = decision.candidate
            if candidate is None or not (decision.serves or self._borderline(request, decision)):
                return Miss(decision.reason, decision.detail), decision
            if self._settings.threshold is not None and candidate.similarity < self._settings.threshold:
                return Miss(Reason.DISSIMILAR), decision
            with deadline.using("store"):
                if self._is_reported(request, candidate):
                    return Miss(Reason.REPORTED), decision
                entry = self._store.get(candidate.id, self._clock(), request.query.tags)
                if corrections := overruling(self._store, found.neighbours, entry, self._clock()):
                    found.neighbours = corrections
                    continue
            # The search can lag behind the entry, which a tool call may have replaced since.
            if entry and entry.scope == scope and not entry.exact_only and self._fresh(entry, request):
                if candidates:
                    with deadline.using("decision"):
                        if candidates.is_overruled(entry, verifier):
                            decision = Decision(Reason.GUARD, candidate, PASSAGES)
                            continue
                if decision.serves:
                    return Hit(Reason.SEMANTIC, entry, decision.detail), decision
                found.borderline = entry
                return Miss(decision.reason, decision.detail), decision
            found.neighbours = [neighbour for neighbour in found.neighbours if neighbour.id != candidate.id]
        return Miss(Reason.GUARD, PASSAGES) if decision.detail == PASSAGES else Miss(Reason.STALE), decision

    def _is_reported(self, request: Request, candidate: Neighbour) -> bool:
        """A reported question still gets its own later answer, as it would from the exact layer."""
        reported = {reported_entry(self._store, id) for id in {request.id, request.question_id}} - {None}
        own = bool(request.inputs.identity) and candidate.question == request.question
        return candidate.id in reported if own else bool(reported)

    def _neighbours(
        self, request: Request, scope: str, embedder: str, vector: Vector, deadline: Deadline
    ) -> Sequence[Neighbour]:
        def nearest() -> list[Neighbour]:
            return self._store.nearest(scope, embedder, vector, NEIGHBOURS, self._clock())

        writes = self._flights.writes()
        neighbours = nearest()
        # A rewording can arrive before the proxy has written the answer that it just sent.
        awaited = [
            write
            for write, miss in writes.items()
            if miss.request.scope == scope and _matters(miss, vector, neighbours)
        ]
        if awaited and wait(awaited, deadline.left() / 2).done:
            neighbours = nearest()
        if request.max_age is None:
            return neighbours
        oldest = self._clock() - request.max_age
        return [n for n in neighbours if n.created > oldest or find_correction(self._store, n.id, self._clock())]


def _matters(miss: Attempt, vector: Vector, neighbours: Sequence[Neighbour]) -> bool:
    """Whether this miss's entry will replace one of the neighbours, or be as near as any."""
    if any(neighbour.id == miss.request.id for neighbour in neighbours):
        return True
    best = neighbours[0].similarity if neighbours else -1
    other = miss.vector
    return other is not None and len(other) == len(vector) and float(other @ vector) > best - _ROUNDING
