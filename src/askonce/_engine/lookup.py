"""Finds the entry that may answer a request: the exact layer first, then its neighbours in scope."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import suppress

from askonce._decide.outcome import NEIGHBOURS
from askonce._engine.attempt import Attempt
from askonce._engine.deadline import Deadline, GaveUp
from askonce._engine.faults import Faults
from askonce._engine.flights import Caller, Flights
from askonce._engine.models import Models
from askonce._engine.teaching import is_reported
from askonce._engine.threads import Workers
from askonce._engine.waiting import Flow
from askonce._errors import StoreError
from askonce._learn.learner import Learner
from askonce._match.reading import read
from askonce._request.scope import Request
from askonce._settings import Settings
from askonce._stores.interface import Store
from askonce._stores.records import Entry, Neighbour, Vector

MAX_READS = 256  # at once; more are misses
MAX_SEARCHES = 64


class Lookup:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        models: Models,
        flights: Flights,
        faults: Faults,
        clock: Callable[[], float],
    ) -> None:
        self._store, self._settings, self._models = store, settings, models
        self._flights, self._faults, self._clock = flights, faults, clock
        self._readers, self._searchers = Workers(MAX_READS), Workers(MAX_SEARCHES)

    def reset(self) -> None:
        self._readers.reset()
        self._searchers.reset()

    def find(self, attempt: Attempt, caller: Caller | None) -> Flow[None]:
        """Gives the attempt its reason, and its entry if there is one. A `caller` waits for identical misses."""
        request = attempt.request
        if request.kept_out is not None:
            return attempt.miss(*request.kept_out)
        if (write := self._flights.write_of(request.id)) is not None:
            yield write, self._settings.deadline
            if not write.done():  # what the store holds is about to be replaced
                return attempt.miss("timeout", "write")
        try:
            deadline = yield from self._find_exact(attempt, caller)
            if not attempt.reason:
                yield from self._semantic(attempt, deadline)
        except GaveUp as cause:
            attempt.miss(cause.reason, cause.part)

    def _find_exact(self, attempt: Attempt, caller: Caller | None) -> Flow[Deadline]:
        """Look for the very question, in the store and then among the answers on their way."""
        request, deadline, waits = attempt.request, self._deadline(), 0
        while True:
            landings = self._flights.landings
            yield from self._read(attempt, deadline)
            if attempt.reason or attempt.flight is not None:
                return deadline
            flight, leads = self._flights.join(request.id, caller, lead=request.query.store)
            if leads:
                attempt.flight = flight
                if self._flights.landings == landings:  # otherwise this very answer may have landed meanwhile
                    return deadline
            elif flight is None or waits > 2:
                return deadline
            else:
                yield flight.landed, max(attempt.started + request.query.patience - time.perf_counter(), 0)
                deadline, waits = self._deadline(), waits + 1
                # Take over from a leader that failed, but do not queue up for an answer that cannot be stored.
                if waits == 2 or not flight.landed.done() or flight.landed.result():
                    caller = None

    def epoch(self, attempt: Attempt) -> Flow[None]:
        """For an exact hit that goes to the model after all."""
        deadline = self._deadline()

        def current() -> int:
            with deadline.using("store"):
                return self._store.epoch()

        with suppress(GaveUp):
            attempt.epoch = yield from deadline.run(self._readers, current)

    def _deadline(self) -> Deadline:
        return Deadline(self._settings.deadline, self._faults)

    def _read(self, attempt: Attempt, deadline: Deadline) -> Flow[None]:
        """Leaves the attempt without a reason if the search should go on."""
        request, found = attempt.request, None

        def patiently() -> tuple[Entry | None, int | None]:
            with deadline.using("store"):
                if self._store.embedded:
                    self._store.epoch()  # which waits for a connection, as `get` will not
                return self._stored(request)

        if self._store.embedded and not request.query.refresh:
            with suppress(StoreError):  # tried again below, and reported
                found = self._stored(request)
                self._faults.worked("store")
        entry, attempt.epoch = found or (yield from deadline.run(self._readers, patiently))
        if request.query.refresh:
            attempt.miss("refresh")
        elif entry is not None and attempt.epoch is None:
            attempt.reason, attempt.entry = "exact", entry
        elif entry is not None:
            attempt.miss("stale")

    def _stored(self, request: Request) -> tuple[Entry | None, int | None]:
        """The entry for this very question and, unless it is a hit, the store's epoch."""
        entry = None if request.query.refresh else self._store.get(request.id, self._clock())
        return entry, None if entry and self.fresh(entry, request) else self._store.epoch()

    def _semantic(self, attempt: Attempt, deadline: Deadline) -> Flow[None]:
        request, learner = attempt.request, self._models.learner
        if request.exact_only or request.policy.max_wrong == 0:
            return attempt.miss("exact_only")
        self._models.retry()
        if learner is None:
            return (
                attempt.miss("error", "embedder") if "embedder" in self._faults.problems() else attempt.miss("loading")
            )
        # The search fills one of its own, which it may still be writing to after the deadline.
        found = Attempt(request)
        try:
            yield from deadline.run(self._searchers, lambda: self._search(found, learner, deadline))
        finally:
            attempt.vector, attempt.neighbours = found.vector, found.neighbours
        attempt.reason, attempt.detail = found.reason, found.detail
        attempt.decision, attempt.entry = found.decision, found.entry

    def _search(self, found: Attempt, learner: Learner, deadline: Deadline) -> None:
        request, embedder = found.request, self._models.embedder
        with deadline.using("embedder"):
            if not embedder.reads(request.question):
                raise GaveUp("unreadable")
            if request.policy.threshold is None:
                # The embedder lets go of the interpreter, so another core can read the question meanwhile.
                self._readers.submit(lambda: read(request.question))
            found.vector = vector = embedder.embed([request.question])[0]
        with deadline.using("search"):
            found.neighbours = self._neighbours(request, vector, deadline)

        def entails(premise: str, hypothesis: str) -> float:
            with deadline.using("verifier"):
                return self._models.entails(premise, hypothesis)

        verifier = entails if self._settings.verifier else None
        # A second turn, since an entry that has just gone must not hide the runner-up.
        for _ in range(2):
            with deadline.using("decision"):
                decision = learner.decide(
                    request.question, request.scope, vector, found.neighbours, request.policy, verifier
                )
            found.decision, candidate = decision, decision.candidate
            if not decision.serves or candidate is None:
                return found.miss(decision.reason, decision.detail)
            if self._settings.threshold is not None and candidate.similarity < self._settings.threshold:
                return found.miss("dissimilar")
            with deadline.using("store"):
                if is_reported(self._store, request.id):
                    return found.miss("reported")
                entry = self._store.get(candidate.id, self._clock())
            # The search can lag behind the entry, which a tool call may have replaced since.
            if entry and entry.scope == request.scope and not entry.exact_only and self.fresh(entry, request):
                found.reason, found.detail, found.entry = "semantic", decision.detail, entry
                return None
            found.neighbours = [neighbour for neighbour in found.neighbours if neighbour.id != candidate.id]
        return found.miss("stale")

    def _neighbours(self, request: Request, vector: Vector, deadline: Deadline) -> Sequence[Neighbour]:
        def nearest() -> list[Neighbour]:
            return self._store.nearest(request.scope, self._models.embedder.name, vector, NEIGHBOURS, self._clock())

        writes = self._flights.writes()
        neighbours = nearest()
        best = neighbours[0].similarity if neighbours else -1
        # A rewording can arrive before the proxy has written the answer that it just sent.
        nearer = [
            write
            for write, (scope, other) in writes.items()
            if scope == request.scope and other is not None and other @ vector > best
        ]
        if nearer and wait(nearer, deadline.left() / 2).done:
            neighbours = nearest()
        if request.max_age is None:
            return neighbours
        oldest = self._clock() - request.max_age
        return [neighbour for neighbour in neighbours if neighbour.created > oldest]

    def fresh(self, entry: Entry, request: Request) -> bool:
        now = self._clock()
        young = request.max_age is None or now - entry.created < request.max_age
        suits = not entry.exact_only or request.query.suits is None or request.query.suits(entry.answer)
        return young and suits and entry.live(now + request.query.min_fresh)
