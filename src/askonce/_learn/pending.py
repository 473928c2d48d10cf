"""What this process has seen and not yet written. Any thread may add to it."""

from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from askonce._learn.record import ScopeRecord, Totals

T = TypeVar("T")
Edit = Callable[[ScopeRecord], None]

_MOST = 20_000  # of each kind; the oldest go
_EARNED = 5  # edits
_MOST_YOUNG = 500  # scopes


class Pending:
    def __init__(self) -> None:
        self.demand = deque[tuple[str, float]](maxlen=_MOST)
        self.risks = deque[float](maxlen=_MOST)  # of the hits served
        self.edits = deque[tuple[str, Edit]](maxlen=_MOST)
        self.urgent: set[str] = set()  # scopes with a doubt, which cannot wait
        self.totals = deque[Callable[[Totals], None]](maxlen=_MOST)
        self._young = OrderedDict[str, list[Edit]]()

    def take_records(self, now: float, known: Callable[[str], bool]) -> dict[str, Edit]:
        """One edit for each scope. Most scopes are one short conversation, so a record has to be earned."""
        demand, edits = _by_scope(self.demand), _by_scope(self.edits)
        urgent, self.urgent = self.urgent, set()
        ready = set(filter(known, demand))
        for scope in edits:
            edits[scope][:0] = self._young.pop(scope, [])
            if known(scope) or scope in urgent or len(edits[scope]) >= _EARNED:
                ready.add(scope)
            else:
                self._young[scope] = edits[scope]
        while len(self._young) > _MOST_YOUNG:
            self._young.popitem(last=False)

        def apply(scope: str, record: ScopeRecord) -> None:
            for edit in edits[scope]:
                edit(record)
            if demand[scope]:
                record.add_demand(demand[scope])
            record.used = now

        return {scope: partial(apply, scope) for scope in ready}

    def take_totals(self) -> list[Callable[[Totals], None]]:
        edits, risks = list(_drain(self.totals)), list(_drain(self.risks))
        return [*edits, lambda totals: totals.audits.add_served(risks)] if risks else edits


def _drain(queue: deque[T]) -> Iterator[T]:
    return (queue.popleft() for _ in range(len(queue)))


def _by_scope(queue: deque[tuple[str, T]]) -> defaultdict[str, list[T]]:
    grouped = defaultdict[str, list[T]](list)
    for scope, item in _drain(queue):
        grouped[scope].append(item)
    return grouped
