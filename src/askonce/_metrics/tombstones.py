"""What has been invalidated and when, as digests, so that an import or a late write cannot bring it back."""

from collections.abc import Iterable, Mapping

from askonce._metrics.documents import Table
from askonce._stores import keys
from askonce._stores.interface import Store
from askonce._types.records import Filter

# Each maps a filter's labels to a time. They are apart so that everyday invalidations never push out an erasure.
ERASED, INVALIDATED = Table("erased", pages=64), Table("invalidated", pages=16)


def add(store: Store, filters: list[Filter], now: float) -> None:
    """Emptying the namespace leaves none, so that a backup can be restored after it."""
    if filters[0] != Filter():
        (ERASED if filters[0].erases else INVALIDATED).put(store, {_key(each): [now] for each in filters})


def erased_since(store: Store, tenant: str, since: float) -> bool:
    row = ERASED.get(store, _key(Filter(tenant=tenant)))
    return row is not None and row[0] >= since


def _key(filter: Filter) -> str:
    return " ".join(sorted(keys.filter_labels(filter)))


class Tombstones:
    """All of a store's, in memory."""

    def __init__(self, store: Store) -> None:
        self._by_label: dict[str, dict[str, float]] = {}
        for table in (ERASED, INVALIDATED):
            for key, (time,) in table.rows(store).items():
                self._by_label.setdefault(key.partition(" ")[0], {})[key] = time

    def cover(self, labels: Iterable[str], time: float = float("-inf")) -> bool:
        """Whether something with these labels, from this time, has been invalidated since."""
        labels = set(labels)
        return any(
            time <= invalidated and labels.issuperset(key.split())
            for label in labels
            for key, invalidated in self._by_label.get(label, {}).items()
        )

    def discount(self, known: Mapping[str, list[float]]) -> None:
        """Leave out those that an export has too: all that it holds came after them."""
        for key, (time,) in known.items():
            times = self._by_label.get(key.partition(" ")[0], {})
            if times.get(key, time) <= time:
                times.pop(key, None)
