"""One scope's learned rule: the risk of a hit, and how much risk a budget allows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from askonce._decide.yardstick import Yardstick

Floats = NDArray[np.float64]

PRESUMED_RISK = 0.003  # of a hit that the prior vouches for, until traffic says otherwise
RISK_LEVELS = np.geomspace(1e-4, 0.5, 64)
_SPENT = 0.7  # of the budget; the rest is a margin for what the judge misses and the signals cannot foretell
_RISKIEST = 5  # times the budget, for any one hit


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    yardstick: Yardstick
    weights: Floats  # of the log odds that a hit is right: a constant, each signal, and the prior's vouching
    covariance: Floats
    demand: Floats  # how many recent requests could have been served at each of RISK_LEVELS
    experience: float  # from 0 to 1: how far the scope's own record has replaced the prior
    strictness: float  # at most 1: shrinks the budget after audits have shown too many wrong hits
    doubted: frozenset[str]  # entries whose answer may have changed
    _limits: dict[float, float] = field(default_factory=dict)

    def risks(self, signals: Sequence[float], presumed: float) -> tuple[float, float, float]:
        """The chance of a wrong hit by the record alone; amid a crowd; and if the prior vouches for it."""
        inputs = np.array([1, *signals, 0])
        likeliest = -float(self.weights @ inputs)
        # The mean risk over all weights that the record leaves plausible, so a short record is a cautious one.
        odds = likeliest + float(inputs @ self.covariance @ inputs) / 2
        blended = self.experience * likeliest + (1 - self.experience) * math.log(presumed / (1 - presumed))
        vouched = blended - self.experience * max(float(self.weights[-1]), 0)
        return _chance(odds), _chance(min(odds, blended)), _chance(min(odds, vouched))

    def allowance(self, budget: float) -> float:
        """The mean risk that a budget allows."""
        return _SPENT * self.strictness * budget

    def limit(self, budget: float) -> float:
        """The highest risk to serve, so that the mean risk of all that is served fits the budget."""
        if (limit := self._limits.get(budget)) is None:
            allowed = self.allowance(budget)
            overspent = np.cumsum(self.demand * (RISK_LEVELS - allowed))
            affordable = RISK_LEVELS[(overspent < 0) & (_RISKIEST * self.strictness * budget >= RISK_LEVELS)]
            limit = float(affordable.max(initial=allowed))
            if len(self._limits) < 100:
                self._limits[budget] = limit
        return limit


def _chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-max(log_odds, -30)))
