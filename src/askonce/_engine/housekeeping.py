"""Background work that follows traffic: bookkeeping, expiry, eviction and missing vectors."""

import sys
from collections.abc import Callable

from askonce._engine.backfill import Backfill
from askonce._engine.circuit_breaker import CircuitBreaker
from askonce._engine.credentials import RefusedCredentials
from askonce._engine.models import Models
from askonce._metrics.recorder import Recorder
from askonce._process.threads import BackgroundTask
from askonce._settings import Settings
from askonce._stores.interface import Limits, Store
from askonce._types.records import CLOCK_SKEW

INTERVAL = 1  # seconds
MAX_SWEEPS = 50  # in one turn, so that a great many expired entries do not hold up `stats` or `close`


class Housekeeping:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        models: Models,
        breaker: CircuitBreaker,
        backfill: Backfill,
        clock: Callable[[], float],
    ) -> None:
        self._store, self._settings, self._breaker = store, settings, breaker
        self._models, self._backfill, self._clock = models, backfill, clock
        self.upkeep = BackgroundTask(self._keep_up, INTERVAL)
        self.backfilling = BackgroundTask(self._fill, INTERVAL)  # apart, since an embedder can hang
        self.recorder = Recorder(store, settings, clock, self.upkeep.request)
        self.credentials = RefusedCredentials(store, self.upkeep.request)

    def _keep_up(self) -> None:
        with self._breaker.guarding("upkeep"):
            try:
                self.credentials.sync()
                self.recorder.flush()
                self.recorder.publish(self._models.embedder.name, self._models.learner)
                self._backfill.publish()
            finally:  # if those failed for want of room, only the sweep can make some
                if not self._sweep():
                    self.upkeep.request(hurry=True)
            self.backfilling.request()

    def _sweep(self) -> bool:
        """Returns whether all is done."""
        # A command knows neither the caps nor the clock of the program whose store it opens.
        if not self.recorder.serving:
            return self._sweep_to(Limits(sys.maxsize))
        limits = Limits(self._settings.max_entries)
        # The clock is read last, so that one which jumps ahead never makes a new entry look postdated.
        if self._store.latest() > (latest := self._clock() + CLOCK_SKEW):
            limits = limits._replace(latest=latest)
        return self._sweep_to(limits) and self._shed_bytes()

    def _sweep_to(self, limits: Limits) -> bool:
        return not all(self._store.sweep(self._clock(), limits) for _ in range(MAX_SWEEPS))

    def _shed_bytes(self) -> bool:
        """Evict down to `max_bytes`, in steps that double while the evicted entries prove small."""
        largest, cap = 2 * self._settings.max_entry_bytes, self._settings.max_bytes  # an answer is also kept as prose
        spared = max(cap // 10 // largest, 1)  # so few that a flood of large answers cannot push out all the rest
        size, step, each = self._store.size(), 1, largest
        for _ in range(MAX_SWEEPS):
            if size.bytes <= cap or size.entries < 2:
                return True
            step = max(min(2 * step, (size.bytes - cap) // each), 1)
            deleted = self._store.sweep(self._clock(), Limits(max(size.entries - step, 1), spared))
            if not deleted:
                return True
            before, size = size, self._store.size()
            step, each = deleted, max((before.bytes - size.bytes) // deleted, 1)
        return False

    def _fill(self) -> None:
        with self._breaker.guarding("backfill"):
            if self._backfill.step():
                self.backfilling.request(hurry=True)
