"""Measures how far answers agree, against how well the model agrees with itself."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from askonce._decide.gist import WIDTH, Gist, contradictions, vectors
from askonce._stores.records import Vector


@dataclass(frozen=True, slots=True, eq=False)
class Yardstick:
    centre: Vector = field(default_factory=lambda: np.zeros(WIDTH, np.float32))  # what all answers have in common
    same: float = 0.72  # the typical product of two answers to one question
    bar: float = 0.65  # the share of that from which the judge lets a fresh answer agree
    unsteady: frozenset[bytes] = frozenset()  # subjects on which the model says something else each time
    stock: NDArray[np.float32] | None = None  # answers that are given whatever was asked

    @property
    def sure(self) -> float:
        """The bar for support. Taking two answers for one serves wrong hits; the opposite mistake only costs some."""
        return 0.52 + 0.45 * self.bar

    def place(self, gists: Sequence[Gist]) -> NDArray[np.float32]:
        """Rows whose products are 1 for a typical repeat. A blank or stock answer is all zeros."""
        rows = self._centred(vectors(gists))
        if blank := [at for at, gist in enumerate(gists) if not gist.step]:
            rows[blank] = 0
        if self.stock is not None:
            rows[(rows @ self._centred(self.stock.copy()).T).max(axis=1) >= self.sure] = 0
        return rows

    def _centred(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        rows -= self.centre
        rows *= ((self.same * np.vecdot(rows, rows) + 1e-12) ** -0.5)[:, None]
        return rows

    def contradicts(self, one: Gist, other: Gist, crowd: Sequence[Gist] = ()) -> bool:
        return not contradictions(one, other, crowd) <= self.unsteady
