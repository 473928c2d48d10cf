"""Invalidation, expiry and eviction. Each searches and then deletes by id, as Serverless has no delete by query."""

from collections.abc import Iterable
from typing import Any

from askonce._stores import keys
from askonce._stores.interface import HISTORY_SECONDS, MAX_EVENTS, Limits
from askonce._stores.opensearch.index import PAGE, DocumentIndex, bound, term
from askonce._stores.opensearch.invalidations import Invalidation, InvalidationLog
from askonce._stores.remote import packing
from askonce._types.records import ALL_TIME, Filter

SETTLE_BATCH = 50  # invalidations in one query


class Deletion:
    def __init__(self, entries: DocumentIndex, state: DocumentIndex, invalidations: InvalidationLog) -> None:
        self._entries, self._state, self._invalidations = entries, state, invalidations
        # Finding where the spared entries end means reading them all, so the answer serves for several evictions.
        self._unspared: dict[str, Any] = {}
        self._reuses = 0

    def invalidate(self, filter: Filter) -> int:
        labels = keys.filter_labels(filter)
        invalidation = self._invalidations.append(labels)
        deleted = self._delete_covered([invalidation])
        if filter.erases:
            self._state.refresh()
            self._state.delete(self._state.find(self._state.where(term("kind", "event"), *_all(labels)), ["serial"]))
        return deleted

    def sweep(self, now: float, limits: Limits) -> int:
        self._trim_state(now)
        expired = self._entries.where(
            {"bool": {"should": [bound("expires", lte=now), bound("created", gt=limits.latest)]}}
        )
        deleted = self._entries.delete(self._entries.find(expired, limit=PAGE, seq_no_primary_term=True))
        if unsettled := self._invalidations.unsettled(SETTLE_BATCH):
            deleted += self._delete_covered(unsettled)
            self._erase_unseen_events(unsettled)
            self._invalidations.settle(unsettled[-1])
        return deleted or self._evict(limits.max_entries, limits.spared)

    def _delete_covered(self, invalidations: Iterable[Invalidation]) -> int:
        covered = [{"bool": {"filter": [bound("epoch", lt=each.epoch), *_all(each.labels)]}} for each in invalidations]
        self._entries.refresh()
        return self._entries.delete(self._entries.find(self._entries.where({"bool": {"should": covered}})))

    def _erase_unseen_events(self, invalidations: Iterable[Invalidation]) -> None:
        """Events are labelled only by their owners, so only an erasure can cover one."""
        earlier = [[bound("serial", lt=each.serial), *_all(each.labels)] for each in invalidations if each.serial]
        if earlier:
            covered = {"bool": {"should": [{"bool": {"filter": each}} for each in earlier]}}
            self._state.delete(self._state.find(self._state.where(term("kind", "event"), covered), ["serial"]))

    def _evict(self, max_entries: int, spared: int) -> int:
        entries = self._entries
        total = entries.count(entries.where())
        if total <= max_entries:
            return 0
        if not 0 < self._reuses <= spared // 10:
            self._unspared, self._reuses = self._older_than_newest(spared), spared // 10
        order, excess = ["hits", "created", "id"], min(total - max_entries, PAGE)
        evictable = {"bool": {"filter": self._unspared, "must_not": term("labels", keys.PINNED)}}
        deleted = entries.delete(entries.find(evictable, order, excess, seq_no_primary_term=True))
        self._reuses -= deleted or self._reuses
        return deleted

    def _older_than_newest(self, count: int) -> dict[str, Any]:
        newest = self._entries.find(self._entries.where(), [{"created": "desc"}, {"id": "desc"}], count)
        *_, (created, id) = (hit["sort"] for hit in newest)
        tied = {"bool": {"filter": [bound("created", gte=created, lte=created), bound("id", lt=id)]}}
        return self._entries.where({"bool": {"should": [bound("created", lt=created), tied]}})

    def _trim_state(self, now: float) -> None:
        state = self._state
        old = state.where(term("kind", "count"), bound("day", gt=ALL_TIME, lt=packing.first_counted_day(now)))
        state.delete(state.find(old, limit=PAGE))
        expired = state.where(term("kind", "event"), bound("time", lt=now - HISTORY_SECONDS))
        state.delete(state.find(expired, ["serial"], MAX_EVENTS))
        events = state.where(term("kind", "event"))
        state.delete(state.find(events, ["time", "serial"], min(state.count(events) - MAX_EVENTS, MAX_EVENTS)))


def _all(labels: Iterable[str]) -> list[dict[str, Any]]:
    return [term("labels", label) for label in labels]
