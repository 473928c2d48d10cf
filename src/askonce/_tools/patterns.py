"""Writes `prompt_variables` for a line of a system prompt, from one or more examples of it."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from askonce._errors import ConfigError
from askonce._shapes.variables import check_patterns

_LEAD = 4  # words of fixed text that find a value
_MAX_LINE = 2_000
_STEADY = 0.9  # the share of the examples that hold a word of the template
_WORD = re.compile(r"\0\w+\0|\w(?:[\w'’@.:/+-]*\w)?")
_LABEL = re.compile(r"\w[\"'*]*\s*[:=][\s*]*[\"']?$|<\w+>$")
_JOINER = re.compile(r",? (?:\w{1,2} )?")
_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")


def patterns(examples: Sequence[str]) -> list[str]:
    """With several examples, for the words that differ among them. With one, for those that look like values."""
    lines = [line for line in examples if len(line) <= _MAX_LINE]
    if not lines:
        return []
    line = lines[0]
    words = list(_WORD.finditer(line))
    values = _likely(line, words) if len(set(lines)) == 1 else _varying(line, words, lines)
    spans = _runs(words, [value and "\0" not in word[0] for word, value in zip(words, values, strict=True)])
    bounds = [0, *(edge for span in spans for edge in span), len(line)]
    fixed = [line[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
    found = (_pattern(fixed[at], fixed[at + 1], at == 0, at == len(spans) - 1) for at in range(len(spans)))
    return [pattern for pattern in found if pattern and _is_accepted(pattern)]


def as_setting(found: Iterable[str]) -> str:
    """Reads the same in Python and in askonce.toml."""
    return f"prompt_variables={json.dumps(list(found), ensure_ascii=False)}"


def _varying(line: str, words: Sequence[re.Match[str]], lines: Sequence[str]) -> list[bool]:
    seen = Counter(word for each in lines for word in set(_WORD.findall(each)))
    values = [seen[word[0]] < _STEADY * len(lines) for word in words]
    # One day's log has one date, but tomorrow's has another.
    likely = _likely(line, words)
    for order in (range(len(words)), range(len(words) - 1, -1, -1)):
        for before, at in pairwise(each for each in order if likely[each] or values[each]):
            apart = line[min(words[at].end(), words[before].end()) : max(words[at].start(), words[before].start())]
            values[at] |= values[before] and bool(_JOINER.fullmatch(apart))
    return values


def _likely(line: str, words: Sequence[re.Match[str]]) -> list[bool]:
    """Words with a digit, addresses, capitalised words within a sentence, and what follows a label."""
    values: list[bool] = []
    for at, word in enumerate(words):
        gap = line[words[at - 1].end() if at else 0 : word.start()]
        before, after = line[max(word.start() - 40, 0) : word.start()], line[word.end() : word.end() + 3]
        is_label = bool(re.match(r"[\"'*]*[:=>]", after))
        named = at > 0 and word[0][0].isupper() and len(word[0]) > 1 and not re.search(r"[.!?]", gap)
        values.append(bool(re.search(r"[\d@]", word[0]) or (not is_label and (named or _LABEL.search(before)))))
    return values


def _runs(words: Sequence[re.Match[str]], values: Sequence[bool]) -> list[tuple[int, int]]:
    """A short word between two values, as in "3 May at 10:15", joins them."""
    runs: list[tuple[int, int]] = []
    last = -1
    for at in (at for at, value in enumerate(values) if value):
        between = words[at].string[words[last].end() : words[at].start()]
        if runs and (_JOINER.fullmatch(between) or not _WORD.search(between)):
            runs[-1] = runs[-1][0], words[at].end()
        else:
            runs.append(words[at].span())
        last = at
    return runs


def _pattern(before: str, after: str, first: bool, last: bool) -> str | None:
    """None for a line with no fixed text, since that pattern would match every line."""
    leading = list(_WORD.finditer(before := before.rpartition("\0")[2]))
    following = list(_WORD.finditer(after := after.partition("\0")[0]))
    if not (leading or (first and following)):
        return None
    whole = len(leading) <= _LEAD
    lead = "^" * (whole and first) + _escaped(before if whole and first else before[leading[-_LEAD:][0].start() :])
    if following:
        return f"{lead}(.*?){_escaped(after[: following[: 1 if leading else _LEAD][-1].end()])}"
    return f"{lead}(.*){_escaped(after)}{'$' * bool(last and after)}"


def _escaped(text: str) -> str:
    """Unlike `re.escape`, it leaves spaces readable, and spells out what a terminal would act on."""
    quoted = _SPECIAL.sub(r"\\\g<0>", text)
    return "".join(each if each.isprintable() and each != "`" else f"\\U{ord(each):08x}" for each in quoted)


def _is_accepted(pattern: str) -> bool:
    try:
        check_patterns([pattern])
    except ConfigError:
        return False
    return True
