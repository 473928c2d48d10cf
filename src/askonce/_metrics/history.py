"""Recent decisions, for review and diagnosis. Only a semantic hit keeps text: its two questions, never the answer."""

import os
from collections import deque
from collections.abc import Sequence

from askonce._request.attempt import Attempt
from askonce._request.inner import is_asker_tag, owner_tags
from askonce._request.outline import outline
from askonce._request.scope import digest
from askonce._stores.interface import MAX_EVENTS, Store
from askonce._types.labels import split_reply_id
from askonce._types.records import Entry, Event
from askonce._types.reply import Reply

MAX_UNSENT = MAX_EVENTS // 4  # while the store is down; the oldest go


class History:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._new = deque[tuple[Event, int | None]](maxlen=MAX_UNSENT)
        self._unsent: list[tuple[Event, int | None]] = []

    def add(self, attempt: Attempt, reply: Reply, now: float) -> None:
        if attempt.request.kept_out is None and (attempt.entry is None or attempt.decision is not None):
            self._new.append((_event(attempt, reply, now), attempt.epoch))

    def flush(self) -> None:
        """One thread at a time."""
        self._unsent = (self._unsent + [self._new.popleft() for _ in range(len(self._new))])[-MAX_UNSENT:]
        if self._unsent:
            epoch = self._store.epoch()
            self._store.add_events([event for event, seen in self._unsent if seen == epoch or self._outlived(event)])
            self._unsent = []

    def _outlived(self, event: Event) -> bool:
        """Whether the invalidations since this event, perhaps on another replica, surely spared its owner."""
        if event.kind == "hit" and not any(map(is_asker_tag, event.tags)):
            # Invalidating a tenant or user deletes every entry that they can have been served.
            return served_entry(self._store, event, event.time) is not None
        return event.tenant is None and event.user is None and not event.tags


def served_entry(store: Store, hit: Event, now: float) -> Entry | None:
    """The entry behind a hit, unless it has since expired, been deleted or been replaced."""
    entry = store.get(split_reply_id(hit.id)[0], now)
    return entry if entry is not None and entry.created == hit.data["created"] else None


def of_kind(events: Sequence[Event], kind: str) -> list[Event]:
    return [event for event in events if event.kind == kind]


def _event(attempt: Attempt, reply: Reply, now: float) -> Event:
    request, entry, decision = attempt.request, attempt.entry, attempt.decision
    query = request.query
    tags = owner_tags(query.entry_tags) if query.tags or query.askers else ()
    data: dict[str, object] = {
        "reason": reply.reason,
        "detail": reply.detail,
        "similarity": reply.similarity,
        "scope": request.scope,
        "asked": digest(request.question)[:12] if request.question else None,
        "model": query.model,
        "risk": decision and decision.risk,
    }
    if entry is None or decision is None:
        if found := outline(request):
            data["outline"] = found.as_json()
        return Event(reply.id, now, "miss", query.tenant, query.user, data, tags)
    served = {
        "question": request.question,
        "matched": entry.question,
        "created": entry.created,
        "signals": decision.signals,
        "embedder": entry.embedding and entry.embedding.embedder,
        "lot": os.urandom(6).hex(),  # tells repeats of one hit apart, and puts hits in a random order
    }
    return Event(request.reply_id(entry.id), now, "hit", query.tenant, query.user, data | served, tags)
