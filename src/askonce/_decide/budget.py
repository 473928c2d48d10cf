"""Turns a budget for the mean risk of all hits into a limit on the risk of one."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

LEVELS = np.linspace(-9, 1, 101)  # log odds of a wrong hit, as the shipped model gives them

_SPENT = 0.95  # of the budget; the rest is a margin for the model's own error
RISKIEST = 1.7  # times the budget, for any one hit. Near misses begin to pass soon above it
_SETTLED = 30  # requests, at which a scope's own traffic counts as much as that cap


def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -30)))


@dataclass(frozen=True, slots=True, eq=False)
class ScopeRisk:
    """What traffic has shown of one scope."""

    shift: float = 0.0  # added to the model's log odds
    demand: NDArray[np.float64] = field(default_factory=lambda: np.zeros(len(LEVELS)))  # recent requests at each level
    doubted: frozenset[str] = frozenset()  # entries whose answer may have changed
    _limits: dict[tuple[float, float], float] = field(default_factory=dict)

    def risk(self, log_odds: float) -> float:
        return chance(log_odds + self.shift)

    def limit(self, budget: float, riskiest: float = RISKIEST) -> float:
        """The highest risk to serve, such that the mean risk of all that is served fits the budget."""
        if (limit := self._limits.get((budget, riskiest))) is None:
            risks = 1 / (1 + np.exp(-LEVELS - self.shift))
            overspent = np.cumsum(self.demand * (risks - _SPENT * budget))
            affordable = float(risks[overspent <= 0].max(initial=0))
            affordable = min(max(affordable, _SPENT * budget), riskiest * budget)
            seen = float(self.demand[risks <= 5 * budget].sum())
            limit = (seen * affordable + _SETTLED * RISKIEST * budget) / (seen + _SETTLED)
            if len(self._limits) < 100:
                self._limits[budget, riskiest] = limit
        return limit
