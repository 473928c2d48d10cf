"""Whether two questions give the same terms different parts to play.

Each check returns the words concerned, or nothing.
"""

from itertools import combinations, pairwise

from askonce._match import grammar, words
from askonce._match.difference import Difference, Side
from askonce._match.fold import TECHNOLOGIES
from askonce._match.reading import Term

_DIRECTIONS = {("from", "to"), ("to", "from")}
_SOURCES = {("from", "for"), ("for", "from"), ("by", "about"), ("about", "by"), ("by", "for"), ("for", "by")}
_LOOSE = frozenset(["", "of", "with", "at", "on", "in"])  # prepositions that stand for each other
_PLACES = frozenset("in at from to".split())
_SYMMETRIC = grammar.COORDINATORS | set(map(words.sense, "same similar differ compare interact mix compatible".split()))
_BEFORE_VERB = frozenset("i you me to how".split())
_JOINERS = frozenset("and but if because".split())
_MOST_EXCHANGED = 16  # shared terms that have moved; past this many, two texts are in different orders anyway

Words = tuple[str, ...]


def reversed_direction(difference: Difference) -> Words:
    """Flights to Oslo, flights from Oslo."""
    for mine, theirs in difference.shared:
        if (mine.role, theirs.role) in _DIRECTIONS and _both_governed(difference, mine, theirs):
            return (mine.word,)
    stranded = difference.asked.skeleton[-1:] + difference.stored.skeleton[-1:]
    return stranded if stranded in _DIRECTIONS else ()


def exchanged(difference: Difference) -> Words:
    """Two terms have traded places: is Ann raising Bo, is Bo raising Ann; 2 cups and 3 eggs, 3 cups and 2 eggs."""
    asked, stored = difference.asked, difference.stored
    counted = [
        mine.word
        for mine, theirs in difference.shared
        if (_before(asked, mine) == "amount") != (_before(stored, theirs) == "amount")
    ]
    if len(counted) == 2 and "amount" in asked.skeleton and "amount" in stored.skeleton:
        return tuple(counted)
    if _voice_differs(difference):
        return ()
    for (first, first_twin), (second, second_twin) in combinations(_moved(difference), 2):
        if first.kind == second.kind == "number":
            units = _after(asked, first), _after(asked, second)
            if units[0] != units[1] and units == (_after(stored, second_twin), _after(stored, first_twin)):
                return first.word, second.word
        if first_twin.at < second_twin.at:
            continue
        between = asked.skeleton[first.at + 1 : second.at]
        if between == stored.skeleton[second_twin.at + 1 : first_twin.at] != ():
            if _SYMMETRIC.isdisjoint(between):
                return first.word, second.word
        elif first.role == second_twin.role != second.role == first_twin.role:
            roles = {first.role, second.role}
            infinitive = any(term.infinitive for term in (first, second, first_twin, second_twin))
            if "of" not in roles and roles & {"to", "than", "from"} and not infinitive:
                return first.word, second.word
    return ()


def other_agent(difference: Difference) -> Words:
    """Who does it differs: did Ann find Bo, was Ann found by Bo; do I owe you, do you owe me."""
    for one, other, pairs in _both_ways(difference):
        for verb, twin in pairs:
            subject, following = _subject(one, verb), _after(one, verb)
            if verb.passive and not twin.passive and following == "by" and _after(other, twin) != "by":
                if _before(other, twin) == subject and _after(other, twin):
                    return (verb.word,)
            elif following == "me" and not twin.passive and _after(other, twin) == subject != "":
                return (verb.word,)
    return ()


def rearranged(difference: Difference) -> Words:
    """Weaker signs of other roles: milk chocolate, chocolate milk; can I pay, can I get paid."""
    return (
        _mirrored(difference)
        or _regrouped(difference)
        or _other_voice(difference)
        or _other_preposition(difference)
        or _other_object(difference)
    )


def other_person(difference: Difference) -> Words:
    """My address, your address; can I cancel my order, can you cancel my order."""
    for one, other, pairs in _both_ways(difference):
        general = "you" in other.reading.spelt and "my" not in other.skeleton  # "how do you change your password"
        for term, twin in pairs:
            persons = _before(one, term), _before(other, twin)
            if persons == ("my", "their") or (persons == ("my", "your") and not general):
                return (term.word,)
            addressed = other.skeleton[0] == "do" or "my" in other.skeleton or "you" in one.skeleton
            if persons == ("i", "you") and addressed and term.kind != "light" and term.word == twin.word:
                return (term.word,)
        if ("be", "i") in pairwise(one.skeleton) and ("be", "you") in pairwise(other.skeleton):
            return ("you",)
    return ()


def in_order(difference: Difference) -> bool:
    return all(first[1].at < second[1].at for first, second in pairwise(difference.shared))


def same_roles(difference: Difference) -> bool:
    """Whether the shared terms come in one order, with no preposition in the place of another that may matter."""
    return in_order(difference) and all(
        mine.role == theirs.role or _LOOSE.issuperset((mine.role, theirs.role)) or mine.infinitive or theirs.infinitive
        for mine, theirs in difference.shared
    )


