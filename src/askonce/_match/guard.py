"""The guard: cheap vetoes on serving one question's answer to another."""

from collections.abc import Iterable
from dataclasses import dataclass

from askonce._match import asking, lexicon, prepositions, roles, words
from askonce._match.difference import MOST_COMPARED, Difference, Side, compare
from askonce._match.normalize import CAPITONYMS
from askonce._match.reading import Term

_MOST_BESIDE = 6  # unshared terms among which a contrast is still what the questions are about
_JOINS = frozenset(["and", "or"])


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
    sides = difference.asked, difference.stored
    if sides[0].skeleton == sides[1].skeleton and (
        "\n" in asked or "\n" in stored or any(side.reading.literal for side in sides)
    ):
        # Layout, case or punctuation is all that differs, and the exact layer has found that it may matter.
        return Conflict("form", True, (), ())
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
            vague = any(term.word == "single" for term in mine + theirs) and not (mine and theirs)  # "one" may be "a"
            return _between(kind, bool(mine and theirs) or (_close(difference, 1) and not vague), mine, theirs)
    return None


def _close(difference: Difference, most: int) -> bool:
    """Whether the two ask alike, and at most `most` weighty terms are not shared."""
    asked, stored = difference.asked, difference.stored
    return len(asked.weighty) + len(stored.weighty) <= most and asked.reading.frame.asks == stored.reading.frame.asks


def _case(difference: Difference) -> Conflict | None:
    mine, theirs = difference.asked.reading, difference.stored.reading
    for word in sorted(mine.cased.keys() | theirs.cased.keys()):
        forms = mine.cased.get(word, word), theirs.cased.get(word, word)
        if forms[0] == forms[1] or word not in mine.spelt or word not in theirs.spelt:
            continue
        mixed = word not in forms and not any(form.isupper() or form.istitle() for form in forms)
        # In code: gg and GG, long and Long.
        identifier = mine.technical and (len(word) < 3 or (word.title() in forms and not words.rare(word)))
        ambiguous = word in lexicon.ACRONYMS or word in CAPITONYMS or (identifier and word not in words.HEADS)
        # Mb and MB differ, and either may be typed as mb.
        unit = word in lexicon.CASED_UNITS and any(form not in (word, word.upper()) for form in forms)
        if mixed or unit or (ambiguous and not _settled(word, difference)):
            return Conflict("case", True, forms[:1], forms[1:])
    return None


def _settled(word: str, difference: Difference) -> bool:
    """Whether the words around it show which is meant, Turkey or turkey, so that a missing capital is carelessness."""
    for term, _ in difference.shared:
        if term.word == word or (word, term.sense) == ("us", "usa"):
            others = sum(other.kind != "light" for other, _ in difference.shared) - 1
            return others > 1 or term.role not in ("", "of", "about")
    return False


def _contrast(difference: Difference) -> Conflict | None:
    asked, stored = difference.asked, difference.stored
    for one, other in ((asked, stored), (stored, asked)):
        if any(term.word in lexicon.REVERSALS for term in one.own) and not _takes_back(other):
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
    for mine in asked.own[:MOST_COMPARED]:
        for theirs in stored.own[:MOST_COMPARED]:
            if words.opposed_by_affix(mine.word, theirs.word):
                return _opposed("antonym", mine, theirs, difference)
    return found


def _takes_back(side: Side) -> bool:
    return any(term.word in lexicon.TAKING_BACK or term.word in lexicon.REVERSALS for term in side.terms)


def _sides(side: Side) -> set[tuple[int, int]]:
    return {(number, place) for term in side.terms for _, number, place in words.CONTRASTS.get(term.sense, ())}


def _opposed(kind: str, mine: Term, theirs: Term, difference: Difference) -> Conflict:
    asked, stored = difference.asked, difference.stored
    # "Not accepted" is "declined", and "my card is blocked" asks how to unblock it.
    alike = kind != "antonym" or (
        asked.reading.negations == stored.reading.negations and mine.passive == theirs.passive
    )
    # In two long tellings of one story, opposite words turn up by chance.
    central = len(asked.weighty) + len(stored.weighty) <= _MOST_BESIDE and "when" not in (mine.word, theirs.word)
    return _between(kind, alike and central, [mine], [theirs])


