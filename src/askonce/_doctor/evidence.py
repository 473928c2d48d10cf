"""What a diagnosis rests on: the latest week of traffic, and a sample of the entries."""

from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Literal

from askonce._metrics.counters import DAY, Tally, by_day
from askonce._metrics.history import of_kind
from askonce._metrics.stats import Reading, Stats, summarise
from askonce._request.entry import answer_text
from askonce._settings import Settings
from askonce._stores.interface import MAX_EVENTS, Store
from askonce._types.records import ALL_TIME, Entry, Event

DAYS = 7
SAMPLE = 2_000
EXCERPT = 1_000  # characters of each answer
UNRELATED = 0.6  # below this similarity, two questions are rarely about the same thing
MIN_CASES = 30  # fewer say nothing about a share


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    level: Literal["danger", "waste", "note"]
    """Wrong answers, lost money or time, or nothing to fix."""
    title: str
    cause: str
    remedy: str


@dataclass(frozen=True, slots=True)
class DiagnosticData:
    settings: Settings
    now: float
    stats: Stats
    week: Tally
    hits: list[Event]
    """Semantic ones, would-be hits included, each pairing once."""
    misses: list[Event]
    entries: list[Entry]
    """Live ones, with an excerpt for `text` and no `answer`."""
    sizes: list[int]
    """Of those entries' answers."""

    @property
    def boundary(self) -> float | None:
        """The similarity from which hits start: the threshold, or where the learned rule has been serving from."""
        if self.settings.threshold is not None or len(self.hits) < MIN_CASES:
            return self.settings.threshold
        return float(sorted(hit.data["similarity"] for hit in self.hits)[len(self.hits) // 10])

    @property
    def unrelated(self) -> float:
        """The share of searches that missed with nothing alike in scope."""
        searched = [miss for miss in self.misses if miss.data["similarity"] or miss.data["reason"] == "no_neighbour"]
        return share(sum((miss.data["similarity"] or 0) < UNRELATED for miss in searched), len(searched))


def share(part: float, whole: float) -> float:
    return part / whole if whole >= MIN_CASES else 0


def gather(store: Store, reading: Reading, settings: Settings, now: float) -> DiagnosticData:
    days = by_day(reading.counts)
    first = max(days) - DAYS + 1
    week = Tally(chain.from_iterable(tally.rows for day, tally in days.items() if day != ALL_TIME and day >= first))
    events = [event for event in reversed(store.events(MAX_EVENTS)) if event.time >= first * DAY]
    entries, sizes = [], []
    for entry in islice(store.scan(), SAMPLE):  # ids are digests, so the first are a random sample
        if entry.live(now):
            entries.append(replace(entry, answer="", text=answer_text(entry)[:EXCERPT]))
            sizes.append(len(entry.answer.encode()))
    hits = list({hit.id: hit for hit in of_kind(events, "hit")}.values())
    return DiagnosticData(
        settings, now, summarise(reading, settings), week, hits, of_kind(events, "miss"), entries, sizes
    )
