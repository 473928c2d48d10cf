"""What is left of two questions once all that they share is set aside."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import Postfix, Prefix

from askonce._match import words
from askonce._match.reading import Reading, Term, read

_TEMPLATE = 120  # characters shared word for word, from which they outweigh the rest in a vector
_MOST_COMPARED = 12  # leftover terms are compared pairwise only up to this many, which keeps time linear
_SENTENCE_END = re.compile(r"[.?!:]\s|\n")


@dataclass(frozen=True, slots=True)
class Side:
    text: str
    reading: Reading
    terms: tuple[Term, ...]  # with typos put right
    skeleton: tuple[str, ...]
    own: tuple[Term, ...]  # the terms that the other side lacks

    @property
    def weighty(self) -> list[Term]:
        return [term for term in self.own if term.kind != "light"]


@dataclass(frozen=True, slots=True)
class Difference:
    asked: Side
    stored: Side
    templated: bool  # the sides are the sentences that differ within one long text

    def middles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The two skeletons without their common beginning and end."""
        one, other = self.asked.skeleton, self.stored.skeleton
        start = Prefix.similarity(one, other)
        end = Postfix.similarity(one[start:], other[start:])
        return one[start : len(one) - end], other[start : len(other) - end]


def compare(asked: str, stored: str) -> Difference:
    return _remembered(asked, stored) if len(asked) + len(stored) <= 2000 else _compare(asked, stored)


def _compare(asked: str, stored: str) -> Difference:
    start = Prefix.similarity(asked, stored)
    end = Postfix.similarity(asked[start:], stored[start:])
    templated = start + end >= _TEMPLATE
    if templated:
        start = max((match.end() for match in _SENTENCE_END.finditer(asked, 0, start)), default=0)
        rest = _SENTENCE_END.search(asked, len(asked) - end)
        end = len(asked) - rest.start() if rest else 0
        asked, stored = asked[start : len(asked) - end], stored[start : len(stored) - end]

    one, other = read(asked), read(stored)
    mine = [term for term in one.terms if term.sense not in other.senses]
    theirs = [term for term in other.terms if term.sense not in one.senses]
    fixes: tuple[dict[int, Term | None], dict[int, Term | None]] = {}, {}
    if 0 < len(mine) <= _MOST_COMPARED and 0 < len(theirs) <= _MOST_COMPARED and one.english and other.english:
        technical = one.technical or other.technical
        if not (one.literal or other.literal):
            fixes = _respellings(mine, theirs, other, technical), _respellings(theirs, mine, one, technical)
            if (
                fixes[0]
                and fixes[1]
                and {term.sense for term in fixes[0].values() if term}
                <= {term.sense for term in theirs if term.at in fixes[1]}
            ):
                fixes[1].clear()  # each could be a slip for the other
    terms, skeleton = _mended(one, fixes[0])
    other_terms, other_skeleton = _mended(other, fixes[1])
    return Difference(
        Side(asked, one, terms, skeleton, _lacking(terms, other_terms)),
        Side(stored, other, other_terms, other_skeleton, _lacking(other_terms, terms)),
        templated,
    )


_remembered = lru_cache(256)(_compare)


def _respellings(mine: list[Term], theirs: list[Term], other: Reading, technical: bool) -> dict[int, Term | None]:
    """By place, the other side's spelling of my typos and split words; None for the second half of a split word."""
    fixes: dict[int, Term | None] = {}
    for term, following in zip(mine, [*mine[1:], None], strict=True):
        for meant in theirs:
            if "code" in (term.kind, meant.kind) or "number" in (term.kind, meant.kind):
                continue
            if following and following.at == term.at + 1 and term.word + following.word == meant.word:
                fixes[following.at] = None
            elif not words.misspelt(term.word, meant.word, technical) or words.opposed_by_affix(term.word, meant.word):
                continue
            fixes[term.at] = term._replace(word=meant.word, sense=meant.sense, kind=meant.kind)
            break
    return fixes


def _mended(reading: Reading, fixes: dict[int, Term | None]) -> tuple[tuple[Term, ...], tuple[str, ...]]:
    if not fixes:
        return reading.terms, reading.skeleton
    by_place = {term.at: fixes.get(term.at, term) for term in reading.terms}
    terms: list[Term] = []
    skeleton: list[str] = []
    for at, token in enumerate(reading.skeleton):
        if at not in by_place:
            skeleton.append(token)
        elif term := by_place[at]:
            terms.append(term._replace(at=len(skeleton)))
            skeleton.append(term.sense)
    return tuple(terms), tuple(skeleton)


def _lacking(terms: tuple[Term, ...], others: tuple[Term, ...]) -> tuple[Term, ...]:
    """A word may be repeated freely; each number and piece of code needs a match of its own."""
    senses = {term.sense for term in others}
    counted = [term.sense for term in others if term.kind in ("number", "code")]
    if not counted:
        return tuple(term for term in terms if term.sense not in senses)
    left = Counter(counted)
    lacking = []
    for term in terms:
        left[term.sense] -= 1
        if term.sense not in senses or (term.kind in ("number", "code") and left[term.sense] < 0):
            lacking.append(term)
    return tuple(lacking)
