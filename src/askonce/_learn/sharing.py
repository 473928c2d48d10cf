"""Learns what may be shared between requests that differ: which inputs are common, and whether a setting is safe."""

import threading
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from askonce._process import forks

_STOP, _WATCH = 3.0, 0.5
_AGREEMENT = 0.15  # of a disagreement's weight: the log likelihood ratio of 35% of audits against 3%
_PAUSE = 7 * 86_400  # seconds, since a changed price looks the same for a while
_PROBATION = 20  # audits
_WITNESSES = 3
_MAX_KEYS = 100_000


class Difference(StrEnum):
    """What a request may differ in from the one whose answer it gets, because a setting says so."""

    VARIABLES = "variables"
    HISTORY = "history"


@dataclass(slots=True)
class Suspicion:
    """A CUSUM test of whether a difference changes answers."""

    score: float = 0.0
    audits: int = 0
    since: float = 0.0  # the last disagreement

    def add(self, disagreed: bool, now: float) -> None:
        self.audits += 1
        if disagreed:
            self.score, self.since = min(self.score + 1, _STOP), now
        elif not self.stops(now):
            self.score = max(self.score - _AGREEMENT, 0)

    def stops(self, now: float) -> bool:
        return self.score >= _STOP and now - self.since < _PAUSE

    @property
    def audit_every(self) -> int | None:
        """One hit in so many is audited, on top of the usual share."""
        return 2 if self.score > _WATCH else 6 if self.audits < _PROBATION else None


class CommonInputs:
    """Passages and terms that came with several questions or askers, and so are unlikely to be any one asker's own."""

    def __init__(self) -> None:
        self._witnesses = OrderedDict[int, frozenset[int]]()
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        self._lock = threading.Lock()

    def note(self, keys: Iterable[str], witness: object) -> None:
        with self._lock:
            for key in map(hash, keys):
                seen = self._witnesses.pop(key, frozenset())
                self._witnesses[key] = seen if len(seen) >= _WITNESSES else seen | {hash(witness)}
            while len(self._witnesses) > _MAX_KEYS:
                self._witnesses.popitem(last=False)

    def __contains__(self, key: object) -> bool:
        return len(self._witnesses.get(hash(key), ())) >= _WITNESSES
