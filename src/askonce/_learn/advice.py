"""Notices generic advice: sentences that, in whatever words, come with answers on many different topics."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from askonce._stores.records import Vector

_RECENT = 128  # answers
_FEWEST, _SHARE = 6, 0.1  # of those
_REWORDED, _DIVERSE = 0.6, 0.45  # similarities, where unrelated sentences have 0


class Advice:
    """Keeps vectors only, and only in this process. Safe across threads."""

    def __init__(self) -> None:
        self._recent = deque[tuple[Vector, NDArray[np.float32]]](maxlen=_RECENT)  # topic and sentences

    def particular(self, sentences: NDArray[np.float32], *, remember: bool) -> list[int]:
        """The places of an answer's sentences that are not generic, or all if that would leave none."""
        recent = list(self._recent.copy())
        held = np.zeros((len(recent), len(sentences)), bool)
        if recent:
            said = [each for _, each in recent]
            starts = np.cumsum([0, *map(len, said[:-1])])
            held = np.maximum.reduceat(np.concatenate(said) @ sentences.T, starts) >= _REWORDED
        if remember:
            topic = (1 / (1 + held.sum(axis=0, dtype=np.float32))) @ sentences  # the rarer a sentence, the more it says
            self._recent.append((topic / max(float(np.linalg.norm(topic)), 1e-6), sentences))
        topics = np.array([topic for topic, _ in recent])
        kept = [at for at, holders in enumerate(held.T) if not _is_generic(topics[holders], len(recent))]
        return kept or list(range(len(sentences)))


def _is_generic(topics: NDArray[np.float32], answers: int) -> bool:
    """A popular topic's own sentences are frequent too, but the answers that hold them are alike."""
    count = len(topics)
    if count < max(_FEWEST, _SHARE * answers):
        return False
    total = topics.sum(axis=0)
    return float(total @ total - count) / (count * (count - 1)) < _DIVERSE
