"""People's verdicts on semantic hits, and a wrong-hit rate from them.

A reviewer who starts with the riskiest hits and stops early has seen the worst of them. So the rate counts only
batches that were drawn at random, and each only once it is finished: the order within it then makes no difference.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from askonce._learn.interval import binomial_interval
from askonce._observe import documents
from askonce._observe.history import of_kind
from askonce._stores.interface import Store
from askonce._stores.records import Event

BATCH = 20
MAX_BATCHES = 50  # the rate is over the latest of them

_DOCUMENT = "review"  # no text, since documents outlive an invalidation
_Batch = list[dict[str, Any]]  # each hit's lot, id and verdict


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
    batches = documents.read(store, _DOCUMENT, list[_Batch]())
    said = [hit["right"] for batch in batches if _finished(batch) for hit in batch]
    return Rate.of(said.count(False), len(said))


def sample(store: Store, events: Sequence[Event]) -> list[Event]:
    """The unfinished batch, or else a new one, riskiest first. `events` is all of the history."""
    hits, said = {hit.data["lot"]: hit for hit in of_kind(events, "hit")}, verdicts(events)

    def draw(batches: list[_Batch]) -> list[_Batch]:
        # An application may have reported a hit since it was drawn.
        batches = [[hit | {"right": said.get(hit["id"], hit["right"])} for hit in batch] for batch in batches]
        # A batch that can no longer be finished must not count in part.
        batches = [batch for batch in batches if all(hit["right"] is not None or hit["lot"] in hits for hit in batch)]
        # Hits that already have a verdict are drawn too: leaving out the reported ones would flatter the rate.
        undrawn = sorted(hits.keys() - {hit["lot"] for batch in batches for hit in batch})
        if undrawn and all(map(_finished, batches)):
            batches.append([{"lot": lot, "id": hits[lot].id, "right": said.get(hits[lot].id)} for lot in undrawn[:BATCH]])
        return batches[-MAX_BATCHES:]

    batches = documents.edit(store, _DOCUMENT, [], draw)
    return riskiest([hits[hit["lot"]] for batch in batches[-1:] for hit in batch if hit["lot"] in hits])


def note_verdict(store: Store, id: str, *, right: bool) -> None:
    def mark(batches: list[_Batch]) -> list[_Batch]:
        return [[hit | {"right": right} if hit["id"] == id else hit for hit in batch] for batch in batches]

    documents.edit(store, _DOCUMENT, [], mark)


def riskiest(hits: Sequence[Event]) -> list[Event]:
    """Each pairing once. Where the rule gave no risk, as under a threshold, the least similar come first."""
    distinct = {hit.id: hit for hit in reversed(hits)}.values()
    return sorted(distinct, key=lambda hit: (-(hit.data["risk"] or 0), hit.data["similarity"]))


def verdicts(events: Sequence[Event]) -> dict[str, bool]:
    """The latest verdict on each reply."""
    return {review.id: review.data["right"] for review in reversed(of_kind(events, "review"))}


def pairs(events: Sequence[Event]) -> Iterator[dict[str, Any]]:
    """Reviewed hits, as `askonce calibrate` reads them."""
    for review in {review.id: review for review in reversed(of_kind(events, "review"))}.values():
        yield {"a": review.data["matched"], "b": review.data["question"], "same": review.data["right"]}


def _finished(batch: _Batch) -> bool:
    return all(hit["right"] is not None for hit in batch)
