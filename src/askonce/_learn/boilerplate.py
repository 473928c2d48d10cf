"""Notices the sentences that come with many different answers, such as a disclaimer, and so tell none apart."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

_REMEMBERED = 4_096  # sentences
_COMPANIONS = 8  # more than the wordings in which a fixed answer's other sentences come
_SHARE = 0.15  # of all answers; a rarer sentence belongs to one topic, however its company varies


class _Seen(NamedTuple):
    times: int
    since: int  # answers before its first
    companions: frozenset[int]


class Boilerplate:
    """Keeps hashes only, and only in this process. Safe across threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._seen = OrderedDict[int, _Seen]()
        self._answers = 0

    def add(self, said: Sequence[str]) -> None:
        keys = list(dict.fromkeys(map(hash, said)))
        with self._lock:
            known = {key: self._seen.pop(key, _Seen(0, self._answers, frozenset())) for key in keys}
            self._answers += 1
            # An answer's rarest sentence is the one that stands for it.
            rarest = sorted(keys, key=lambda key: known[key].times)[:1]
            for key, (times, since, companions) in known.items():
                grown = companions.union(rarest) - {key} if len(companions) < _COMPANIONS else companions
                self._seen[key] = _Seen(times + 1, since, grown)
            while len(self._seen) > _REMEMBERED:
                self._seen.popitem(last=False)

    def strip(self, said: Sequence[str]) -> Sequence[str]:
        return [sentence for sentence in said if not self._is_common(self._seen.get(hash(sentence)))] or said

    def _is_common(self, seen: _Seen | None) -> bool:
        if seen is None or len(seen.companions) < _COMPANIONS:
            return False
        return seen.times >= _SHARE * (self._answers - seen.since)