def _negation(difference: Difference) -> Conflict | None:
    asked, stored = difference.asked, difference.stored
    mine, theirs = ([term for term in side.terms if term.negated] for side in (asked, stored))
    if asked.reading.negations == stored.reading.negations:
        moved = mine and theirs and {term.sense for term in mine}.isdisjoint(term.sense for term in theirs)
        return _between("negation", True, mine, theirs) if moved and not (asked.own or stored.own) else None
    hard = _close(difference, 0) and not (asked.own and stored.own) and abs(len(asked.terms) - len(stored.terms)) <= 1
    if hard or _close(difference, 2) or any(one.negated != other.negated for one, other in difference.shared):
        return _between("negation", hard, mine, theirs)
    return None


def _order(difference: Difference) -> Conflict | None:
    if (
        moved := prepositions.reversed_direction(difference)
        or roles.exchanged(difference)
        or roles.other_agent(difference)
    ):
        return Conflict("order", _close(difference, 3), moved, moved[::-1])
    if moved := roles.rearranged(difference) or prepositions.relinked(difference):
        return Conflict("order", False, moved, moved[::-1])
    return Conflict("person", False, moved, moved) if (moved := roles.other_person(difference)) else None


def _names(difference: Difference) -> Conflict | None:
    if not difference.asked.reading.english:
        return None
    mine, theirs = (
        [term for term in side.weighty if words.rare(term.word)] for side in (difference.asked, difference.stored)
    )
    return _between("name", _close(difference, 4), mine, theirs) if mine and theirs else None


def _question(difference: Difference) -> Conflict | None:
    """The same subject, and another question about it: why for how, was for is, must for can."""
    if not difference.slight():
        return None
    mine, theirs = difference.asked.reading.frame, difference.stored.reading.frame
    if not asking.same_request(difference):
        hard = not (difference.asked.weighty or difference.stored.weighty) and asking.exclusive(difference)
        return Conflict("question", hard, tuple(sorted(mine.asks)), tuple(sorted(theirs.asks)))
    if asking.other_tense(difference):
        return Conflict("tense", False, (mine.tense,), (theirs.tense,))
    if asking.other_modal(difference):
        return Conflict("modal", False, tuple(sorted(mine.modals)), tuple(sorted(theirs.modals)))
    return None


def _one_change(difference: Difference) -> Conflict | None:
    """The same sentence, but for a word or two."""
    asked, stored = difference.asked, difference.stored
    middles = difference.middles()
    mine, theirs = ([t for t in side.own if t.kind != "light" or t.sense in words.ACTIONS] for side in (asked, stored))
    if mine and theirs:
        swapped = max(map(len, middles)) <= 2 or (
            len(mine) == len(theirs) == 1
            and all((one.at < mine[0].at) == (other.at < theirs[0].at) for one, other in difference.shared)
        )
        return _between("swap", False, mine, theirs) if swapped else None
    if asked.weighty or stored.weighty:
        return None if all(middles) else _between("detail", False, asked.weighty, stored.weighty)
    joins = [_JOINS.intersection(side.skeleton) for side in (asked, stored)]
    if len(joins[0]) == len(joins[1]) == 1 and joins[0] != joins[1] and "differ" not in asked.skeleton:
        return Conflict("swap", False, tuple(joins[0]), tuple(joins[1]))
    for one, other in difference.shared:
        if one.word != other.word:
            same_slot = not any(middles)
            apart = words.other_thing(one.word, other.word) or (same_slot and words.unrelated(one.word, other.word))
            if apart or _other_name(one, other, asked, same_slot):
                return _between("swap", False, [one], [other])
    return None


def _other_name(one: Term, other: Term, side: Side, same_slot: bool) -> bool:
    """Whether a final s makes another name, as in readline and readlines, rather than a plural."""
    short, long = sorted((one.word, other.word), key=len)
    if long != f"{short}s" or one.attributive or other.attributive or short in words.HEADS or one.at == 1:
        return False
    technical = side.reading.technical or not lexicon.CODE_PARTS.isdisjoint(side.reading.spelt)
    return sum((technical, words.unknown(short), same_slot)) > 1


_CHECKS = (_literals, _contrast, _negation, _order, _case, _names, _question, _one_change)
