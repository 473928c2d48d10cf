"""Loads the embedder and the verifier, and tries again after a failure."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from askonce._decide.matcher import Matcher
from askonce._decide.reader import Reader, load_reader
from askonce._engine.circuit_breaker import CircuitBreaker, Part
from askonce._engine.languages import EncoderLoader
from askonce._errors import ModelError
from askonce._learn.learner import Learner
from askonce._models.interface import Embedder
from askonce._models.multilingual_encoder import MultilingualEncoder
from askonce._models.verifier import Logits, Verifier
from askonce._process import forks
from askonce._process.threads import WorkerPool

MAX_LOADS = 32
SERVICE_SECONDS = 3
STOP_SECONDS = 20  # enough to read the models; a longer wait is a download, which is safe to cut off


class Models:
    def __init__(
        self,
        embedder: Embedder,
        verifier: Verifier | None,
        folder: str | None,
        make_learner: Callable[[Reader], Learner],
        breaker: CircuitBreaker,
        encoder: Embedder | None,
    ) -> None:
        self.embedder, self.verifier, self._encoder = embedder, verifier, encoder
        self.languages = EncoderLoader(folder)
        # Both are there once the embedder has loaded.
        self.matcher: Matcher | None = None
        self.learner: Learner | None = None
        self._folder, self._make_learner, self._breaker = folder, make_learner, breaker
        self._verifier_ready = verifier is None
        self._tried = self._stopped = False
        self._loaders = WorkerPool(MAX_LOADS)
        forks.per_process(self._init_process)

    def _init_process(self) -> None:
        self._lock = threading.Lock()
        self._local_loads: dict[Part, Future[None] | None] = {}

    def load(self) -> None:
        """Returns once local models have loaded or failed. A service that does not answer is not waited for."""
        verifier, embedder = self._start("verifier"), self._start("embedder")
        if embedder and not wait([embedder], None if self.embedder.local else SERVICE_SECONDS).done:
            self._breaker.failed("embedder", ModelError(f"no answer within {SERVICE_SECONDS} s of start-up"))
        if verifier:
            wait([verifier])
        self._tried = True

    def retry(self) -> None:
        """Load again in the background, if a model failed to load a while ago."""
        if self._tried and self.learner is None and not self._breaker.paused("embedder", after=1):
            self._start("embedder")
        if self._tried and not self._verifier_ready and not self._breaker.paused("verifier", after=1):
            self._start("verifier")

    def stop(self) -> None:
        """Lets loads end, since a thread inside ONNX Runtime aborts the process if it exits meanwhile."""
        with self._lock:
            self._stopped = True
            loads = [load for load in self._local_loads.values() if load is not None]
        wait(loads, STOP_SECONDS)
        self.languages.wait(STOP_SECONDS)

    def _start(self, part: Part) -> Future[None] | None:
        if part == "embedder" and not self.embedder.local:
            return self._loaders.submit(self._load_embedder)  # even beside an earlier try, which may hang for ever
        with self._lock:
            load = self._local_loads.get(part)
            if not self._stopped and (load is None or load.done()):
                work = self._load_embedder if part == "embedder" else self._load_verifier
                load = self._local_loads[part] = self._loaders.submit(work)
            return load

    def _load_verifier(self) -> None:
        if self.verifier is not None:
            with self._breaker.guarding("verifier"):
                self.verifier.load()
                self._verifier_ready = True

    def _load_embedder(self) -> None:
        with self._breaker.guarding("embedder"):
            self.embedder.load()
            reader = load_reader(self.embedder, self._folder, self._encoder)
            learner = self._make_learner(reader)
            with self._breaker.guarding("learning"):
                learner.sync()
            self.matcher = self.matcher or Matcher(reader, multilingual=self.embedder.multilingual)
            self.learner = self.learner or learner

    @property
    def verifier_loading(self) -> bool:
        return not self._verifier_ready and "verifier" not in self._breaker.problems()

    def embeds_as(self, name: object) -> bool:
        """Whether vectors under this name are in use: the embedder's, or those of its stand-in for other languages."""
        return name == self.embedder.name or (name == MultilingualEncoder.name and not self.embedder.multilingual)

    def verify(self, premise: str, hypothesis: str) -> Logits | None:
        if self.verifier is None or not self._verifier_ready:
            raise ModelError(self._breaker.problems().get("verifier", "the verifier has not loaded"))
        return self.verifier.logits(premise, hypothesis)
