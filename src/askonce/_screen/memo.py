"""Remembers verdicts on texts by their digests, so that no text that may be private stays in memory."""

from collections.abc import Callable
from functools import wraps
from hashlib import blake2b
from typing import TypeVar

T = TypeVar("T")

_REMEMBERED = 4_096


def by_digest(judge: Callable[[str], T]) -> Callable[[str], T]:
    verdicts: dict[bytes, T] = {}

    @wraps(judge)
    def remembering(text: str) -> T:
        digest = blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()
        try:
            return verdicts[digest]
        except KeyError:
            if len(verdicts) >= _REMEMBERED:
                verdicts.clear()
            verdicts[digest] = verdict = judge(text)
            return verdict

    return remembering
