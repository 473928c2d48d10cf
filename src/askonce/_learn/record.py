"""What has been learned about one scope, and about the whole store. Numbers and entry ids only, never text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from askonce._decide.rule import PRESUMED_RISK, RISK_LEVELS, Floats, Rule
from askonce._learn.audits import Tally
from askonce._learn.calibration import Calibration
from askonce._learn.regression import Regression

_DEMAND_MEMORY = 1_000  # requests
_AUDIT_MEMORY = 2_000  # labels; audits fade by these, since a scope that serves nothing has no audits
_OVERRULING = 5  # wrong answers from close neighbours, by which the scope's record outweighs the prior
_MAX_DOUBTS, _DOUBTED = 32, 8  # and how many of the nearest entries each names
_FEWEST_WRONG = 5


class Label(NamedTuple):
    inputs: list[float]
    right: bool
    telling: float  # from 0 to 1: how far a wrong answer here speaks against the prior


@dataclass(slots=True, eq=False)
class Record:
    """One scope's. None inherits from another, so an easy scope licenses nothing in a hard one."""

    calibration: Calibration = field(default_factory=Calibration)
    regression: Regression = field(default_factory=Regression)
    demand: Floats = field(default_factory=lambda: np.zeros(len(RISK_LEVELS)))
    audits: Tally = field(default_factory=Tally)
    repeats: Tally = field(default_factory=Tally)  # audits of exact hits, which show the judge's false alarms
    budget: float = 0.0  # the mean of the audited requests'
    labels: float = 0.0
    surprises: float = 0.0
    doubts: list[list[str]] = field(default_factory=list)  # for each fresh answer that broke with them, entries
    used: float = 0.0

    def learn(self, labels: Sequence[Label]) -> None:
        rows, right = [label.inputs for label in labels], [label.right for label in labels]
        self.regression.learn(rows, right, self.calibration.false_alarms())
        kept = math.exp(-len(labels) / _AUDIT_MEMORY)
        self.audits.fade(kept)
        self.labels += len(labels)
        self.surprises = kept * self.surprises + sum(label.telling for label in labels if not label.right)

    def add_demand(self, risks: Sequence[float]) -> None:
        levels = np.searchsorted(RISK_LEVELS[:-1], risks)
        self.demand = self.demand * math.exp(-len(risks) / _DEMAND_MEMORY) + np.bincount(levels, None, len(RISK_LEVELS))

    def add_audit(self, agreed: bool, budget: float) -> None:
        self.audits.add(agreed)
        self.budget += (budget - self.budget) / max(self.audits.audits, 1)

    def doubt(self, entries: list[str]) -> None:
        self.doubts = [*self.doubts, entries[:_DOUBTED]][-_MAX_DOUBTS:]

    def acquit(self, entries: set[str]) -> None:
        self.doubts = [doubt for doubt in self.doubts if entries.isdisjoint(doubt)]

    def strictness(self) -> float:
        """Below 1 once the audited rate is surely over budget, after allowing for the judge's false alarms."""
        allowed = self.budget + max(self.repeats.least(), self.calibration.false_alarms())
        return allowed * self.audits.audits / self.audits.wrong if self.audits.least() > allowed else 1.0

    def rule(self) -> Rule:
        return Rule(
            yardstick=self.calibration.yardstick(),
            weights=self.regression.weights,
            covariance=self.regression.covariance(),
            demand=self.demand,
            experience=1 - math.exp(-self.surprises / _OVERRULING),
            strictness=self.strictness(),
            doubted=frozenset(entry for doubt in self.doubts for entry in doubt),
        )


@dataclass(slots=True, eq=False)
class Totals:
    """The store's, under one embedder."""

    spread: float = 0.0  # 0 until it has been measured
    hits: int = 0
    audits: Tally = field(default_factory=Tally)
    vouched: Tally = field(default_factory=Tally)  # audits of what was served on the prior's word

    def add(self, hits: int, spread: float | None) -> None:
        self.hits += hits
        self.spread = self.spread or spread or 0.0

    def add_audit(self, agreed: bool, presumed: bool) -> None:
        self.audits.add(agreed)
        if presumed:
            self.vouched.add(agreed)

    def presumed(self) -> float:
        """Scopes of a few requests each never get a record, so only together can they overrule the prior."""
        least = self.vouched.least() if self.vouched.wrong >= _FEWEST_WRONG else 0
        return min(max(least, PRESUMED_RISK), 0.5)
