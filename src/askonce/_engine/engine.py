"""The path of a request, shared by the library, the proxy and the SDK hooks."""

import asyncio
import logging
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from typing import TypeVar, assert_never

from askonce import _screen
from askonce._engine.backfill import Backfill
from askonce._engine.checking import Check, Checker
from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.corrections import Corrections
from askonce._engine.erasing import Eraser
from askonce._engine.exact import MaterialScopes
from askonce._engine.feedback import Feedback
from askonce._engine.housekeeping import Housekeeping
from askonce._engine.judging import JudgeSpec, choose_judge
from askonce._engine.learning_queue import LearningQueue
from askonce._engine.lookup import Lookup
from askonce._engine.models import Models
from askonce._engine.second_opinion import SecondOpinion
from askonce._engine.serving import Responder
from askonce._engine.single_flight import Caller, SingleFlight
from askonce._engine.ticket import Ticket
from askonce._engine.waiting import Flow, adrive, drive, wait_for
from askonce._engine.write_through import WriteThrough
from askonce._engine.writer import MAX_SAVES, Saved, Writer
from askonce._errors import AskonceError, ConfigError, StoreError, StoreRefused
from askonce._learn.learner import Learner
from askonce._match.language import is_other_language
from askonce._metrics.metering import metered
from askonce._metrics.stats import Stats, summarise, take_reading
from askonce._models.choose import EmbedderSpec, choose_embedder
from askonce._models.interface import Embedder
from askonce._models.verifier import Verifier
from askonce._process import forks, shutdown
from askonce._process.threads import WorkerPool
from askonce._request.attempt import Attempt, Miss
from askonce._request.query import Query
from askonce._request.scope import Request, prepare
from askonce._settings import Settings
from askonce._stores import make_store
from askonce._types.health import Health
from askonce._types.reasons import NotStored, Reason
from askonce._types.records import Filter
from askonce._types.reply import Answer, Reply

T = TypeVar("T")

INLINE_QUESTION = 2_000  # characters that the event loop screens itself
INLINE_REQUEST = 20_000  # characters in which it looks for passages
log = logging.getLogger("askonce")


