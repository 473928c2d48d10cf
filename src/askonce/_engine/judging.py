"""The application's judge, held to its contract, and skipped where it would keep `stats` or `close` waiting."""

import inspect
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from askonce._errors import ConfigError
from askonce._learn.learner import Judge
from askonce._process.forks import PATIENCE_SECONDS


class CustomJudge:
    def __init__(self, judge: Judge) -> None:
        if not callable(judge) or inspect.iscoroutinefunction(judge):
            raise ConfigError("judge must be a plain function, not an async one: it runs on a background thread")
        self._judge, self._until = judge, math.inf

    @contextmanager
    def hurried(self) -> Iterator[None]:
        self._until = min(self._until, time.monotonic() + PATIENCE_SECONDS)
        try:
            yield
        finally:
            self._until = math.inf

    def __call__(self, question: str, fresh: str, stored: str) -> bool | None:
        verdict = self._judge(question, fresh, stored) if time.monotonic() < self._until else None
        if verdict not in (True, False, None):
            raise ConfigError(f"judge must return True, False or None, not {type(verdict).__name__}")
        return verdict
