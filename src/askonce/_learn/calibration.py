"""Learns one scope's yardstick: what its answers have in common, and how well its model agrees with itself."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from askonce._decide.gist import WIDTH, Kind
from askonce._decide.yardstick import Yardstick
from askonce._learn.judge import Comparison
from askonce._stores.records import Vector

_SCORES = np.linspace(0.25, 1, 76)  # below these, two answers differ whatever was asked
_MEMORY = 400  # repeats, and distinct answers
_DOUBT = 10  # distinct answers, below which their mean says more about them than about the scope
_DEVIATIONS = 2.6
_LOWEST, _HIGHEST = 0.5, 0.9
_UNSTEADY = 0.2  # share of repeats on which a kind of claim differs, from which the model just varies it
_TAIL = 0.25
_MOST_FALSE_ALARMS = 0.02
_MAX_STOCK = 6
_ASSUMED = 6 * np.diff(np.tanh((np.append(_SCORES, 1.01) - 0.72) / 0.12)) / 2  # repeats, before any are seen


@dataclass(slots=True, eq=False)
class Calibration:
    total: Vector = field(default_factory=lambda: np.zeros(WIDTH, np.float32))
    answers: float = 0.0
    repeats: NDArray[np.float64] = field(default_factory=lambda: np.zeros(len(_SCORES)))  # by score
    varied: NDArray[np.float64] = field(default_factory=lambda: np.zeros(len(Kind)))
    stock: Vector = field(default_factory=lambda: np.zeros(0, np.float32))

    def add_answer(self, vector: Vector, copies: int) -> None:
        """An answer with many stored copies counts for little, or a dominant one would become the centre."""
        weight = 1 / (1 + copies) ** 2
        kept = 1 - weight / _MEMORY
        self.total, self.answers = kept * self.total + weight * vector, kept * self.answers + weight

    def add_repeat(self, comparison: Comparison) -> None:
        """Two answers to what is very likely one question."""
        if comparison.score >= _SCORES[0]:
            self.repeats *= 1 - 1 / _MEMORY
            self.varied *= 1 - 1 / _MEMORY
            self.repeats[np.abs(_SCORES - comparison.score).argmin()] += 1
            self.varied[list(comparison.contradicted)] += 1

    def add_stock(self, vector: Vector) -> None:
        self.stock = np.append(self.stock, vector)[-_MAX_STOCK * WIDTH :]

    def false_alarms(self) -> float:
        """The share of repeats that fall below the bar by chance, as the number just above it suggests."""
        yardstick = self.yardstick()
        above = _SCORES / yardstick.same - yardstick.bar
        barely = self.repeats[(above >= 0) & (above < 0.1)].sum()
        return min(_TAIL * float(barely / (self.repeats.sum() + 50)), _MOST_FALSE_ALARMS)

    def yardstick(self) -> Yardstick:
        seen = np.cumsum(self.repeats + _ASSUMED)
        low, same = _SCORES[np.searchsorted(seen, [0.16 * seen[-1], 0.5 * seen[-1]])]
        bar = np.clip(1 - _DEVIATIONS * (1 - low / same), _LOWEST, _HIGHEST)
        return Yardstick(
            centre=self.total / np.float32(self.answers + _DOUBT),
            same=float(same),
            bar=float(bar),
            heeded=frozenset(kind for kind in Kind if self.varied[kind] < _UNSTEADY * (seen[-1] + 50)),
            stock=self.stock.reshape(-1, WIDTH) if len(self.stock) else None,
        )
