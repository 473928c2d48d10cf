"""Counts decisions and keeps their history, in memory first and in the store a moment later."""

import threading
import time
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Callable

from askonce._engine.attempt import Attempt
from askonce._request.entry import answer_text
from askonce._request.labels import reply_id
from askonce._request.reply import Answer, Reply
from askonce._request.scope import digest
from askonce._settings import Settings
from askonce._stores.interface import MAX_EVENTS, Store
from askonce._stores.records import ALL_TIME, CountKey, Event

LATENCY_BOUNDS = tuple(0.000025 * 2 ** (step / 2) for step in range(46))  # 25 µs to 148 s
EXCERPT = 1_000  # characters of an answer that history keeps


class Recorder:
    def __init__(
        self, store: Store, settings: Settings, clock: Callable[[], float], changed: Callable[[], None]
    ) -> None:
        self._store, self._settings, self._clock, self._changed = store, settings, clock, changed
        self.reset()

    def reset(self) -> None:
        self._lock, self._flushing = threading.Lock(), threading.Lock()
        self._counts = Counter[tuple[int, str, str, str]]()
        self._hits = Counter[str]()
        self._events = deque[Event](maxlen=MAX_EVENTS)

    def count(self, name: str, tenant: str | None = None, model: str | None = None, amount: int = 1) -> None:
        self._add(tenant, model, {name: amount})

    def bypassed(self, detail: str) -> None:
        self.count(f"miss.bypass.{detail}")

    def decided(self, attempt: Attempt, reply: Reply) -> None:
        query, entry = attempt.request.query, attempt.entry
        outcome = f"hit.{reply.reason}" if reply.hit else f"miss.{reply.reason}.{reply.detail or ''}"
        counts = {outcome: 1}
        if reply.hit:
            counts[f"seconds.hit.{bisect_left(LATENCY_BOUNDS, time.perf_counter() - attempt.started)}"] = 1
        if entry is not None and reply.reason != "audit":
            saving = "saved" if reply.hit else "would_save"
            counts[f"{saving}.input_tokens"], counts[f"{saving}.output_tokens"] = (
                entry.input_tokens,
                entry.output_tokens,
            )
            with self._lock:
                self._hits[entry.id] += 1
        if attempt.decision is not None and reply.similarity is not None:
            counts[f"similarity.{'hit' if entry else 'miss'}.{max(int(reply.similarity * 50), 0)}"] = 1
        self._add(query.tenant, query.model or (entry.model if entry else None), counts)
        if attempt.request.kept_out is None and (entry is None or attempt.decision is not None):
            self._events.append(self._event(attempt, reply))

    def answered(self, attempt: Attempt, answer: Answer, not_stored: str | None, seconds: float) -> None:
        query = attempt.request.query
        outcome = "stored" if not_stored is None else f"not_stored.{not_stored}"
        self._add(query.tenant, query.model, {outcome: 1, f"seconds.miss.{bisect_left(LATENCY_BOUNDS, seconds)}": 1})

    def judged(self, attempt: Attempt, *, agreed: bool) -> None:
        query = attempt.request.query
        self.count(f"{attempt.reason}.{attempt.detail}.{'right' if agreed else 'wrong'}", query.tenant, query.model)

    def pending(self) -> dict[CountKey, float]:
        """What the store does not have yet."""
        with self._lock:
            return _by_day_and_in_all(self._counts)

    def flush(self) -> None:
        with self._flushing:
            with self._lock:
                counts, hits, events = self._counts.copy(), self._hits.copy(), list(self._events.copy())
            if counts:
                self._store.add_counts(_by_day_and_in_all(counts))
                with self._lock:
                    self._counts -= counts
            if hits:
                self._store.add_hits(hits)
                with self._lock:
                    self._hits -= hits
            if events:
                self._store.add_events(events)
                for _ in events:
                    self._events.popleft()

    def _add(self, tenant: str | None, model: str | None, counts: dict[str, int]) -> None:
        day = int(self._clock() // 86400)
        with self._lock:
            for name, amount in counts.items():
                self._counts[day, tenant or "", model or "", name] += amount
        self._changed()

    def _event(self, attempt: Attempt, reply: Reply) -> Event:
        request, entry, decision = attempt.request, attempt.entry, attempt.decision
        query = request.query
        data = {
            "reason": reply.reason,
            "detail": reply.detail,
            "similarity": reply.similarity,
            "scope": request.scope,
            "asked": digest(request.question),
            "model": query.model,
            "risk": decision and decision.risk,
        }
        if entry is None or decision is None:
            return Event(reply.id, self._clock(), "miss", query.tenant, query.user, data)
        served = {
            "question": request.question,
            "matched": entry.question,
            "answer": answer_text(entry)[:EXCERPT],
            "signals": decision.signals,
            "embedder": entry.embedding and entry.embedding.embedder,
        }
        return Event(reply_id(entry.id, request.id), self._clock(), "hit", query.tenant, query.user, data | served)


def _by_day_and_in_all(counts: Counter[tuple[int, str, str, str]]) -> dict[CountKey, float]:
    both: dict[CountKey, float] = {}
    for (day, *labels), amount in counts.items():
        for key in (CountKey(day, *labels), CountKey(ALL_TIME, *labels)):
            both[key] = both.get(key, 0) + amount
    return both
