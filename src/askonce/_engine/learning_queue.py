"""Carries evidence to the learner, off the request's path: fresh answers and audits."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import nullcontext

from askonce._engine.candidates import differences
from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.corrections import delete_outdated
from askonce._engine.judging import CustomJudge
from askonce._engine.models import Models
from askonce._engine.second_opinion import SecondOpinion
from askonce._learn.learner import Learner, WrongRate
from askonce._metrics.recorder import Recorder
from askonce._process import forks
from askonce._process.threads import BackgroundTask
from askonce._request.attempt import Attempt
from askonce._shapes.grounding import sightings
from askonce._stores.interface import Store
from askonce._types.records import Entry

MAX_BACKLOG = 2_000  # observations; the oldest go if the judge cannot keep up
SYNC_OBSERVATIONS = 25
SYNC_SECONDS = 1
OPINION_SECONDS = 0.25  # that an audit waits for the model judge, which has had the whole model call to reply


class LearningQueue:
    def __init__(
        self,
        store: Store,
        models: Models,
        judge: CustomJudge | None,
        opinions: SecondOpinion | None,
        recorder: Recorder,
        breaker: CircuitBreaker,
        clock: Callable[[], float],
    ) -> None:
        self._store, self._models, self._recorder = store, models, recorder
        self._judge, self._opinions, self._breaker, self._clock = judge, opinions, breaker, clock
        self._backlog = deque[tuple[Attempt, Entry]](maxlen=MAX_BACKLOG)
        self._unsynced, self._synced = 0, time.monotonic()
        self._report: WrongRate | None = None
        self.task = BackgroundTask(self._work, SYNC_SECONDS)
        forks.in_child(self._leave_to_parent)

    def _leave_to_parent(self) -> None:
        self._backlog.clear()

    def observe(self, attempt: Attempt, fresh: Entry) -> None:
        request, learner = attempt.request, self._models.learner
        if learner is not None and request.inputs:
            learner.common.note(sightings(request.inputs), request.query.askers or request.question)
        if fresh.embedding is not None:
            self._backlog.append((attempt, fresh))
            self.task.request(hurry=True)
            if self._opinions:
                self._opinions.control(attempt.request, fresh)

    def flush(self) -> None:
        with self._judge.hurried() if self._judge else nullcontext(), self.task.busy:
            self._synced = float("-inf")
            self.task.request()  # even an idle replica has the others' lessons to read
            self.task.run()

    def drain(self) -> None:
        while self._backlog and (learner := self._models.learner) is not None:
            with self._breaker.guarding("learning"):
                self._learn(learner, *self._backlog.popleft())
            self._unsynced += 1
            if self._unsynced >= SYNC_OBSERVATIONS:
                self._sync(learner)

    def _work(self) -> None:
        learner = self._models.learner
        if learner is None:
            return
        self.drain()
        if time.monotonic() - self._synced >= SYNC_SECONDS:
            self._sync(learner)
        else:
            self.task.request()

    def _sync(self, learner: Learner) -> None:
        self._unsynced, self._synced = 0, time.monotonic()
        with self._breaker.guarding("learning"):
            learner.sync()
            if (report := learner.report()) != self._report:
                self._report = report
                self._recorder.reported()

    def _learn(self, learner: Learner, attempt: Attempt, fresh: Entry) -> None:
        opinion = None
        if attempt.opinion and wait([attempt.opinion], OPINION_SECONDS if attempt.entry else 0).done:
            opinion = attempt.opinion.result()
        lesson = learner.observe(attempt.request, attempt.decision, attempt.entry, fresh, opinion)
        if attempt.entry is not None and lesson.agreed is not None:
            self._recorder.judged(attempt, agreed=lesson.agreed)
            if differing := differences(attempt.request, attempt.entry):
                learner.observe_sharing(attempt.entry, fresh, differing, lesson.agreed)
        for id in lesson.outdated:
            if id != fresh.id:  # that one has just been replaced
                self._recorder.count(
                    "outdated", fresh.tenant, fresh.model, delete_outdated(self._store, id, self._clock())
                )
