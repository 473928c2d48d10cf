"""`prompt_variables`: patterns whose groups are taken out of a system prompt."""

import re
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache

from askonce._errors import ConfigError

MAX_PATTERNS = 32

_SLOT = "\0variable\0"
_WINDOW = 4_000  # characters at each end of a prompt that are searched
_SLOW = 0.1  # seconds of processor time for one search of a probe
# Exponential backtracking shows within a few dozen characters, so the lengths begin with small steps.
_LENGTHS = (*range(8, 40), 50, 64, 90, 128, 256, 512, 1_024, 2_048)
_SYNTAX = re.compile(r"\(\?(?:P?<\w+>|[a-zA-Z]*[:)]|<?[=!])|\\[bBAZ]|\{[\d,]*\}|(?<!\\)[()^$*+?|]")
_CLASSES = {r"\d": "1", r"\w": "a", r"\s": " ", r"\S": "a", r"\W": " ", r"\D": "a", r"\n": "\n", r"\t": "\t"}
_ATOM = re.compile(r"\\.|\[\^?(\\?.)(?:\\.|[^\]\\])*\]|.", re.S)


def check_patterns(patterns: object) -> tuple[str, ...]:
    """Raises `ConfigError` for a pattern that is invalid, has no group or is too slow."""
    if not isinstance(patterns, list | tuple) or not all(isinstance(each, str) for each in patterns):
        raise ConfigError(f"prompt_variables must be a list of regular expressions, not {patterns!r}")
    if len(patterns) > MAX_PATTERNS:
        raise ConfigError(f"prompt_variables takes at most {MAX_PATTERNS} patterns, not {len(patterns)}")
    for pattern in patterns:
        _compiled(pattern)
    return tuple(patterns)


@lru_cache(256)
def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern, re.MULTILINE)
    except (re.error, RecursionError, OverflowError) as error:
        raise ConfigError(f"prompt_variables has an invalid pattern, {pattern!r}: {error}") from None
    if not compiled.groups:
        raise ConfigError(f"prompt_variables needs a group around the value, as in 'Name: (.*)'; {pattern!r} has none")
    for lead, unit in _probes(pattern):
        for length in _LENGTHS:
            started = time.thread_time()
            compiled.search(f"{lead}{unit * (length // len(unit))}\0")
            if time.thread_time() - started > _SLOW:
                raise ConfigError(
                    f"prompt_variables has a pattern that is too slow, {pattern!r}: "
                    "begin it with fixed text, and do not nest or chain repeats that match the same characters"
                )
    return compiled


def _probes(pattern: str) -> Iterator[tuple[str, str]]:
    """Texts that nearly match: the pattern's own characters up to a repeat, and then what it repeats."""
    seen = set()
    for repeat in re.finditer(r"(?<!\\)[*+{]", pattern):
        atoms = [atom[1] or atom[0] for atom in _ATOM.finditer(_SYNTAX.sub("", pattern[: repeat.start()]))]
        sample = "".join(_CLASSES.get(atom, atom[-1]) for atom in atoms)
        for unit in (sample[-1:], sample[-2:], "a", "1", " "):
            if unit and (sample, unit) not in seen:
                seen.add((sample, unit))
                yield sample, unit


def take_variables(text: str, patterns: Sequence[str]) -> tuple[str, list[str]]:
    """The text with a slot for each value, and the values."""
    if not patterns or _SLOT in text:
        return text, []
    windows = [(0, len(text))]
    if len(text) > 2 * _WINDOW:  # whole lines only, so that no value is cut
        windows = [(0, max(text.rfind("\n", 0, _WINDOW), 0)), (text.find("\n", -_WINDOW) + 1 or len(text), len(text))]
    matches = (match for each in patterns for window in windows for match in _compiled(each).finditer(text, *window))
    spans = {match.span(group) for match in matches for group in range(1, match.re.groups + 1)}
    frame, values, at = [], [], 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= at:
            frame += [text[at:start], _SLOT]
            values.append(text[start:end])
            at = end
    return "".join([*frame, text[at:]]), values
