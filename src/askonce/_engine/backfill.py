"""Gives entries the vectors or fingerprints that they lack, and notices entries of another embedder."""

import json
import logging
import time
from collections import deque
from collections.abc import Callable

from askonce._decide.fingerprint import is_outdated
from askonce._decide.reader import Reader
from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.models import Models
from askonce._request.entry import answer_text
from askonce._screen import passes_with_encoder
from askonce._settings import Settings
from askonce._stores.interface import Store
from askonce._types.records import Embedding, Entry, Vector

WAITING = "unembedded"  # a document of entry ids, so that any replica can finish the job, after a restart too
MAX_WAITING = 10_000
BATCH = 50
EMBEDDER = "embedder"  # a document that names the embedder of the stored vectors
RECHECK_SECONDS = 60
log = logging.getLogger("askonce")


def embed_entry(
    entry: Entry, reader: Reader, vector: Vector | None = None, supplied: str | None = ""
) -> Embedding | None:
    """None for an entry that can only ever serve exact hits. `supplied` is as `make_fingerprint` takes it."""
    if (embedder := reader.embedder(entry.question)) is None:
        return None
    if entry.unscreened and not passes_with_encoder(entry.wording or entry.question, answer_text(entry)):
        return None  # so that it is no neighbour, and reaches neither the learner nor a judge
    if vector is None:
        if entry.exact_only or not embedder.reads(entry.question):
            return None
        vector = embedder.embed([entry.question])[0]
    question = reader.question(entry.question, entry.wording)
    return Embedding(embedder.name, vector, reader.fingerprint(question, vector, answer_text(entry), supplied))


class Backfill:
    def __init__(
        self, store: Store, settings: Settings, models: Models, breaker: CircuitBreaker, clock: Callable[[], float]
    ) -> None:
        self._store, self._models, self._breaker, self._clock = store, models, breaker, clock
        self._settings, self._named = settings, False
        self._new = deque[str](maxlen=MAX_WAITING)
        self._checked, self._moved_up_to = float("-inf"), ""
        self.mismatch: str | None = None

    def add(self, id: str) -> None:
        self._new.append(id)

    def publish(self) -> None:
        """Put this process's embedder and waiting ids where every replica finds them."""
        if not self._named and self._models.learner is not None:
            self._store.swap(EMBEDDER, 0, self._models.embedder.name.encode())
            self._named = True
        while self._models.matcher is not None and self._models.matcher.outdated:
            self.add(self._models.matcher.outdated.popleft())
        if self._models.languages.loading:
            return  # some of them are waiting for that encoder
        new = list(self._new.copy())
        if new and self._edit(lambda waiting: list(dict.fromkeys(waiting + new))[-MAX_WAITING:]):
            for _ in new:
                self._new.popleft()

    def step(self) -> bool:
        """Embed a batch, and return whether there is more that could be done at once."""
        self._record_embedder()
        document = self._store.read(WAITING)
        batch = json.loads(document.body)[:BATCH] if document else []
        done = set(batch[: self._embed(batch)])
        if done:
            self._edit(lambda waiting: [id for id in waiting if id not in done])
        return len(done) == BATCH

    def _edit(self, change: Callable[[list[str]], list[str]]) -> bool:
        version, body = self._store.read(WAITING) or (0, b"[]")
        return self._store.swap(WAITING, version, json.dumps(change(json.loads(body))).encode())

    def _embed(self, ids: list[str]) -> int:
        matcher = self._models.matcher
        # Leave it to a request to probe a failed embedder: a request has a deadline, and this could hang.
        if matcher is None or "embedder" in self._breaker.problems():
            return 0
        for done, id in enumerate(ids):
            entry = self._store.get(id, self._clock())
            if entry is None or (entry.embedding is not None and not is_outdated(entry.embedding.fingerprint)):
                continue
            try:
                vector = entry.embedding.vector if entry.embedding else None
                embedding = embed_entry(entry, matcher.reader, vector)
            except Exception as error:
                self._breaker.failed("embedder", error)
                return done
            if embedding is not None:
                self._store.embed(id, entry.created, embedding)
        return len(ids)

    def notice_embedder(self) -> None:
        """Report a change of embedder. Writes nothing."""
        document = self._store.read(EMBEDDER) if self._models.learner else None
        if document is None or (known := document.body.decode()) == self._models.embedder.name:
            self.mismatch = None
        elif self.mismatch is None:
            self.mismatch = (
                f"the embedder has changed from {known} to {self._models.embedder.name}: "
                "earlier entries serve exact hits only, until they expire or `askonce reembed` moves them"
            )
            advice = "; a threshold belongs to one embedder, so choose it again with `askonce calibrate`"
            log.warning("%s%s", self.mismatch, "" if self._settings.threshold is None else advice)

    def _record_embedder(self) -> None:
        """Name this embedder as the store's, once no other has live entries."""
        if self._models.learner is None or time.monotonic() - self._checked < RECHECK_SECONDS:
            return
        self._checked, name = time.monotonic(), self._models.embedder.name
        self.notice_embedder()
        if self.mismatch and not self._has_foreign():
            version, _ = self._store.read(EMBEDDER) or (0, b"")
            self._store.swap(EMBEDDER, version, name.encode())
            self.mismatch = None

    def _has_foreign(self) -> bool:
        """Goes on from where it last found one: `reembed` moves entries in this same order."""
        for entry in self._store.scan(self._moved_up_to):
            if entry.embedding and not self._models.embeds_as(entry.embedding.embedder) and entry.live(self._clock()):
                return True
            self._moved_up_to = entry.id
        self._moved_up_to = ""
        return False