def _mirrored(difference: Difference) -> Words:
    asked, stored = difference.asked, difference.stored
    moved = _moved(difference)
    for (first, first_twin), (second, second_twin) in pairwise(moved):
        if second.at - first.at == 1 == first_twin.at - second_twin.at and _bound(first) and _bound(second):
            unchanged = all(
                one.word.rstrip("s") == other.word.rstrip("s") and one.passive == other.passive
                for one, other in ((first, first_twin), (second, second_twin))
            )
            predicate = _predicate(asked, second) != _predicate(stored, first_twin)
            # "Cause weight gain" and "make you gain weight": a noun has become a verb.
            verb = (_before(asked, first) in _BEFORE_VERB) != (_before(stored, second_twin) in _BEFORE_VERB)
            if unchanged and not (predicate or verb) and asked.reading.frame.asks and stored.reading.frame.asks:
                return first.word, second.word
    if _voice_differs(difference):
        return ()
    for (first, first_twin), (_, middle_twin), (last, last_twin) in combinations(moved, 3):
        if (
            first_twin.at > middle_twin.at > last_twin.at
            and _bound(first)
            and _bound(last)
            and middle_twin.sense not in _SYMMETRIC
        ):
            spans = asked.skeleton[first.at : last.at + 1], stored.skeleton[last_twin.at : first_twin.at + 1]
            # A compound runs the other way from its long form: the length of a string in Rust, Rust string length.
            linked = [not grammar.PREPOSITIONS.isdisjoint(span) for span in spans]
            if linked[0] == linked[1] or not grammar.CONJUNCTIONS.isdisjoint(spans[0] + spans[1]):
                return first.word, last.word
    return ()


def _predicate(side: Side, term: Term) -> bool:
    """Whether it is the "free" of "are returns free", rather than part of "is there free parking"."""
    return side.skeleton[0] == "be" and term.at == len(side.skeleton) - 1 and not term.role


def _regrouped(difference: Difference) -> Words:
    """Each of two clauses has kept one term and traded another: buy online and return in store."""
    sides = difference.asked, difference.stored
    breaks = [[at for at, token in enumerate(side.skeleton) if at and token in _JOINERS] for side in sides]
    if len(breaks[0]) != 1 or len(breaks[1]) != 1:
        return ()
    cells = {
        (mine.at < breaks[0][0], theirs.at < breaks[1][0]): mine.word
        for mine, theirs in difference.shared
        if mine.kind != "light"
    }
    return (cells[True, False], cells[False, True]) if len(cells) == 4 else ()


def _other_voice(difference: Difference) -> Words:
    for one, other, pairs in _both_ways(difference):
        for verb, twin in pairs:
            if verb.passive and not twin.passive and _subject(one, verb) == _before(other, twin) == "i":
                return (verb.word,)
            pending = twin.word.endswith("ing") and twin.attributive and _after(other, twin) in other.reading.senses
            if pending and verb.word.endswith("ed") and words.inflected(verb.word, twin.word):  # expired, expiring
                return (verb.word,)
    return ()


def _other_preposition(difference: Difference) -> Words:
    for mine, theirs in difference.shared:
        roles = mine.role, theirs.role
        if roles[0] == roles[1] or "" in roles or not _both_governed(difference, mine, theirs):
            continue
        timed = mine.kind == "number" or any(kind == "date" for kind, _, _ in words.CONTRASTS.get(mine.sense, ()))
        same_head = _before(difference.asked, mine, 2) == _before(difference.stored, theirs, 2)
        named = not (mine.attributive or theirs.attributive)
        placed = named and same_head and _PLACES.issuperset(roles) and not _LOOSE.issuperset(roles)
        accompanied = same_head and set(roles) == {"in", "with"} and not difference.asked.reading.technical
        if roles in _SOURCES or placed or accompanied or (timed and same_head and not _LOOSE.issuperset(roles)):
            return (mine.word,)
    return ()


def _other_object(difference: Difference) -> Words:
    """A term has crossed a preposition: buy this with credit, buy credit with this."""
    for one, other, pairs in _both_ways(difference):
        for term, twin in pairs:
            crossed = (
                term.role not in ("", "of")
                and not term.infinitive
                and not twin.role
                and _after(other, twin) == term.role
            )
            if (
                crossed
                and one.skeleton.count(term.role) == other.skeleton.count(term.role) == 1
                and term.kind != "light"
                and not _voice_differs(difference)
            ):
                return (term.word,)
    return ()


def _both_ways(difference: Difference) -> tuple[tuple[Side, Side, list[tuple[Term, Term]]], ...]:
    return (
        (difference.asked, difference.stored, list(difference.shared)),
        (difference.stored, difference.asked, [(theirs, mine) for mine, theirs in difference.shared]),
    )


def _moved(difference: Difference) -> list[tuple[Term, Term]]:
    """The shared terms from the first that is out of place to the last."""
    if in_order(difference):
        return []
    pairs = difference.shared
    astray = [at for at, place in enumerate(sorted(twin.at for _, twin in pairs)) if pairs[at][1].at != place]
    return list(pairs[astray[0] : astray[-1] + 1][:_MOST_EXCHANGED])


def _voice_differs(difference: Difference) -> bool:
    return any(mine.passive != theirs.passive for mine, theirs in difference.shared)


def _bound(term: Term) -> bool:
    """Whether its place says something, unlike that of an adverb or of the language that a question is about."""
    return term.kind not in ("light", "number") and not term.word.endswith("ly") and term.word not in TECHNOLOGIES


def _both_governed(difference: Difference, mine: Term, theirs: Term) -> bool:
    return _governed(difference.asked, mine) and _governed(difference.stored, theirs)


def _governed(side: Side, term: Term) -> bool:
    """Whether it is the first term after a true preposition."""
    return not term.infinitive and term.role == _before(side, term, 2 if _before(side, term) in grammar.PERSONS else 1)


def _subject(side: Side, verb: Term) -> str:
    return _before(side, verb, 2 if _before(side, verb) in ("be", "get") else 1)


def _before(side: Side, term: Term, steps: int = 1) -> str:
    return side.skeleton[term.at - steps] if term.at >= steps else ""


def _after(side: Side, term: Term) -> str:
    return side.skeleton[term.at + 1] if term.at + 1 < len(side.skeleton) else ""
