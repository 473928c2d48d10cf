"""Whether a preposition gives a term another part to play. Each check returns the words concerned, or nothing."""

from itertools import pairwise

from askonce._match import grammar, words
from askonce._match.difference import Difference, Side, Words
from askonce._match.reading import Term


def _pairs(text: str) -> frozenset[frozenset[str]]:
    return frozenset(frozenset(pair.split("/")) for pair in text.split())


_DIRECTIONS = {("from", "to"), ("to", "from")}
_APART = _pairs(
    """from/for from/with from/via from/through by/about by/for by/to for/with to/via to/through to/about to/as
    than/as"""
)  # prepositions that stand for each other nowhere
_ALIKE = _pairs(
    """in/on in/at on/at of/in of/on of/at of/for of/to of/about of/with of/from of/between for/in for/on for/at for/to
    for/about for/per in/per on/to on/about on/with at/with with/by with/via with/through by/via by/through via/through
    by/on by/in on/via on/through in/via in/through in/with in/as by/at from/in from/at"""
)  # those that may, after one and the same word
_LOOSE = frozenset(["", "of", "with", "at", "on", "in"])  # those that nearly always do
_TELLING = frozenset("with from by as".split())  # at the end of a question, these are what it asks
_PLACES = frozenset("in at from to".split())
_OPTIONAL = frozenset(
    (words.sense(verb), preposition)
    for verb, _, preposition in (
        phrase.partition("_")
        for phrase in """login_to login_on search_for check_for check_on start_to continue_to help_to help_with
        connect_with compare_with compare_to contact_with access_to join_in
        unsubscribe_from recover_from differ_from""".split()
    )
)  # a verb means the same with this preposition and without
_MUTUAL = frozenset(map(words.sense, "connect link pair compare speak talk chat sync".split()))  # to it, with it
_SEQUENCE = frozenset(map(words.sense, ["before", "after", "instead"]))
_CLAUSE_LINKS = (grammar.PREPOSITIONS - {"of"}) | {words.sense("when"), "if"}


def relinked(difference: Difference) -> Words:
    found = _other_preposition(difference) or _other_object(difference) or _other_head(difference)
    if found or not difference.slight():
        return found
    found = _no_longer_object(difference) or _stranded(difference) or _listed(difference)
    return found if found or difference.in_order else _traded_objects(difference) or _other_sequence(difference)


def reversed_direction(difference: Difference) -> Words:
    """Flights to Oslo, flights from Oslo."""
    for mine, theirs in difference.shared:
        if (mine.role, theirs.role) in _DIRECTIONS:
            alike = (
                mine.word == theirs.word
                and (difference.asked.before(mine), difference.stored.before(theirs)) in _DIRECTIONS
            )
            if alike or _both_governed(difference, mine, theirs):
                return (mine.word,)
    for one, _, pairs in difference.both_ways():  # "flights Rome Oslo" runs from left to right
        bare = {term.role: twin for term, twin in pairs if term.role in ("from", "to") and _governed(one, term)}
        if len(bare) == 2 and bare["to"].at + 1 == bare["from"].at:
            return bare["from"].word, bare["to"].word
    stranded = difference.asked.skeleton[-1:] + difference.stored.skeleton[-1:]
    return stranded if stranded in _DIRECTIONS else ()


def same_roles(difference: Difference) -> bool:
    """Whether the shared terms come in one order, with no preposition in the place of another that may matter."""
    return difference.in_order and all(
        mine.role == theirs.role or _LOOSE.issuperset((mine.role, theirs.role)) or mine.infinitive or theirs.infinitive
        for mine, theirs in difference.shared
    )


def doubtful(difference: Difference) -> bool:
    """Whether a preposition differs in a way that is no sure conflict, and that the verifier would overlook."""
    for one, other, pairs in difference.both_ways():
        if any(term.role == "by" != twin.role and _date(term) for term, twin in pairs):  # by Sunday, Sunday delivery
            return True
        if any(term.word == "like" and _compares(one, term) for term in one.own):
            return True
        last = one.skeleton[-1:]  # what is it used for, what is it used with
        if last == ("do",) and "what" in one.skeleton and any(_telling_verb(other, term) for term in other.own):
            return True
        if _TELLING.intersection(last) and last[0] not in other.skeleton:
            return True
    return any(
        {mine.role, theirs.role} == {"to", "in"}
        and _ends_phrase(difference.asked, mine)
        and _ends_phrase(difference.stored, theirs)
        for mine, theirs in difference.shared
    )


