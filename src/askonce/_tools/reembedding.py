"""Moves a live cache's entries to another embedder. Each entry records its own, so the store is the checkpoint."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

from askonce._decide.reader import load_reader
from askonce._engine.backfill import EMBEDDER, embed_entry
from askonce._engine.languages import EncoderLoader
from askonce._errors import AskonceError, ModelError
from askonce._models.interface import Embedder
from askonce._stores.interface import Store
from askonce._types.records import Embedding, Entry, Vector

BATCH = 16
SERVICE_CALLS = 4  # at once; a local model gets one core, and leaves the others to traffic
PAUSES = (1, 2, 4, 8, 15, 30, 30, 30)  # seconds; together they outlast a limit on requests a minute
REFUSALS = 3  # of one entry by an embedder that otherwise works


@dataclass(slots=True)
class Reembedded:
    embedder: str
    moved: int = 0
    already: int = 0
    """Entries that an earlier run or the application had given this embedder's vectors."""
    exact_only: int = 0
    """Entries that must not have a vector, or that this embedder cannot read."""
    failed: int = 0
    """Entries that the embedder refused, though it took others."""
    late: int = 0
    """Entries that were stored with another embedder during the run. They count as moved too."""


class _Failure(Exception):
    """The embedder's, as apart from the store's."""


class _Strict:
    """A loaded embedder whose every failure is a `_Failure`."""

    def __init__(self, embedder: Embedder) -> None:
        self.name, self.multilingual, self.local = embedder.name, embedder.multilingual, embedder.local
        self.load, self.reads, self._embed = embedder.load, embedder.reads, embedder.embed

    def embed(self, texts: Sequence[str]) -> Vector:
        try:
            return self._embed(texts)
        except Exception as error:
            # Another library's message can quote the question or a key.
            raise _Failure(error if isinstance(error, AskonceError) else type(error).__name__) from error


class Reembedding:
    def __init__(self, store: Store, embedder: Embedder, models: str | None, clock: Callable[[], float]) -> None:
        self._store, self._embedder, self._clock = store, _Strict(embedder), clock
        self._reader = load_reader(self._embedder, models)
        self._languages = EncoderLoader(models)
        self._result = Reembedded(embedder.name)

    def run(self, tick: Callable[[], object]) -> Reembedded:
        """Calls `tick` for each entry. Raises ModelError if the embedder stays down."""
        result, started = self._result, self._clock()
        self._move(self._due(tick))
        if moved := result.moved:
            self._move(self._stored_since(started))
            result.late = result.moved - moved
        if not result.failed:
            version, _ = self._store.read(EMBEDDER) or (0, b"")
            self._store.swap(EMBEDDER, version, result.embedder.encode())
        return result

    def _due(self, tick: Callable[[], object]) -> Iterator[Entry]:
        for entry in self._store.scan():
            tick()
            if not entry.live(self._clock()):
                continue
            if self._is_moved(entry):
                self._result.already += 1
            else:
                yield entry

    def _stored_since(self, started: float) -> Iterator[Entry]:
        for entry in self._store.scan():
            if entry.created > started and entry.embedding and not self._is_moved(entry):
                yield entry

    def _is_moved(self, entry: Entry) -> bool:
        self._languages.notice(entry.question, blocking=True)
        embedder = self._reader.embedder(entry.question) or self._embedder
        return entry.embedding is not None and entry.embedding.embedder == embedder.name

    def _move(self, entries: Iterator[Entry]) -> None:
        with ThreadPoolExecutor(1 if self._embedder.local else SERVICE_CALLS) as pool:
            while batch := list(islice(entries, BATCH)):
                for entry, first_try in zip(batch, pool.map(self._embed, batch), strict=True):
                    found = self._retry(entry) if isinstance(first_try, _Failure) else first_try
                    if isinstance(found, _Failure):
                        self._result.failed += 1
                    elif found is None:
                        self._result.exact_only += 1
                    else:
                        self._result.moved += self._store.embed(entry.id, entry.created, found)

    def _embed(self, entry: Entry) -> Embedding | _Failure | None:
        try:
            return embed_entry(entry, self._reader)
        except _Failure as error:
            return error

    def _retry(self, entry: Entry) -> Embedding | _Failure | None:
        """Wait out an embedder that is throttled or down, but let no single entry hold up the rest for good."""
        pauses, refusals = iter(PAUSES), 0
        while isinstance(found := self._embed(entry), _Failure) and refusals < REFUSALS:
            if self._works():
                refusals += 1
            elif (pause := next(pauses, None)) is not None:
                time.sleep(pause)
            else:
                raise ModelError(
                    f"the embedder keeps failing ({found}). {self._result.moved:,} moved so far: "
                    "run the same command again to go on from there"
                ) from found
        return found

    def _works(self) -> bool:
        try:
            self._embedder.embed(["Does the embedder work?"])
        except _Failure:
            return False
        return True
