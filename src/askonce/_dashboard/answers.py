"""The page that lists what the cache says, and what an operator can do there."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from askonce._dashboard.search import AnswerSearch, StoredAnswer, StoredQuestion
from askonce._dashboard.visit import PageRequest
from askonce._engine.engine import Engine
from askonce._errors import ConfigError
from askonce._metrics import reports
from askonce._protocols.correcting import is_response
from askonce._request.entry import answer_text
from askonce._types.records import Entry

PAGE = 25
SHOWN_TAGS = 16
MAX_ACTED_ON = 2_000  # wordings at once; each is a write of its own
FILTERS = ("q", "tag", "tenant", "scope")


class AnswerCard(NamedTuple):
    answer: StoredAnswer
    wordings: list[StoredQuestion]  # the most used first
    entry: Entry  # of the first
    text: str
    correctable: bool


def answers(visit: PageRequest) -> dict[str, object]:
    search = _search(visit.query)
    found = search.run(visit.store, visit.now, visit.settings.prices)
    pages = max(math.ceil(len(found) / PAGE), 1)
    page = min(max(int(_number(visit.query, "page") or 1), 1), pages)
    cards = []
    for answer in found[(page - 1) * PAGE : page * PAGE]:
        wordings = sorted(answer.wordings, key=lambda wording: -wording.hits)
        if entry := visit.store.get(wordings[0].id, visit.now):
            cards.append(AnswerCard(answer, wordings, entry, *_editable(entry)))
    filters = {name: visit.query[name] for name in FILTERS if visit.query.get(name)}
    return {
        "cards": cards,
        "found": len(found),
        "wordings": sum(len(answer.wordings) for answer in found),
        "everything": filters | {"before": visit.now} if search.narrows and found else None,
        "tags": Counter(tag for answer in found for tag in answer.tags).most_common(SHOWN_TAGS),
        "page": page,
        "pages": pages,
    }


def correct(engine: Engine, query: Mapping[str, str], text: str) -> int:
    epoch = engine.store.epoch()
    entries = [entry for id in _chosen(engine, query, "ttl") if (entry := engine.store.get(id, engine.clock()))]
    return engine.corrections.correct_entries(entries, text, _number(query, "ttl"), epoch)


def delete(engine: Engine, query: Mapping[str, str]) -> int:
    ids = _chosen(engine, query)
    if "answer" in query:  # it was read and found wrong, and a neighbour may say the same in other words
        for id in ids:
            reports.bar(engine.store, id, engine.clock())
    return engine.eraser.delete(ids)


def _chosen(engine: Engine, query: Mapping[str, str], *other_fields: str) -> list[str]:
    """The wordings of one `answer`, or of all that a search found on a page that was made at the time `before`."""
    if unknown := query.keys() - {*FILTERS, "answer", "before", *other_fields}:
        raise ConfigError(f"no such field: {', '.join(sorted(unknown))}")  # a misspelt filter would reach further
    search, key, before = _search(query), query.get("answer"), _number(query, "before")
    if not search.narrows:
        raise ConfigError("this needs a search, a tag, a tenant or a scope")
    found = search.run(engine.store, engine.clock(), {})
    chosen = [each for each in found if key in (None, each.key) and (before is None or each.oldest <= before)]
    ids = [wording.id for answer in chosen for wording in answer.wordings]
    if not ids:
        raise ConfigError("the answer has changed or gone; reload the page")
    if key is None and len(ids) > MAX_ACTED_ON:
        raise ConfigError(f"that is {len(ids):,} wordings, and the most at once is {MAX_ACTED_ON:,}; narrow the search")
    return ids


def _search(query: Mapping[str, str]) -> AnswerSearch:
    return AnswerSearch(query.get("q", ""), *(query.get(name) or None for name in FILTERS[1:]))


def _number(query: Mapping[str, str], name: str) -> float | None:
    try:
        number = float(query[name]) if query.get(name) else None
    except ValueError:
        number = math.nan
    if number is not None and not math.isfinite(number):
        raise ConfigError(f"{name} must be a number")
    return number


def _editable(entry: Entry) -> tuple[str, bool]:
    """The answer as an operator would type it, and whether it can be corrected."""
    value = json.loads(entry.answer)
    if is_response(value):
        return answer_text(entry) or "(a tool call)", not value["calls"]
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False), True