class Engine:
    """`begin` and `finish` are the two halves of a request. The public attributes serve the operator's tools."""

    def __init__(
        self,
        store: str | os.PathLike[str],
        settings: Settings,
        embedder: EmbedderSpec = None,
        judge: JudgeSpec = None,
        check: Check | None = None,
        clock: Callable[[], float] | None = None,
        verifier: Verifier | None = None,
        encoder: Embedder | None = None,
    ) -> None:
        self.settings = settings
        custom_judge, chat_client = choose_judge(judge, borderline=settings.judge_borderline)
        self.clock = now = clock or (lambda: time.time())
        self._breaker = breaker = CircuitBreaker(now, lambda part: self.recorder.count(f"error.{part}"))
        checker = None if check is None else Checker(check, breaker)
        self.store = make_store(store, settings.namespace)
        chosen = metered(
            choose_embedder(embedder, settings.models), lambda name, n: self.recorder.count(name, amount=n)
        )
        verifier = (verifier or Verifier(settings.models)) if settings.verifier else None
        self.models = Models(
            chosen,
            verifier,
            settings.models,
            lambda reader: Learner(self.store, chosen, reader, custom_judge, now),
            breaker,
            encoder,
        )
        self._flights, self._material_scopes = SingleFlight(), MaterialScopes()
        self.write_through = WriteThrough(settings.deadline)
        self._backfill = Backfill(self.store, settings, self.models, breaker, now)
        self.housekeeping = Housekeeping(self.store, settings, self.models, breaker, self._backfill, now)
        self.recorder, self.credentials = self.housekeeping.recorder, self.housekeeping.credentials
        self.opinions = opinions = (
            SecondOpinion(chat_client, self.store, settings, self.models, self.recorder, breaker, now)
            if chat_client
            else None
        )
        self.learning = LearningQueue(self.store, self.models, custom_judge, opinions, self.recorder, breaker, now)
        borderline = opinions.is_borderline if opinions else lambda request, decision: False
        self._lookup = Lookup(
            self.store, settings, self.models, self._flights, self._material_scopes, breaker, now, borderline
        )
        self._writer = Writer(
            self.store, settings, self.models, self.learning, self._backfill, self._material_scopes, breaker, now
        )
        self._responder = Responder(
            settings, self.models, self._lookup, checker, self.learning, self.write_through, breaker, now
        )
        self.eraser = Eraser(self.store, self.recorder, now)
        self.feedback = Feedback(self.store, self.models, self.recorder, self.eraser, self.learning.task, breaker, now)
        self.corrections = Corrections(self.store, settings, self.flush, now)
        self._workers = WorkerPool(MAX_SAVES)
        self._tasks = (self.learning.task, self.housekeeping.backfilling, self.housekeeping.upkeep)
        self._loaded = self.closed = False
        try:
            self.store.open()
            self.credentials.load()
        except StoreRefused:
            raise
        except StoreError as error:
            breaker.failed("store", error)
        shutdown.at_exit(self.close, shutdown.Stage.ENGINES)

    def load(self) -> None:
        """Returns once the models have loaded or failed. Until then, only exact hits are served."""
        if self.settings.screen:
            _screen.warm()
        if self.settings.max_wrong > 0:
            self.models.load()
            with self._breaker.guarding("backfill"):
                self._backfill.notice_embedder()
            if self.opinions:
                self.opinions.load()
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
        if self.opinions and self.settings.max_wrong > 0 and (problem := self.opinions.problem()):
            problems.setdefault("judge", problem)
        return Health("degraded" if problems else "ok", problems)

    def begin(self, query: Query, *, coalesce: bool = True) -> Reply:
        """A hit, or a miss that the caller must `finish` or `abandon`, since identical requests wait for it."""
        started = time.perf_counter()
        self._notice_language(query)
        request = prepare(query, self.settings)
        caller = Caller(threading.get_ident(), None) if coalesce else None
        return drive(self._begin(request, started, caller, None))

    async def abegin(self, query: Query, *, coalesce: bool = True) -> Reply:
        started, settings, loop = time.perf_counter(), self.settings, asyncio.get_running_loop()
        slow = self._notice_language(query) or query.size > INLINE_REQUEST  # screening another language takes an embed
        if slow or (isinstance(query.question, str) and len(query.question) > INLINE_QUESTION):
            request = await asyncio.to_thread(prepare, query, settings)
        else:
            request = prepare(query, settings)
        caller = Caller(threading.get_ident(), id(asyncio.current_task(loop))) if coalesce else None
        return await adrive(self._begin(request, started, caller, loop))

    def finish(self, miss: Reply, answer: Answer) -> Reply:
        """Store the answer, if it may be, and return after the commit."""
        ticket = self._ticket(miss)
        attempt, seconds = ticket.attempt, time.perf_counter() - ticket.attempt.started
        try:
            result = self._save(ticket, answer)
        finally:
            self._flights.complete(ticket.flight, answered=True)
        match result:
            case Saved():
                self._flights.answered(result.id)
                reply = replace(miss, id=result.id, answer=answer.value, stored=True)
            case NotStored():
                reply = replace(miss, answer=answer.value, not_stored=result)
            case _:
                assert_never(result)
        if not ticket.answered:
            ticket.answered = True
            self.recorder.answered(attempt, answer, reply.not_stored, seconds)
            if not self.closed:
                drive(self.write_through.run(lambda: self._record(learned=attempt.reason is Reason.AUDIT)))
        return reply

    async def afinish(self, miss: Reply, answer: Answer) -> Reply:
        write = self._write_aside(miss, lambda: self.finish(miss, answer))
        if write is None:
            return replace(miss, answer=answer.value, not_stored=NotStored.OVERLOADED)
        await wait_for(write, None)
        return write.result()

    def finish_later(self, miss: Reply, read: Callable[[], Answer | None]) -> None:
        """Returns at once, and reads and stores the answer on a thread. From now on a repeat waits for that."""

        def write() -> None:
            try:
                if (answer := read()) is not None:
                    self.finish(miss, answer)
            finally:
                self._flights.complete(self._ticket(miss).flight, answered=False)

        self._write_aside(miss, write)

    def abandon(self, miss: Reply) -> None:
        """No answer will come, so let a waiting request take over."""
        flight = None if miss.hit else self._ticket(miss).flight
        if flight and flight.leader is not None:
            self._flights.complete(flight, answered=False)

    def explain(self, query: Query, *, ask_judge: bool = False) -> Attempt:
        """What a lookup would find, without counting, auditing or learning."""
        self._notice_language(query, blocking=True)
        attempt, _, deadline = drive(self._lookup.find(prepare(query, self.settings), time.perf_counter(), None))
        return drive(self.opinions.consult(attempt, deadline, ask=ask_judge)) if self.opinions else attempt

    def preload(self, attempt: Attempt, generate: Callable[[], Answer]) -> NotStored | None:
        """Store an answer whatever `explain` found, and count no request. Returns why not, if not."""
        if attempt.request.kept_out is not None:
            return NotStored(attempt.request.kept_out.reason)
        missed, epoch = self.clock(), drive(self._lookup.epoch())
        attempt = replace(
            attempt, outcome=Miss(Reason.WARM), missed=missed, epoch=attempt.epoch if epoch is None else epoch
        )
        self.housekeeping.upkeep.request()
        self.learning.task.request()
        result = drive(self._writer.save(attempt, generate(), learn=False))
        return result if isinstance(result, NotStored) else None

    def invalidate(self, filter: Filter, *, confined: bool = False) -> int:
        """With `confined`, a tenant of the same name that a header declared inside another tenant is spared."""
        return self.eraser.invalidate(filter, confined=confined)

    def stats(self, tenant: str | None = None, model: str | None = None) -> Stats:
        self.flush()
        learner = self.models.learner
        reading = take_reading(self.store, self.recorder, learner.report() if learner else None)
        return summarise(reading, self.settings, tenant, model)

    def flush(self) -> None:
        """Finish what follows a response: writes, learning and bookkeeping."""
        wait(self._flights.writes())
        if self.opinions:
            self.opinions.drain(forks.PATIENCE_SECONDS)
        self.learning.flush()
        self.housekeeping.upkeep.run()

    def close(self) -> None:
        if not self.closed:
            self.flush()
            self.closed = True
            for task in self._tasks:
                task.stop()
            if self.opinions:
                self.opinions.stop()
            self.models.stop()
            self.store.close()

    def _begin(
        self, request: Request, started: float, caller: Caller | None, loop: asyncio.AbstractEventLoop | None
    ) -> Flow[Reply]:
        if self.closed:
            raise AskonceError("this cache is closed")
        waiter = None if self.settings.shadow or request.query.only_if_cached else caller
        attempt, flight, deadline = yield from self._lookup.find(request, started, waiter)
        try:
            if self.opinions:
                attempt = yield from self.opinions.consult(attempt, deadline)
            attempt, reply = yield from self._responder.reply(attempt, deadline, loop)
            if self.opinions:
                attempt = self.opinions.sample(attempt)
            reply._origin = Ticket(self, attempt, flight)
            if flight is not None and attempt.reason in (Reason.EXACT, Reason.SEMANTIC, Reason.AUDIT):
                self._flights.complete(flight, answered=True)
            self.recorder.decided(attempt, reply)
            self.learning.task.request()  # a replica that only serves hits still needs what the others have learned
            if self.write_through.active:
                spent = self.settings.deadline - deadline.left()
                yield from self.write_through.run(partial(self._record, learned=reply.hit), spent)
        except BaseException:  # a cancelled caller will never finish its miss
            self._flights.complete(flight, answered=False)
            raise
        return reply

    def _notice_language(self, query: Query, *, blocking: bool = False) -> bool:
        """Whether the question is in another language than English, whose encoder is then loaded."""
        other = isinstance(query.question, str) and is_other_language(query.question)
        if other and self.settings.max_wrong > 0 and not self.closed:
            self.models.languages.notice(query.question, blocking=blocking)
        return other

    def _ticket(self, miss: Reply) -> Ticket:
        if not isinstance(miss, Reply) or miss.hit or miss._origin is None or miss._origin.issuer is not self:
            raise ConfigError("save takes a miss that this cache's lookup returned; a hit is already stored")
        ticket: Ticket = miss._origin
        return ticket

    def _save(self, ticket: Ticket, answer: Answer) -> Saved | NotStored:
        if self.closed:
            return NotStored.CLOSED
        try:
            # A second `save` of one miss is not new evidence.
            return drive(self._writer.save(ticket.attempt, answer, learn=not ticket.answered))
        except ConfigError as error:
            # The model call is paid for, so the caller still gets its answer.
            log.error("the answer was not stored: %s", error)
            return NotStored.INVALID

    def _write_aside(self, miss: Reply, work: Callable[[], T]) -> Future[T] | None:
        ticket = self._ticket(miss)
        write = self._workers.submit(work)
        if write is None:
            self._flights.complete(ticket.flight, answered=True)
        else:
            self._flights.writing(write, ticket.flight, ticket.attempt)
        return write

    def _record(self, *, learned: bool) -> None:
        if learned:
            self.learning.flush()
        self.recorder.flush()


def open_engine(
    store: str | os.PathLike[str],
    settings: Settings,
    embedder: EmbedderSpec = None,
    judge: JudgeSpec = None,
    check: Check | None = None,
    clock: Callable[[], float] | None = None,
) -> Engine:
    """An engine whose local models have loaded or failed. The library and the commands both start here."""
    engine = Engine(store, settings, embedder, judge, check, clock)
    engine.load()
    return engine
