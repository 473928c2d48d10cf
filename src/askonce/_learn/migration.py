"""Reads version 1 of the learned state, which was kept for each embedder."""

import json
import math
from collections.abc import Callable
from functools import partial
from typing import Any

from askonce._learn.recalibration import log_likelihood
from askonce._learn.record import ScopeRecord, Totals
from askonce._request.scope import digest
from askonce._stores.interface import Store


def from_version_1(
    store: Store, embedder: str
) -> tuple[dict[str, Callable[[ScopeRecord], None]], list[Callable[[Totals], None]]]:
    """Edits that carry over its audits and doubts. Its regression weights were for signals that no longer exist."""

    def read(name: str) -> dict[str, Any]:
        document = store.read(f"learned/1/{digest(embedder)[:16]}/{name}")
        return json.loads(document.body) if document else {}

    if not (old := read("totals")):
        return {}, []
    records = {scope: record for page in old["pages"] for scope, record in read(page)["records"].items()}
    return {scope: partial(_fill_record, each) for scope, each in records.items()}, [
        partial(_fill_totals, old["totals"])
    ]


def _fill_record(old: dict[str, Any], record: ScopeRecord) -> None:
    record.used = old["used"]
    for entries in old["doubts"]:
        record.set_doubt({"entries": entries, "since": old["used"], "strikes": 1})
    if old["budget"] > 0:
        audits, wrong, odds = old["audits"]["audits"], old["audits"]["wrong"], math.log(old["budget"])
        record.evidence.add(wrong * log_likelihood(odds, 1) + (audits - wrong) * log_likelihood(odds, 0))


def _fill_totals(old: dict[str, Any], totals: Totals) -> None:
    totals.hits, totals.audits.audits, totals.audits.wrong = (
        old["hits"],
        old["audits"]["audits"],
        old["audits"]["wrong"],
    )
