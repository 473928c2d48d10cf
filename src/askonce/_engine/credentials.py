"""Credentials that a provider has refused. The provider never sees a hit, so the cache must refuse them too."""

import threading
from collections import deque
from collections.abc import Callable

from askonce._metrics import documents
from askonce._process import forks
from askonce._request.query import Query
from askonce._stores.interface import Store

MAX_CREDENTIALS = 4_096  # the latest to be refused
MAX_MODELS = 32
REFUSALS = (401, 403)

_DOCUMENT = "refused-credentials"
_Table = dict[str, list[str]]
"""For the digest of each refused credential, the models that have accepted it since."""


class RefusedCredentials:
    """Read from memory. `sync` exchanges news with the other processes on the store."""

    def __init__(self, store: Store, request_sync: Callable[[], None]) -> None:
        self._store, self._request_sync = store, request_sync
        self._table: _Table = {}
        self._watched = False
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        self._lock = threading.Lock()
        self._unsaved = deque[tuple[str, str | None]](maxlen=MAX_CREDENTIALS)

    def any(self) -> bool:
        """Saves a caller the work of naming a credential."""
        self._watched = True
        return bool(self._table)

    def bars(self, credential: str, model: str) -> bool:
        accepted = self._table.get(credential)
        return accepted is not None and model not in accepted

    def refuse(self, credential: str) -> None:
        self._note(credential, None)

    def accept(self, credential: str, model: str) -> None:
        """For one model only, since a key can lose some models and keep others."""
        self._note(credential, model)

    def load(self) -> None:
        self._table = documents.read(self._store, _DOCUMENT, {})

    def sync(self) -> None:
        if not self._watched:
            return
        with self._lock:
            news = list(self._unsaved)
        table: _Table = documents.edit(self._store, _DOCUMENT, {}, lambda stored: _updated(stored, news))
        with self._lock:
            for each in news:
                if self._unsaved and self._unsaved[0] is each:
                    self._unsaved.popleft()
            self._table = _updated(table, list(self._unsaved))

    def _note(self, credential: str, model: str | None) -> None:
        with self._lock:
            self._watched = True
            self._unsaved.append((credential, model))
            _updated(self._table, [(credential, model)])
        self._request_sync()


class CredentialWatch:
    """One request's credential. While it stands refused, only the provider answers it."""

    __slots__ = ("_barred_from", "_name", "_refused")

    def __init__(self, refused: RefusedCredentials, name: Callable[[], str]) -> None:
        self._refused, self._name = refused, name
        self._barred_from: str | None = None

    def check(self, query: Query) -> None:
        if self._refused.any() and self._refused.bars(self._name(), model := query.model or ""):
            query.refresh, self._barred_from = True, model

    def responded(self, status: int) -> None:
        """Only a call that began after the refusal can lift it."""
        if status in REFUSALS:
            self._refused.refuse(self._name())
        elif status == 200 and self._barred_from is not None:
            self._refused.accept(self._name(), self._barred_from)


def _updated(table: _Table, news: list[tuple[str, str | None]]) -> _Table:
    for credential, model in news:
        if model is None:
            table[credential] = []
        elif credential in table and model not in table[credential]:
            table[credential] = [*table[credential], model][-MAX_MODELS:]
    while len(table) > MAX_CREDENTIALS:
        del table[next(iter(table))]
    return table
