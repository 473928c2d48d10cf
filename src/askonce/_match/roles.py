"""Whether two questions give the same terms different parts to play.

Each check returns the words concerned, or nothing.
"""

from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise

from askonce._match import grammar, words
from askonce._match.difference import Difference, Side
from askonce._match.fold import TECHNOLOGIES
from askonce._match.reading import Term

_DIRECTIONS = {("from", "to"), ("to", "from")}
_APART = frozenset(
    frozenset(pair.split("/"))
    for pair in """from/for from/with from/via from/through by/about by/for by/to for/with to/via to/through to/about
    to/as than/as""".split()
)  # prepositions that do not stand for each other
_LOOSE = frozenset(["", "of", "with", "at", "on", "in"])  # prepositions that stand for each other
_PLACES = frozenset("in at from to".split())
_SYMMETRIC = grammar.COORDINATORS | set(map(words.sense, "same similar differ compare interact mix compatible".split()))
_BEFORE_VERB = frozenset("i you me to how".split())
_OTHERS = frozenset(["you", "your", "their"])
_JOINERS = frozenset("and but if because".split())
_MOST_EXCHANGED = 16  # shared terms that have moved; past this many, two texts are in different orders anyway

Words = tuple[str, ...]


def reversed_direction(difference: Difference) -> Words:
    """Flights to Oslo, flights from Oslo."""
    for mine, theirs in difference.shared:
        if (mine.role, theirs.role) in _DIRECTIONS:
            alike = mine.word == theirs.word and {difference.asked.before(mine), difference.stored.before(theirs)} == {
                "from",
                "to",
            }
            if alike or _both_governed(difference, mine, theirs):
                return (mine.word,)
    for one, _, pairs in _both_ways(difference):  # "flights Rome Oslo" runs from left to right
        bare = {term.role: twin for term, twin in pairs if term.role in ("from", "to") and _governed(one, term)}
        if len(bare) == 2 and bare["to"].at + 1 == bare["from"].at:
            return bare["from"].word, bare["to"].word
    stranded = difference.asked.skeleton[-1:] + difference.stored.skeleton[-1:]
    return stranded if stranded in _DIRECTIONS else ()


def exchanged(difference: Difference) -> Words:
    """Two terms have traded places: is Ann raising Bo, is Bo raising Ann; 2 cups and 3 eggs, 3 cups and 2 eggs."""
    asked, stored = difference.asked, difference.stored
    counted = [
        mine.word
        for mine, theirs in difference.shared
        if (asked.before(mine) == "amount") != (stored.before(theirs) == "amount")
    ]
    if len(counted) == 2 and "amount" in asked.skeleton and "amount" in stored.skeleton:
        return tuple(counted)
    if _voice_differs(difference):
        return ()
    for (first, first_twin), (second, second_twin) in combinations(_moved(difference), 2):
        if first.kind == second.kind == "number":
            units = asked.after(first), asked.after(second)
            if units[0] != units[1] and units == (stored.after(second_twin), stored.after(first_twin)):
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
    """Who does it differs: did Ann find Bo, was Ann found by Bo; how do I reach support, how does support reach me."""
    for one, other, pairs in _both_ways(difference):
        for verb, twin in pairs if "by" in one.skeleton or "me" in one.skeleton else ():
            subject, following = _subject(one, verb), one.after(verb)
            if twin.passive or not subject:
                continue
            acted_on = verb.passive and following == "by" and other.after(twin) not in ("by", "")
            if (acted_on and other.before(twin) == subject) or (following == "me" and other.after(twin) == subject):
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
        or _other_head(difference)
        or _other_modifier(difference)
    )


def other_person(difference: Difference) -> Words:
    """My address, your address; can I cancel my order, can you cancel my order."""
    for one, other, pairs in _both_ways(difference):
        if _OTHERS.isdisjoint(other.skeleton):
            continue
        general = "you" in other.reading.spelt and "my" not in other.skeleton  # "how do you change your password"
        for term, twin in pairs:
            persons = one.before(term), other.before(twin)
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
            verb = (asked.before(first) in _BEFORE_VERB) != (stored.before(second_twin) in _BEFORE_VERB)
            if (
                unchanged
                and not (predicate or verb)
                and bool(asked.reading.frame.asks) == bool(stored.reading.frame.asks)
            ):
                return first.word, second.word
    if _voice_differs(difference):
        return ()
    coordinated = _coordinated(difference)
    for (first, first_twin), (_, middle_twin), (last, last_twin) in combinations(moved, 3):
        if (
            first_twin.at > middle_twin.at > last_twin.at
            and _bound(first)
            and _bound(last)
            and middle_twin.sense not in _SYMMETRIC
            and middle_twin.sense not in coordinated
        ):
            spans = asked.skeleton[first.at : last.at + 1], stored.skeleton[last_twin.at : first_twin.at + 1]
            # A compound runs the other way from its long form: the length of a string in Rust, Rust string length.
            linked = [not grammar.PREPOSITIONS.isdisjoint(span) for span in spans]
            if linked[0] == linked[1] or not grammar.CONJUNCTIONS.isdisjoint(spans[0] + spans[1]):
                return first.word, last.word
    return ()


