"""Notices stock answers, which a model gives whatever was asked. They agree with each other, and prove nothing."""

from collections import deque

import numpy as np

from askonce._decide.gist import Gist, vectors
from askonce._decide.yardstick import Yardstick
from askonce._stores.records import Vector

_RECENT = 128  # answers
_FEWEST = 6
_UNRELATED = 0.62  # of the distance between unrelated texts
_AS_FAR = 0.87  # of the distance between questions whose answers differ


class StockFinder:
    def __init__(self) -> None:
        self._recent = deque[tuple[str, Vector, Gist]](maxlen=_RECENT)
        self._turn = 0

    def find(self, scope: str, question: Vector, fresh: Gist, yardstick: Yardstick, spread: float) -> Vector | None:
        """The stock answer that this one turns out to be, unless it is known already."""
        seen = [(other, gist) for where, other, gist in self._recent if where == scope] + [(question, fresh)]
        self._recent.append((scope, question, fresh))
        self._turn += 1
        if len(seen) < _FEWEST or (len(seen) > _RECENT // 2 and self._turn % 4):
            return None
        answers = yardstick.place([gist for _, gist in seen])
        alike = np.flatnonzero(answers @ answers[-1] >= (1 + yardstick.sure) / 2)
        alike = np.array([at for at in alike if not yardstick.contradicts(fresh, seen[at][1])])
        if len(alike) < _FEWEST:
            return None
        questions = np.array([other for other, _ in seen])
        apart = (1 - questions[alike] @ questions.T) / spread
        others = np.delete(apart, alike, axis=1)
        usual = float(others.mean()) if others.size else 1.0
        if np.median(apart[:, alike][np.triu_indices(len(alike), 1)]) < max(_UNRELATED, _AS_FAR * usual):
            return None
        stock: Vector = vectors([seen[at][1] for at in alike]).mean(axis=0)
        return stock
