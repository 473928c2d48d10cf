"""Throwaway caches for trying settings out. They live in memory, and share their models' work."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from typing import Any

from askonce._decide.reader import Reader
from askonce._engine.deadline import without_workers
from askonce._engine.engine import Engine
from askonce._errors import ModelError
from askonce._files.log import Exchange
from askonce._models.choose import EmbedderSpec, choose_embedder
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._request.entry import prose
from askonce._request.reading import read_message
from askonce._settings import Settings
from askonce._tools.rehearsed_judge import RehearsedJudge
from askonce._tools.shared_models import RememberingEmbedder, SpeculativeVerifier, prefetched

DEADLINE = 120  # seconds: a result must not depend on how busy the machine is


class Rehearsal(ExitStack):
    def __init__(self, settings: Settings, embedder: EmbedderSpec = None, judge: RehearsedJudge | None = None) -> None:
        super().__init__()
        self._settings = replace(settings, deadline=DEADLINE, shadow=False, emf=False, log_decisions=False)
        self._settings = replace(self._settings, judge_deadline=DEADLINE, judge_daily_dollars=math.inf)
        self.judge = judge
        chosen = choose_embedder(embedder, settings.models)
        self._encoder = RememberingEmbedder(OnnxEmbedder(settings.models))  # reads the answers for the risk model
        self._embedder = self._encoder if isinstance(chosen, OnnxEmbedder) else RememberingEmbedder(chosen)
        self._verifier = SpeculativeVerifier(settings.models, self._thread())

    def engine(self, clock: Callable[[], float], **settings: Any) -> Engine:
        """An empty cache that learns only in `catch_up`, so that a run gives the same result every time."""
        chosen = replace(self._settings, **settings)
        engine = Engine(
            "memory://", chosen, self._embedder, self.judge, clock=clock, verifier=self._verifier, encoder=self._encoder
        )
        self.callback(engine.close)
        self.enter_context(stepwise(engine))
        if self._embedder is self._encoder:  # another embedder may hang
            self.enter_context(without_workers())
        engine.load()
        if engine.opinions:
            engine.opinions.lots = random.Random(0).random
        catch_up(engine)
        require_health(engine)
        return engine

    def encoding_ahead(self, exchanges: Iterable[Exchange]) -> Iterator[Exchange]:
        """Another thread encodes the coming rows. It uses the local encoder alone, and so is never billed."""
        reader = Reader(self._encoder, self._encoder)

        def encode(exchange: Exchange) -> None:
            if (query := exchange.query) is None or query.exact_only or exchange.answer is None:
                return
            message = read_message(query.question, screen=self._settings.screen, transparent=query.transparent)
            if message is not None and message.storable:
                question = reader.question(message.normalized, message.asked)
                reader.fingerprint(question, None, prose(exchange.answer), None)

        return prefetched(exchanges, encode, self._thread())

    def _thread(self) -> Executor:
        executor = ThreadPoolExecutor(1)
        self.callback(executor.shutdown, cancel_futures=True)
        return executor


def stepwise(engine: Engine) -> AbstractContextManager[object]:
    """Holds learning back until this thread calls `catch_up`, so that timing cannot change a result."""
    engine.write_through.stop()
    engine.models.languages.blocking = True
    return engine.learning.task.busy


def catch_up(engine: Engine) -> None:
    if engine.opinions:
        engine.opinions.drain()
    engine.learning.drain()


def require_health(engine: Engine, but: str = "") -> None:
    """A live cache goes on without a broken part, but a measurement that did so would mislead."""
    if problems := {part: cause for part, cause in engine.health().problems.items() if part not in ("vectors", but)}:
        raise ModelError("; ".join(f"the {part} failed: {cause}" for part, cause in problems.items()))
