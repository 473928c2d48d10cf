"""Keeps what was learned in the store's documents, where it outlives entries and restarts, and replicas share it."""

import base64
import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

from askonce._decide.budget import ScopeRisk
from askonce._errors import StoreError
from askonce._learn.migration import from_version_1
from askonce._learn.record import ScopeRecord, Totals
from askonce._stores.interface import Store

T = TypeVar("T")

_VERSION = 2  # part of the documents' names, so releases that learn differently can share a store
_PAGES = 128
_SCOPES_A_PAGE = 16
_MAX_TRIES = 20
_TIGHTENED = 0.7  # a shift that doubles the odds
_OBSERVATION_SECONDS = 600  # when a page is full, each observation makes a record count as this much more recent


class Ledger:
    """One thread writes at a time; any may read."""

    def __init__(self, store: Store, embedder: str) -> None:
        self._store, self._prefix, self._embedder = store, f"learned/{_VERSION}", embedder
        self._pages: list[dict[str, Any]] = [{} for _ in range(_PAGES)]
        self._stamps: dict[str, int] = {}
        self._known: dict[str, tuple[ScopeRecord, ScopeRisk]] = {}
        self.totals = Totals()
        self._blank, self._migrated = (ScopeRecord(), self.totals.newcomer()), False

    def risk(self, scope: str) -> ScopeRisk:
        return self._known.get(scope, self._blank)[1]

    def record(self, scope: str) -> ScopeRecord:
        return self._known.get(scope, self._blank)[0]

    def tightened(self) -> bool:
        return any(risk.shift > _TIGHTENED for _, risk in list(self._known.values()))

    def update(
        self, changes: Mapping[str, Callable[[ScopeRecord], None]], totals: Sequence[Callable[[Totals], None]]
    ) -> None:
        """Apply changes to the latest of what is stored, and take in what other replicas have written."""
        if not self._migrated:
            first = self._store.read(f"{self._prefix}/totals") is None
            old_records, old_totals = from_version_1(self._store, self._embedder) if first else ({}, [])
            self._migrated = True
            if old_totals and self._store.swap(f"{self._prefix}/totals", 0, b"{}"):  # one replica does it
                self.update(old_records, old_totals)
        by_page: dict[int, dict[str, Callable[[ScopeRecord], None]]] = {}
        for scope, change in changes.items():
            by_page.setdefault(zlib.crc32(scope.encode()) % _PAGES, {})[scope] = change
        stamps = {str(page): self._write_page(page, changed) for page, changed in by_page.items()}

        def change_totals(document: dict[str, Any]) -> None:
            latest = _load(Totals(), document.get("totals", {}))
            for change in totals:
                change(latest)
            known = document.get("pages", {})
            document["totals"] = _dump(latest)
            document["pages"] = known | {page: max(stamp, known.get(page, 0)) for page, stamp in stamps.items()}

        document = self._edit("totals", change_totals) if totals or stamps else self._read("totals")[1]
        self.totals = _load(Totals(), document.get("totals", {}))
        self._blank = ScopeRecord(), self.totals.newcomer()
        for page, stamp in document.get("pages", {}).items():
            if stamp > self._stamps.get(page, 0):
                self._take(int(page), self._read(page)[1])

    def _write_page(self, page: int, changes: Mapping[str, Callable[[ScopeRecord], None]]) -> int:
        def change_page(document: dict[str, Any]) -> None:
            records = document.setdefault("records", {})
            for scope, change in changes.items():
                record = _load(ScopeRecord(), records.get(scope, {}))
                change(record)
                records[scope] = _dump(record)
            worth = {
                scope: kept["used"] + _OBSERVATION_SECONDS * kept["evidence"]["observations"]
                for scope, kept in records.items()
            }
            for scope in sorted(worth, key=worth.__getitem__)[:-_SCOPES_A_PAGE]:
                del records[scope]
            document["stamp"] = document.get("stamp", 0) + 1  # the store's own versions start again on import

        self._take(page, self._edit(str(page), change_page))
        return self._stamps[str(page)]

    def _take(self, page: int, document: dict[str, Any]) -> None:
        records = document.get("records", {})
        for scope in self._pages[page].keys() - records.keys():
            del self._known[scope]
        for scope, kept in records.items():
            if kept != self._pages[page].get(scope):
                record = _load(ScopeRecord(), kept)
                self._known[scope] = record, record.risk()
        self._pages[page], self._stamps[str(page)] = records, document.get("stamp", 0)

    def _read(self, name: str) -> tuple[int, dict[str, Any]]:
        version, body = self._store.read(f"{self._prefix}/{name}") or (0, b"{}")
        return version, json.loads(body)

    def _edit(self, name: str, change: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
        for _ in range(_MAX_TRIES):
            version, document = self._read(name)
            change(document)
            if self._store.swap(f"{self._prefix}/{name}", version, json.dumps(document).encode()):
                return document
        raise StoreError(f"what was learned changed {_MAX_TRIES} times while it was being written")


def _dump(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _dump(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray):
        return base64.b64encode(value.astype("<f4").tobytes()).decode() if value.any() else None
    return value


def _load(blank: T, kept: Mapping[str, Any]) -> T:
    """Fill in a new dataclass from what `_dump` made of one."""
    for name, value in kept.items():
        default = getattr(blank, name)
        if is_dataclass(default):
            _load(default, value)
        elif not isinstance(default, np.ndarray):
            setattr(blank, name, value)
        elif value is not None:
            setattr(blank, name, np.frombuffer(base64.b64decode(value), "<f4").astype(default.dtype))
    return blank
