"""Search over the stored entries."""

import heapq
from collections import Counter
from dataclasses import replace
from itertools import islice

from askonce._dashboard.visit import Visit
from askonce._request.entry import answer_text
from askonce._request.labels import label
from askonce._stores.records import Entry, Filter

SCANNED = 20_000  # for one page: stores index no text
SHOWN = 50
SHOWN_TAGS = 16
EXCERPT = 600


def entries(visit: Visit) -> dict[str, object]:
    """The most served of the live entries that hold every word searched for."""
    words, after = visit.query.get("q", "").casefold().split(), label("after", visit.query.get("after")) or ""
    within = Filter(tag=visit.query.get("tag") or None, tenant=visit.tenant)
    best: list[tuple[int, float, str, Entry]] = []
    tags, scanned, found = Counter[str](), 0, 0
    for entry in islice(visit.store.scan(after), SCANNED):
        scanned, after = scanned + 1, entry.id
        if not (entry.live(visit.now) and within.covers(entry)):
            continue
        answer = answer_text(entry)
        text = " ".join((entry.id, entry.question, answer, *entry.tags)).casefold()
        if all(word in text for word in words):
            found += 1
            tags.update(entry.tags)
            brief = replace(entry, answer="", text=answer[: EXCERPT + 1], embedding=None)
            (heapq.heappush if len(best) < SHOWN else heapq.heappushpop)(
                best, (entry.hits, entry.created, entry.id, brief)
            )
    return {
        "entries": [entry for *_, entry in sorted(best, reverse=True)],
        "excerpt": EXCERPT,
        "found": found,
        "scanned": scanned,
        "tags": tags.most_common(SHOWN_TAGS),
        "more": after if scanned == SCANNED else None,
    }
