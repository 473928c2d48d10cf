"""Sums the counters into the figures that users read."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from askonce._errors import StoreError
from askonce._learn.learner import WrongRate
from askonce._observe.recorder import Recorder
from askonce._settings import Settings
from askonce._stores.interface import Store
from askonce._stores.records import ALL_TIME


@dataclass(frozen=True, slots=True)
class Stats:
    """The namespace's record, over every process that shares the store."""

    requests: int
    hits: int
    exact_hits: int
    semantic_hits: int
    misses: int
    hit_rate: float
    reasons: dict[str, int]
    """Misses by reason."""
    errors: dict[str, int]
    """Failures by part."""
    entries: int | None
    """None while the store is out of reach."""
    max_wrong: float
    wrong: WrongRate | None


def read_stats(
    store: Store, recorder: Recorder, settings: Settings, wrong: WrongRate | None, tenant: str | None, model: str | None
) -> Stats:
    counts, entries = list(recorder.pending().items()), None
    with suppress(StoreError):
        counts += store.counts().items()
        entries = store.size().entries
    groups: dict[str, Counter[str]] = {"hit": Counter(), "miss": Counter(), "error": Counter()}
    for key, amount in counts:
        group, _, rest = key.name.partition(".")
        if key.day == ALL_TIME and tenant in (None, key.tenant) and model in (None, key.model) and group in groups:
            groups[group][rest.partition(".")[0]] += int(amount)
    hits, misses = groups["hit"].total(), groups["miss"].total()
    return Stats(
        requests=hits + misses,
        hits=hits,
        exact_hits=groups["hit"]["exact"],
        semantic_hits=groups["hit"]["semantic"],
        misses=misses,
        hit_rate=hits / max(hits + misses, 1),
        reasons=dict(groups["miss"].most_common()),
        errors=dict(groups["error"]),
        entries=entries,
        max_wrong=settings.max_wrong,
        wrong=wrong,
    )
