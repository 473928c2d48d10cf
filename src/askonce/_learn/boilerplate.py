"""Notices the sentences that come with many different answers, such as a disclaimer, and so tell none apart."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

_REMEMBERED = 4_096  # sentences
_COMPANIONS = 8  # more than the wordings in which a fixed answer's other sentences come


class Boilerplate:
    """Keeps hashes only, and only in this process. Safe across threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._seen = OrderedDict[int, tuple[int, frozenset[int]]]()  # how often, and with which other sentences

    def add(self, said: Sequence[str]) -> None:
        keys = list(dict.fromkeys(map(hash, said)))
        with self._lock:
            known = {key: self._seen.pop(key, (0, frozenset[int]())) for key in keys}
            # An answer's rarest sentence is the one that stands for it.
            rarest = sorted(keys, key=lambda key: known[key][0])[:1]
            for key, (count, companions) in known.items():
                grown = companions.union(rarest) - {key} if len(companions) < _COMPANIONS else companions
                self._seen[key] = count + 1, grown
            while len(self._seen) > _REMEMBERED:
                self._seen.popitem(last=False)

    def strip(self, said: Sequence[str]) -> Sequence[str]:
        own = [sentence for sentence in said if len(self._seen.get(hash(sentence), (0, ()))[1]) < _COMPANIONS]
        return own or said
