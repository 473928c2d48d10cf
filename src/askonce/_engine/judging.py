"""The application's judge, held to its contract, and skipped where it would keep `stats` or `close` waiting."""

import inspect
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from askonce._errors import ConfigError
from askonce._judge.clients import ChatClient, choose_client
from askonce._learn.learner import Judge
from askonce._process.forks import PATIENCE_SECONDS

JudgeSpec = str | ChatClient | Judge | None


def choose_judge(spec: JudgeSpec, *, borderline: bool) -> "tuple[CustomJudge | None, ChatClient | None]":
    """The application's function, or a model's client."""
    if isinstance(spec, str | ChatClient):
        return None, choose_client(spec) if isinstance(spec, str) else spec
    if borderline:
        raise ConfigError("judge_borderline needs a model as judge, such as openai:MODEL")
    if spec is not None and not callable(spec):
        raise ConfigError("judge must be a plain function, or text such as openai:MODEL")
    return None if spec is None else CustomJudge(spec), None


class CustomJudge:
    def __init__(self, judge: Judge) -> None:
        if inspect.iscoroutinefunction(judge):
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
