"""Stores a miss's answer, and hands it to the learner."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from askonce._engine.attempt import Attempt
from askonce._engine.backfill import Backfill, embed_entry
from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.corrections import deferring
from askonce._engine.deadline import Deadline, GaveUp
from askonce._engine.exact import MaterialScopes, locate
from askonce._engine.learning_queue import LearningQueue
from askonce._engine.models import Models
from askonce._engine.threads import WorkerPool
from askonce._engine.waiting import Flow
from askonce._request.entry import instructions, make_entry, material_kind
from askonce._settings import Settings
from askonce._stores.interface import Store
from askonce._types.records import Embedding, Entry
from askonce._types.reply import Answer

MAX_SAVES = 256  # at once; more are not stored
MAX_LOCAL_EMBEDS = 32  # more would starve lookups of the processor, so they get their vectors later
MIN_WRITE_SECONDS = 2  # a commit may queue behind other writers, and the model call is already paid for


class Writer:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        models: Models,
        learning: LearningQueue,
        backfill: Backfill,
        material_scopes: MaterialScopes,
        breaker: CircuitBreaker,
        clock: Callable[[], float],
    ) -> None:
        self._store, self._settings, self._models = store, settings, models
        self._learning, self._backfill, self._breaker, self._clock = learning, backfill, breaker, clock
        self._material_scopes = material_scopes
        self._embedders = WorkerPool(MAX_LOCAL_EMBEDS if models.embedder.local else MAX_SAVES)
        self._writers = WorkerPool(MAX_SAVES)

    def reset(self) -> None:
        self._embedders.reset()
        self._writers.reset()

    def save(self, attempt: Attempt, answer: Answer) -> Flow[str | None]:
        """Returns why the answer was not stored, if it was not."""
        request, kind = attempt.request, material_kind(attempt.request, answer)
        entry = make_entry(request, answer, self._settings, self._clock(), kind)
        # An FAQ's answer is no fresh opinion, and neither is a second `save` of one miss.
        teaches = not attempt.answered and attempt.reason != "warm"
        if isinstance(entry, str):
            return entry
        # A tool call or a second opinion says nothing new of the prompt.
        if attempt.entry is None and (kind or not answer.exact_only) and instructions(request).strip():
            self._material_scopes.note(request.scope, kind is not None)
        entry, epoch = replace(entry, started=attempt.missed), attempt.epoch
        if entry.bytes > self._settings.max_bytes:
            return "too_large"
        if epoch is None:
            return "error"  # without it, an invalidation during the model call would go unnoticed
        try:
            entry = replace(entry, embedding=(yield from self._embed(attempt, entry)))
        except GaveUp:
            unembedded = True
        else:
            unembedded = False
        if teaches:
            self._learning.observe(attempt, entry)
        if attempt.reason == "shadow":
            return "shadow"  # a live cache would not have seen this answer

        deadline = Deadline(max(self._settings.deadline, MIN_WRITE_SECONDS), self._breaker)

        def write() -> str | None:
            with deadline.using("write"):
                placed = deferring(self._store, self._placed(attempt, entry), attempt.neighbours, self._clock())
                if placed is None:
                    return "corrected"
                if self._store.put(placed, epoch):
                    return None
                stored = self._store.get(placed.id, self._clock())
                return "superseded" if stored and stored.as_of > entry.as_of else "invalidated"

        with suppress(GaveUp):
            if refusal := (yield from deadline.run(self._writers, write)):
                return refusal
            if unembedded:
                self._backfill.add(entry.id)
            return None
        return "error"

    def _placed(self, attempt: Attempt, entry: Entry) -> Entry:
        """Another spelling may have taken the id during the model call."""
        request = attempt.request
        if entry.id != request.literal_id and (entry.exact_only or request.policy.max_wrong == 0):
            request, _ = locate(request, lambda id: self._store.get(id, self._clock()))
            if request.id != entry.id:
                entry = replace(entry, id=request.id, exact_only=True, embedding=None)
        attempt.stored_id = entry.id
        return entry

    def _embed(self, attempt: Attempt, entry: Entry) -> Flow[Embedding | None]:
        learner = self._models.learner
        if entry.exact_only or attempt.reason == "unreadable" or self._settings.max_wrong == 0:
            return None
        if learner is None or attempt.detail == "embedder" or attempt.reason == "overloaded":
            raise GaveUp("error", "embedder")  # do not make the caller wait for it twice
        deadline = Deadline(self._settings.deadline, self._breaker)

        def embed() -> Embedding | None:
            with deadline.using("embedder"):
                supplied = None if attempt.reason == "warm" else instructions(attempt.request)
                return embed_entry(entry, self._models.embedder, learner.reader, attempt.vector, supplied)

        return (yield from deadline.run(self._embedders, embed))
