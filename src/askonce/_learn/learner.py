"""Decides with what has been learned, and learns from fresh answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from askonce._decide.decide import FAR, Bearings, decide
from askonce._decide.gist import Gist, unpack, vectors
from askonce._decide.outcome import NEIGHBOURS, Decision, Entails, Policy
from askonce._learn.audits import Sampler, WrongRate
from askonce._learn.drift import standing
from askonce._learn.judge import Comparison, Judge, compare, matching
from askonce._learn.ledger import Ledger
from askonce._learn.pending import Pending
from askonce._learn.record import Label, Record
from askonce._learn.regression import inputs
from askonce._learn.stock import StockFinder
from askonce._learn.summary import Summariser
from askonce._learn.unanswered import Unanswered
from askonce._models.interface import Embedder
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._request.entry import answer_text
from askonce._stores.interface import Store
from askonce._stores.records import Embedding, Entry, Neighbour, Vector

__all__ = ["Judge", "Learner", "Lesson", "Observation", "WrongRate"]

_REPEAT = 0.15  # the distance within which two questions are very likely one
_CLOSE = 0.3  # and within which the prior might have taken them for one
_NARROW = 0.2  # the spread until it has been measured: a small one makes every neighbour look far
_REPORT = 0.3  # of a judged answer's weight against the prior: a report is picked from unknown numbers of right hits
_JUDGEABLE = 0.7  # of the budget, where non-answers are common: a wrong hit in place of one is never seen
_MAX_OUTDATED = 200
_BY_RISK = (("semantic", "learned"), ("risky", None))  # the outcomes that the size of the budget decides between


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
    """Any thread may call `decide`, `note`, `audits`, `gist` and `declined`. The rest use the store, and take turns."""

    def __init__(self, store: Store, embedder: Embedder, judge: Judge | None, clock: Callable[[], float]) -> None:
        self._store, self._embedder, self._judge, self._clock = store, embedder, judge, clock
        self._summariser, self._stock = Summariser(embedder), StockFinder()
        self._unanswered = Unanswered()
        self._ledger = Ledger(store, embedder.name)
        self.reset()

    def reset(self) -> None:
        """Forget what has not been written yet, as a forked child must."""
        self._pending, self._sampler = Pending(), Sampler(self._clock)

    def decide(
        self,
        question: str,
        scope: str,
        vector: Vector,
        neighbours: Sequence[Neighbour],
        policy: Policy,
        entails: Entails | None,
    ) -> Decision:
        embedder, ledger = self._embedder, self._ledger
        bearings = Bearings(embedder.name == OnnxEmbedder.name, embedder.multilingual, self._spread(), ledger.presumed)
        if policy.threshold is None and (joined := self._unanswered.among(scope, vector, neighbours, self._clock())):
            neighbours, policy = joined, replace(policy, max_wrong=_JUDGEABLE * policy.max_wrong)
        return decide(question, neighbours, policy, ledger.rule(scope), bearings, entails)

    def note(self, decision: Decision, scope: str) -> None:
        """Count a request that a large enough budget would have served."""
        if decision.risk is not None and (decision.reason, decision.detail) in _BY_RISK:
            self._pending.risks.append((scope, decision.risk))

    def audits(self, decision: Decision | None) -> bool:
        """Whether this hit goes to the model after all. An exact hit has no decision."""
        totals = self._ledger.totals
        return self._sampler.is_due(decision is None, totals.hits, totals.audits.audits)

    def gist(self, question: str, text: str) -> bytes:
        return self._summariser.gist(question, text)

    def agrees(self, question: str, fresh_text: str, served: Entry) -> bool | None:
        """The judge's verdict on a hit. Changes nothing."""
        fresh = unpack(self._summariser.gist(question, fresh_text, remember=False))
        return self._verdict(question, fresh_text, served, self._compare_with(served, fresh))

    def observe(self, seen: Observation) -> Lesson:
        fresh, decision, scope = unpack(seen.embedding.gist), seen.decision, seen.scope
        if decision is None and seen.served is not None:
            return self._observe_repeat(seen, fresh, seen.served)
        if decision is None or decision.candidate is None:
            return Lesson()
        yardstick = self._ledger.rule(scope).yardstick
        matches = matching(fresh, seen.neighbours, yardstick)
        if yardstick.place([fresh]).any():  # neither blank nor stock
            self._change(scope, lambda record: record.calibration.add_answer(vectors([fresh])[0], len(matches)))
            stock = self._stock.find(scope, seen.embedding.vector, fresh, yardstick, self._spread())
            if stock is not None:
                self._change(scope, lambda record: record.calibration.add_stock(stock))
                self.sync()
        if decision.reason == "guard":
            return Lesson()  # no rule would serve it, so it teaches the rule nothing

        distance = self._distance(decision.candidate)
        comparison = compare(fresh, [unpack(supporter.gist) for supporter in decision.supporters], yardstick)
        stored = seen.served
        if stored is None and self._judge is not None and distance <= FAR:
            stored = self._store.get(decision.candidate.id, self._clock())
        agreed = self._verdict(seen.question, seen.text, stored, comparison)
        if agreed is None:
            return Lesson()
        if comparison is not None and (decision.serves or self._is_repeat(decision)):
            self._change(scope, lambda record: record.calibration.add_repeat(comparison))
        if decision.signals is not None and decision.detail != "changed":
            self._pending.labels.append((scope, Label(inputs(decision.signals), agreed, distance <= _CLOSE)))
        if seen.served is not None:
            presumed = decision.detail != "learned" and decision.signals is not None
            self._change(scope, lambda record: record.add_audit(agreed, seen.policy.max_wrong))
            self._pending.totals.append(lambda totals: totals.add_audit(agreed, presumed))
        return Lesson(agreed, self._follow_change(scope, decision, agreed, matches))

    def declined(self, scope: str, vector: Vector) -> None:
        """The model gave this question a non-answer. That is no label, since models also decline by chance."""
        self._unanswered.add(scope, vector, self._clock())

    def feedback(self, signals: dict[str, Any], scope: str, right: bool) -> None:
        self._pending.labels.append((scope, Label(inputs(signals), right, _REPORT)))

    def sync(self) -> None:
        """Refit to what was observed since the last call, and exchange it with the other replicas."""
        ledger, totals = self._ledger, self._pending.take_totals()
        hits, spread = self._sampler.unwritten(), 0.0 if ledger.totals.spread else self._summariser.spread
        if hits or spread:
            totals.append(lambda latest: latest.add(hits, spread))
        ledger.update(self._pending.take_records(self._clock(), lambda scope: ledger.record(scope).used > 0), totals)
        self._sampler.written(hits)

    def report(self) -> WrongRate:
        return self._ledger.totals.audits.report(self._ledger.tightened())

    def _spread(self) -> float:
        return self._ledger.totals.spread or self._summariser.spread or _NARROW

    def _distance(self, candidate: Neighbour) -> float:
        return (1 - candidate.similarity) / self._spread()

    def _is_repeat(self, decision: Decision) -> bool:
        """Whether the question is very likely one that was answered before."""
        near = decision.candidate is not None and self._distance(decision.candidate) < _REPEAT
        return near and decision.reason != "guard"

    def _change(self, scope: str, change: Callable[[Record], None]) -> None:
        self._pending.changes.append((scope, change))

    def _verdict(self, question: str, text: str, stored: Entry | None, comparison: Comparison | None) -> bool | None:
        if self._judge is not None and stored is not None:
            verdict = self._judge(question, text, answer_text(stored))
            if verdict is not None:
                return bool(verdict)
        return None if comparison is None else comparison.agreed

    def _alike(self, scope: str, like: Embedding | Neighbour, count: int) -> list[Neighbour]:
        """The entries around this one that hold the same answer."""
        around = self._store.nearest(scope, self._embedder.name, like.vector, count, self._clock())
        return matching(unpack(like.gist), around, self._ledger.rule(scope).yardstick)

    def _compare_with(self, entry: Entry, fresh: Gist) -> Comparison | None:
        if entry.embedding is None or entry.embedding.embedder != self._embedder.name:
            return None
        others = [other for other in self._alike(entry.scope, entry.embedding, NEIGHBOURS) if other.id != entry.id]
        stored = [unpack(entry.embedding.gist), *(unpack(other.gist) for other in others)]
        return compare(fresh, stored, self._ledger.rule(entry.scope).yardstick)

    def _observe_repeat(self, seen: Observation, fresh: Gist, served: Entry) -> Lesson:
        """An audit of an exact hit, where a different answer can only be a changed one."""
        scope, old = seen.scope, served.embedding
        comparison = self._compare_with(served, fresh)
        agreed = self._verdict(seen.question, seen.text, served, comparison)
        if agreed is None:
            return Lesson()
        self._change(scope, lambda record: record.repeats.add(agreed))
        if comparison is None or old is None:
            return Lesson(agreed)
        self._change(scope, lambda record: record.calibration.add_repeat(comparison))
        if agreed:
            return Lesson(True)
        alike = self._alike(scope, old, _MAX_OUTDATED)
        current = {other.id for other in matching(fresh, alike, self._ledger.rule(scope).yardstick)}
        return Lesson(False, [other.id for other in alike if other.id not in current])

    def _follow_change(self, scope: str, decision: Decision, agreed: bool, matches: Sequence[Neighbour]) -> list[str]:
        """Returns the entries that have turned out to be outdated."""
        found = standing(decision, agreed, matches, self._ledger.record(scope).doubts)
        if found == "unchanged":
            return []
        ids = [supporter.id for supporter in decision.supporters]
        if found == "outdated":
            ids += [other.id for other in self._alike(scope, decision.supporters[0], _MAX_OUTDATED)]
        self._change(scope, lambda record: record.doubt(ids) if found == "doubted" else record.acquit(set(ids)))
        self.sync()  # the very next request must know
        return list(dict.fromkeys(ids)) if found == "outdated" else []
