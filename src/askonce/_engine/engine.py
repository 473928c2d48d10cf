"""The path of a request, shared by the library, the proxy and the SDK hooks."""

import asyncio
import json
import logging
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any

from askonce import _screen
from askonce._decide.reader import load_reader
from askonce._engine import process
from askonce._engine.attempt import Attempt
from askonce._engine.backfill import Backfill
from askonce._engine.checking import Check, Checker
from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.corrections import Corrections
from askonce._engine.erasing import Eraser
from askonce._engine.exact import MaterialScopes
from askonce._engine.feedback import Feedback
from askonce._engine.housekeeping import Housekeeping
from askonce._engine.judging import CustomJudge
from askonce._engine.learning_queue import LearningQueue
from askonce._engine.lookup import Lookup
from askonce._engine.models import Models
from askonce._engine.single_flight import Caller, SingleFlight
from askonce._engine.threads import WorkerPool
from askonce._engine.waiting import Flow, adrive, drive
from askonce._engine.write_through import WriteThrough
from askonce._engine.writer import MAX_SAVES, Writer
from askonce._errors import AskonceError, ConfigError, StoreError, StoreRefused
from askonce._learn.learner import Judge, Learner
from askonce._metrics.metering import metered
from askonce._metrics.stats import Stats, summarise, take_reading
from askonce._models.choose import EmbedderSpec, choose_embedder
from askonce._models.verifier import Verifier
from askonce._request.query import Query
from askonce._request.scope import Request, prepare
from askonce._settings import Settings
from askonce._stores import make_store
from askonce._types.health import Health
from askonce._types.labels import reply_id
from askonce._types.records import Entry, Filter
from askonce._types.reply import Answer, Reply

INLINE_QUESTION = 2_000  # characters that the event loop screens itself
log = logging.getLogger("askonce")


