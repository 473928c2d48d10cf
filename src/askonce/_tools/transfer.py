"""Takes everything out of a namespace, and merges it into one of any other store."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from askonce._errors import InputError
from askonce._metrics import documents, labels, reports, review
from askonce._metrics.tombstones import ERASED, INVALIDATED, Tombstones
from askonce._stores import keys
from askonce._stores.interface import HISTORY_SECONDS, MAX_EVENTS, Store
from askonce._tools.export_format import Count, NamedDocument, Record
from askonce._types.records import CountKey, Entry, Event


@dataclass(slots=True)
class Moved:
    entries: int = 0
    documents: int = 0
    counters: int = 0
    events: int = 0
    expired: int = 0
    """Entries that were left behind."""


@dataclass(slots=True)
class Imported(Moved):
    entries_kept: int = 0
    """The store had the same answer or a later one, or has invalidated the entry since the export."""
    documents_kept: int = 0
    """The store had learned something else under the same name."""


def is_unused(store: Store) -> bool:
    """Whether it has never served. An application that merely opens a store may still write documents."""
    return not (store.size().entries or store.counts())


def export(store: Store, now: float, moved: Moved, tick: Callable[[], object]) -> Iterator[Record]:
    """Counts in `moved`, and calls `tick` for each entry."""
    # Documents come first: they hold the reports of wrong hits, which must be in place before the entries are.
    for name, document in store.documents():
        moved.documents += 1
        yield NamedDocument(name, document.body)
    for entry in store.scan():
        tick()
        if entry.live(now):
            moved.entries += 1
            yield entry
        else:
            moved.expired += 1
    counts, events = (
        store.counts(),
        [event for event in store.events(MAX_EVENTS) if event.time >= now - HISTORY_SECONDS],
    )
    moved.counters, moved.events = len(counts), len(events)
    yield from map(Count._make, sorted(counts.items()))
    yield from reversed(events)


def import_(
    store: Store, records: Iterable[Record], now: float, tick: Callable[[], object], *, replace_learning: bool
) -> Imported:
    """Calls `tick` for each record. Doing this again, or after an interruption, doubles nothing."""
    moved, epoch = Imported(), store.epoch()
    tombstones, erased_reports = Tombstones(store), set[str]()
    counts: dict[CountKey, float] = {}
    events: list[Event] = []
    for record in records:
        tick()
        if isinstance(record, Count):
            if not tombstones.cover(keys.labels(tenant=record.key.tenant or None)):
                counts[record.key] = record.value
        elif isinstance(record, Event):
            if record.time >= now - HISTORY_SECONDS and not tombstones.cover(keys.event_labels(record), record.time):
                events.append(record)
        elif isinstance(record, NamedDocument):
            if _merge_document(store, record, tombstones, erased_reports, replace_learning):
                moved.documents += 1
            else:
                moved.documents_kept += 1
        elif not record.live(now):
            moved.expired += 1
        elif not tombstones.cover(keys.entry_labels(record), record.as_of) and _add_entry(store, record, epoch, now):
            moved.entries += 1
        else:
            moved.entries_kept += 1
    moved.counters, moved.events = _raise_counts(store, counts), _add_events(store, events)
    return moved


def _add_entry(store: Store, entry: Entry, epoch: int, now: float) -> bool:
    stored = store.get(entry.id, now)
    return (stored is None or stored.created < entry.created) and store.put(entry, epoch)


def _merge_document(
    store: Store, document: NamedDocument, tombstones: Tombstones, erased_reports: set[str], replace: bool
) -> bool:
    """Without what the store has erased. An export is in order of name, so a table precedes what it governs."""
    name, body = document
    try:
        if table := next((table for table in (ERASED, INVALIDATED) if table.holds(name)), None):
            tombstones.discount(rows := json.loads(body))
            table.put(store, rows)
            return True
        if reports.OWNERS.holds(name):
            rows = json.loads(body)
            kept = {id: row for id, row in rows.items() if not tombstones.cover(row[1:], row[0])}
            for id in (pushed_out := reports.OWNERS.put(store, kept)):
                store.drop(reports.document_name(id))
            erased_reports.update(map(reports.document_name, [*rows.keys() - kept.keys(), *pushed_out]))
            return True
        if name == documents.full_name(review.PAIRS):
            body = documents.encode(review.without_owners(json.loads(body), tombstones.cover))
        elif name == documents.full_name(labels.DOCUMENT):
            lists = labels.without(json.loads(body), lambda tenant: tombstones.cover(keys.labels(tenant=tenant)))
            body = documents.encode(lists)
    except (ValueError, TypeError, LookupError, AttributeError):
        raise InputError(f"the export's document {name} is damaged") from None
    return name not in erased_reports and _add_document(store, NamedDocument(name, body), replace)


def _add_document(store: Store, document: NamedDocument, replace: bool) -> bool:
    """Whether the store now has this very document."""
    while True:
        version, body = store.read(document.name) or (0, None)
        if body == document.body:
            return True
        if body is not None and not replace:
            return False
        if store.swap(document.name, version, document.body):
            return True


def _raise_counts(store: Store, counts: dict[CountKey, float]) -> int:
    stored = store.counts()
    short = {key: value - stored.get(key, 0) for key, value in counts.items() if value > stored.get(key, 0)}
    store.add_counts(short)
    return len(short)


def _add_events(store: Store, events: list[Event]) -> int:
    stored = Counter((event.id, event.time, event.kind) for event in store.events(2 * MAX_EVENTS))
    new = []
    for event in events:
        stored[key := (event.id, event.time, event.kind)] -= 1
        if stored[key] < 0:
            new.append(event)
    store.add_events(new)
    return len(new)
