"""Counts decisions and keeps their history, in memory first and in the store a moment later."""

import math
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from operator import attrgetter
from typing import Any

from askonce._learn.learner import Learner
from askonce._metrics import emf, labels, tombstones
from askonce._metrics.counters import DAY, Tally, as_stored, latency_bucket, similarity_bin, token_counts
from askonce._metrics.history import History
from askonce._metrics.labels import Labels
from askonce._metrics.status import Publisher
from askonce._metrics.telemetry import Telemetry
from askonce._process import forks
from askonce._request.attempt import Attempt, Hit
from askonce._request.entry import answer_usage, entry_usage
from askonce._request.scope import model_label
from askonce._request.usage import Usage
from askonce._settings import Settings
from askonce._stores.interface import Store
from askonce._types.reasons import NotStored, Reason
from askonce._types.records import CountKey
from askonce._types.reply import Answer, Reply

# These bound memory while the store is down.
MAX_REPEATS = 10_000
MAX_COUNTERS = 20_000  # past it, names that the store has not admitted count as "(other)"
MAX_CREDITED = 100_000  # entries waiting for their hits

_paid_for = attrgetter("id", "model", "input_tokens", "output_tokens", "cached_tokens", "tokens_estimated")
# Day, tenant, model, reason, latency bucket, similarity bin, and those fields of the entry.
_Repeat = tuple[float, str | None, str | None, Reason, int, int | None, tuple[Any, ...]]


