"""Answers that are on their way, so that others wait for them instead of calling the model."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from askonce._process import forks
from askonce._request.attempt import Attempt
from askonce._types.frozen import frozen


@frozen
class Caller:
    thread: int
    task: int | None

    def blocks(self, leader: "Caller") -> bool:
        """Whether waiting would keep the leader from finishing, as with a stream that this caller has yet to read."""
        return self.thread == leader.thread and self.task in (None, leader.task)


@dataclass(eq=False, slots=True)
class Flight:
    id: str
    leader: Caller | None  # None once only the write is left
    completed: Future[bool] = field(default_factory=Future)  # False if the leader gave up, and another should lead


class SingleFlight:
    def __init__(self) -> None:
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        self._lock = threading.RLock()  # the garbage collector can abandon a dropped stream inside `join`
        self._flights: dict[str, Flight] = {}
        self._writes: dict[Future[Any], Attempt] = {}
        self._writing: dict[str, Future[Any]] = {}
        self.completions = 0

    def join(self, id: str, caller: Caller | None, *, lead: bool) -> tuple[Flight | None, bool]:
        """The flight to wait for or to lead, if any, and whether the caller leads it.

        With no `caller`, only an answer that is already being written is worth waiting for.
        """
        with self._lock:
            flight = self._flights.get(id)
            if flight is not None:
                waits = flight.leader is None or (caller is not None and not caller.blocks(flight.leader))
                return (flight if waits else None), False
            if caller is None or not lead:
                return None, False
            flight = self._flights[id] = Flight(id, caller)
            return flight, True

    def complete(self, flight: Flight | None, *, answered: bool) -> None:
        with self._lock:
            if flight is None or self._flights.get(flight.id) is not flight:
                return
            del self._flights[flight.id]
            self.completions += 1
        flight.completed.set_result(answered)

    def answered(self, id: str) -> None:
        """An answer is stored, so nobody need wait for a leader that hangs."""
        self.complete(self._flights.get(id), answered=True)

    def writing(self, write: Future[Any], flight: Flight | None, attempt: Attempt) -> None:
        request = attempt.request

        def written(_: object) -> None:
            with self._lock:
                self._writes.pop(write, None)
                if self._writing.get(request.id) is write:
                    del self._writing[request.id]

        with self._lock:
            if flight is not None:
                flight.leader = None
            self._writes[write], self._writing[request.id] = attempt, write
        write.add_done_callback(written)

    def write_of(self, id: str) -> Future[Any] | None:
        """The write that is about to replace this entry, if any."""
        return self._writing.get(id)

    def writes(self) -> dict[Future[Any], Attempt]:
        """Writes that follow their response, each with the miss that it answers."""
        return self._writes.copy()
