"""Keeps track of broken parts: counts and logs their failures, and pauses one that keeps failing."""

import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from askonce._errors import AskonceError

Part = Literal[
    "store", "search", "write", "embedder", "verifier", "decision", "check", "judge", "learning", "upkeep", "backfill"
]

FAILURES_TO_PAUSE = 5
PAUSE_SECONDS = 2
LOG_SECONDS = 60
log = logging.getLogger("askonce")


@dataclass(slots=True)
class _Streak:
    message: str
    failures: int = 0
    last_try: float = 0


class CircuitBreaker:
    def __init__(self, clock: Callable[[], float], count: Callable[[Part], None]) -> None:
        self._clock, self._count = clock, count
        self._streaks: dict[Part, _Streak] = {}
        self._logged: dict[Part, float] = {}

    def failed(self, part: Part, error: BaseException) -> None:
        # Another library's message can quote the question or a key.
        message = str(error) if isinstance(error, AskonceError) else type(error).__name__
        now = self._clock()
        streak = self._streaks.setdefault(part, _Streak(message))
        streak.message, streak.failures, streak.last_try = message, streak.failures + 1, now
        self._count(part)
        if abs(now - self._logged.get(part, float("-inf"))) >= LOG_SECONDS:
            self._logged[part] = now
            effect = "the hit was refused" if part == "check" else "requests go on without it"
            log.warning("%s failed, and %s: %s", part, effect, message)
            log.debug("it failed here:\n%s", "".join(traceback.format_tb(error.__traceback__)))

    def worked(self, part: Part) -> None:
        if self._streaks.pop(part, None) is not None:
            log.info("%s works again", part)

    def paused(self, part: Part, *, after: int = FAILURES_TO_PAUSE) -> bool:
        """Whether to leave this part alone. One caller in each pause is let through as a probe."""
        streak = self._streaks.get(part)
        if streak is None or streak.failures < after:
            return False
        now = self._clock()
        if abs(now - streak.last_try) < PAUSE_SECONDS:
            return True
        streak.last_try = now
        return False

    @contextmanager
    def guarding(self, part: Part) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.failed(part, error)
        else:
            self.worked(part)

    def problems(self) -> dict[str, str]:
        return {part: streak.message for part, streak in self._streaks.copy().items()}
