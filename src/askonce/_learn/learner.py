"""Decides with what has been learned, and learns from fresh answers."""

import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from askonce._decide.decide import CLOSE, FAR, Bearings, decide
from askonce._decide.gist import Gist, unpack, vectors
from askonce._decide.outcome import Decision, Entails, Policy
from askonce._learn.audits import FREE_HITS, WrongRate, is_due
from askonce._learn.judge import Comparison, Judge, compare
from askonce._learn.ledger import Ledger
from askonce._learn.record import Label, Record, Totals
from askonce._learn.regression import inputs
from askonce._learn.stock import StockFinder
from askonce._learn.summary import Summariser
from askonce._models.interface import Embedder
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._request.entry import answer_text
from askonce._stores.interface import Store
from askonce._stores.records import Embedding, Entry, Neighbour, Vector

__all__ = ["Judge", "Learner", "Lesson", "Observation", "WrongRate"]

T = TypeVar("T")

_MAX_PENDING = 20_000
_REPEAT = 0.15  # the distance within which two questions are very likely one
_SURPRISING = 0.2  # a risk below which a different answer may mean that the answer has changed
_NARROW = 0.2  # the spread until it has been measured: a small one makes every neighbour look far
_STRIKES = 3
_MAX_OUTDATED = 200


@dataclass(frozen=True, slots=True)
class Observation:
    """A fresh answer, with what the lookup before it had found."""

    question: str
    scope: str
    text: str
    embedding: Embedding
    decision: Decision | None
    neighbours: Sequence[Neighbour]
    served: Entry | None  # the hit that was held back, in an audit or in shadow mode
    policy: Policy


@dataclass(frozen=True, slots=True)
class Lesson:
    agreed: bool | None = None
    outdated: list[str] = field(default_factory=list)


