"""Preloads an FAQ. Each wording is committed by itself, so a second run goes on where the first stopped."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from askonce._engine.engine import Engine
from askonce._files.faq import FaqQuestion, Topic
from askonce._request.attempt import Attempt
from askonce._request.entry import prose, stored_answer
from askonce._tools.rehearsal import require_health
from askonce._tools.scopes import Scope
from askonce._types.labels import ScopeLabels
from askonce._types.reasons import Reason
from askonce._types.records import Entry, Filter
from askonce._types.reply import Answer

Generate = Callable[[str, ScopeLabels], Answer | str]
"""The model's answer to a question, or why it gave none that can be kept."""
_Said = tuple[str, frozenset[str], str]  # an answer's scope, tags and text


@dataclass(frozen=True, slots=True)
class Refused:
    line: int
    wording: int  # its place on that line, from 1; the text itself may hold a secret
    reason: str


@dataclass(slots=True)
class Warmed:
    stored: int = 0
    already_stored: int = 0
    removed: int = 0
    model_calls: int = 0
    not_stored: list[Refused] = field(default_factory=list)


class Warming:
    def __init__(
        self, engine: Engine, scope: Scope, generate: Generate | None, tags: tuple[str, ...], refresh: bool
    ) -> None:
        self._engine, self._scope, self._generate, self._tags, self._refresh = engine, scope, generate, tags, refresh
        self._result = Warmed()
        self._replaced, self._current = set[_Said](), set[str]()

    def run(self, topics: Iterable[Topic]) -> Warmed:
        try:
            for topic in topics:
                self._warm(topic)
        finally:  # a resumed run would not know what this one has replaced
            self._remove_replaced()
        return self._result

    def _remove_replaced(self) -> None:
        """A wording that has left the file would otherwise go on serving the old answer."""
        entries = self._engine.store.scan() if self._replaced else ()
        ids = [entry.id for entry in entries if entry.id not in self._current and _said(entry) in self._replaced]
        self._result.removed = sum(self._engine.invalidate(Filter(id=id)) for id in ids)

    def _warm(self, topic: Topic) -> None:
        answer = self._known_answer(topic)

        def answer_to(question: str) -> Answer:
            nonlocal answer
            if answer is None and self._generate is not None:
                self._result.model_calls += 1
                answer = self._generate(question, topic.labels)
            return self._scope.served(answer, question, topic.labels) if isinstance(answer, Answer) else _NONE

        places = Counter[int]()
        for wording in topic.wordings:
            places[wording.line] += 1
            refused = partial(Refused, wording.line, places[wording.line])
            attempt = self._find(topic, wording)
            if isinstance(answer, Answer) and self._is_current(attempt, answer):
                self._result.already_stored += 1
                self._current.add(attempt.request.id)
                continue
            old = _said(attempt.entry) if attempt.entry is not None and attempt.reason == Reason.EXACT else None
            reason = self._engine.preload(attempt, partial(answer_to, wording.question))
            require_health(self._engine)
            if reason is None:
                self._result.stored += 1
                self._current.add(attempt.request.id)
                if old and isinstance(answer, Answer) and old[2] != prose(answer):
                    self._replaced.add(old)
            elif kept_out := attempt.request.kept_out:
                self._result.not_stored.append(refused(": ".join(kept_out)))
            else:
                self._result.not_stored.append(refused(answer if isinstance(answer, str) else reason))

    def _known_answer(self, topic: Topic) -> Answer | str | None:
        """The file's, or else the one that an earlier run got from the model."""
        if topic.answer is not None:
            return Answer(topic.answer)
        attempts = (self._find(topic, wording) for wording in (() if self._refresh else topic.wordings))
        for attempt in attempts:
            entry = attempt.entry if attempt.reason == Reason.EXACT else None
            # One that is exact-only by its answer, as a tool call is, belongs to its own wording.
            if entry and (attempt.request.exact_only or not entry.exact_only):
                return stored_answer(entry)
        return None

    def _find(self, topic: Topic, wording: FaqQuestion) -> Attempt:
        query = self._scope.query(wording.question, topic.labels)
        ttl = query.ttl if wording.ttl is None else wording.ttl
        return self._engine.explain(replace(query, tags=(*query.tags, *self._tags, *wording.tags), ttl=ttl))

    def _is_current(self, attempt: Attempt, answer: Answer) -> bool:
        entry = attempt.entry
        if self._refresh or entry is None or attempt.reason != Reason.EXACT:
            return False
        return prose(stored_answer(entry)) == prose(answer) and set(attempt.request.query.tags) <= set(entry.tags)


def _said(entry: Entry) -> _Said:
    return entry.scope, frozenset(entry.tags), prose(stored_answer(entry))


_NONE = Answer(None, store=False)
