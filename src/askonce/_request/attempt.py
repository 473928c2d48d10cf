"""What a lookup found: its outcome, and the evidence behind it."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from askonce._decide.outcome import Decision
from askonce._request.scope import Request
from askonce._types.frozen import frozen
from askonce._types.opinion import Opinion
from askonce._types.reasons import Reason
from askonce._types.records import Entry, Neighbour, Vector


@frozen
class Hit:
    reason: Reason  # EXACT or SEMANTIC
    entry: Entry
    detail: str | None = None


@dataclass(frozen=True, slots=True)
class HeldBack:
    """A hit that goes to the model all the same, so that the two answers can be compared."""

    reason: Reason  # AUDIT or SHADOW
    hit: Hit

    @property
    def detail(self) -> Reason:
        return self.hit.reason


@dataclass(frozen=True, slots=True)
class Miss:
    reason: Reason
    detail: str | None = None


@frozen
class Attempt:
    request: Request
    outcome: Hit | HeldBack | Miss
    started: float  # by `time.perf_counter`
    epoch: int | None = None  # the store's, from before the model call; None for an exact hit, or if it was unreadable
    vector: Vector | None = None
    neighbours: Sequence[Neighbour] = ()
    decision: Decision | None = None  # None unless neighbours were weighed
    missed: float | None = None  # by the cache's clock, when the model call could begin
    borderline: Entry | None = None  # what a miss would be served if the model judge approved
    opinion: Future[Opinion | None] | None = None  # the model judge's, if it was asked

    @property
    def hit(self) -> bool:
        return isinstance(self.outcome, Hit)

    @property
    def reason(self) -> Reason:
        return self.outcome.reason

    @property
    def detail(self) -> str | None:
        return self.outcome.detail

    @property
    def entry(self) -> Entry | None:
        """The entry that matched, whether it is served or held back."""
        outcome = self.outcome
        if isinstance(outcome, Hit):
            return outcome.entry
        return outcome.hit.entry if isinstance(outcome, HeldBack) else None

    @property
    def similarity(self) -> float | None:
        if self.entry is not None:
            candidate = self.decision and self.decision.candidate
            return min(candidate.similarity, 1.0) if candidate else 1.0
        return min(self.neighbours[0].similarity, 1.0) if self.neighbours else None
