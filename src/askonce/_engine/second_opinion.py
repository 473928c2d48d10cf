"""Puts requests to the model judge: borderline ones while they wait, and a sample of the rest in the background."""

import random
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from askonce._decide.outcome import Decision
from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.deadline import Deadline, GaveUp
from askonce._engine.models import SERVICE_SECONDS, Models
from askonce._engine.waiting import Flow
from askonce._errors import AskonceError, ModelError
from askonce._judge.borderline import after_verdict, is_borderline, is_near_miss
from askonce._judge.clients import ChatClient
from askonce._judge.model import ModelJudge, OverCap
from askonce._judge.prompt import may_be_judged
from askonce._metrics.recorder import Recorder
from askonce._process import forks
from askonce._process.threads import WorkerPool
from askonce._request.attempt import Attempt, Hit, Miss
from askonce._request.entry import answer_text
from askonce._request.scope import Request
from askonce._settings import Settings
from askonce._stores.interface import Store
from askonce._types.opinion import Fit, Opinion
from askonce._types.reasons import Reason
from askonce._types.records import Entry

T = TypeVar("T")

MAX_WAITING, MAX_BACKGROUND = 64, 16  # calls at once; more are not made
_SHARE = 0.1  # of hits, near misses and fresh answers, once enough of them have been judged
_FIRST_CONTROLS = 100


