"""What has been learned about one scope, and about the whole store. Numbers and entry ids only, never text."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from askonce._decide.budget import LEVELS, ScopeRisk
from askonce._learn.audits import AuditTally
from askonce._learn.recalibration import SHIFTS, posterior_shift
from askonce._learn.sharing import Difference, Suspicion

_DEMAND_MEMORY = 1_000  # requests
_EVIDENCE_MEMORY = 1_000  # observations
_MAX_DOUBTS = 32


class Doubt(TypedDict):
    """Entries whose answer may have changed. Their questions go to the model until that is settled."""

    entries: list[str]
    since: float
    strikes: float


@dataclass(slots=True, eq=False)
class Evidence:
    likelihood: NDArray[np.float64] = field(default_factory=lambda: np.zeros(len(SHIFTS)))
    observations: int = 0

    def add(self, likelihood: NDArray[np.float64]) -> None:
        self.likelihood = self.likelihood * (1 - 1 / _EVIDENCE_MEMORY) + likelihood
        self.observations += 1

    def shift(self) -> float:
        return posterior_shift(self.likelihood)


@dataclass(slots=True, eq=False)
class ScopeRecord:
    evidence: Evidence = field(default_factory=Evidence)
    demand: NDArray[np.float64] = field(default_factory=lambda: np.zeros(len(LEVELS)))
    doubts: list[Doubt] = field(default_factory=list)
    used: float = 0.0
    variables: Suspicion = field(default_factory=Suspicion)
    history: Suspicion = field(default_factory=Suspicion)

    def suspicion(self, difference: Difference) -> Suspicion:
        return self.variables if difference is Difference.VARIABLES else self.history

    def add_demand(self, log_odds: Sequence[float]) -> None:
        counts = np.bincount(np.searchsorted(LEVELS[:-1], log_odds), minlength=len(LEVELS))
        self.demand = self.demand * math.exp(-len(log_odds) / _DEMAND_MEMORY) + counts

    def doubt_about(self, entries: Collection[str]) -> Doubt | None:
        return next((doubt for doubt in self.doubts if any(id in entries for id in doubt["entries"])), None)

    def set_doubt(self, doubt: Doubt) -> None:
        """Replaces any about the same entries. One without strikes is settled."""
        others = [other for other in self.doubts if set(other["entries"]).isdisjoint(doubt["entries"])]
        self.doubts = [*others, doubt][-_MAX_DOUBTS:] if doubt["strikes"] > 0 else others

    def risk(self) -> ScopeRisk:
        doubted = frozenset(entry for doubt in self.doubts for entry in doubt["entries"])
        return ScopeRisk(self.evidence.shift(), self.demand, doubted)


@dataclass(slots=True, eq=False)
class Totals:
    """The whole namespace's."""

    hits: int = 0
    audits: AuditTally = field(default_factory=AuditTally)
    evidence: Evidence = field(default_factory=Evidence)

    def add_hits(self, hits: int) -> None:
        self.hits += hits

    def newcomer(self) -> ScopeRisk:
        """For a scope without a record. The others can make it more careful, and never less."""
        return ScopeRisk(max(self.evidence.shift(), 0))
