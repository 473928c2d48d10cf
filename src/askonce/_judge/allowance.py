"""One daily cap on spending for every process that shares a store."""

import threading
from collections.abc import Callable

from askonce._metrics import documents
from askonce._process import forks
from askonce._stores.interface import Store

_DOCUMENT = "judge/spent"
_DAY = 86_400
_LARGEST_LEASE = 0.01  # of the cap


class Allowance:
    """Money is leased from the store before it is spent, so that replicas together never pass the cap.

    Each lease is as large as all before it that day. A busy process seldom writes, and one that exits wastes little.
    """

    def __init__(self, store: Store, dollars_per_day: float, clock: Callable[[], float]) -> None:
        self._store, self._cap, self._clock = store, dollars_per_day, clock
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        """A forked child must not spend its parent's lease a second time."""
        self._lock = threading.Lock()
        self._day, self._balance, self._leased = -1, 0.0, 0.0
        self._refused_on: int | None = None

    @property
    def spent(self) -> bool:
        """Whether the cap has refused this process today."""
        return self._refused_on == self._clock() // _DAY

    def take(self, dollars: float) -> bool:
        with self._lock:
            if (today := int(self._clock() // _DAY)) != self._day:
                self._day, self._balance, self._leased = today, 0.0, 0.0
            if (needed := dollars - self._balance) > 0:
                granted = self._lease(needed, max(needed, min(self._leased, _LARGEST_LEASE * self._cap)))
                if not granted:
                    self._refused_on = today
                    return False
                self._balance, self._leased = self._balance + granted, self._leased + granted
            self._balance -= dollars
            return True

    def refund(self, dollars: float) -> None:
        """What a call cost less than was taken for it. Negative if it cost more."""
        with self._lock:
            self._balance += dollars

    def _lease(self, needed: float, wanted: float) -> float:
        granted, today = 0.0, str(self._day)

        def lease(by_day: dict[str, float]) -> dict[str, float]:
            nonlocal granted
            left = self._cap - by_day.get(today, 0)
            granted = min(wanted, left) if left >= needed else 0.0
            # Around midnight, replicas disagree about the day.
            near = {day: spent for day, spent in by_day.items() if abs(int(day) - self._day) <= 1}
            return near | {today: near.get(today, 0) + granted}

        documents.edit(self._store, _DOCUMENT, dict[str, float](), lease)
        return granted
