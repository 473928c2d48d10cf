"""What this process has seen and not yet written. Any thread may add to it."""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from askonce._learn.record import Label, Record, Totals

T = TypeVar("T")

_MOST = 20_000  # of each kind; the oldest go
_EARNED = 10  # labels and changes, of which an answer brings two to four
_MOST_YOUNG = 500  # scopes


class Pending:
    def __init__(self) -> None:
        self.risks = deque[tuple[str, float]](maxlen=_MOST)
        self.labels = deque[tuple[str, Label]](maxlen=_MOST)
        self.changes = deque[tuple[str, Callable[[Record], None]]](maxlen=_MOST)
        self.totals = deque[Callable[[Totals], None]](maxlen=_MOST)
        self._young = OrderedDict[str, tuple[list[Label], list[Callable[[Record], None]]]]()

    def take_records(self, now: float, known: Callable[[str], bool]) -> dict[str, Callable[[Record], None]]:
        """One change for each scope. Most scopes are one short conversation, so a record has to be earned."""
        risks, labels, changes = _by_scope(self.risks), _by_scope(self.labels), _by_scope(self.changes)
        ready = set(filter(known, risks))
        for scope in dict.fromkeys([*labels, *changes]):
            earlier_labels, earlier_changes = self._young.pop(scope, ([], []))
            labels[scope][:0], changes[scope][:0] = earlier_labels, earlier_changes
            if known(scope) or len(labels[scope]) + len(changes[scope]) >= _EARNED:
                ready.add(scope)
            else:
                self._young[scope] = labels[scope], changes[scope]
        while len(self._young) > _MOST_YOUNG:
            self._young.popitem(last=False)

        def apply(scope: str, record: Record) -> None:
            for change in changes[scope]:
                change(record)
            if labels[scope]:
                record.learn(labels[scope])
            if risks[scope]:
                record.add_demand(risks[scope])
            record.used = now

        return {scope: partial(apply, scope) for scope in ready}

    def take_totals(self) -> list[Callable[[Totals], None]]:
        return list(_drain(self.totals))


def _drain(queue: deque[T]) -> Iterator[T]:
    return (queue.popleft() for _ in range(len(queue)))


def _by_scope(queue: deque[tuple[str, T]]) -> defaultdict[str, list[T]]:
    grouped = defaultdict[str, list[T]](list)
    for scope, item in _drain(queue):
        grouped[scope].append(item)
    return grouped
