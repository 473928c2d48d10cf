"""What is left of two questions once all that they share is set aside."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import Postfix, Prefix

from askonce._match import lexicon, words
from askonce._match.normalize import TECHNOLOGIES
from askonce._match.reading import Reading, Term, read

MOST_COMPARED = 12  # leftover terms are compared pairwise only up to this many, which keeps time linear

_TEMPLATE = 120  # characters shared word for word, from which they outweigh the rest in a vector
_REMEMBERED_CHARS = 2000
_SENTENCE_END = re.compile(r"[.?!:]\s|\n")

Words = tuple[str, ...]
Pairs = tuple[tuple[Term, Term], ...]

_Fixes = dict[int, Term | None]
"""By place in the skeleton, the term to read there instead; None for one to leave out."""


@dataclass(frozen=True, slots=True)
class Side:
    reading: Reading
    terms: tuple[Term, ...]  # with typos put right, and loose synonyms given one sense
    skeleton: tuple[str, ...]
    own: tuple[Term, ...]  # the terms that the other side lacks
    weighty: tuple[Term, ...]  # those of them that are not light

    def before(self, term: Term, steps: int = 1) -> str:
        return self.skeleton[term.at - steps] if term.at >= steps else ""

    def after(self, term: Term) -> str:
        return self.skeleton[term.at + 1] if term.at + 1 < len(self.skeleton) else ""

    def phrase_head(self, term: Term) -> Term:
        """The last of the unbroken run of terms that it is in: the "test" of "an async unit test"."""
        for other in self.terms:
            if other.at == term.at + 1 and not other.attributive:
                term = other
        return term


@dataclass(frozen=True, slots=True)
class Difference:
    asked: Side
    stored: Side
    shared: Pairs  # the terms that each side has exactly once, in the order asked
    mirrored: Pairs  # the same, as the stored side sees them
    in_order: bool  # both sides have them in one order
    typos: dict[str, str]
    loose: int  # pairs of words that were taken for synonyms, and may not be
    templated: bool  # the sides are the sentences that differ within one long text

    def both_ways(self) -> tuple[tuple[Side, Side, Pairs], ...]:
        return (self.asked, self.stored, self.shared), (self.stored, self.asked, self.mirrored)

    def voice_differs(self) -> bool:
        return any(mine.passive != theirs.passive for mine, theirs in self.shared)

    def slight(self) -> bool:
        """Whether so little else differs that grammar is what tells the two apart."""
        return len(self.asked.weighty) + len(self.stored.weighty) <= 2

    def middles(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The two skeletons without their common beginning and end."""
        one, other = self.asked.skeleton, self.stored.skeleton
        start = Prefix.similarity(one, other)
        end = Postfix.similarity(one[start:], other[start:])
        return one[start : len(one) - end], other[start : len(other) - end]


def compare(asked: str, stored: str) -> Difference:
    return _remembered(asked, stored) if len(asked) + len(stored) <= _REMEMBERED_CHARS else _compare(asked, stored)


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
    fixes: _Fixes = {}
    other_fixes: _Fixes = {}
    typos: dict[str, str] = {}
    loose = 0
    plain = one.english and other.english and not (one.literal or other.literal)
    if plain and max(len(mine), len(theirs)) <= MOST_COMPARED:
        technical = one.technical or other.technical
        fixes = _respell(mine, theirs, technical, typos)
        other_fixes = _respell(theirs, mine, technical, typos)
        if not _about_words(one, other):
            loose = _pair_synonyms(mine, theirs, one.senses & other.senses, fixes)
        loose += _implied(mine, one, other, fixes) + _implied(theirs, other, one, other_fixes)
    terms, skeleton = _mended(one, fixes)
    other_terms, other_skeleton = _mended(other, other_fixes)
    ones, twins = _single(terms), _single(other_terms)
    shared = [(term, twins[sense]) for sense, term in ones.items() if sense in twins]
    mirrored = [(twin, ones[sense]) for sense, twin in twins.items() if sense in ones]
    return Difference(
        _side(one, terms, skeleton, other_terms),
        _side(other, other_terms, other_skeleton, terms),
        tuple(shared),
        tuple(mirrored),
        shared == [(term, twin) for twin, term in mirrored],
        typos,
        loose,
        templated,
    )


_remembered = lru_cache(256)(_compare)