def _coordinated(difference: Difference) -> set[str]:
    """The two terms that "and" or "or" joins on both sides, if they are the same two."""
    joined = [
        {
            token
            for at, word in enumerate(side.skeleton)
            if word in grammar.COORDINATORS
            for token in side.skeleton[at - 1 : at + 2 : 2]
        }
        for side in (difference.asked, difference.stored)
    ]
    return joined[0] if joined[0] == joined[1] else set()


def _predicate(side: Side, term: Term) -> bool:
    """Whether it is the "free" of "are returns free", rather than part of "is there free parking"."""
    return side.skeleton[0] == "be" and term.at == len(side.skeleton) - 1 and not term.role


def _regrouped(difference: Difference) -> Words:
    """Each of two clauses has kept one term and traded another: buy online and return in store."""
    sides = difference.asked, difference.stored
    breaks = [[at for at, token in enumerate(side.skeleton) if at and token in _JOINERS] for side in sides]
    if len(breaks[0]) != 1 or len(breaks[1]) != 1 or _coordinated(difference):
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
            if verb.passive and not twin.passive and _subject(one, verb) == other.before(twin) == "i":
                return (verb.word,)
            pending = twin.word.endswith("ing") and twin.attributive and other.after(twin) in other.reading.senses
            if pending and verb.word.endswith("ed") and words.inflected(verb.word, twin.word):  # expired, expiring
                return (verb.word,)
    return ()


def _other_preposition(difference: Difference) -> Words:
    for mine, theirs in difference.shared:
        roles = mine.role, theirs.role
        if roles[0] == roles[1] or "" in roles or not _both_governed(difference, mine, theirs):
            continue
        timed = mine.kind == "number" or any(kind == "date" for kind, _, _ in words.CONTRASTS.get(mine.sense, ()))
        same_head = difference.asked.before(mine, 2) == difference.stored.before(theirs, 2)
        named = not (mine.attributive or theirs.attributive)
        placed = named and same_head and _PLACES.issuperset(roles) and not _LOOSE.issuperset(roles)
        accompanied = same_head and set(roles) == {"in", "with"} and not difference.asked.reading.technical
        if (
            frozenset(roles) in _APART
            or placed
            or accompanied
            or (timed and same_head and not _LOOSE.issuperset(roles))
        ):
            return (mine.word,)
    stranded = difference.asked.skeleton[-1:] + difference.stored.skeleton[-1:]
    return stranded if len(grammar.PREPOSITIONS.intersection(stranded)) == 2 else ()


def _other_object(difference: Difference) -> Words:
    """A term has crossed a preposition: buy this with credit, buy credit with this."""
    for one, other, pairs in _both_ways(difference):
        for term, twin in pairs:
            if term.role in ("", "of") or twin.role or other.after(twin) != term.role or term.kind == "light":
                continue
            follows = not term.infinitive and term.role in (one.before(term), one.before(term, 2))
            once = one.skeleton.count(term.role) == other.skeleton.count(term.role) == 1
            if follows and once and not _voice_differs(difference):
                return (term.word,)
    return ()


def _other_head(difference: Difference) -> Words:
    """Each of two nouns depends on the other: the index of an element, the element at an index."""
    for one, other, pairs in _both_ways(difference):
        for (head, head_twin), (noun, noun_twin) in pairwise(sorted(pairs, key=lambda pair: pair[0].at)):
            if head.role == head_twin.role != "" and noun.role == noun_twin.role:
                continue
            if noun.at - head.at != 2 or one.before(noun) not in grammar.PREPOSITIONS or noun.infinitive:
                continue
            inverted = head_twin.at - noun_twin.at == 2 and other.before(head_twin) in grammar.PREPOSITIONS
            # The head of a compound comes last: an element's index.
            compound = noun_twin.at - head_twin.at == 1 and head.attributive and head_twin.attributive
            if (inverted and not (head_twin.infinitive or _voice_differs(difference))) or compound:
                return head.word, noun.word
    return ()


def _other_modifier(difference: Difference) -> Words:
    """Two terms take turns at describing a third: an airport shuttle at the hotel, a hotel shuttle at the airport."""
    asked, stored = difference.asked, difference.stored
    pairs = {mine.sense: (mine, theirs) for mine, theirs in difference.shared if _bound(mine)}
    for mine, theirs in () if in_order(difference) else pairs.values():
        first, second = asked.before(mine), stored.before(theirs)
        if first != second and first in pairs and second in pairs:
            # Each modifier stands elsewhere on the other side, and is no verb.
            (here, first_away), (second_away, there) = pairs[first], pairs[second]
            apart = abs(first_away.at - theirs.at) > 1 and abs(second_away.at - mine.at) > 1
            if (
                apart
                and (here.attributive or first_away.attributive)
                and (there.attributive or second_away.attributive)
            ):
                return here.word, there.word
    return ()


def _both_ways(difference: Difference) -> Iterator[tuple[Side, Side, Iterable[tuple[Term, Term]]]]:
    yield difference.asked, difference.stored, difference.shared
    yield difference.stored, difference.asked, ((theirs, mine) for mine, theirs in difference.shared)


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
    return not term.infinitive and term.role == side.before(term, 2 if side.before(term) in grammar.PERSONS else 1)


def _subject(side: Side, verb: Term) -> str:
    return side.before(verb, 2 if side.before(verb) in ("be", "get") else 1)
