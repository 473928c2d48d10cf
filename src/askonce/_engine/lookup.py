"""Finds the entry that may answer a request: the exact layer first, then its neighbours in scope."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from askonce._engine.attempt import Attempt
from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.deadline import Deadline, GaveUp
from askonce._engine.exact import MaterialScopes, accepts, locate
from askonce._engine.models import Models
from askonce._engine.semantic import SemanticLookup
from askonce._engine.single_flight import Caller, Flight, SingleFlight
from askonce._engine.threads import WorkerPool
from askonce._engine.waiting import Flow
from askonce._errors import StoreError
from askonce._request.scope import Request
from askonce._settings import Settings
from askonce._stores.interface import Store
from askonce._types.records import Entry

MAX_READS = 256  # at once; more are misses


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
    ) -> None:
        self._store, self._settings, self._material_scopes = store, settings, material_scopes
        self._flights, self._breaker, self._clock = flights, breaker, clock
        self._readers = WorkerPool(MAX_READS)
        self._semantic = SemanticLookup(store, settings, models, flights, breaker, clock, self.fresh)

    def reset(self) -> None:
        self._readers.reset()
        self._semantic.reset()

    def find(self, attempt: Attempt, caller: Caller | None) -> Flow[Deadline]:
        """Gives the attempt its reason, and its entry if there is one. A `caller` waits for identical misses.

        Returns what is left of the deadline, which starts again after such a wait.
        """
        request, deadline = attempt.request, self._deadline()
        if request.scope in self._material_scopes:
            attempt.request = replace(request, verbatim=True)
        try:
            if request.literal_id:
                deadline = yield from self._find_exact(attempt, None if request.kept_out else caller)
            if not attempt.reason and request.kept_out is None:
                yield from self._semantic.find(attempt, deadline)
        except GaveUp as cause:
            attempt.miss(cause.reason, cause.part)
        if request.kept_out is not None and not attempt.hit:
            attempt.miss(*request.kept_out)
        return deadline

    def _find_exact(self, attempt: Attempt, caller: Caller | None) -> Flow[Deadline]:
        """Look for the very question, in the store and then among the answers on their way."""
        asked, waits = attempt.request, 0
        for id in (asked.id, asked.literal_id):
            if (write := self._flights.write_of(id)) is not None:
                yield write, self._settings.deadline
                if not write.done():  # what the store holds is about to be replaced
                    raise GaveUp("timeout", "write")
        deadline = self._deadline()
        waited_for: Flight | None = None
        while True:
            completions = self._flights.completions
            yield from self._read(attempt, deadline)
            request = attempt.request
            if attempt.reason or attempt.flight is not None:
                return deadline
            # Take over from a leader that failed, but do not queue up for an answer that cannot be stored.
            gave_up = waited_for is not None and waited_for.id == request.id and _is_futile(waited_for)
            flight, leads = self._flights.join(
                request.id, None if gave_up or waits >= 2 else caller, lead=request.query.store
            )
            if leads:
                attempt.flight = flight
                if self._flights.completions == completions:  # otherwise this very answer may have landed meanwhile
                    return deadline
            elif flight is None or waits > 2:
                return deadline
            else:
                yield flight.completed, max(attempt.started + request.query.patience - time.perf_counter(), 0)
                deadline, waits, waited_for = self._deadline(), waits + 1, flight

    def epoch(self, attempt: Attempt) -> Flow[None]:
        """For an exact hit that goes to the model after all."""
        deadline = self._deadline()

        def current() -> int:
            with deadline.using("store"):
                return self._store.epoch()

        with suppress(GaveUp):
            attempt.epoch = yield from deadline.run(self._readers, current)

    def _deadline(self) -> Deadline:
        return Deadline(self._settings.deadline, self._breaker)

    def _read(self, attempt: Attempt, deadline: Deadline) -> Flow[None]:
        """Leaves the attempt without a reason if the search should go on."""
        request, found = attempt.request, None

        def patiently() -> tuple[Request, Entry | None, int | None]:
            with deadline.using("store"):
                if self._store.embedded:
                    self._store.epoch()  # which waits for a connection, as `get` will not
                return self._stored(request)

        if self._store.embedded and not request.query.refresh:
            with suppress(StoreError):  # tried again below, and reported
                found = self._stored(request)
                self._breaker.worked("store")
        attempt.request, entry, attempt.epoch = found or (yield from deadline.run(self._readers, patiently))
        if request.query.refresh:
            attempt.miss("refresh")
        elif entry is not None and attempt.epoch is None:
            attempt.reason, attempt.entry = "exact", entry
        elif entry is not None:
            attempt.miss("stale")

    def _stored(self, request: Request) -> tuple[Request, Entry | None, int | None]:
        """The request under its entry's id, that entry and, unless it is a hit, the store's epoch."""
        request, entry = locate(request, lambda id: self._store.get(id, self._clock(), request.query.tags))
        hit = entry is not None and not request.query.refresh and self._recent(entry, request)
        return request, entry, None if hit else self._store.epoch()

    def fresh(self, entry: Entry, request: Request) -> bool:
        return self._recent(entry, request) and accepts(request, entry)

    def _recent(self, entry: Entry, request: Request) -> bool:
        now = self._clock()
        max_age = request.query.max_age if entry.corrects else request.max_age  # its own lifetime outranks a call's ttl
        young = max_age is None or now - entry.created < max_age
        return young and entry.live(now) and entry.live(now + request.query.min_fresh)


def _is_futile(flight: Flight) -> bool:
    """Whether its leader hangs, or got an answer that was not stored."""
    return not flight.completed.done() or flight.completed.result()
