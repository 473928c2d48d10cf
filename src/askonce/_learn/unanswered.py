"""Remembers where the model gave no answer. Such questions leave no entry to keep others' answers off them."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from askonce._decide.outcome import NEIGHBOURS
from askonce._stores.records import Neighbour, Vector

_SCOPES = 16
_QUESTIONS = 1_000  # in a scope
_FEWEST = 20  # fewer may be a passing fault of the model's
_SECONDS = 86_400
_SAME = 0.9999


class Unanswered:
    """Keeps vectors only, and only in this process. Safe across threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._scopes = OrderedDict[str, tuple[Vector, list[float]]]()

    def add(self, scope: str, vector: Vector, now: float) -> None:
        with self._lock:
            vectors, times = self._scopes.get(scope, (np.empty((0, len(vector)), np.float32), []))
            if (vectors @ vector).max(initial=0) < _SAME:
                self._scopes[scope] = np.vstack([vectors[1 - _QUESTIONS :], vector]), [*times[1 - _QUESTIONS :], now]
                self._scopes.move_to_end(scope)
            if len(self._scopes) > _SCOPES:
                self._scopes.popitem(last=False)

    def among(self, scope: str, vector: Vector, neighbours: Sequence[Neighbour], now: float) -> Sequence[Neighbour]:
        """The neighbours and, as rivals without an id, the nearest unanswered questions; nothing if those are few."""
        vectors, times = self._scopes.get(scope, (None, []))
        if vectors is None or len(times) < _FEWEST or not neighbours or now - times[-_FEWEST] >= _SECONDS:
            return []
        similarities = vectors @ vector
        stored = np.array([neighbour.vector for neighbour in neighbours])
        rivals = [
            Neighbour("", float(similarities[at]), "", vectors[at], b"", times[at])
            for at in np.argsort(-similarities)[: NEIGHBOURS // 3]
            if now - times[at] < _SECONDS and (stored @ vectors[at]).max() < _SAME  # or it has been answered since
        ]
        return sorted([*neighbours, *rivals], key=lambda neighbour: -neighbour.similarity)[:NEIGHBOURS]
