"""Learns from fresh answers how far the risk model can be trusted in each scope."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askonce._decide.budget import ScopeRisk, chance
from askonce._decide.features import Neighbourhood
from askonce._decide.fingerprint import QUESTION, Fingerprint, fingerprint_of, read_fingerprint
from askonce._decide.outcome import Assessment, Decision
from askonce._decide.reader import Reader
from askonce._learn.audits import ENOUGH, FREE_HITS, AuditSampler, WrongRate
from askonce._learn.changes import ChangeTracker
from askonce._learn.drift import change
from askonce._learn.judge import Judge, hindsight
from askonce._learn.ledger import Ledger
from askonce._learn.pending import Pending
from askonce._learn.recalibration import log_likelihood, noisy_log_likelihood
from askonce._learn.record import Doubt, ScopeRecord
from askonce._learn.sharing import CommonInputs, Difference
from askonce._models.interface import Embedder
from askonce._process import forks
from askonce._request.attempt import Attempt
from askonce._request.entry import answer_text
from askonce._request.scope import Request
from askonce._stores.interface import Store
from askonce._types.opinion import Opinion
from askonce._types.records import Entry

__all__ = ["Judge", "Learner", "Lesson", "WrongRate"]

_TELLING = 0.3  # the highest risk of a miss that says something about hits
_TRUST = 0.6  # in the built-in judge, whose errors on a site are systematic and do not average out
_REPORT_WEIGHT = 0.3  # a report is picked from an unknown number of right hits
_TYPICAL_ODDS = -4.0  # of a reported hit whose own are not known


@dataclass(frozen=True, slots=True)
class Lesson:
    agreed: bool | None = None
    outdated: list[str] = field(default_factory=list)


class Learner:
    """Any thread may call `risk`, `note`, `audits` and the `add_` methods. The rest use the store, and take turns."""

    def __init__(
        self, store: Store, embedder: Embedder, reader: Reader, judge: Judge | None, clock: Callable[[], float]
    ) -> None:
        self._store, self._embedder, self._judge, self._clock = store, embedder, judge, clock
        self.reader, self._ledger = reader, Ledger(store, embedder.name)
        self._changes = ChangeTracker(store, reader, self._ledger, self._set_doubt, clock)
        self.common, self._shared_hits = CommonInputs(), count(1)
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        """A forked child leaves what has not been written yet to its parent."""
        self._pending, self._sampler = Pending(), AuditSampler(self._clock)

    def risk(self, scope: str) -> ScopeRisk:
        """What has been learned about a scope, as the matcher takes it."""
        return self._ledger.risk(scope)

    def note(self, decision: Decision, scope: str) -> None:
        """Count a request that a large enough budget would have served."""
        if decision.assessment and (decision.serves or decision.detail not in ("off", "changed", "judged")):
            self._pending.demand.append((scope, decision.assessment.wrong + decision.judged))
        if decision.serves and decision.risk is not None:
            self._pending.risks.append(decision.risk)

    def audits(self, decision: Decision | None) -> bool:
        """Whether this hit goes to the model after all. An exact hit has no decision."""
        totals = self._ledger.totals
        return self._sampler.is_due(decision is None, totals.hits, totals.audits.audits)

    def doubts(self, entry: Entry) -> bool:
        """Whether this entry's answer may have changed, so that even an exact repeat should ask the model."""
        return entry.id in self._ledger.risk(entry.scope).doubted

    def has_stopped(self, scope: str, difference: Difference) -> bool:
        """Whether audits have shown that the difference changes this scope's answers."""
        return self._ledger.record(scope).suspicion(difference).stops(self._clock())

    def audits_sharing(self, scope: str, differences: Sequence[Difference]) -> bool:
        """Whether a hit goes to the model to test a setting that let it through."""
        turn = next(self._shared_hits) if differences else 0
        periods = [self._ledger.record(scope).suspicion(each).audit_every for each in differences]
        # A digest of the turn, so that audits never fall in step with askers who take turns.
        chosen = any(period and hash((turn, period)) % 997 * period < 997 for period in periods)
        return chosen and max(turn, self._ledger.totals.hits) > FREE_HITS

    def observe_sharing(self, served: Entry, entry: Entry, differences: Sequence[Difference], agreed: bool) -> None:
        """Learn from the audit of such a hit."""
        fresh, old, now = fingerprint_of(entry), fingerprint_of(served), self._clock()
        disagreed = not agreed or bool(self._judge is None and fresh and old and change(fresh, old, [old]))

        def add(difference: Difference, record: ScopeRecord) -> None:
            record.suspicion(difference).add(disagreed, now)

        self._pending.edits.extend((served.scope, partial(add, each)) for each in differences)
        self._pending.urgent.add(served.scope)
        self.sync()

    def wants_checks(self) -> bool:
        return self._ledger.totals.audits.audits < ENOUGH

    def add_opinion(self, attempt: Attempt, opinion: Opinion) -> None:
        """A model judge's new verdict on a hit or a near miss."""
        if (log_odds := self._log_odds(attempt)) is not None:
            self._add_evidence(
                attempt.request.scope, noisy_log_likelihood(log_odds, opinion.if_wrong, opinion.if_right)
            )

    def add_check(self, attempt: Attempt, opinion: Opinion) -> None:
        """Count a verdict on a hit that was picked at random towards the wrong-hit rate."""
        if opinion.weight and (log_odds := self._log_odds(attempt)) is not None:
            wrong = self.risk(attempt.request.scope).risk(log_odds + opinion.log_ratio)
            self._pending.totals.append(lambda totals: totals.audits.add_audit(wrong, opinion.weight))

    def chance_wrong(
        self, request: Request, decision: Decision, served: Entry, fresh_text: str, opinion: Opinion | None
    ) -> float | None:
        """The judge's view of a semantic hit, given the answer that the model would have given. Changes nothing."""
        if (verdict := self._verdict(request, fresh_text, served)) is not None:
            return float(not verdict)
        question = self.reader.question(request.question, request.wording)
        fresh = read_fingerprint(self.reader.fingerprint(question, None, fresh_text, None))
        if fresh is None or (assessment := decision.assessment or self._assess(fresh, served)) is None:
            return None
        return hindsight(self.reader.model(question), assessment, fresh, self._weigh(request, opinion))

    def observe(
        self, request: Request, decision: Decision | None, served: Entry | None, entry: Entry, opinion: Opinion | None
    ) -> Lesson:
        """Learn from a fresh `entry`. `served` is the hit that was held back, in an audit or in shadow mode."""
        fresh, text = fingerprint_of(entry), answer_text(entry)
        if fresh is None:
            return Lesson()
        if decision is None:
            if served is None:
                return Lesson()
            return Lesson(*self._changes.after_repeat(served, fresh, self._verdict(request, text, served)))
        assessment = decision.assessment or (self._assess(fresh, served) if served else None)
        if not assessment or decision.candidate is None:
            return Lesson()
        stored, telling = served, chance(assessment.wrong) <= _TELLING
        if stored is None and self._judge is not None and telling:
            stored = self._store.get(decision.candidate.id, self._clock())
        verdict = self._verdict(request, text, stored)
        if verdict is None:
            wrong = hindsight(self.reader.model(fresh.question), assessment, fresh)
            label = _TRUST * wrong + (1 - _TRUST) * chance(assessment.wrong)
        else:
            label = wrong = float(not verdict)
        if opinion is not None:  # it is evidence already, and misses that it picked are no fair sample
            wrong = hindsight(self.reader.model(fresh.question), assessment, fresh, self._weigh(request, opinion))
        elif telling:
            self._add_evidence(request.scope, log_likelihood(assessment.wrong, label))
        outdated = self._changes.after_miss(request.scope, decision, fresh, verdict)
        if served is not None:
            self._pending.totals.append(lambda totals: totals.audits.add_audit(wrong))
        return Lesson(wrong < 0.5, outdated)

    def feedback(self, signals: dict[str, Any], scope: str, right: bool) -> None:
        log_odds = signals.get("log_odds", _TYPICAL_ODDS)
        self._add_evidence(scope, _REPORT_WEIGHT * log_likelihood(log_odds, float(not right)))

    def sync(self) -> None:
        """Write what was observed since the last call, and take in what the other replicas have learned."""
        ledger, totals, hits = self._ledger, self._pending.take_totals(), self._sampler.unwritten()
        if hits:
            totals.append(lambda latest: latest.add_hits(hits))
        ledger.update(self._pending.take_records(self._clock(), lambda scope: ledger.record(scope).used > 0), totals)
        self._sampler.written(hits)

    def report(self) -> WrongRate:
        return self._ledger.totals.audits.report(self._ledger.tightened())

    def _assess(self, fresh: Fingerprint, served: Entry) -> Assessment | None:
        """For a hit that a fixed threshold chose."""
        stored = fingerprint_of(served)
        if stored is None:
            return None
        around = Neighbourhood(fresh.question, fresh.vectors[QUESTION], [stored])
        return Assessment(self.reader.model(fresh.question).before, around, 0)

    def _log_odds(self, attempt: Attempt) -> float | None:
        if attempt.decision and attempt.decision.assessment:
            return attempt.decision.assessment.wrong
        request, stored = attempt.request, attempt.entry and fingerprint_of(attempt.entry)
        if not stored or (vector := self.reader.vector(request.question, attempt.vector)) is None:
            return None
        around = Neighbourhood(self.reader.question(request.question, request.wording), vector, [stored])
        return Assessment(self.reader.model(around.question).before, around, 0).wrong

    def _weigh(self, request: Request, opinion: Opinion | None) -> float:
        """The built-in judge alone goes without the scope's shift, which would otherwise confirm itself."""
        return 0 if opinion is None else opinion.log_ratio + self.risk(request.scope).shift

    def _verdict(self, request: Request, text: str, stored: Entry | None) -> bool | None:
        if self._judge is None or stored is None:
            return None
        return self._judge(request.question, text, answer_text(stored))

    def _add_evidence(self, scope: str, likelihood: NDArray[np.float64]) -> None:
        self._pending.edits.append((scope, lambda record: record.evidence.add(likelihood)))
        self._pending.totals.append(lambda totals: totals.evidence.add(likelihood))

    def _set_doubt(self, scope: str, doubt: Doubt) -> None:
        self._pending.edits.append((scope, lambda record: record.set_doubt(doubt)))
        self._pending.urgent.add(scope)
        self.sync()  # the very next request must know
