"""People's verdicts on semantic hits, and a wrong-hit rate from them.

A reviewer who starts with the riskiest hits and stops early has seen the worst of them. So the rate counts only
batches that were drawn at random, and each only once it is finished: the order within it then makes no difference.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from askonce._learn.interval import binomial_interval
from askonce._metrics import documents
from askonce._metrics.history import of_kind
from askonce._stores import keys
from askonce._stores.interface import Store
from askonce._types.records import Event

BATCH = 20
MAX_BATCHES = 50
WINDOW = 30 * 86400  # the rate is over the batches that reach to within this many seconds of the latest hit reviewed
MAX_PAIRS = 2_000
MAX_PAIR_TEXT = 500_000  # characters in all

_BATCHES = "review_batches"
PAIRS = "review_pairs"  # apart from the history, which traffic soon pushes out
_Rows = list[dict[str, Any]]


@dataclass(frozen=True, slots=True)
class Rate:
    """A share of wrong hits, with its 95% interval."""

    checked: int
    wrong: int
    rate: float | None
    low: float
    high: float

    @classmethod
    def of(cls, wrong: int, checked: int) -> "Rate":
        return cls(checked, wrong, wrong / checked if checked else None, *binomial_interval(wrong, checked))


def reviewed_rate(store: Store) -> Rate:
    finished = filter(_finished, documents.read(store, _BATCHES, list[_Rows]()))
    dated = [(max(hit["time"] for hit in batch), batch) for batch in finished]
    latest = max((time for time, _ in dated), default=0)
    drawn = Counter((hit["id"], hit["right"]) for time, batch in dated if time > latest - WINDOW for hit in batch)
    if not drawn:
        return Rate.of(0, 0)
    # One verdict covers every repeat of its hit. Repeats weigh in the rate, but are no further evidence, so the
    # interval goes by Kish's effective sample size.
    wrong = [repeats for (_, right), repeats in drawn.items() if not right]
    size = drawn.total() ** 2 // sum(repeats**2 for repeats in drawn.values())
    share = Fraction(sum(wrong), drawn.total())
    low, high = (
        binomial_interval(math.floor(share * size), size)[0],
        binomial_interval(math.ceil(share * size), size)[1],
    )
    return Rate(len(drawn), len(wrong), float(share), low, high)


def sample(store: Store, events: Sequence[Event]) -> list[Event]:
    """The unfinished batch, or else a new one, riskiest first. `events` is all of the history."""
    hits, said = {hit.data["lot"]: hit for hit in of_kind(events, "hit")}, verdicts(store, events)

    def draw(batches: list[_Rows]) -> list[_Rows]:
        # An application may have reported a hit since it was drawn.
        batches = [[hit | {"right": said.get(hit["id"], hit["right"])} for hit in batch] for batch in batches]
        # A batch that can no longer be finished must not count in part.
        batches = [batch for batch in batches if all(hit["right"] is not None or hit["lot"] in hits for hit in batch)]
        # Hits that already have a verdict are drawn too: leaving out the reported ones would flatter the rate.
        undrawn = sorted(hits.keys() - {hit["lot"] for batch in batches for hit in batch})
        if undrawn and all(map(_finished, batches)):
            drawn = ((lot, hits[lot]) for lot in undrawn[:BATCH])
            batches.append(
                [{"lot": lot, "id": hit.id, "time": hit.time, "right": said.get(hit.id)} for lot, hit in drawn]
            )
        return batches[-MAX_BATCHES:]

    batches = documents.edit(store, _BATCHES, list[_Rows](), draw)
    return riskiest(hits[hit["lot"]] for batch in batches[-1:] for hit in batch if hit["lot"] in hits)


def riskiest(hits: Iterable[Event]) -> list[Event]:
    """Each pairing once. Where the rule gave no risk, as under a threshold, the least similar come first."""
    distinct = {hit.id: hit for hit in sorted(hits, key=lambda hit: hit.time)}.values()
    return sorted(distinct, key=lambda hit: (-(hit.data["risk"] or 0), hit.data["similarity"]))


def note_verdict(store: Store, hit: Event, *, right: bool) -> None:
    def mark(batches: list[_Rows]) -> list[_Rows]:
        return [[each | {"right": right} if each["id"] == hit.id else each for each in batch] for batch in batches]

    def without(rows: _Rows) -> _Rows:
        return [row for row in rows if row["id"] != hit.id]

    documents.edit(store, _BATCHES, list[_Rows](), mark)
    pair = {"id": hit.id, "tenant": hit.tenant, "user": hit.user, "tags": hit.tags, **_pair(hit, right)}
    documents.edit(store, PAIRS, _Rows(), lambda rows: _latest([*without(rows), pair]))
    if not store.events(1, hit.id):  # its owner was invalidated meanwhile, perhaps too early for `erase` to see it
        documents.edit(store, PAIRS, _Rows(), without)


def erase(store: Store, covered: Callable[[list[str]], bool]) -> None:
    """Delete the reviewed text whose owners' labels are covered."""
    documents.edit(store, PAIRS, _Rows(), lambda rows: without_owners(rows, covered))


def without_owners(rows: _Rows, covered: Callable[[list[str]], bool]) -> _Rows:
    return [
        row for row in rows if not covered(keys.labels(row.get("tags", ()), tenant=row["tenant"], user=row["user"]))
    ]


def verdicts(store: Store, events: Sequence[Event]) -> dict[str, bool]:
    """The latest verdict on each reply, from the dashboard or from the application."""
    kept = {row["id"]: row["same"] for row in documents.read(store, PAIRS, _Rows())}
    return kept | {review.id: review.data["right"] for review in reversed(of_kind(events, "review"))}


def pairs(store: Store, events: Sequence[Event]) -> _Rows:
    """Reviewed hits, as `askonce calibrate` reads them."""
    said = verdicts(store, events)
    kept = {row["id"]: row for row in documents.read(store, PAIRS, _Rows())}
    kept |= {hit.id: _pair(hit, said[hit.id]) for hit in of_kind(events, "hit") if hit.id in said}
    return [{"a": row["a"], "b": row["b"], "same": said.get(id, row["same"])} for id, row in kept.items()]


def _pair(hit: Event, right: bool) -> dict[str, Any]:
    return {"a": hit.data["matched"], "b": hit.data["question"], "same": right}


def _latest(rows: _Rows) -> _Rows:
    rows = rows[-MAX_PAIRS:]
    text = sum(len(row["a"]) + len(row["b"]) for row in rows)
    while text > MAX_PAIR_TEXT:
        oldest = rows.pop(0)
        text -= len(oldest["a"]) + len(oldest["b"])
    return rows


def _finished(batch: _Rows) -> bool:
    return all(hit["right"] is not None for hit in batch)