class Recorder:
    def __init__(
        self, store: Store, settings: Settings, clock: Callable[[], float], changed: Callable[[], None]
    ) -> None:
        self._store, self._settings, self._clock, self._changed = store, settings, clock, changed
        self._telemetry, self._labels = Telemetry(settings), Labels()
        self._publisher = Publisher(store, settings, clock)
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        self._lock, self._flushing = threading.Lock(), threading.RLock()
        self._repeats: dict[_Repeat, list[float]] = {}  # how many, and their seconds
        self._new = defaultdict[CountKey, float](float)
        self._unsent = defaultdict[CountKey, float](float)
        self._hits = Counter[str]()
        self._history = History(self._store)
        self._checked: tuple[int | None, float] = None, self._clock()  # the store's epoch at the last flush, and when
        self._late: dict[str, tuple[float, int]] = {}  # by tenant, the time and epoch of the earliest miss just counted
        self.serving = False
        """Whether this process has taken requests. One that only looks at the store must not pass for the cache."""

    def count(self, name: str, tenant: str | None = None, model: str | None = None, amount: int = 1) -> None:
        self._add(tenant, model, {name: amount})

    def judge_paid(self, model: str, usage: Usage) -> None:
        self._add(None, None, token_counts("judge", model, usage))

    def bypassed(self, detail: str) -> None:
        self._add(None, None, {f"miss.bypass.{detail}": 1, "misses": 1})
        self._telemetry.bypassed(detail, self._clock())

    def decided(self, attempt: Attempt, reply: Reply) -> None:
        seconds, now = time.perf_counter() - attempt.started, self._clock()
        self.serving = True
        if reply.reason is not Reason.EXACT:
            self._telemetry.find_tracer()
            self._history.add(attempt, reply, now)
        if isinstance(hit := attempt.outcome, Hit):
            # The hot path: one cell is bumped here, and names are made at the flush.
            query, entry, similarity = attempt.request.query, hit.entry, reply.similarity
            bin = None if attempt.decision is None or similarity is None else similarity_bin(similarity)
            key = now // DAY, query.tenant, query.model, hit.reason, latency_bucket(seconds), bin, _paid_for(entry)
            with self._lock:
                cell = self._repeats.setdefault(key, [0, 0.0])
                cell[0] += 1
                cell[1] += seconds
                if len(self._repeats) > MAX_REPEATS:
                    self._name_repeats()
            self._changed()
        else:
            self._count_miss(attempt, reply)
        self._telemetry.decided(attempt, reply, seconds, now)

    def answered(self, attempt: Attempt, answer: Answer, not_stored: NotStored | None, seconds: float) -> None:
        query = attempt.request.query
        outcome = "stored" if not_stored is None else f"not_stored.{not_stored}"
        counts = {outcome: 1, f"seconds.miss.{latency_bucket(seconds)}": 1, "elapsed.miss": seconds}
        if not_stored is not NotStored.INVALID and (usage := answer_usage(query, answer)).total:
            counts |= {"metered": 1, **token_counts("miss", model_label(answer.model) or query.model, usage)}
        self._add(query.tenant, query.model, counts)
        self._note_late(attempt)

    def judged(self, attempt: Attempt, *, agreed: bool) -> None:
        query = attempt.request.query
        self.count(f"{attempt.reason}.{attempt.detail}.{'right' if agreed else 'wrong'}", query.tenant, query.model)
        self._note_late(attempt)

    def reported(self) -> None:
        """The learner has a new report, which is published even if traffic has stopped."""
        if self.serving:
            self._changed()

    @contextmanager
    def pending(self) -> Iterator[dict[CountKey, float]]:
        """What the store does not have yet. None of it gets there within the block, so nothing is read twice."""
        with self._flushing:
            self._gather()
            yield as_stored(self._unsent.items())

    def flush(self) -> None:
        self._telemetry.find_tracer()
        with self._flushing:
            with self._lock:
                now, late, self._late = self._clock(), self._late, {}
            self._gather()
            counts: dict[CountKey, float] = {}
            if self._unsent:
                self._labels = known = self._labels.admitting(self._store, self._unsent)
                counts = as_stored((known.bound(key), amount) for key, amount in self._unsent.items())
                self._store.add_counts(counts)
                self._unsent.clear()
            self._follow_erasures({key.tenant for key in counts} - {"", labels.OTHER}, late, now)
            with self._lock:
                hits = self._hits.copy()
            if hits:
                self._store.add_hits(hits)
                with self._lock:
                    self._hits -= hits
            self._history.flush()

    def publish(self, embedder: str, learner: Learner | None) -> None:
        """Describe the running cache in the store, for the commands."""
        if self.serving and learner is not None:
            self._publisher.publish(embedder, learner.report())
        elif self.serving:
            self._publisher.publish(None, None)

    def erased(self) -> None:
        """This process has flushed and then erased a tenant, so what it counts from now on is new."""
        with self._flushing:
            self._labels, self._checked = Labels(), (None, math.nextafter(self._clock(), math.inf))

    def _note_late(self, attempt: Attempt) -> None:
        tenant = attempt.request.query.tenant
        if tenant and attempt.missed is not None and attempt.epoch is not None:
            began = attempt.missed, attempt.epoch
            with self._lock:
                self._late[tenant] = min(began, self._late.get(tenant, began))
            self._changed()

    def _follow_erasures(self, tenants: set[str], late: Mapping[str, tuple[float, int]], now: float) -> None:
        """A tenant may have been erased while its counts were waiting here, or while its model call ran."""
        seen, since = self._checked
        epoch = self._store.epoch() if tenants or late else seen
        suspects = dict.fromkeys(tenants, since) if epoch and epoch != seen else {}
        suspects |= {tenant: min(missed, since) for tenant, (missed, then) in late.items() if then != epoch}
        for tenant, start in suspects.items():
            if tombstones.erased_since(self._store, tenant, start):
                labels.erase(self._store, tenant)
                self._labels = Labels()
        self._checked = epoch, max(now, since)

    def _gather(self) -> None:
        with self._lock:
            self._name_repeats()
            new, self._new = self._new, defaultdict(float)
        for key, amount in new.items():
            self._bump(self._unsent, key, amount)
        if new and self._settings.emf:
            emf.emit(Tally(new.items()), self._settings.namespace, self._clock())

    def _count_miss(self, attempt: Attempt, reply: Reply) -> None:
        query, entry = attempt.request.query, attempt.entry
        counts: dict[str, float] = {f"miss.{reply.reason}.{reply.detail or ''}": 1, "misses": 1}
        if attempt.decision is not None and reply.similarity is not None:
            counts[f"similarity.{'hit' if entry else 'miss'}.{similarity_bin(reply.similarity)}"] = 1
        if entry is not None:
            counts |= token_counts(reply.reason, entry.model, entry_usage(entry))
            if reply.reason != Reason.AUDIT:
                with self._lock:
                    self._credit(entry.id, 1)
        self._add(query.tenant, query.model, counts)

    def _name_repeats(self) -> None:
        for (day, tenant, model, reason, bucket, bin, served), (hits, seconds) in self._repeats.items():
            id, paid, input, output, cached, estimated = served
            usage = Usage(input, output, cached, estimated=estimated)
            counts = {f"hit.{reason}": hits, f"seconds.hit.{bucket}": hits, "elapsed.hit": seconds}
            if bin is not None:
                counts[f"similarity.hit.{bin}"] = hits
            self._merge(day, tenant, model, counts | token_counts("hit", paid, usage, hits))
            self._credit(id, int(hits))
        self._repeats.clear()

    def _add(self, tenant: str | None, model: str | None, counts: Mapping[str, float]) -> None:
        day = self._clock() // DAY
        with self._lock:
            self._merge(day, tenant, model, counts)
        self._changed()

    def _merge(self, day: float, tenant: str | None, model: str | None, counts: Mapping[str, float]) -> None:
        owner = int(day), tenant or "", model or ""
        for name, amount in counts.items():
            if amount:
                self._bump(self._new, CountKey(*owner, name), amount)

    def _bump(self, counters: defaultdict[CountKey, float], key: CountKey, amount: float) -> None:
        counters[key if len(counters) < MAX_COUNTERS or key in counters else self._labels.bound(key)] += amount

    def _credit(self, id: str, hits: int) -> None:
        if len(self._hits) < MAX_CREDITED or id in self._hits:
            self._hits[id] += hits
