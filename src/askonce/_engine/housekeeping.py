"""Background work that follows traffic: bookkeeping, expiry, eviction and missing vectors."""

import sys
from collections.abc import Callable

from askonce._engine.backfill import Backfill
from askonce._engine.faults import Faults
from askonce._engine.models import Models
from askonce._engine.threads import Chore
from askonce._observe.recorder import Recorder
from askonce._settings import Settings
from askonce._stores.interface import Store

INTERVAL = 1  # seconds
MAX_SWEEPS = 50  # in one turn, so that a great many expired entries do not hold up `stats` or `close`


class Housekeeping:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        models: Models,
        faults: Faults,
        backfill: Backfill,
        clock: Callable[[], float],
    ) -> None:
        self._store, self._settings, self._faults = store, settings, faults
        self._models, self._backfill, self._clock = models, backfill, clock
        self.upkeep = Chore(self._keep_up, INTERVAL)
        self.backfilling = Chore(self._fill, INTERVAL)  # apart, since an embedder can hang
        self.recorder = Recorder(store, settings, clock, self.upkeep.request)

    def reset(self) -> None:
        for part in (self.upkeep, self.backfilling, self.recorder):
            part.reset()

    def _keep_up(self) -> None:
        # A command does not know the cap of the program whose store it opens.
        cap = self._settings.max_entries if self.recorder.serving else sys.maxsize
        with self._faults.absorbing("upkeep"):
            try:
                self.recorder.flush()
                self.recorder.publish(self._models)
                self._backfill.publish()
            finally:  # if those failed for want of room, only the sweep can make some
                if all(self._store.sweep(self._clock(), cap) for _ in range(MAX_SWEEPS)):
                    self.upkeep.request(hurry=True)
            self.backfilling.request()

    def _fill(self) -> None:
        with self._faults.absorbing("backfill"):
            if self._backfill.step():
                self.backfilling.request(hurry=True)