def _telling_verb(side: Side, term: Term) -> bool:
    """Whether an idle verb is what is asked: "what does a nurse make" is not what a nurse does."""
    return term.at == len(side.skeleton) - 1 and term.sense in words.ACTIONS and not term.passive


def _compares(side: Side, like: Term) -> bool:
    """Whether "like" is a preposition, as in "speak like a manager"."""
    return {side.before(like), side.after(like)} <= side.reading.senses


def _ends_phrase(side: Side, term: Term) -> bool:
    return not term.infinitive and side.phrase_head(term) == term


def _other_preposition(difference: Difference) -> Words:
    for mine, theirs in difference.shared:
        roles = mine.role, theirs.role
        if roles[0] == roles[1] or "" in roles or not _both_governed(difference, mine, theirs):
            continue
        timed = mine.kind == "number" or _date(mine)
        head = _head(difference.asked, mine)
        same_head = head == _head(difference.stored, theirs)
        named = not (mine.attributive or theirs.attributive)
        placed = named and same_head and _PLACES.issuperset(roles) and not _LOOSE.issuperset(roles)
        accompanied = same_head and set(roles) == {"in", "with"} and not difference.asked.reading.technical
        if (
            frozenset(roles) in _APART
            or placed
            or accompanied
            or (same_head and difference.slight() and not _alike(roles, head, difference))
            or (timed and same_head and not _LOOSE.issuperset(roles))
        ):
            return (mine.word,)
    stranded = difference.asked.skeleton[-1:] + difference.stored.skeleton[-1:]
    return stranded if len(grammar.PREPOSITIONS.intersection(stranded)) == 2 else ()


def _alike(roles: tuple[str, str], head: str, difference: Difference) -> bool:
    if any(mine.sense == head and not words.inflected(mine.word, twin.word) for mine, twin in difference.shared):
        return True  # each word has its own: get to, arrive at
    return frozenset(roles) in _ALIKE or (set(roles) == {"to", "with"} and head in _MUTUAL)


def _date(term: Term) -> bool:
    return any(kind == "date" for kind, _, _ in words.CONTRASTS.get(term.sense, ()))


def _head(side: Side, term: Term) -> str:
    """What its preposition follows."""
    return side.before(term, 3 if side.before(term) in grammar.PERSONS else 2)


def _other_object(difference: Difference) -> Words:
    """A term has crossed a preposition: buy this with credit, buy credit with this."""
    for one, other, pairs in difference.both_ways():
        for term, twin in pairs:
            if term.role in ("", "of") or twin.role or other.after(twin) != term.role or term.kind == "light":
                continue
            follows = not term.infinitive and term.role in (one.before(term), one.before(term, 2))
            once = one.skeleton.count(term.role) == other.skeleton.count(term.role) == 1
            if follows and once and not difference.voice_differs():
                return (term.word,)
    return ()


def _no_longer_object(difference: Difference) -> Words:
    """A verb's object stands behind a preposition: install pip, install with pip."""
    for one, other, pairs in difference.both_ways():
        for (verb, verb_twin), (noun, twin) in pairwise(pairs):
            acts = one.before(verb) in grammar.BEFORE_VERB or other.before(verb_twin) in grammar.BEFORE_VERB
            if not (acts and twin.role and _governed(other, twin) and other.after(verb_twin) == twin.role):
                continue
            # Another verb may need a preposition to say the same: visit and go to, accept and pay with.
            reworded = not words.inflected(verb.word, verb_twin.word) and (
                twin.role in ("to", "for", "from") or verb.kind == "light" or words.sense(verb.word) in words.ACTIONS
            )
            bare = _object(one, verb) == twin.sense and one.after(verb) not in grammar.PREPOSITIONS
            optional = twin.role == "of" or (verb.sense, twin.role) in _OPTIONAL or (twin.role == "on" and _date(twin))
            if bare and not (optional or reworded or noun.word.endswith("ly")):
                return (twin.word,)
    return ()


