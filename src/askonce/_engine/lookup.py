"""Finds the entry that may answer a request: the exact layer first, then its neighbours in scope."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.deadline import Deadline, GaveUp
from askonce._engine.exact import MaterialScopes, accepts, locate
from askonce._engine.models import Models
from askonce._engine.semantic import Borderline, SemanticLookup
from askonce._engine.single_flight import Caller, Flight, SingleFlight
from askonce._engine.waiting import Flow
from askonce._errors import StoreError
from askonce._process.threads import WorkerPool
from askonce._request.attempt import Attempt, Hit, Miss
from askonce._request.scope import Request
from askonce._settings import Settings
from askonce._stores.interface import Store
from askonce._types.reasons import Reason
from askonce._types.records import Entry

MAX_READS = 256  # at once; more are misses


LookupResult = tuple[Attempt, Flight | None, Deadline]
"""With the flight that this request now leads and must complete. The deadline starts again after each wait."""

_Stored = tuple[Request, Entry | None, int | None]
"""The request under its entry's id, that entry and, unless it is a hit, the store's epoch."""


@dataclass(slots=True)
class _Progress:
    """What the exact layer has established so far, which still holds if a later step gives up."""

    request: Request
    deadline: Deadline
    epoch: int | None = None
    flight: Flight | None = None


class Lookup:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        models: Models,
        flights: SingleFlight,
        material_scopes: MaterialScopes,
        breaker: CircuitBreaker,
        clock: Callable[[], float],
        borderline: Borderline,
    ) -> None:
        self._store, self._settings, self._material_scopes = store, settings, material_scopes
        self._flights, self._breaker, self._clock = flights, breaker, clock
        self._readers = WorkerPool(MAX_READS)
        self._semantic = SemanticLookup(store, settings, models, flights, breaker, clock, self._fresh, borderline)

    def find(self, request: Request, started: float, caller: Caller | None) -> Flow[LookupResult]:
        """With a `caller`, it waits for the answer to an identical miss."""
        if request.scope in self._material_scopes:
            request = replace(request, verbatim=True)
        progress = _Progress(request, self._deadline())
        try:
            attempt = yield from self._find(progress, started, caller)
        except BaseException:
            self._flights.complete(progress.flight, answered=False)
            raise
        return attempt, progress.flight, progress.deadline

    def epoch(self) -> Flow[int | None]:
        """For an exact hit that goes to the model after all. None if the store does not answer."""
        deadline = self._deadline()

        def current() -> int:
            with deadline.using("store"):
                return self._store.epoch()

        try:
            return (yield from deadline.run(self._readers, current))
        except GaveUp:
            return None

    def _find(self, progress: _Progress, started: float, caller: Caller | None) -> Flow[Attempt]:
        kept_out = progress.request.kept_out
        outcome: Hit | Miss | None = None
        try:
            if progress.request.literal_id:
                outcome = yield from self._find_exact(progress, started, None if kept_out else caller)
        except GaveUp as cause:
            outcome = cause.miss
        if kept_out is not None and not isinstance(outcome, Hit):
            outcome = Miss(kept_out.reason, kept_out.detail)
        request, epoch = progress.request, progress.epoch
        if outcome is not None:
            return Attempt(request, outcome, started, epoch)
        found = yield from self._semantic.find(request, progress.deadline)
        evidence = found.vector, found.neighbours, found.decision
        return Attempt(request, found.outcome, started, epoch, *evidence, borderline=found.borderline)

    def _find_exact(self, progress: _Progress, started: float, caller: Caller | None) -> Flow[Hit | Miss | None]:
        """Look for the very question, in the store and then among the answers on their way. None: search on."""
        for id in (progress.request.id, progress.request.literal_id):
            if (write := self._flights.write_of(id)) is not None:
                yield write, self._settings.deadline
                if not write.done():  # what the store holds is about to be replaced
                    raise GaveUp(Reason.TIMEOUT, "write")
                progress.deadline = self._deadline()
        waits = 0
        waited_for: Flight | None = None
        while True:
            completions = self._flights.completions
            found = self._read_at_once(progress.request) or (yield from self._read_patiently(progress))
            progress.request, entry, progress.epoch = found
            outcome = _exact_outcome(progress.request, entry, progress.epoch)
            if outcome is not None or progress.flight is not None:
                return outcome
            # Take over from a leader that failed, but do not queue up for an answer that cannot be stored.
            request = progress.request
            gave_up = waited_for is not None and waited_for.id == request.id and _is_futile(waited_for)
            flight, leads = self._flights.join(
                request.id, None if gave_up or waits >= 2 else caller, lead=request.query.store
            )
            if leads:
                progress.flight = flight
                if self._flights.completions == completions:  # otherwise this very answer may have just been stored
                    return None
            elif flight is None or waits > 2:
                return None
            else:
                yield flight.completed, max(started + request.query.patience - time.perf_counter(), 0)
                progress.deadline, waits, waited_for = self._deadline(), waits + 1, flight

    def _read_at_once(self, request: Request) -> _Stored | None:
        """An embedded store's read does not wait, so it needs no thread."""
        if not self._store.embedded or request.query.refresh:
            return None
        try:
            found = self._stored(request)
        except StoreError:  # the patient read reports it
            return None
        self._breaker.worked("store")
        return found

    def _read_patiently(self, progress: _Progress) -> Flow[_Stored]:
        request, deadline = progress.request, progress.deadline

        def read() -> _Stored:
            with deadline.using("store"):
                if self._store.embedded:
                    self._store.epoch()  # which waits for a connection, as `get` will not
                return self._stored(request)

        return deadline.run(self._readers, read)

    def _deadline(self) -> Deadline:
        return Deadline(self._settings.deadline, self._breaker)

    def _stored(self, request: Request) -> _Stored:
        request, entry = locate(request, lambda id: self._store.get(id, self._clock(), request.query.tags))
        hit = entry is not None and not request.query.refresh and self._recent(entry, request)
        return request, entry, None if hit else self._store.epoch()

    def _fresh(self, entry: Entry, request: Request) -> bool:
        grounded = request.inputs.keys.issuperset(entry.needs)
        return grounded and self._recent(entry, request) and accepts(request, entry)

    def _recent(self, entry: Entry, request: Request) -> bool:
        now = self._clock()
        max_age = request.query.max_age if entry.corrects else request.max_age  # its own lifetime outranks a call's ttl
        young = max_age is None or now - entry.created < max_age
        min_fresh = request.query.min_fresh
        return young and entry.live(now) and (not min_fresh or entry.live(now + min_fresh))


def _exact_outcome(request: Request, entry: Entry | None, epoch: int | None) -> Hit | Miss | None:
    if request.query.refresh:
        return Miss(Reason.REFRESH)
    if entry is None:
        return None
    return Hit(Reason.EXACT, entry) if epoch is None else Miss(Reason.STALE)


def _is_futile(flight: Flight) -> bool:
    """Whether its leader hangs, or got an answer that was not stored."""
    return not flight.completed.done() or flight.completed.result()
