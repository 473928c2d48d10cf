"""People's verdicts on replies, from an application or from the review queue."""

from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum

from askonce._engine.answers import near_wordings
from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.erasing import Eraser
from askonce._engine.models import Models
from askonce._errors import ConfigError, StoreError
from askonce._metrics import reports
from askonce._metrics.recorder import Recorder
from askonce._process.threads import BackgroundTask
from askonce._stores.interface import MAX_EVENTS, Store
from askonce._types.labels import split_reply_id
from askonce._types.records import Event


class Judgement(StrEnum):
    RIGHT = "right"
    WRONG_MATCH = "match"  # the answer is to another question, for which it stays
    WRONG_ANSWER = "answer"  # the answer is wrong for its own question too

    @classmethod
    def wrong(cls, cause: object) -> "Judgement":
        if cause not in (cls.WRONG_MATCH, cls.WRONG_ANSWER):
            raise ConfigError("cause must be match or answer")
        return cls(str(cause))

    @classmethod
    def of(cls, review: Event) -> "Judgement":
        if review.data.get("wrong_answer"):
            return cls.WRONG_ANSWER
        return cls.RIGHT if review.data["right"] else cls.WRONG_MATCH

    @property
    def matched(self) -> bool:
        """Whether the two questions mean the same, which is all that the wrong-hit rate and the learner ask."""
        return self is not Judgement.WRONG_MATCH


class Feedback:
    def __init__(
        self,
        store: Store,
        models: Models,
        recorder: Recorder,
        eraser: Eraser,
        learning: BackgroundTask,
        breaker: CircuitBreaker,
        clock: Callable[[], float],
    ) -> None:
        self._store, self._models, self._recorder, self._eraser = store, models, recorder, eraser
        self._learning, self._breaker, self._clock = learning, breaker, clock

    def give(self, reply_id: str, judgement: Judgement) -> None:
        """A later judgement on the same reply takes the place of an earlier one."""
        entry_id, asked_id = split_reply_id(reply_id)
        with suppress(StoreError):
            self._recorder.flush()
        if judgement is Judgement.RIGHT:
            reports.withdraw(self._store, reply_id)
        elif entry_id == asked_id:  # a question cannot be a wrong match for itself
            self._delete_answer(reply_id)
        else:
            reports.bar(self._store, reply_id, self._clock())
            if judgement is Judgement.WRONG_ANSWER:
                self._delete_answer(entry_id)
        if entry_id != asked_id:
            self._record(reply_id, judgement)

    def _delete_answer(self, id: str) -> None:
        now = self._clock()
        entry = self._store.get(id, now)
        if entry is None:
            self._eraser.delete([id])  # it may still be on its way to the store
        elif not entry.corrects:  # the report may be of the answer that an operator has since corrected
            reports.bar(self._store, id, now)  # a neighbour may say the same in other words
            self._eraser.delete(each.id for each in near_wordings(self._store, entry, now) if not each.corrects)

    def _record(self, reply_id: str, judgement: Judgement) -> None:
        events = self._store.events(MAX_EVENTS, reply_id)
        hit = next((event for event in events if event.kind == "hit"), None)
        earlier = next((Judgement.of(event) for event in events if event.kind == "review"), None)
        if hit is None or earlier is judgement:
            return
        data = {"right": judgement.matched, "wrong_answer": judgement is Judgement.WRONG_ANSWER}
        self._store.add_events([Event(reply_id, self._clock(), "review", hit.tenant, hit.user, data)])
        if earlier is not None and earlier.matched == judgement.matched:
            return
        model = hit.data.get("model")
        self._recorder.count("reported.right" if judgement.matched else "reported.wrong", hit.tenant, model)
        if earlier is not None:  # counters only rise
            self._recorder.count("withdrawn.right" if earlier.matched else "withdrawn.wrong", hit.tenant, model)
        learner = self._models.learner
        if learner is not None and hit.data.get("signals") and self._models.embeds_as(hit.data.get("embedder")):
            with self._learning.busy, self._breaker.guarding("learning"):
                learner.feedback(hit.data["signals"], hit.data["scope"], judgement.matched)
            self._learning.request()
