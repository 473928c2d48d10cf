"""Deletes entries: by a filter, or as the wordings of an answer."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from askonce._errors import StoreError
from askonce._metrics import erasure, tombstones
from askonce._metrics.recorder import Recorder
from askonce._stores.interface import Store
from askonce._types.records import Filter


class Eraser:
    def __init__(self, store: Store, recorder: Recorder, clock: Callable[[], float]) -> None:
        self._store, self._recorder, self._clock = store, recorder, clock

    def invalidate(self, filter: Filter, *, confined: bool = False) -> int:
        with suppress(StoreError):  # a full store can still delete
            self._recorder.flush()  # so that history about to be deleted is not written afterwards
        deleted = erasure.invalidate(self._store, filter, self._clock(), confined=confined)
        if filter.erases:
            self._recorder.erased()
        return deleted

    def delete(self, ids: Iterable[str]) -> int:
        filters = [Filter(id=id) for id in ids]
        if filters:
            with suppress(StoreError):
                tombstones.add(self._store, filters, self._clock())
        return sum(map(self._store.invalidate, filters))
