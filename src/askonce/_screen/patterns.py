"""Builds the screen's regular expressions from the lists in words.toml."""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files

_REACH = 100  # characters
WORD_LISTS: dict[str, dict[str, str]] = tomllib.loads((files(__package__) / "words.toml").read_text(encoding="utf-8"))
DIGITS = re.compile(r"[0-9]+")


def items(listed: str) -> list[str]:
    """The items of a list, which a comma and white space keep apart."""
    return re.split(r",\s+", listed.strip())


def either(listed: str) -> str:
    """A group that matches any of the listed patterns."""
    return "(?:" + "|".join(items(listed)) + ")"


def word(listed: str) -> re.Pattern[str]:
    """Finds any of these as a whole word, in any case."""
    return re.compile(rf"\b{either(listed)}\b", re.I)


def near(anchor: re.Pattern[str], pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Matches of a costly pattern, which is tried only around those of a cheap one that it must contain."""
    start = end = 0
    for found in anchor.finditer(text):
        if found.start() - _REACH > end:
            yield from pattern.finditer(text, start, end)
            start = found.start() - _REACH
        end = found.end() + _REACH
    yield from pattern.finditer(text, start, end)


def before(match: re.Match[str], characters: int) -> str:
    return match.string[max(0, match.start() - characters) : match.start()]


def after(match: re.Match[str], characters: int) -> str:
    return match.string[match.end() : match.end() + characters]


def digits(text: str) -> int:
    return sum(map(str.isdigit, text))
