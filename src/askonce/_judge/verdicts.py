"""Verdicts that every replica remembers, as digests."""

import json
from hashlib import blake2b

from askonce._metrics import documents
from askonce._stores.interface import Store
from askonce._types.opinion import Fit
from askonce._types.records import Entry

PAGES, PAGE_VERDICTS = 128, 256  # a full page loses its oldest


class Verdicts:
    """A key covers the entry's answer and the moment it was written.

    So a verdict lapses when its entry is replaced, and once that is erased nothing can be tested against the key.
    """

    def __init__(self, store: Store, judge: str) -> None:
        self._store, self._judge = store, judge

    def get(self, question: str, entry: Entry) -> Fit | None:
        page, key = self._place(question, entry)
        fit = documents.read(self._store, page, dict[str, str]()).get(key)
        return None if fit is None else Fit(fit)

    def put(self, question: str, entry: Entry, fit: Fit) -> None:
        page, key = self._place(question, entry)

        def add(known: dict[str, str]) -> dict[str, str]:
            return dict(list((known | {key: fit.value}).items())[-PAGE_VERDICTS:])

        documents.edit(self._store, page, dict[str, str](), add)

    def _place(self, question: str, entry: Entry) -> tuple[str, str]:
        pair = json.dumps([self._judge, question, entry.id, float(entry.created), entry.answer])
        digest = blake2b(pair.encode(), digest_size=13).digest()
        return f"judge/verdicts/{digest[0] % PAGES}", digest[1:].hex()
