"""Logistic regression that learns a batch at a time, and keeps its uncertainty in place of its examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from askonce._decide.evidence import Signals
from askonce._decide.rule import Floats

# Before any label: a middling case is right about 15 times in 16, and `fit` says most, as on every log tried.
_BELIEF = Signals(
    nearness=0.1, margin=0.4, vote=0.4, support=0.4, fit=1.3, lead=0.5, familiarity=0.2, loyalty=0.4, coverage=0.4
)
_WEIGHTS = np.array([2.7, *_BELIEF, 1.0])
_PRECISION = np.diag([0.7, *[6.0] * len(_BELIEF), 2.0])
_MEMORY = 3_000  # labels
_STEPS = 8


def inputs(signals: Mapping[str, float]) -> list[float]:
    return [1.0, *(signals.get(name, 0.0) for name in (*Signals._fields, "vouched"))]


@dataclass(slots=True, eq=False)
class Regression:
    weights: Floats = field(default_factory=_WEIGHTS.copy)
    evidence: Floats = field(default_factory=lambda: np.zeros(_PRECISION.size))  # the precision that labels have added

    def learn(self, rows: Sequence[Sequence[float]], right: Sequence[bool], false_alarms: float) -> None:
        x, y = np.array(rows), np.array(right)
        earlier = self.evidence.reshape(_PRECISION.shape) * np.exp(-len(y) / _MEMORY)
        precision, weights = _PRECISION + earlier, self.weights
        for _ in range(_STEPS):
            chance = 0.5 + 0.5 * np.tanh(x @ weights / 2)
            # An alarm where a hit is nearly certain to be right is partly put down to the judge.
            excused = false_alarms * chance / (false_alarms * chance + 1 - chance + 1e-12)
            curvature = x.T * (chance * (1 - chance)) @ x
            slope = x.T @ (np.where(y, 1, excused) - chance) - precision @ (weights - self.weights)
            step = np.linalg.solve(precision + curvature, slope)
            weights = weights + step / max(1, np.abs(x @ step).max() / 2)  # a full Newton step can overshoot
        self.weights, self.evidence = weights, (earlier + curvature).ravel()

    def covariance(self) -> Floats:
        return np.linalg.inv(_PRECISION + self.evidence.reshape(_PRECISION.shape)).astype(np.float64)
