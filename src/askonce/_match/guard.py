"""The guard: cheap vetoes on serving one question's answer to another."""

from collections.abc import Iterable
from dataclasses import dataclass

from askonce._match import lexicon, roles, words
from askonce._match.difference import Difference, Side, compare
from askonce._match.fold import CAPITONYMS
from askonce._match.reading import Term

_MOST_COMPARED = 12
_SPECIFIC = frozenset("how why when where who".split())


@dataclass(frozen=True, slots=True)
class Conflict:
    kind: str
    hard: bool
    """A hard conflict nearly always changes the answer. A soft one often does."""
    asked: tuple[str, ...]
    stored: tuple[str, ...]


def conflict(asked: str, stored: str) -> Conflict | None:
    """The gravest way in which two folded questions differ. None also for two that are only loosely alike."""
    if asked == stored:
        return None
    difference = compare(asked, stored)
    one_language = difference.asked.reading.english == difference.stored.reading.english
    soft = None
    for check in _CHECKS if one_language else (_literals,):
        if found := check(difference):
            if found.hard:
                return found
            soft = soft or found
    if difference.templated and (soft or difference.asked.weighty or difference.stored.weighty):
        # The shared text has made the vectors alike, so their similarity is no evidence.
        return _between("template", True, difference.asked.own, difference.stored.own)
    return soft


def _between(kind: str, hard: bool, asked: Iterable[Term], stored: Iterable[Term]) -> Conflict:
    return Conflict(kind, hard, tuple(term.word for term in asked), tuple(term.word for term in stored))


def _literals(difference: Difference) -> Conflict | None:
    for kind in ("code", "number"):
        mine = [term for term in difference.asked.own if term.kind == kind]
        theirs = [term for term in difference.stored.own if term.kind == kind]
        if mine or theirs:
            return _between(kind, bool(mine and theirs) or _close(difference, 1), mine, theirs)
    return None


def _close(difference: Difference, most: int) -> bool:
    """Whether the two ask alike, and at most `most` weighty terms are not shared."""
    asked, stored = difference.asked, difference.stored
    return len(asked.weighty) + len(stored.weighty) <= most and asked.reading.asks == stored.reading.asks


def _case(difference: Difference) -> Conflict | None:
    mine, theirs = difference.asked.reading, difference.stored.reading
    for word in sorted(mine.cased.keys() | theirs.cased.keys()):
        forms = mine.cased.get(word, word), theirs.cased.get(word, word)
        if forms[0] == forms[1] or not all(_holds(side, word) for side in (difference.asked, difference.stored)):
            continue
        mixed = word not in forms and not any(form.isupper() or form.istitle() for form in forms)
        if mixed or word in lexicon.CASE_MATTERS or word in CAPITONYMS:
            return Conflict("case", True, forms[:1], forms[1:])
    return None


def _holds(side: Side, word: str) -> bool:
    return word in side.reading.spelt


def _contrast(difference: Difference) -> Conflict | None:
    asked, stored = difference.asked, difference.stored
    for side, other in ((asked, stored), (stored, asked)):
        for term in side.own:
            if term.word in lexicon.REVERSALS and not _takes_back(other):
                return _between("antonym", True, asked.own, stored.own)
    if not (asked.own and stored.own):
        return None
    found = None
    places = {(number, side): term for term in stored.own for _, number, side in words.CONTRASTS.get(term.sense, ())}
    held = _sides(asked), _sides(stored)
    for mine in asked.own:
        for kind, number, side in words.CONTRASTS.get(mine.sense, ()):
            for (other_number, other_side), theirs in places.items():
                if other_number == number and (number, side) not in held[1] and (number, other_side) not in held[0]:
                    found = _opposed(kind, mine, theirs, difference)
                    if found.hard:
                        return found
    for mine in asked.own[:_MOST_COMPARED]:
        for theirs in stored.own[:_MOST_COMPARED]:
            if words.opposed_by_affix(mine.word, theirs.word):
                return _opposed("antonym", mine, theirs, difference)
    return found


def _takes_back(side: Side) -> bool:
    return any(term.word in lexicon.TAKING_BACK or term.word in lexicon.REVERSALS for term in side.terms)


def _sides(side: Side) -> set[tuple[int, int]]:
    return {(number, place) for term in side.terms for _, number, place in words.CONTRASTS.get(term.sense, ())}


def _opposed(kind: str, mine: Term, theirs: Term, difference: Difference) -> Conflict:
    # "Not accepted" is "declined", and "my card is blocked" asks how to unblock it.
    alike = mine.negated == theirs.negated and mine.state == theirs.state
    return _between(kind, kind != "antonym" or alike, [mine], [theirs])


def _negation(difference: Difference) -> Conflict | None:
    asked, stored = difference.asked, difference.stored
    mine, theirs = ([term for term in side.terms if term.negated] for side in (asked, stored))
    if asked.reading.negations == stored.reading.negations:
        moved = mine and theirs and {term.sense for term in mine}.isdisjoint(term.sense for term in theirs)
        return _between("negation", True, mine, theirs) if moved and not (asked.own or stored.own) else None
    hard = _close(difference, 0)
    if hard or _close(difference, 2) or any(one.negated != other.negated for one, other in roles.shared(difference)):
        return _between("negation", hard, mine, theirs)
    return None


def _order(difference: Difference) -> Conflict | None:
    moved = roles.exchanged(difference)
    return Conflict("order", True, moved, moved[::-1]) if moved else None


def _names(difference: Difference) -> Conflict | None:
    if not difference.asked.reading.english:
        return None
    mine, theirs = (
        [term for term in side.weighty if words.rare(term.word)] for side in (difference.asked, difference.stored)
    )
    return _between("name", _close(difference, 4), mine, theirs) if mine and theirs else None


def _question(difference: Difference) -> Conflict | None:
    asked, stored = difference.asked, difference.stored
    mine, theirs = asked.reading.asks & _SPECIFIC, stored.reading.asks & _SPECIFIC
    if mine and theirs and mine.isdisjoint(theirs) and not (asked.weighty or stored.weighty):
        return Conflict("question", mine | theirs != {"how", "where"}, tuple(sorted(mine)), tuple(sorted(theirs)))
    return None


def _one_change(difference: Difference) -> Conflict | None:
    """The same sentence, but for a word or two."""
    mine, theirs = difference.asked.weighty, difference.stored.weighty
    if not (mine or theirs):
        return None
    shorter, longer = sorted(map(len, difference.middles()))
    if mine and theirs:
        return _between("swap", False, mine, theirs) if longer <= 2 else None
    return _between("detail", False, mine, theirs) if shorter == 0 else None


_CHECKS = (_literals, _contrast, _negation, _order, _case, _names, _question, _one_change)
