"""The log of invalidations. It makes one take effect at once, although OpenSearch's searches lag behind writes.

The log is a ring of documents that are read by id. Every replica looks at its end before it serves an entry, so an
entry that the deleting missed, because it was not yet refreshed or was being written, is still never served.
"""

import secrets
import time
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from askonce._stores import keys
from askonce._stores.interface import MAX_INVALIDATIONS
from askonce._stores.opensearch.index import DocumentIndex, Source

SETTLE_SECONDS = 120  # by when any write that raced an invalidation has landed and become searchable
MAX_STRIDE = 1000
_FIELDS = ("epoch", "covers", "nonce", "serial")


class Invalidation(NamedTuple):
    epoch: int
    labels: frozenset[str]
    nonce: str  # tells it from one with the same number in an index that has since been replaced
    serial: str = ""  # events with a lower one came before it


class LogSnapshot:
    """The log as it was at one moment."""

    def __init__(self, records: Sequence[Invalidation] = ()) -> None:
        self.records = tuple(records[-MAX_INVALIDATIONS:])
        self.epoch = records[-1].epoch if records else 0
        self._by_label: dict[str, dict[frozenset[str], int]] = {}
        for record in self.records:
            self._by_label.setdefault(min(record.labels, default=""), {})[record.labels] = record.epoch

    def covers(self, labels: Sequence[str], epoch: int) -> bool:
        """Whether an invalidation after `epoch` covers an entry with these labels."""
        return epoch < self.epoch and any(
            later > epoch and wanted.issubset(labels)
            for label in ("", *labels)
            for wanted, later in self._by_label.get(label, {}).items()
        )


class InvalidationLog:
    def __init__(self, state: DocumentIndex) -> None:
        self._state = state
        self._log = LogSnapshot()
        self._settled = 0
        self._own: list[tuple[float, Invalidation]] = []  # recent ones, which a read may not show yet
        self._seen = deque[tuple[float, int]](maxlen=MAX_INVALIDATIONS)  # when each epoch was first seen here

    def current(self) -> LogSnapshot:
        log = self._log
        last, following = self._read(log.epoch, 2)
        if log.records and (last is None or _record(last) != log.records[-1]):
            log, self._settled, self._own = self._follow([], 0), 0, []
        elif following is not None and following["epoch"] > log.epoch:
            log = self._follow(list(log.records), log.epoch)
        else:
            return log
        self._log = log  # should a slower thread put back an older one, the next call catches up again
        self._seen.append((time.monotonic(), log.epoch))
        return log

    def append(self, labels: Sequence[str]) -> Invalidation:
        record = {"covers": labels, "nonce": secrets.token_hex(8), "serial": keys.serials(1)[0]}
        attempts, epoch = self._state.attempts(), max((own.epoch for own in self._unread()), default=0)
        while True:
            next(attempts)
            epoch = max(self.current().epoch, epoch) + 1  # a number that was refused is taken, whatever reads say
            # An external version is accepted only above the stored one, so just one replica gets this number.
            claim = self._state.write(_slot(epoch), {**record, "epoch": epoch}, version=epoch, version_type="external")
            if self._state.apply([claim])[0]:
                made, now = _record({**record, "epoch": epoch}), time.monotonic()
                self._own = [*(own for own in self._own if own[0] > now - SETTLE_SECONDS), (now, made)]
                self.current()
                return made

    def covers(self, labels: Sequence[str], epoch: int) -> bool:
        """By the log as `current` last read it, and by what this process has added since."""
        unread = any(own.epoch > epoch and own.labels.issubset(labels) for own in self._unread())
        return unread or self._log.covers(labels, epoch)

    def admits(self, labels: Sequence[str], epoch: int) -> bool:
        log = self.current()
        return 0 <= log.epoch - epoch <= len(log.records) and not self.covers(labels, epoch)

    def unsettled(self, count: int) -> list[Invalidation]:
        """The oldest invalidations due a second deletion pass, now that any racing write has become searchable."""
        log, before = self.current(), time.monotonic() - SETTLE_SECONDS
        ripe = max((epoch for seen, epoch in self._seen.copy() if seen <= before), default=0)
        return [record for record in log.records if self._settled < record.epoch <= ripe][:count]

    def settle(self, record: Invalidation) -> None:
        self._settled = record.epoch

    def _unread(self) -> list[Invalidation]:
        recent = time.monotonic() - SETTLE_SECONDS
        return [own for made, own in self._own if own.epoch > self._log.epoch and made > recent]

    def _follow(self, records: list[Invalidation], epoch: int) -> LogSnapshot:
        stride = 4
        while True:
            for source in self._read(epoch + 1, stride):
                if source is None or source["epoch"] <= epoch:
                    return LogSnapshot(records)
                if source["epoch"] == epoch + 1:
                    records.append(_record(source))
                    epoch += 1
                else:  # the ring buffer has wrapped, so the oldest record is further on
                    records, epoch = [], source["epoch"] - MAX_INVALIDATIONS
            stride = min(4 * stride, MAX_STRIDE)

    def _read(self, first: int, count: int) -> list[Source | None]:
        slots = [_slot(epoch) for epoch in range(first, first + count)]
        return [hit.get("_source") for hit in self._state.fetch(slots, _FIELDS)]


def _slot(epoch: int) -> str:
    return f"invalidation:{epoch % MAX_INVALIDATIONS}"


def _record(source: Source) -> Invalidation:
    return Invalidation(source["epoch"], frozenset(source.get("covers", ())), source["nonce"], source.get("serial", ""))
