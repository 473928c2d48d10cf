"""What this process has seen and not yet written. Any thread may add to it."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from askonce._learn.record import Label, Record, Totals

T = TypeVar("T")

_MOST = 20_000  # of each kind; the oldest go


class Pending:
    def __init__(self) -> None:
        self.risks = deque[tuple[str, float]](maxlen=_MOST)
        self.labels = deque[tuple[str, Label]](maxlen=_MOST)
        self.changes = deque[tuple[str, Callable[[Record], None]]](maxlen=_MOST)
        self.totals = deque[Callable[[Totals], None]](maxlen=_MOST)

    def take_records(self, now: float, known: Callable[[str], bool]) -> dict[str, Callable[[Record], None]]:
        """One change for each scope. Hits alone do not earn a scope a record."""
        risks, labels, changes = _by_scope(self.risks), _by_scope(self.labels), _by_scope(self.changes)

        def apply(scope: str, record: Record) -> None:
            for change in changes[scope]:
                change(record)
            if labels[scope]:
                record.learn(labels[scope])
            if risks[scope]:
                record.add_demand(risks[scope])
            record.used = now

        return {scope: partial(apply, scope) for scope in {*labels, *changes, *filter(known, risks)}}

    def take_totals(self) -> list[Callable[[Totals], None]]:
        return list(_drain(self.totals))


def _drain(queue: deque[T]) -> Iterator[T]:
    return (queue.popleft() for _ in range(len(queue)))


def _by_scope(queue: deque[tuple[str, T]]) -> defaultdict[str, list[T]]:
    grouped = defaultdict[str, list[T]](list)
    for scope, item in _drain(queue):
        grouped[scope].append(item)
    return grouped
