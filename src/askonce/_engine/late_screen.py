"""Screens an entry before it is served, if it was stored before the multilingual encoder could read it."""

import time

from askonce._engine.deadline import Deadline, GaveUp
from askonce._engine.languages import EncoderLoader
from askonce._engine.waiting import Flow
from askonce._models.multilingual_encoder import loaded_encoder
from askonce._process.threads import WorkerPool
from askonce._request.attempt import Miss
from askonce._request.entry import answer_text
from askonce._request.scope import Request
from askonce._screen import passes_with_encoder
from askonce._settings import Settings
from askonce._types.reasons import Reason
from askonce._types.records import Entry

MAX_SCREENS = 64  # at once; more are misses


class LateScreen:
    def __init__(self, languages: EncoderLoader, settings: Settings) -> None:
        self._languages, self._settings = languages, settings
        self._workers = WorkerPool(MAX_SCREENS)

    def run(self, request: Request, entry: Entry, deadline: Deadline) -> Flow[Miss | None]:
        """None if it may be served. A repeat waits for the encoder, as it would for the answer to an identical miss."""
        if self._settings.any_language or not self._settings.screen:
            return None
        if loaded_encoder() is None:
            load = self._languages.start(download=self._settings.max_wrong > 0)
            if load is not None and not self._settings.shadow:
                began = time.monotonic()
                yield load, min(self._languages.worth_waiting(), request.query.patience)
                deadline.extend(time.monotonic() - began)
        if loaded_encoder() is None:
            return Miss(Reason.LOADING if self._languages.loading else Reason.UNREADABLE)

        def passes() -> bool:
            with deadline.using("decision"):
                return passes_with_encoder(entry.wording or request.query.question, answer_text(entry))

        try:
            return None if (yield from deadline.run(self._workers, passes)) else Miss(Reason.SCREEN, "asker")
        except GaveUp as cause:
            return cause.miss
