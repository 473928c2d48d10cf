"""Stores a miss's answer, and hands it to the learner."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from askonce._engine.backfill import Backfill, embed_entry
from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.corrections import deferring
from askonce._engine.deadline import Deadline, GaveUp
from askonce._engine.exact import MaterialScopes, locate
from askonce._engine.learning_queue import LearningQueue
from askonce._engine.models import Models
from askonce._engine.waiting import Flow
from askonce._models.multilingual_encoder import loaded_encoder
from askonce._process.threads import WorkerPool
from askonce._request.attempt import Attempt
from askonce._request.entry import answer_text, grounding, instructions, make_entry, material_kind, proves_material
from askonce._request.material import Material
from askonce._screen import UNSCREENED_SECONDS, longest_lifetime, needs_encoder, passes_with_encoder
from askonce._settings import Settings
from askonce._shapes.turns import greeting_languages
from askonce._stores.interface import Store
from askonce._types.reasons import NotStored, Reason
from askonce._types.records import Entry
from askonce._types.reply import Answer

MAX_SAVES = 256  # at once; more are not stored
MAX_LOCAL_EMBEDS = 32  # more would starve lookups of the processor, so they get their vectors later
MIN_WRITE_SECONDS = 2  # a commit may queue behind other writers, and the model call is already paid for


@dataclass(frozen=True, slots=True)
class Saved:
    id: str  # of the entry that the answer was written to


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

    def save(self, attempt: Attempt, answer: Answer, *, learn: bool) -> Flow[Saved | NotStored]:
        """`learn` says that the answer is a fresh one from the model, and so is evidence."""
        request, kind = attempt.request, material_kind(attempt.request, answer)
        entry = make_entry(request, answer, self._settings, self._clock(), kind)
        if isinstance(entry, NotStored):
            return entry
        # Note whether this prompt labels or restates its input. A tool call or an audit cannot show that,
        # and nor can a greeting, which any chat returns in kind.
        telling = (kind or not answer.exact_only) and not greeting_languages(
            request.question, assistant=False, prompt=""
        )
        if attempt.entry is None and telling and instructions(request).strip():
            self._material_scopes.note(request.scope, kind is not None)
        entry, epoch = self._vouched(attempt, replace(entry, started=attempt.missed), kind), attempt.epoch
        if isinstance(entry, NotStored):
            return entry
        if entry.bytes > self._settings.max_bytes:
            return NotStored.TOO_LARGE
        if epoch is None:
            return NotStored.ERROR  # without it, an invalidation during the model call would go unnoticed
        try:
            entry = yield from self._embed(attempt, entry, answer)
        except GaveUp:
            unembedded = True
        else:
            unembedded = False
        if learn:
            self._learning.observe(attempt, entry)
        if attempt.reason is Reason.SHADOW:
            return NotStored.SHADOW  # a live cache would not have seen this answer

        deadline = Deadline(max(self._settings.deadline, MIN_WRITE_SECONDS), self._breaker)

        def write() -> Saved | NotStored:
            with deadline.using("write"):
                placed = deferring(self._store, self._placed(attempt, entry), attempt.neighbours, self._clock())
                if placed is None:
                    return NotStored.CORRECTED
                if self._store.put(placed, epoch):
                    return Saved(placed.id)
                stored = self._store.get(placed.id, self._clock())
                return NotStored.SUPERSEDED if stored and stored.as_of > entry.as_of else NotStored.INVALIDATED

        try:
            result = yield from deadline.run(self._writers, write)
        except GaveUp:
            return NotStored.ERROR
        if unembedded and isinstance(result, Saved):
            self._backfill.add(entry.id)
        return result

    def _vouched(self, attempt: Attempt, entry: Entry, kind: Material | None) -> Entry | NotStored:
        """What users share is kept only briefly where the screen could not read it.

        If something unseen may have shaped the answer, it also waits for the screen before it is served.
        """
        request, settings = attempt.request, self._settings
        if not settings.screen or settings.any_language or entry.user is not None or attempt.reason is Reason.WARM:
            return entry
        question, text = request.wording or request.query.question, answer_text(entry)
        longest = (
            None if proves_material(kind) else longest_lifetime(question, loading=attempt.reason is Reason.LOADING)
        )
        # The translation of an English message says no more than that message, which the screen has read.
        if not request.query.transparent and needs_encoder(question, "" if kind is Material.RESTATEMENT else text):
            if loaded_encoder() is None:
                entry, longest = replace(entry, unscreened=True), UNSCREENED_SECONDS
                if settings.max_wrong > 0:
                    self._models.languages.start()
            elif not passes_with_encoder(question, text):  # it may have loaded since the question was screened
                return NotStored.SCREEN
        if longest is None:
            return entry
        return replace(entry, expires=min(entry.expires or math.inf, entry.created + longest))

    def _placed(self, attempt: Attempt, entry: Entry) -> Entry:
        """Another spelling may have taken the id during the model call."""
        request = attempt.request
        if entry.id != request.literal_id and (entry.exact_only or request.policy.max_wrong == 0):
            request, _ = locate(replace(request, word_for_word=None), lambda id: self._store.get(id, self._clock()))
            if request.id != entry.id:
                entry = replace(entry, id=request.id, exact_only=True, embedding=None)
        return entry

    def _embed(self, attempt: Attempt, entry: Entry, answer: Answer) -> Flow[Entry]:
        """The entry with its embedding, and needing only the passages that its answer drew on."""
        matcher, learner = self._models.matcher, self._models.learner
        if entry.exact_only or attempt.reason is Reason.UNREADABLE or self._settings.max_wrong == 0:
            return entry
        if matcher is None or attempt.detail == "embedder" or attempt.reason is Reason.OVERLOADED:
            raise GaveUp(Reason.ERROR, "embedder")  # do not make the caller wait for it twice
        unread = entry.unscreened or (matcher.reader.encoder(entry.question) is None and attempt.vector is None)
        if unread and self._models.languages.loading:
            raise GaveUp(Reason.LOADING)
        deadline = Deadline(self._settings.deadline, self._breaker)

        def embed() -> Entry:
            with deadline.using("embedder"):
                supplied = None if attempt.reason is Reason.WARM else instructions(attempt.request)
                embedding = embed_entry(entry, matcher.reader, attempt.vector, supplied)
                if learner is None or not attempt.request.inputs:
                    return replace(entry, embedding=embedding)
                drawn = grounding(attempt.request, answer, matcher.reader.encode, learner.common)
                return replace(entry, embedding=embedding, needs=drawn.needs, may_need=drawn.may_need)

        return (yield from deadline.run(self._embedders, embed))
