"""What is known about one request, gathered along its path."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from askonce._decide.outcome import Decision
from askonce._engine.single_flight import Flight
from askonce._request.scope import Request
from askonce._types.records import Entry, Neighbour, Vector


@dataclass(slots=True, eq=False)
class Attempt:
    request: Request
    started: float = field(default_factory=time.perf_counter)
    loop: asyncio.AbstractEventLoop | None = None  # an async caller's
    reason: str = ""
    detail: str | None = None
    entry: Entry | None = None  # the one that is served, or would have been but for an audit or shadow mode
    epoch: int | None = None  # the store's, from before the model was called; None if it could not be read
    missed: float | None = None  # by the cache's clock, when the model call could begin
    vector: Vector | None = None
    neighbours: Sequence[Neighbour] = ()
    decision: Decision | None = None
    flight: Flight | None = None  # the one that this request leads
    stored_id: str | None = None  # of the entry that its answer was written to
    answered: bool = False

    def miss(self, reason: str, detail: str | None = None) -> None:
        self.reason, self.detail, self.entry = reason, detail, None

    @property
    def hit(self) -> bool:
        return self.reason in ("exact", "semantic")

    @property
    def similarity(self) -> float | None:
        if self.entry is not None:
            candidate = self.decision and self.decision.candidate
            return min(candidate.similarity, 1.0) if candidate else 1.0
        return min(self.neighbours[0].similarity, 1.0) if self.neighbours else None
