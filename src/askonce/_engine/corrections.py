"""Answers that an operator wrote, and the rules that keep the model's own from displacing them.

A correction keeps the embedding of the answer that it replaces. That records what the model says to the question, so
the same rewordings match as before, and the model's repeating itself is no evidence against the correction.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from askonce._engine.answers import all_wordings, answer_key
from askonce._errors import ConfigError
from askonce._metrics import reports
from askonce._protocols.correcting import is_response, with_text
from askonce._request.entry import answer_text, encode_answer, prose
from askonce._settings import Settings, check_seconds
from askonce._stores.interface import Store
from askonce._types.labels import UNSTORABLE, split_reply_id
from askonce._types.records import Entry, Filter, Neighbour
from askonce._types.reply import Answer


class EntryNotFound(ConfigError):
    def __init__(self) -> None:
        super().__init__("no stored answer has that id: it has expired or been deleted, or was never stored")


class Corrections:
    def __init__(self, store: Store, settings: Settings, flush: Callable[[], None], clock: Callable[[], float]) -> None:
        self._store, self._settings, self._flush, self._clock = store, settings, flush, clock

    def correct(self, reply_id: str, answer: Any, ttl: float | None = None, *, tenant: str | None = None) -> int:
        """Returns how many wordings now hold the correction. With a `tenant`, no other's answer is found."""
        entry_id, _ = split_reply_id(reply_id)
        self._flush()  # the proxy gives out an id before it has written the entry
        epoch, entry = self._store.epoch(), self._store.get(entry_id, self._clock())
        if entry is None or tenant not in (None, entry.tenant):
            raise EntryNotFound
        corrected = self.correct_entries(all_wordings(self._store, entry, self._clock()), answer, ttl, epoch)
        reports.withdraw(self._store, reply_id)  # whoever reported the old answer should get the new one
        return corrected

    def correct_entries(self, entries: Sequence[Entry], answer: Any, ttl: float | None, epoch: int) -> int:
        """`epoch` is from before the entries were read. Nothing is written unless the answer suits them all."""
        given = answer if isinstance(answer, Answer) else Answer(answer)
        ttl = given.ttl if ttl is None else ttl
        if ttl is not None:
            check_seconds("ttl", ttl)
        if ttl == 0:
            raise ConfigError("ttl must be above 0; leave it out to keep the correction until it is deleted")
        now = self._clock()
        corrected = [_corrected(entry, given, now, ttl) for entry in entries]
        limit = self._settings.max_entry_bytes
        if any(len(entry.answer.encode()) > limit for entry in corrected):
            raise ConfigError(f"the correction is larger than max_entry_bytes, which is {limit:,}")
        return sum(self._store.put(entry, epoch) for entry in corrected)


def deferring(store: Store, fresh: Entry, neighbours: Sequence[Neighbour], now: float) -> Entry | None:
    """What to store for a fresh answer: nothing over a correction, and the correction if it repeats the old text.

    A correction made after this read is safe too, since a store keeps the entry with the later `as_of`.
    Such a copy is not pinned, or traffic could grow the store past its caps.
    """
    if find_correction(store, fresh.id, now):
        return None
    near = find_correction(store, neighbours[0].id, now) if neighbours else None
    if near is None or near.corrects != answer_key(fresh):
        return fresh
    tags = tuple(dict.fromkeys((*fresh.tags, *near.tags)))  # whatever deletes the correction deletes its copy
    return replace(fresh, answer=near.answer, text=near.text, expires=near.expires, corrects=near.corrects, tags=tags)


def overruling(store: Store, neighbours: Sequence[Neighbour], chosen: Entry | None, now: float) -> list[Neighbour]:
    """The corrections to choose among instead, if the nearest question has one and the chosen answer is the model's."""
    if chosen is None or chosen.corrects or chosen.id == neighbours[0].id:
        return []
    if not find_correction(store, neighbours[0].id, now):
        return []
    return [neighbour for neighbour in neighbours if find_correction(store, neighbour.id, now)]


def delete_outdated(store: Store, id: str, now: float) -> int:
    """Delete an entry that the model now disagrees with, unless it is a correction. Returns how many went."""
    return 0 if find_correction(store, id, now) else store.invalidate(Filter(id=id))


def find_correction(store: Store, id: str, now: float) -> Entry | None:
    entry = store.get(id, now)
    return entry if entry and entry.corrects else None


def _corrected(entry: Entry, answer: Answer, now: float, ttl: float | None) -> Entry:
    encode_answer(answer.value)  # refuses what is no JSON value
    old, value, text = json.loads(entry.answer), answer.value, answer.text
    if not prose(answer).strip() or value is None or UNSTORABLE.search(prose(answer)):
        raise ConfigError("a correction must not be blank, or hold NUL or lone surrogates")
    if is_response(old):
        text = _same_form(answer_text(entry), value)
        value = with_text(old, text)
    elif isinstance(value, str) and not isinstance(old, str):
        value = _parsed(value, old)
    return replace(
        entry,
        answer=encode_answer(value),
        text=text,
        created=now,
        started=max(now, entry.as_of),  # the replica that stored the entry may have a faster clock
        expires=None if ttl is None or ttl == float("inf") else now + ttl,
        corrects=entry.corrects or answer_key(entry),
        pinned=True,
        unscreened=False,
    )


def _same_form(old: str, value: Any) -> str:
    """The text of a response. An application that parsed the old one must be able to parse this one."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    try:
        structure = json.loads(old)
    except ValueError:
        structure = None
    if isinstance(structure, dict | list):
        _parsed(text, structure)
    elif not isinstance(value, str):
        raise ConfigError("the stored answer is text, so its correction must be text")
    return text


def _parsed(text: str, old: Any) -> Any:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"the stored answer is JSON, so its correction must be JSON: {error}") from None
    if isinstance(old, dict | list) and type(value) is not type(old):
        raise ConfigError(f"the correction must be a JSON {'object' if isinstance(old, dict) else 'array'} too")
    return value