class Learner:
    """`decide`, `note`, `audits` and `gist` are for any thread, and never touch the store. The rest take turns."""

    def __init__(self, store: Store, embedder: Embedder, judge: Judge | None, clock: Callable[[], float]) -> None:
        self._store, self._embedder, self._judge, self._clock = store, embedder, judge, clock
        self._summariser, self._stock = Summariser(embedder), StockFinder()
        self._ledger = Ledger(store, embedder.name)
        self._turns = itertools.count(1), itertools.count(1)
        self._hits = deque[None](maxlen=_MAX_PENDING)
        self._risks = deque[tuple[str, float]](maxlen=_MAX_PENDING)
        self._labels = deque[tuple[str, Label]](maxlen=_MAX_PENDING)
        self._changes = deque[tuple[str, Callable[[Record], None]]](maxlen=_MAX_PENDING)
        self._totals = deque[Callable[[Totals], None]](maxlen=_MAX_PENDING)
        self._presumed = Totals().presumed()
        self._started = False

    def decide(
        self,
        question: str,
        scope: str,
        vector: Vector,
        neighbours: Sequence[Neighbour],
        policy: Policy,
        entails: Entails | None,
    ) -> Decision:
        embedder = self._embedder
        bearings = Bearings(embedder.name == OnnxEmbedder.name, embedder.multilingual, self._spread(), self._presumed)
        return decide(question, neighbours, policy, self._ledger.rule(scope), bearings, entails)

    def note(self, decision: Decision, scope: str) -> None:
        """Count a request that a large enough budget would have served."""
        backed = len(decision.supporters) > 1 and decision.reason in ("risky", "verifier")
        if decision.risk is not None and (decision.serves or (backed and decision.detail != "changed")):
            self._risks.append((scope, decision.risk))

    def audits(self, decision: Decision | None) -> bool:
        """Whether this hit goes to the model after all. An exact hit has no decision."""
        totals = self._ledger.totals
        self._hits.append(None)
        due = is_due(next(self._turns[decision is None]), decision is None, totals.audits.audits)
        return due and totals.hits + len(self._hits) > FREE_HITS

    def gist(self, question: str, text: str) -> bytes:
        return self._summariser.gist(question, text)

    def agrees(self, question: str, fresh_text: str, served: Entry) -> bool | None:
        """The judge's verdict on a hit. Changes nothing."""
        stored = [unpack(self.gist(served.question, answer_text(served)))]
        if (embedding := served.embedding) is not None and embedding.embedder == self._embedder.name:
            stored += [unpack(neighbour.gist) for neighbour in self._alike(served.scope, embedding, 24)]
        comparison = compare(unpack(self.gist(question, fresh_text)), stored, self._ledger.rule(served.scope).yardstick)
        return self._verdict(question, fresh_text, served, comparison)

    def observe(self, seen: Observation) -> Lesson:
        if not seen.neighbours and seen.served is None:
            return Lesson()
        fresh = unpack(seen.embedding.gist)
        if seen.decision is None:
            return self._observe_repeat(seen, fresh)
        decision, scope = seen.decision, seen.scope
        if decision.candidate is None:
            return Lesson()
        yardstick = self._ledger.rule(scope).yardstick
        matches = self._matching(scope, fresh, seen.neighbours)
        if not fresh.blank:
            self._change(scope, lambda record: record.calibration.add_answer(vectors([fresh])[0], len(matches)))
            stock = self._stock.find(scope, seen.embedding.vector, fresh, yardstick, self._spread())
            if stock is not None:
                self._change(scope, lambda record: record.calibration.add_stock(stock))
                self.sync()

        distance = (1 - decision.candidate.similarity) / self._spread()
        comparison = compare(fresh, [unpack(supporter.gist) for supporter in decision.supporters], yardstick)
        stored = seen.served
        if stored is None and self._judge is not None and decision.reason != "guard" and distance <= FAR:
            stored = self._store.get(decision.candidate.id, self._clock())
        agreed = self._verdict(seen.question, seen.text, stored, comparison)
        if agreed is None or decision.reason == "guard":
            return Lesson()
        if comparison is not None and (decision.serves or distance < _REPEAT):
            self._change(scope, lambda record: record.calibration.add_repeat(comparison))
        if decision.signals is not None:
            self._labels.append((scope, Label(inputs(decision.signals), agreed, distance <= CLOSE)))
        if seen.served is not None:
            self._change(scope, lambda record: record.add_audit(agreed, seen.policy.max_wrong))
            self._totals.append(lambda totals: totals.audits.add(agreed))
            if decision.detail == "prior" and self._ledger.rule(scope).experience < 0.5:
                self._totals.append(lambda totals: totals.vouched.add(agreed))
        return Lesson(agreed, self._follow_change(seen, decision, agreed, matches))

    def feedback(self, signals: dict[str, Any], scope: str, right: bool) -> None:
        self._labels.append((scope, Label(inputs(signals), right, True)))

    def sync(self) -> None:
        """Refit to what was observed since the last call, and exchange it with the other replicas."""
        risks, labels, changes = (_by_scope(queue) for queue in (self._risks, self._labels, self._changes))
        totals, hits, now = list(_drain(self._totals)), len(self._hits), self._clock()
        spread = 0.0 if self._ledger.totals.spread else self._summariser.spread

        def count(totals: Totals) -> None:
            totals.hits += hits
            totals.spread = totals.spread or spread or 0.0

        def change_of(scope: str) -> Callable[[Record], None]:
            def change(record: Record) -> None:
                for each in changes[scope]:
                    each(record)
                if labels[scope]:
                    record.learn(labels[scope])
                if risks[scope]:
                    record.add_demand(risks[scope])
                record.used = now

            return change

        scopes = {*labels, *changes, *(scope for scope in risks if self._ledger.record(scope).labels)}
        self._ledger.update({scope: change_of(scope) for scope in scopes}, totals + [count] * bool(hits or spread))
        for _ in range(hits):
            self._hits.pop()
        self._presumed = self._ledger.totals.presumed()
        if not self._started:  # or short-lived processes would all skip the same first turns
            self._started, turn = True, self._ledger.totals.hits + 1
            self._turns = itertools.count(turn), itertools.count(turn)

    def report(self) -> WrongRate:
        return self._ledger.totals.audits.report(self._ledger.tightened())

    def _spread(self) -> float:
        return self._ledger.totals.spread or self._summariser.spread or _NARROW

    def _change(self, scope: str, change: Callable[[Record], None]) -> None:
        self._changes.append((scope, change))

    def _verdict(self, question: str, text: str, stored: Entry | None, comparison: Comparison | None) -> bool | None:
        if self._judge is not None and stored is not None:
            verdict = self._judge(question, text, answer_text(stored))
            if verdict is not None:
                return bool(verdict)
        return None if comparison is None else comparison.agreed

    def _matching(self, scope: str, gist: Gist, neighbours: Sequence[Neighbour]) -> list[Neighbour]:
        yardstick, gists = self._ledger.rule(scope).yardstick, [unpack(neighbour.gist) for neighbour in neighbours]
        rows = yardstick.place([gist, *gists])
        return [
            neighbour
            for neighbour, other, score in zip(neighbours, gists, rows[1:] @ rows[0], strict=True)
            if score >= yardstick.sure and not yardstick.contradicts(gist, other)
        ]

    def _alike(self, scope: str, embedding: Embedding, count: int) -> list[Neighbour]:
        """The entries around this one that hold the same answer."""
        around = self._store.nearest(scope, embedding.embedder, embedding.vector, count, self._clock())
        return self._matching(scope, unpack(embedding.gist), around)

    def _observe_repeat(self, seen: Observation, fresh: Gist) -> Lesson:
        """An audit of an exact hit: a different answer to the very same question."""
        old = seen.served and seen.served.embedding
        if old is None or old.embedder != self._embedder.name:
            return Lesson()
        alike = self._alike(seen.scope, old, _MAX_OUTDATED)
        stored = [unpack(old.gist), *(unpack(neighbour.gist) for neighbour in alike[:24])]
        comparison = compare(fresh, stored, self._ledger.rule(seen.scope).yardstick)
        agreed = self._verdict(seen.question, seen.text, seen.served, comparison)
        if agreed is None:
            return Lesson()
        self._change(seen.scope, lambda record: record.repeats.add(agreed))
        if comparison is not None:
            self._change(seen.scope, lambda record: record.calibration.add_repeat(comparison))
        if agreed:
            return Lesson(True)
        current = {neighbour.id for neighbour in self._matching(seen.scope, fresh, alike)}
        return Lesson(False, [neighbour.id for neighbour in alike if neighbour.id not in current])

    def _follow_change(
        self, seen: Observation, decision: Decision, agreed: bool, matches: Sequence[Neighbour]
    ) -> list[str]:
        """Holds an answer back once a new one appears in its place, and returns its entries if that goes on."""
        scope, supporters = seen.scope, decision.supporters
        ids = {supporter.id for supporter in supporters}
        strikes = sum(not ids.isdisjoint(doubt) for doubt in self._ledger.record(scope).doubts)
        newest = max(supporter.created for supporter in supporters)
        expected = decision.risk is not None and decision.risk < _SURPRISING
        outdated: list[str] = []
        if agreed or not (expected or strikes) or any(match.created <= newest for match in matches):
            if not (agreed and strikes):
                return []
            self._change(scope, lambda record: record.acquit(ids))
        elif strikes + 1 < _STRIKES:
            self._change(scope, lambda record: record.doubt([supporter.id for supporter in supporters[:8]]))
        else:
            old = Embedding(self._embedder.name, supporters[0].vector, supporters[0].gist)
            outdated = list(ids | {neighbour.id for neighbour in self._alike(scope, old, _MAX_OUTDATED)})
            self._change(scope, lambda record: record.acquit(set(outdated)))
        self.sync()
        return outdated


def _drain(queue: deque[T]) -> Iterator[T]:
    return (queue.popleft() for _ in range(len(queue)))


def _by_scope(queue: deque[tuple[str, T]]) -> defaultdict[str, list[T]]:
    grouped = defaultdict[str, list[T]](list)
    for scope, item in _drain(queue):
        grouped[scope].append(item)
    return grouped