def _listed(difference: Difference) -> Words:
    """One links two terms that the other only lists: remove a user from a group, remove a user and a group."""
    for one, other, pairs in difference.both_ways():
        for term, twin in pairs:
            if term.role in ("to", "from") and _governed(one, term) and _head(one, term) == _head(other, twin):
                joined = _link(other, twin) == "and"
                if joined and "between" not in other.skeleton and _MUTUAL.isdisjoint(one.skeleton):
                    return (term.word,)
    return ()


def _traded_objects(difference: Difference) -> Words:
    """A verb's object and its circumstance change places: get sick from a shot, get a shot when sick."""
    sides = difference.asked, difference.stored
    places = {mine.sense: (mine, theirs) for mine, theirs in difference.shared}
    for verbs in difference.shared:
        objects = [places.get(_object(side, verb)) for side, verb in zip(sides, verbs, strict=True)]
        first, second = objects
        if first and second and sides[0].before(verbs[0]) in grammar.BEFORE_VERB:
            spans = sides[0].skeleton[first[0].at : second[0].at], sides[1].skeleton[second[1].at : first[1].at]
            if not any(map(_CLAUSE_LINKS.isdisjoint, spans)):
                return first[0].word, second[0].word
    return ()


def _other_sequence(difference: Difference) -> Words:
    """Two terms have crossed a "before" or an "after": fast before a test, a test before a fast."""
    pairs = [pair for pair in difference.shared if pair[0].kind != "light"]
    for link, twin in pairs:
        if link.sense in _SEQUENCE:
            crossed = {
                mine.at > link.at: mine.word
                for mine, theirs in pairs
                if (mine.at - link.at) * (theirs.at - twin.at) < 0
            }
            if len(crossed) == 2:
                return crossed[False], crossed[True]
    return ()


def _stranded(difference: Difference) -> Words:
    """What is asked for has changed sides: what are the symptoms of flu, what is flu a symptom of."""
    for one, other, pairs in difference.both_ways():
        if one.skeleton and one.skeleton[-1] in grammar.PREPOSITIONS:
            for term, twin in pairs:
                if other.skeleton[max(twin.at - 2, 0) : twin.at] == one.skeleton[-2:] and term.at > 1:
                    return (term.word,)
    return ()


def _other_head(difference: Difference) -> Words:
    """Each of two nouns depends on the other: the index of an element, the element at an index."""
    for one, other, pairs in difference.both_ways():
        for (head, head_twin), (noun, noun_twin) in pairwise(pairs):
            if head.role == head_twin.role != "" and noun.role == noun_twin.role:
                continue
            if noun.at - head.at != 2 or one.before(noun) not in grammar.PREPOSITIONS or noun.infinitive:
                continue
            inverted = head_twin.at - noun_twin.at == 2 and other.before(head_twin) in grammar.PREPOSITIONS
            # The head of a compound comes last: an element's index.
            compound = noun_twin.at - head_twin.at == 1 and head.attributive and head_twin.attributive
            if (inverted and not (head_twin.infinitive or difference.voice_differs())) or compound:
                return head.word, noun.word
    return ()


def _object(side: Side, verb: Term) -> str:
    """What follows it in the skeleton, past any "my"."""
    following = [token for token in side.skeleton[verb.at + 1 : verb.at + 3] if token not in grammar.PERSONS]
    return following[0] if following else ""


def _both_governed(difference: Difference, mine: Term, theirs: Term) -> bool:
    return _governed(difference.asked, mine) and _governed(difference.stored, theirs)


def _governed(side: Side, term: Term) -> bool:
    """Whether it is the first term after a true preposition."""
    return not term.infinitive and term.role == _link(side, term)


def _link(side: Side, term: Term) -> str:
    """What precedes it in the skeleton, past any "my"."""
    return side.before(term, 2 if side.before(term) in grammar.PERSONS else 1)
