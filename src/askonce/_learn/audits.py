"""Which hits go to the model after all, and what they show."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from askonce._learn.interval import binomial_interval

FREE_HITS = 20  # of a new store, never audited
ENOUGH = 300  # audits, to bound a rate of 1%
_EARLY_SHARE, _SHARE, _EXACT_SHARE = 0.045, 0.025, 0.01
_EXACT_SECONDS, _EXACT_BURST = 10, 20  # one audit of an exact hit in this time, and this many saved up
_MEMORY = 2_000  # audits, and hits
_PRIOR_AUDITS = 100
_GOLDEN = 0.6180339887498949


@dataclass(frozen=True, slots=True)
class WrongRate:
    """The estimated share of semantic hits that are wrong, with the 95% interval that the audits give."""

    audits: int = 0
    """A model judge's verdict on a hit that was served counts as part of one, since the judge can err."""
    wrong: int = 0
    """How many of them were wrong. The built-in judge gives each a probability, and this is their sum."""
    rate: float | None = None
    low: float = 0.0
    high: float = 1.0
    enough: bool = False
    """Whether there are enough audits for the interval to say much."""
    tightened: bool = False
    """Whether traffic has shown some scope to be far riskier than the model predicts, so that it serves less."""


@dataclass(slots=True)
class AuditTally:
    """Recent audits, each with its chance of having been wrong, and the predicted risk of recent hits."""

    audits: float = 0.0
    wrong: float = 0.0
    served: float = 0.0
    risk: float = 0.0

    def add_audit(self, wrong: float, weight: float = 1) -> None:
        kept = min(_MEMORY / (self.audits + weight), 1)
        self.audits, self.wrong = kept * (self.audits + weight), kept * (self.wrong + weight * wrong)

    def add_served(self, risks: Sequence[float]) -> None:
        kept = min(_MEMORY / (self.served + len(risks)), 1)
        self.served, self.risk = kept * (self.served + len(risks)), kept * (self.risk + sum(risks))

    def report(self, tightened: bool) -> WrongRate:
        audits, wrong = round(self.audits), round(self.wrong)
        if not audits:
            return WrongRate(tightened=tightened)
        # Shrinkage: a few audits say little, so the estimate starts from the model's own.
        prior = min(self.served, _PRIOR_AUDITS)
        rate = (self.wrong + prior * self.risk / max(self.served, 1)) / (self.audits + prior)
        low, high = binomial_interval(wrong, audits)
        return WrongRate(audits, wrong, rate, min(low, rate), max(high, rate), audits >= ENOUGH, tightened)


class AuditSampler:
    """Picks hits to audit. The same traffic gives the same picks."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._turns: list[int] = []  # of semantic hits, and of exact ones
        self._unwritten = 0
        self._exact_from = -math.inf

    def is_due(self, exact: bool, hits: int, audits: float) -> bool:
        """Counts a hit, given how many hits and audits the store knows of."""
        with self._lock:
            # Going on from the store's count, so that short-lived processes do not all skip the same first turns.
            self._turns = self._turns or [hits, hits]
            self._turns[exact] += 1
            self._unwritten += 1
            share = _EXACT_SHARE if exact else _EARLY_SHARE if audits < ENOUGH else _SHARE
            # Multiples of the golden ratio spread evenly, and never fall in step with traffic that has a period.
            if self._turns[exact] * _GOLDEN % 1 >= share or hits + self._unwritten <= FREE_HITS:
                return False
            return not exact or self._has_time()

    def unwritten(self) -> int:
        return self._unwritten

    def written(self, hits: int) -> None:
        with self._lock:
            self._unwritten -= hits

    def _has_time(self) -> bool:
        """Staleness grows with time and not with traffic, so a flood of exact hits needs no more audits."""
        now = self._clock()
        if now < self._exact_from:
            return False
        self._exact_from = max(self._exact_from, now - _EXACT_BURST * _EXACT_SECONDS) + _EXACT_SECONDS
        return True