class Engine:
    def __init__(
        self,
        store: str | os.PathLike[str],
        settings: Settings,
        embedder: EmbedderSpec = None,
        judge: Judge | None = None,
        check: Check | None = None,
        clock: Callable[[], float] | None = None,
        verifier: Verifier | None = None,
    ) -> None:
        self.settings = settings
        judge = None if judge is None else CustomJudge(judge)
        self.clock = now = clock or (lambda: time.time())
        self._breaker = breaker = CircuitBreaker(now, lambda part: self.recorder.count(f"error.{part}"))
        self._checker = None if check is None else Checker(check, breaker)
        self.store = make_store(store, settings.namespace)
        chosen = metered(
            choose_embedder(embedder, settings.models), lambda name, n: self.recorder.count(name, amount=n)
        )
        verifier = (verifier or Verifier(settings.models)) if settings.verifier else None
        self.models = Models(
            chosen,
            verifier,
            lambda: Learner(self.store, chosen, load_reader(chosen, settings.models), judge, now),
            breaker,
        )
        self._flights, self._material_scopes = SingleFlight(), MaterialScopes()
        self._write_through = WriteThrough(settings.deadline)
        self._backfill = Backfill(self.store, settings, self.models, breaker, now)
        self.housekeeping = Housekeeping(self.store, settings, self.models, breaker, self._backfill, now)
        self.recorder, self.credentials = self.housekeeping.recorder, self.housekeeping.credentials
        self._learning = LearningQueue(self.store, self.models, judge, self.recorder, breaker, now)
        self._lookup = Lookup(self.store, settings, self.models, self._flights, self._material_scopes, breaker, now)
        self._writer = Writer(
            self.store, settings, self.models, self._learning, self._backfill, self._material_scopes, breaker, now
        )
        self.eraser = Eraser(self.store, self.recorder, now)
        self.feedback = Feedback(self.store, self.models, self.recorder, self.eraser, self._learning.task, breaker, now)
        self.corrections = Corrections(self.store, settings, self.flush, now)
        self._workers = WorkerPool(MAX_SAVES)
        self.tasks = (self._learning.task, self.housekeeping.backfilling, self.housekeeping.upkeep)
        self._loaded = self._closed = self._forked = False
        try:
            self.store.open()
            self.credentials.load()
        except StoreRefused:
            raise
        except StoreError as error:
            breaker.failed("store", error)
        process.track(self)

    def load(self) -> None:
        """Returns once the models have loaded or failed. Until then, only exact hits are served."""
        if self.settings.screen:
            _screen.warm()
        if self.settings.max_wrong > 0:
            self.models.load()
            with self._breaker.guarding("backfill"):
                self._backfill.notice_embedder()
        self._loaded = True

    def health(self) -> Health:
        if not self._loaded:
            return Health("loading", {})
        self.models.retry()
        problems = self._breaker.problems()
        if problems.keys() & {"upkeep", "backfill"}:  # without traffic, nothing else would try them again
            self.housekeeping.upkeep.request()
        if self._backfill.mismatch is not None:
            problems["vectors"] = self._backfill.mismatch
        return Health("degraded" if problems else "ok", problems)

    def prepare(self, query: Query) -> Request:
        """The part of a lookup that does no I/O."""
        return prepare(query, self.settings)

    def begin(self, query: Query, *, coalesce: bool = True) -> Reply:
        """A hit, or a miss that the caller must `finish` or `abandon`, since identical requests wait for it."""
        started = time.perf_counter()
        request = self.prepare(query)
        caller = Caller(threading.get_ident(), None) if coalesce else None
        return drive(self._begin(Attempt(request, started), caller))

    async def abegin(self, query: Query, *, coalesce: bool = True) -> Reply:
        started = time.perf_counter()
        long = isinstance(query.question, str) and len(query.question) > INLINE_QUESTION
        request = await asyncio.to_thread(self.prepare, query) if long else self.prepare(query)
        caller = Caller(threading.get_ident(), id(asyncio.current_task())) if coalesce else None
        return await adrive(self._begin(Attempt(request, started, asyncio.get_running_loop()), caller))

    def finish(self, miss: Reply, answer: Answer) -> Reply:
        """Store the answer, if it may be, and return after the commit."""
        attempt = self._attempt_of(miss)
        seconds, not_stored = time.perf_counter() - attempt.started, None
        try:
            not_stored = "closed" if self._closed else drive(self._writer.save(attempt, answer))
        except ConfigError as error:
            # The model call is paid for, so the caller still gets its answer.
            log.error("the answer was not stored: %s", error)
            not_stored = "invalid"
        finally:
            self._flights.complete(attempt.flight, answered=True)
        id = miss.id
        if not_stored is None and attempt.stored_id is not None:
            id = attempt.stored_id
            self._flights.answered(id)
        if not attempt.answered:
            attempt.answered = True
            self.recorder.answered(attempt, answer, not_stored, seconds)
            if not self._closed:
                drive(self._write_through.run(lambda: self._record(learned=attempt.reason == "audit")))
        return replace(miss, id=id, answer=answer.value, stored=not_stored is None, not_stored=not_stored)

    async def afinish(self, miss: Reply, answer: Answer) -> Reply:
        return await adrive(self._finish_aside(miss, answer))

    def finish_later(self, miss: Reply, answer: Answer) -> None:
        """As `finish`, but returns at once. A repeat that arrives before the commit waits for it."""
        next(self._finish_aside(miss, answer), None)

    def abandon(self, miss: Reply) -> None:
        """No answer will come, so let a waiting request take over."""
        flight = None if miss.hit else self._attempt_of(miss).flight
        if flight and flight.leader is not None:
            self._flights.complete(flight, answered=False)

    def explain(self, query: Query) -> Attempt:
        """What a lookup would find, without counting, auditing or learning."""
        attempt = Attempt(self.prepare(query))
        drive(self._lookup.find(attempt, None))
        return attempt

    def trace(self, query: Query) -> tuple[Attempt, Reply]:
        """`begin`, for a tool that also reads what was found on the way."""
        attempt = Attempt(self.prepare(query))
        return attempt, drive(self._begin(attempt, None))

    def preload(self, attempt: Attempt, generate: Callable[[], Answer]) -> str | None:
        """Store an answer whatever `explain` found, and count no request. Returns why not, if not."""
        if attempt.request.kept_out is not None:
            return attempt.request.kept_out[0]
        attempt.miss("warm")
        attempt.missed = self.clock()
        drive(self._lookup.epoch(attempt))
        self.housekeeping.upkeep.request()
        self._learning.task.request()
        return drive(self._writer.save(attempt, generate()))

    def bypassed(self, detail: str) -> None:
        self.recorder.bypassed(detail)

    def invalidate(self, filter: Filter, *, confined: bool = False) -> int:
        """A `confined` caller acts for the filter's tenant alone, and not for its namesakes within others."""
        return self.eraser.invalidate(filter, confined=confined)

    def stats(self, tenant: str | None = None, model: str | None = None) -> Stats:
        self.flush()
        learner = self.models.learner
        reading = take_reading(self.store, self.recorder, learner.report() if learner else None)
        return summarise(reading, self.settings, tenant, model)

    def stepwise(self) -> AbstractContextManager[object]:
        """Holds learning back until this thread calls `catch_up`, so that timing cannot change a run's result."""
        self._write_through.stop()
        return self._learning.task.busy

    def catch_up(self) -> None:
        self._learning.drain()

    def flush(self) -> None:
        """Finish what follows a response: writes, learning and bookkeeping."""
        wait(self._flights.writes())
        self._learning.flush()
        self.housekeeping.upkeep.run()

    def close(self) -> None:
        if not self._closed:
            self.flush()
            self._closed = True
            for task in self.tasks:
                task.stop()
            self.models.stop()
            self.store.close()

    def after_fork(self) -> None:
        """The child has none of the parent's threads, and must not repeat their work."""
        parts = (self._flights, self._lookup, self._writer, self._learning, self._workers, self.models)
        for part in (*parts, self.housekeeping, self._material_scopes, self._write_through):
            part.reset()
        self._forked = True
        if self._checker is not None:
            self._checker.reset()

    def _begin(self, attempt: Attempt, caller: Caller | None) -> Flow[Reply]:
        if self._closed:
            raise AskonceError("this cache is closed")
        query = attempt.request.query
        try:
            waiter = None if self.settings.shadow or query.only_if_cached else caller
            deadline = yield from self._lookup.find(attempt, waiter)
            found = attempt.hit
            if found and self._checker is not None and (hit := self._reply(attempt)).hit:
                yield from self._checker.run(attempt, hit, deadline.left())
            if attempt.hit and self._forked:
                # Audits go by the number of hits so far, and the parent's is the same in every child.
                self._forked = False
                yield from self._write_through.run(self._learning.flush, self.settings.deadline - deadline.left())
            self._hold_back(attempt)
            if found and not attempt.hit and attempt.epoch is None:
                yield from self._lookup.epoch(attempt)
        except BaseException:
            self._flights.complete(attempt.flight, answered=False)
            raise
        if attempt.flight is not None and (attempt.hit or attempt.reason == "audit"):
            self._flights.complete(attempt.flight, answered=True)
        reply = self._reply(attempt)
        attempt.missed = None if reply.hit else self.clock()
        self.recorder.decided(attempt, reply)
        self._learning.task.request()  # a replica that only serves hits still needs what the others have learned
        try:
            spent = self.settings.deadline - deadline.left()
            yield from self._write_through.run(lambda: self._record(learned=reply.hit), spent)
        except BaseException:  # a cancelled caller will never finish its miss
            self._flights.complete(attempt.flight, answered=False)
            raise
        return reply

    def _record(self, *, learned: bool) -> None:
        if learned:
            self._learning.flush()
        self.recorder.flush()

    def _hold_back(self, attempt: Attempt) -> None:
        """Send a would-be hit to the model, in shadow mode or as an audit."""
        request, entry, learner = attempt.request, attempt.entry, self.models.learner
        if learner is not None and attempt.decision is not None:
            learner.note(attempt.decision, request.scope)
        if entry is None:
            return
        if self.settings.shadow:
            attempt.reason, attempt.detail = "shadow", attempt.reason
            return
        learned = request.policy.max_wrong > 0 and request.policy.threshold is None
        judged = entry.embedding is not None and request.query.store and not request.query.only_if_cached
        if learned and judged and not entry.corrects and learner is not None and learner.audits(attempt.decision):
            attempt.reason, attempt.detail = "audit", attempt.reason

    def _reply(self, attempt: Attempt) -> Reply:
        if attempt.entry is not None and attempt.hit:
            try:
                return self._hit(attempt, attempt.entry, json.loads(attempt.entry.answer))
            except ValueError:
                self._breaker.failed("store", StoreError("a stored answer is damaged"))
                attempt.miss("error", "store")
        reply = Reply(None, False, attempt.reason, attempt.request.id, attempt.similarity, attempt.detail)
        reply._origin = self, attempt
        return reply

    def _hit(self, attempt: Attempt, entry: Entry, answer: Any) -> Reply:
        now, id = self.clock(), reply_id(entry.id, attempt.request.id)
        age, ttl = max(now - entry.created, 0), None if entry.expires is None else entry.expires - now
        reply = Reply(answer, True, attempt.reason, id, attempt.similarity, attempt.detail, entry.question, age, ttl)
        reply._origin = self, attempt
        return reply

    def _attempt_of(self, miss: Reply) -> Attempt:
        if not isinstance(miss, Reply) or miss.hit or miss._origin is None or miss._origin[0] is not self:
            raise ConfigError("save takes a miss that this cache's lookup returned; a hit is already stored")
        attempt: Attempt = miss._origin[1]
        return attempt

    def _finish_aside(self, miss: Reply, answer: Answer) -> Flow[Reply]:
        attempt = self._attempt_of(miss)
        write = self._workers.submit(lambda: self.finish(miss, answer))
        if write is None:
            self._flights.complete(attempt.flight, answered=True)
            return replace(miss, answer=answer.value, not_stored="overloaded")
        self._flights.writing(write, attempt.flight, attempt.request, attempt.vector)
        yield write, None
        return write.result()
