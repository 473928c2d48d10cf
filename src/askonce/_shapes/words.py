"""Looks for the words and phrases of `words.toml` in a text."""

import re
from collections.abc import Sequence

from askonce._match.wordlists import word_lists

LISTS = word_lists("askonce._shapes", "words.toml")

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*|:")
_LONGEST_PHRASE = 5


def words(text: str) -> list[str]:
    """In lower case. A colon counts as one, so that a label can be listed."""
    return _WORD.findall(text.lower().replace("’", "'"))


def phrases(said: Sequence[str]) -> set[str]:
    """Every run of a few words, spelled as the lists spell them."""
    return {"_".join(said[at : at + n]) for n in range(1, _LONGEST_PHRASE + 1) for at in range(len(said) - n + 1)}


def mentions(text: str, name: str) -> bool:
    return not LISTS[name].isdisjoint(phrases(words(text)))