def _respell(mine: list[Term], theirs: list[Term], technical: bool, typos: dict[str, str]) -> _Fixes:
    """Read my typos and split words as the other side spells them. The pairs found leave both lists."""
    fixes: _Fixes = {}
    for term, following in zip(mine, [*mine[1:], None], strict=False):
        if term.kind in ("code", "number") or term.at in fixes:
            continue
        for meant in theirs:
            if following and following.at == term.at + 1 and term.word + following.word == meant.word:
                fixes[following.at] = None
            elif meant.kind not in ("code", "number") and words.misspelt(term.word, meant.word, technical):
                typos[term.word] = meant.word
            else:
                continue
            fixes[term.at] = term._replace(word=meant.word, sense=meant.sense, kind=meant.kind)
            theirs.remove(meant)
            break
    mine[:] = [term for term in mine if term.at not in fixes]
    return fixes


def _about_words(one: Reading, other: Reading) -> bool:
    """Whether the questions ask what a term means, or how two differ. Then no other term will do."""
    if "differ" in one.senses and "differ" in other.senses:
        return True
    subjects = [
        {term.sense for term in reading.terms if term.kind != "light" and term.word not in TECHNOLOGIES}
        for reading in (one, other)
    ]
    return (
        "what" in one.frame.asks & other.frame.asks
        and len(subjects[0]) == len(subjects[1]) == 1
        and subjects[0] != subjects[1]
    )


def _pair_synonyms(mine: list[Term], theirs: list[Term], shared: frozenset[str], fixes: _Fixes) -> int:
    before = len(theirs)
    for term in mine:
        for twin in theirs:
            if "name" not in (term.kind, twin.kind) and words.near(term.word, twin.word, shared):
                fixes[term.at] = term._replace(sense=twin.sense, kind=twin.kind)
                theirs.remove(twin)
                break
    return before - len(theirs)


def _implied(mine: list[Term], one: Reading, other: Reading, fixes: _Fixes) -> int:
    """Leave out what the other side says by its grammar: "can I" asks whether it is safe, and "an" is one."""
    if not mine:
        return 0
    said = {sense for sense, others in words.IMPLIED.items() if not others.isdisjoint(other.senses)}
    if "can" in other.frame.modals and "allow" not in other.senses:
        said.add("safe")
    implied = [
        term.at
        for term in mine
        if term.at not in fixes and (term.sense in said or (term.word == "single" and "a" in other.spelt))
    ]
    # "Which city is the capital" names what "what is the capital" takes for granted.
    if other.skeleton[:2] == ("what", "be") and one.skeleton[2:] == other.skeleton[1:]:
        implied += [term.at for term in mine if term.at == 1 and term.word in lexicon.CATEGORIES]
    if other.skeleton[:3] == ("what", words.sense("duration"), "be"):  # how long is it, how long does it last
        implied += [term.at for term in mine if term.word == "last" and term.at > 3 and not term.attributive]
    fixes.update(dict.fromkeys(implied))
    return len(implied)


def _mended(reading: Reading, fixes: _Fixes) -> tuple[tuple[Term, ...], tuple[str, ...]]:
    if not fixes:
        return reading.terms, reading.skeleton
    by_place = {term.at: fixes.get(term.at, term) for term in reading.terms}
    terms: list[Term] = []
    skeleton: list[str] = []
    for at, token in enumerate(reading.skeleton):
        if at not in by_place:
            skeleton.append(token)
        elif term := by_place[at]:
            terms.append(term if at == len(skeleton) else term._replace(at=len(skeleton)))
            skeleton.append(term.sense)
    return tuple(terms), tuple(skeleton)


def _single(terms: tuple[Term, ...]) -> dict[str, Term]:
    found = {term.sense: term for term in terms}
    if len(found) == len(terms):
        return found
    counts = Counter(term.sense for term in terms)
    return {sense: term for sense, term in found.items() if counts[sense] == 1}


def _side(reading: Reading, terms: tuple[Term, ...], skeleton: tuple[str, ...], others: tuple[Term, ...]) -> Side:
    """A word may be repeated freely; each number and piece of code needs a match of its own."""
    left: dict[str, int] = {}
    for term in others:
        left[term.sense] = left.get(term.sense, 0) + 1
    own = []
    for term in terms:
        if not left.get(term.sense):
            own.append(term)
        elif term.kind in ("number", "code"):
            left[term.sense] -= 1
    return Side(reading, terms, skeleton, tuple(own), tuple(term for term in own if term.kind != "light"))