class SecondOpinion:
    def __init__(
        self,
        client: ChatClient,
        store: Store,
        settings: Settings,
        models: Models,
        recorder: Recorder,
        breaker: CircuitBreaker,
        clock: Callable[[], float],
    ) -> None:
        self._store, self._settings, self._models = store, settings, models
        self._recorder, self._breaker, self._clock = recorder, breaker, clock
        self.judge = ModelJudge(client, store, settings, clock, recorder.judge_paid)
        self._waiting, self._background = WorkerPool(MAX_WAITING), WorkerPool(MAX_BACKGROUND)
        self._stopped = False
        self.lots = random.SystemRandom().random
        """Draws the sample. A rehearsal puts a seeded one in its place."""
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        self._lock = threading.Lock()
        self._calls: dict[Hashable, Future[Any]] = {}

    def load(self) -> None:
        self._keep_qualified()
        self.drain(SERVICE_SECONDS)

    def drain(self, seconds: float | None = None) -> None:
        wait(self._calls.copy().values(), seconds)

    def stop(self) -> None:
        self._stopped = True

    def problem(self) -> str | None:
        """What the circuit breaker does not know of."""
        self._keep_qualified()
        label = self.judge.client.label
        if self.judge.failure is not None:
            return f"{label} is not trusted, since it failed the quiz: {self.judge.failure}"
        if self.judge.allowance.spent:
            return f"{label} has spent today's judge_daily_dollars, ${self._settings.judge_daily_dollars:g}"
        return None if self.judge.trusted else f"{label} is not trusted until it has finished the quiz"

    def is_borderline(self, request: Request, decision: Decision) -> bool:
        """Whether a verdict of good would turn this miss into a hit."""
        learner = self._models.learner
        if not (self._settings.judge_borderline and self.judge.trusted and learner is not None):
            return False
        return is_borderline(decision, learner.risk(request.scope), request.policy, self.judge.opinion(Fit.GOOD))

    def consult(self, attempt: Attempt, deadline: Deadline, *, ask: bool = True) -> Flow[Attempt]:
        """Lets a remembered verdict stop a hit or allow a borderline one. With `ask`, the latter can get a new one."""
        request, entry, learner = attempt.request, attempt.entry or attempt.borderline, self._models.learner
        if entry is None or attempt.decision is None or learner is None or not self.judge.trusted:
            return attempt

        def recall() -> Fit | None:
            with deadline.using("store"):
                return self.judge.verdicts.get(request.question, entry)

        fit = None
        with suppress(GaveUp):
            fit = yield from deadline.run(self._waiting, recall)
        opinion = None if fit is None else self.judge.opinion(fit)._replace(weight=0)  # a repeat is no new check
        if opinion is None and ask and not attempt.hit and self._may_send(request):
            started = time.monotonic()
            opinion = yield from self._wait_for(attempt, entry)
            deadline.extend(time.monotonic() - started)
        if opinion is None:
            return attempt
        decision = after_verdict(attempt.decision, learner.risk(request.scope), opinion)
        outcome = Hit(decision.reason, entry, decision.detail)
        return replace(
            attempt,
            outcome=outcome if decision.serves else Miss(decision.reason, decision.detail),
            decision=decision,
            opinion=_known(opinion),
        )

    def sample(self, attempt: Attempt) -> Attempt:
        """Starts on every audit, and on some hits and near misses. The attempt carries the opinion to come."""
        self._keep_qualified()
        request, decision, learner = attempt.request, attempt.decision, self._models.learner
        if decision is None or (candidate := decision.candidate) is None or learner is None:
            return attempt
        if not (attempt.entry or is_near_miss(decision, attempt.reason)):
            return attempt
        if not (attempt.reason is Reason.AUDIT or learner.wants_checks() or self.lots() < _SHARE):
            return attempt
        if attempt.opinion is not None:
            if attempt.hit and (opinion := attempt.opinion.result()):
                learner.add_check(attempt, opinion)
            return attempt
        if attempt.borderline is not None or not self._may_send(request):  # a borderline one has had its turn
            return attempt

        def label() -> Opinion | None:
            entry = attempt.entry or self._store.get(candidate.id, self._clock())
            opinion = None if entry is None else self._label(attempt, entry)
            if opinion and attempt.hit:
                learner.add_check(attempt, opinion)
            return opinion

        return replace(attempt, opinion=self._start(self._background, ("label", request.id, candidate.id), label))

    def control(self, request: Request, fresh: Entry) -> None:
        """Shows the judge some fresh answers with their own questions, to learn how often it objects without cause."""

        def check() -> None:
            if fit := self._ask_about(request, fresh):
                self.judge.add_control(fit)

        if (self.judge.controls < _FIRST_CONTROLS or self.lots() < _SHARE) and self._may_send(request):
            self._start(self._background, ("control", request.id), check)

    def _wait_for(self, attempt: Attempt, entry: Entry) -> Flow[Opinion | None]:
        def label() -> Opinion | None:
            opinion = self._label(attempt, entry)
            # The entry may have been deleted or corrected while the judge read it.
            latest = self._store.get(entry.id, self._clock(), attempt.request.query.tags)
            return opinion if latest and (latest.created, latest.answer) == (entry.created, entry.answer) else None

        # Nobody waits for a judge that has just failed. The call still goes out, and shows when it is well again.
        ailing = "judge" in self._breaker.problems()
        call = self._start(
            self._waiting, (attempt.request.id, entry.id, entry.created, attempt.request.query.tags), label
        )
        if call is None or ailing:
            return None
        yield call, self._settings.judge_deadline
        if call.done():
            return call.result()
        self._breaker.failed("judge", self._too_slow())
        return None

    def _label(self, attempt: Attempt, entry: Entry) -> Opinion | None:
        if (fit := self._ask_about(attempt.request, entry)) is None or (learner := self._models.learner) is None:
            return None
        opinion = self.judge.opinion(fit)
        self.judge.verdicts.put(attempt.request.question, entry, fit)
        learner.add_opinion(attempt, opinion)
        self._recorder.count(f"verdict.{fit.value}")
        return opinion

    def _ask_about(self, request: Request, entry: Entry) -> Fit | None:
        question, answer = request.wording, answer_text(entry)
        return self._ask(question, answer) if may_be_judged(question, answer) else None

    def _ask(self, question: str, answer: str) -> Fit | None:
        started = time.monotonic()
        fit = self.judge.ask(question, answer)
        if self._stopped:
            raise AskonceError("the cache has closed")
        # A late success must not make requests wait again.
        if not self._settings.judge_borderline or time.monotonic() - started <= self._settings.judge_deadline:
            self._breaker.worked("judge")
        return fit

    def _may_send(self, request: Request) -> bool:
        ready = self.judge.trusted and not self.judge.allowance.spent
        return ready and request.query.store and not self._breaker.paused("judge")

    def _keep_qualified(self) -> None:
        if self.judge.quiz_due and not self.judge.allowance.spent and not self._breaker.paused("judge", after=1):
            self._start(self._background, "quiz", lambda: self.judge.qualify(self._ask))

    def _start(self, pool: WorkerPool, key: Hashable, work: Callable[[], T]) -> Future[T | None] | None:
        """Joins the call with the same key, if one is under way. None if the pool is full."""

        def guarded() -> T | None:
            try:
                return work()
            except OverCap:
                pass
            except Exception as error:
                if not self._stopped:
                    self._breaker.failed("judge", error)  # even for a write to the store, which must not pause reads
            return None

        with self._lock:
            if self._stopped or key in self._calls:
                return self._calls.get(key)
            if (call := pool.submit(guarded)) is None:
                return None
            self._calls[key] = call
        call.add_done_callback(lambda _: self._calls.pop(key))
        return call

    def _too_slow(self) -> ModelError:
        return ModelError(f"no verdict within the judge_deadline of {self._settings.judge_deadline:g} s")


def _known(opinion: Opinion) -> Future[Opinion | None]:
    future = Future[Opinion | None]()
    future.set_result(opinion)
    return future
