"""Turns what a lookup found into a reply. The screen, a check, shadow mode or an audit can still stop a hit here."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import assert_never

from askonce._engine.candidates import differences
from askonce._engine.checking import Checker
from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.deadline import Deadline
from askonce._engine.late_screen import LateScreen
from askonce._engine.learning_queue import LearningQueue
from askonce._engine.lookup import Lookup
from askonce._engine.models import Models
from askonce._engine.ticket import Ticket
from askonce._engine.waiting import Flow
from askonce._engine.write_through import WriteThrough
from askonce._errors import StoreError
from askonce._process import forks
from askonce._protocols.jsonvalue import read_json
from askonce._request.attempt import Attempt, HeldBack, Hit, Miss
from askonce._settings import Settings
from askonce._types.reasons import Reason
from askonce._types.reply import Reply


class Responder:
    def __init__(
        self,
        settings: Settings,
        models: Models,
        lookup: Lookup,
        checker: Checker | None,
        learning: LearningQueue,
        write_through: WriteThrough,
        breaker: CircuitBreaker,
        clock: Callable[[], float],
    ) -> None:
        self._settings, self._models, self._lookup, self._checker = settings, models, lookup, checker
        self._learning, self._write_through, self._breaker, self._clock = learning, write_through, breaker, clock
        self._screen = LateScreen(models.languages, settings)
        self._forked = False
        forks.in_child(self._note_fork)

    def reply(
        self, attempt: Attempt, deadline: Deadline, loop: asyncio.AbstractEventLoop | None
    ) -> Flow[tuple[Attempt, Reply]]:
        """The attempt with its final outcome, and the reply that tells the caller of it."""
        found = outcome = attempt.outcome
        if isinstance(found, Hit):
            outcome = yield from self._vet(attempt, found, deadline, loop)
        if (learner := self._models.learner) is not None and attempt.decision is not None:
            learner.note(attempt.decision, attempt.request.scope)
        if isinstance(outcome, Hit):
            outcome = self._hold_back(attempt, outcome)
        match outcome:
            case Hit():
                served = self._serve(attempt, outcome)
                if isinstance(served, Reply):
                    return attempt, served
                outcome = served
            case HeldBack() | Miss():
                pass
            case _:
                assert_never(outcome)
        epoch = attempt.epoch
        if epoch is None and isinstance(found, Hit):
            epoch = yield from self._lookup.epoch()
        attempt = replace(attempt, outcome=outcome, epoch=epoch, missed=self._clock())
        return attempt, Reply(None, False, outcome.reason, attempt.request.id, attempt.similarity, outcome.detail)

    def _vet(
        self, attempt: Attempt, hit: Hit, deadline: Deadline, loop: asyncio.AbstractEventLoop | None
    ) -> Flow[Hit | Miss]:
        if hit.entry.unscreened and (refused := (yield from self._screen.run(attempt.request, hit.entry, deadline))):
            return refused
        if self._checker is not None:
            served = self._serve(attempt, hit)
            if isinstance(served, Miss):
                return served
            served._origin = Ticket(self, attempt)
            question = attempt.request.query.question
            if (refused := (yield from self._checker.run(question, served, deadline.left(), loop))) is not None:
                return refused
        if self._forked:
            # Audits are scheduled by the count of hits, which every child inherits. Read the shared count first.
            self._forked = False
            yield from self._write_through.run(self._learning.flush, self._settings.deadline - deadline.left())
        return hit

    def _hold_back(self, attempt: Attempt, hit: Hit) -> Hit | HeldBack:
        if self._settings.shadow:
            return HeldBack(Reason.SHADOW, hit)
        request, entry, learner = attempt.request, hit.entry, self._models.learner
        learned = request.policy.max_wrong > 0 and request.policy.threshold is None
        judged = entry.embedding is not None and request.query.store and not request.query.only_if_cached
        if not judged or entry.corrects or learner is None:
            return hit
        due = learned and (learner.doubts(entry) or learner.audits(attempt.decision))
        if due or ((differing := differences(request, entry)) and learner.audits_sharing(entry.scope, differing)):
            return HeldBack(Reason.AUDIT, hit)
        return hit

    def _serve(self, attempt: Attempt, hit: Hit) -> Reply | Miss:
        entry = hit.entry
        try:
            answer = read_json(entry.answer.encode())
        except ValueError:
            self._breaker.failed("store", StoreError("a stored answer is damaged"))
            return Miss(Reason.ERROR, "store")
        now, id = self._clock(), attempt.request.reply_id(entry.id)
        age, ttl = max(now - entry.created, 0), None if entry.expires is None else entry.expires - now
        return Reply(answer, True, hit.reason, id, attempt.similarity, hit.detail, entry.question, age, ttl)

    def _note_fork(self) -> None:
        self._forked = True
