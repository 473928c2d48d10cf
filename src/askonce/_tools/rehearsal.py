"""Throwaway caches for trying settings out. They live in memory, and share their models' work."""

import math
import random
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askonce._engine.engine import Engine
from askonce._errors import ModelError
from askonce._models.choose import EmbedderSpec, choose_embedder
from askonce._models.interface import Embedder
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._models.verifier import Verifier
from askonce._settings import Settings
from askonce._tools.rehearsed_judge import RehearsedJudge
from askonce._types.records import Vector

DEADLINE = 120  # seconds: a result must not depend on how busy the machine is
REMEMBERED = 20_000  # texts


class Rehearsal(ExitStack):
    def __init__(self, settings: Settings, embedder: EmbedderSpec = None, judge: RehearsedJudge | None = None) -> None:
        super().__init__()
        self._settings = replace(settings, deadline=DEADLINE, shadow=False, emf=False, log_decisions=False)
        self._settings = replace(self._settings, judge_deadline=DEADLINE, judge_daily_dollars=math.inf)
        self.judge = judge
        self._embedder = _Remembering(choose_embedder(embedder, settings.models))
        self._encoder = _Remembering(OnnxEmbedder(settings.models))  # reads the answers for the risk model
        self._verifier = Verifier(settings.models)

    def engine(self, clock: Callable[[], float], **settings: Any) -> Engine:
        """An empty cache that learns only in `catch_up`, so that a run gives the same result every time."""
        chosen = replace(self._settings, **settings)
        engine = Engine(
            "memory://", chosen, self._embedder, self.judge, clock=clock, verifier=self._verifier, encoder=self._encoder
        )
        self.callback(engine.close)
        self.enter_context(stepwise(engine))
        engine.load()
        if engine.opinions:
            engine.opinions.lots = random.Random(0).random
        catch_up(engine)
        require_health(engine)
        return engine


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


class _Remembering:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._vectors: dict[str, Vector] = {}
        self._loaded = False
        self.name, self.multilingual = embedder.name, embedder.multilingual
        self.local = True  # so that start-up waits for it

    def load(self) -> None:
        if not self._loaded:
            self._embedder.load()
            self.name, self.multilingual, self._loaded = self._embedder.name, self._embedder.multilingual, True

    def reads(self, text: str) -> bool:
        return self._embedder.reads(text)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if len(self._vectors) > REMEMBERED:
            self._vectors.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(new, self._embedder.embed(new), strict=True))
        return np.array([self._vectors[text] for text in texts])
