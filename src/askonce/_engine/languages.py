"""Fetches and loads the multilingual encoder, once text in another language has arrived."""

import logging
import threading
import time
from concurrent.futures import Future, wait

from askonce._errors import ModelError
from askonce._match.language import is_other_language
from askonce._models import hub
from askonce._models.multilingual_encoder import MultilingualEncoder, loaded_encoder
from askonce._process import forks
from askonce._process.threads import WorkerPool

RETRY_SECONDS = 300
WAIT_SECONDS = 20  # from the start of the first load
log = logging.getLogger("askonce")


class EncoderLoader:
    """Any stranger can write to an English site in German, so a failure here is logged and leaves health alone."""

    def __init__(self, folder: str | None) -> None:
        self._folder, self._loaders = folder, WorkerPool(1)
        self._first_try = self._next_try = 0.0
        self.blocking = False
        """Whether a request waits for the encoder, as it must where a result may not depend on timing."""
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        self._lock = threading.Lock()
        self._load: Future[None] | None = None

    @property
    def loading(self) -> bool:
        return self._load is not None and not self._load.done()

    def notice(self, question: object, *, blocking: bool = False) -> None:
        if loaded_encoder() is None and isinstance(question, str) and is_other_language(question):
            self.start()
            if blocking:
                self.wait(None)

    def start(self, *, download: bool = True) -> Future[None] | None:
        """The latest load, after beginning one if that is due."""
        with self._lock:
            if not self.loading and time.monotonic() >= self._next_try:
                self._first_try = self._first_try or time.monotonic()
                self._load = self._loaders.submit(lambda: self._fetch(download))
        if self.blocking:
            self.wait(None)
        return self._load

    def worth_waiting(self) -> float:
        """Seconds. A long download, or another try after a failure, holds up no request."""
        return max(self._first_try + WAIT_SECONDS - time.monotonic(), 0)

    def wait(self, seconds: float | None) -> None:
        wait(filter(None, [self._load]), seconds)

    def _fetch(self, download: bool) -> None:
        log.info("loading the encoder for languages other than English")
        try:
            if not download:
                hub.require(hub.MULTILINGUAL, self._folder)
            MultilingualEncoder(self._folder).load()
        except ModelError as error:
            self._next_try = time.monotonic() + RETRY_SECONDS
            log.warning("other languages than English get exact hits only, and none that could be personal: %s", error)
