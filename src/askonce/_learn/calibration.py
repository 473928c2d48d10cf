"""Learns one scope's yardstick: what its answers have in common, and how well its model agrees with itself."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from askonce._decide.gist import WIDTH
from askonce._decide.yardstick import Yardstick
from askonce._learn.judge import ASIDE, Comparison
from askonce._stores.records import Vector

_SCORES = np.linspace(0.25, 1, 76)  # below these, two answers differ whatever was asked
_MEMORY = 400  # repeats, and distinct answers
_DOUBT = 10  # distinct answers, below which their mean says more about them than about the scope
_MOST_COMMON = 0.6  # the length of the centre
_DEVIATIONS = 3
_LOWEST, _HIGHEST = 0.5, 0.9
_UNSTEADY = 0.4  # share of repeats that differ on a subject, from which the model just varies it
_UNSTEADY_ASIDE = 0.3
_BENEFIT = 6  # repeats that are taken to have agreed on each subject
_MAX_SUBJECTS = 40
_TAIL = 0.25
_MOST_FALSE_ALARMS = 0.02
_MAX_STOCK = 6
_ASSUMED = 6 * np.diff(np.tanh((np.append(_SCORES, 1.01) - 0.72) / 0.12)) / 2  # repeats, before any are seen


@dataclass(slots=True, eq=False)
class Calibration:
    total: Vector = field(default_factory=lambda: np.zeros(WIDTH, np.float32))
    answers: float = 0.0
    repeats: NDArray[np.float64] = field(default_factory=lambda: np.zeros(len(_SCORES)))  # by score
    varied: dict[str, list[int]] = field(default_factory=dict)  # by subject: repeats that differed, and all
    stock: Vector = field(default_factory=lambda: np.zeros(0, np.float32))

    def add_answer(self, vector: Vector, copies: int) -> None:
        """An answer with many stored copies counts for little, or a dominant one would become the centre."""
        weight = 1 / (1 + copies) ** 2
        kept = 1 - weight / _MEMORY
        self.total, self.answers = kept * self.total + weight * vector, kept * self.answers + weight

    def add_repeat(self, comparison: Comparison) -> None:
        """Two answers to what is very likely one question."""
        if comparison.score is not None and comparison.score >= _SCORES[0]:
            self.repeats *= 1 - 1 / _MEMORY
            self.repeats[np.abs(_SCORES - comparison.score).argmin()] += 1
        for subject, differed in comparison.details.items():
            if differed or subject.hex() in self.varied:
                before = self.varied.pop(subject.hex(), [0, 0])
                self.varied[subject.hex()] = [before[0] + differed, before[1] + 1]
        self.varied = dict(list(self.varied.items())[-_MAX_SUBJECTS:])

    def add_stock(self, vector: Vector) -> None:
        self.stock = np.append(self.stock, vector)[-_MAX_STOCK * WIDTH :]

    def false_alarms(self) -> float:
        """The share of repeats that fall below the bar by chance, as the number just above it suggests."""
        yardstick = self.yardstick()
        above = _SCORES / yardstick.same - yardstick.bar
        barely = self.repeats[(above >= 0) & (above < (1 - yardstick.bar) / 5)].sum()
        return min(_TAIL * float(barely / (self.repeats.sum() + 50)), _MOST_FALSE_ALARMS)

    def yardstick(self) -> Yardstick:
        seen = np.cumsum(self.repeats + _ASSUMED)
        low, same = _SCORES[np.searchsorted(seen, [0.16 * seen[-1], 0.5 * seen[-1]])]
        bar = np.clip(1 - _DEVIATIONS * (1 - low / same), _LOWEST, _HIGHEST)
        # Where all answers are much alike, taking all of that away would leave nothing but their phrasing.
        centre = self.total / np.float32(max(self.answers + _DOUBT, float(np.linalg.norm(self.total)) / _MOST_COMMON))
        return Yardstick(
            centre=centre,
            same=float(same),
            bar=float(bar),
            unsteady=frozenset(
                bytes.fromhex(subject)
                for subject, (differed, compared) in self.varied.items()
                if differed / (compared + _BENEFIT)
                >= (_UNSTEADY_ASIDE if subject.startswith(ASIDE.hex()) else _UNSTEADY)
            ),
            stock=self.stock.reshape(-1, WIDTH) if len(self.stock) else None,
        )
