"""What a serving process leaves in the store about itself, so that a command can describe the cache as it runs."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from askonce._learn.learner import WrongRate
from askonce._metrics import documents
from askonce._metrics.counters import DAY
from askonce._settings import Settings
from askonce._stores.interface import COUNTER_DAYS, Store
from askonce._types.records import Size

MEASURE_SECONDS = 600

_STATUS, _GROWTH = "status", "growth"
_SETTINGS = ("max_wrong", "threshold", "screen", "guard", "shadow", "max_entries", "max_entry_bytes", "deadline", "ttl")


@dataclass(frozen=True, slots=True)
class Status:
    settings: dict[str, Any] = field(default_factory=dict)
    """Those that decide how the figures read."""
    embedder: str | None = None
    wrong: WrongRate | None = None

    def applied(self, settings: Settings) -> Settings:
        """A command's own settings, corrected to those that the cache runs with. Its own prices still hold."""
        prices = {**self.settings.get("prices", {}), **settings.prices}
        return replace(replace(settings, **self.settings), prices=prices)


class Publisher:
    def __init__(self, store: Store, settings: Settings, clock: Callable[[], float]) -> None:
        self._store, self._clock = store, clock
        prices = {model: dict(price) for model, price in settings.prices.items()}
        self._settings = {name: getattr(settings, name) for name in _SETTINGS} | {"prices": prices}
        self._published: Status | None = None
        self._measured = float("-inf")

    def publish(self, embedder: str | None, wrong: WrongRate | None) -> None:
        """Both are None until the models have loaded, which leaves the earlier ones in place."""
        status, now = Status(self._settings, embedder, wrong), self._clock()
        due = abs(now - self._measured) >= MEASURE_SECONDS
        if due or status != self._published:
            known = {name: value for name, value in asdict(status).items() if value}
            documents.edit(self._store, _STATUS, dict[str, Any](), lambda earlier: earlier | known)
            self._published = status
        if due:
            today, size = int(now // DAY), self._store.size()

            def add(days: list[list[int]]) -> list[list[int]]:
                return [*(row for row in days if today - COUNTER_DAYS <= row[0] < today), [today, *size]]

            documents.edit(self._store, _GROWTH, list[list[int]](), add)
            self._measured = now


def read_status(store: Store) -> Status:
    status = documents.read(store, _STATUS, dict[str, Any]())
    wrong = WrongRate(**status["wrong"]) if "wrong" in status else None
    return Status(status.get("settings", {}), status.get("embedder"), wrong)


def read_growth(store: Store) -> dict[int, Size]:
    """The last size that was measured on each day."""
    return {day: Size(*size) for day, *size in documents.read(store, _GROWTH, list[list[int]]())}
