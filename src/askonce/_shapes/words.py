"""Looks for the words and phrases of `words.toml` in a text."""

import re
from collections.abc import Sequence

from askonce._match.wordlists import word_lists

LISTS = word_lists("askonce._shapes", "words.toml")

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*|:")
_LONGEST_PHRASE = 5
_FIRST_WORDS = {phrase.partition("_")[0] for listed in LISTS.values() for phrase in listed if "_" in phrase}


def words(text: str) -> list[str]:
    """In lower case. A colon counts as one, so that a label can be listed."""
    return _WORD.findall(text.lower().replace("’", "'"))


def phrases(said: Sequence[str]) -> set[str]:
    """The words, and the runs of them that the lists may hold, spelled as they are there."""
    starts = (at for at, word in enumerate(said) if word in _FIRST_WORDS)
    return {*said, *("_".join(said[at : at + n]) for at in starts for n in range(2, _LONGEST_PHRASE + 1))}


def mentions(text: str, name: str) -> bool:
    return not LISTS[name].isdisjoint(phrases(words(text)))
