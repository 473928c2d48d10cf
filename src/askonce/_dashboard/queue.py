"""The review queue."""

from itertools import groupby
from typing import NamedTuple

from askonce._dashboard.visit import PageRequest
from askonce._engine.engine import Engine
from askonce._engine.feedback import Judgement
from askonce._errors import ConfigError
from askonce._metrics import review, wording
from askonce._metrics.history import of_kind, served_entry
from askonce._metrics.stats import summarise
from askonce._request.entry import answer_text
from askonce._stores.interface import MAX_EVENTS
from askonce._types.labels import split_reply_id
from askonce._types.records import Event

Words = list[tuple[str, bool]]  # runs of words, and whether the other question lacks them


class ReviewItem(NamedTuple):
    hit: Event
    asked: Words
    matched: Words
    answer: str | None  # None once its entry has gone
    judgement: Judgement | None


def queue(visit: PageRequest) -> dict[str, object]:
    events = visit.store.events(MAX_EVENTS)
    said = review.verdicts(visit.store, events)
    judgements = {id: Judgement.RIGHT if right else Judgement.WRONG_MATCH for id, right in said.items()}
    judgements |= {event.id: Judgement.of(event) for event in reversed(of_kind(events, "review"))}
    # The rate is the whole cache's, so only a draw from all of it can count.
    sampled = visit.query.get("list") != "riskiest" and not (visit.tenant or visit.model)
    if sampled:
        hits = review.sample(visit.store, events)
    else:
        hits = review.riskiest(
            hit
            for hit in of_kind(events, "hit")
            if hit.id not in said and visit.tenant in (None, hit.tenant) and visit.model in (None, hit.data["model"])
        )[: review.BATCH]
    items = []
    for hit in hits:
        asked, matched, entry = hit.data["question"], hit.data["matched"], served_entry(visit.store, hit, visit.now)
        answer = None if entry is None else answer_text(entry)
        items.append(ReviewItem(hit, _words(asked, matched), _words(matched, asked), answer, judgements.get(hit.id)))
    estimates = wording.estimates(summarise(visit.reading, visit.settings))
    return {
        "items": items,
        "sampled": sampled,
        "estimate": next((each for each in estimates if each.source == "reviews"), None),
        "pairs": len(review.pairs(visit.store, events)),
    }


def give_verdict(engine: Engine, id: str, judgement: Judgement) -> None:
    split_reply_id(id)
    engine.recorder.flush()
    hits = of_kind(engine.store.events(MAX_EVENTS, id), "hit")
    if not hits:
        raise ConfigError("this hit has left the history; reload the page")
    engine.feedback.give(id, judgement)
    review.note_verdict(engine.store, hits[0], right=judgement.matched)


def _words(text: str, other: str) -> Words:
    shared = {word.strip(".,?!") for word in other.split()}
    runs = groupby(text.split(" "), lambda word: word.strip(".,?!") not in shared)
    return [(" ".join(words), own) for own, words in runs]
