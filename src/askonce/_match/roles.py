"""Whether two questions give the same terms different parts to play.

Each check returns the words concerned, or nothing.
"""

import re
from itertools import combinations, pairwise

from askonce._match import grammar, words
from askonce._match.difference import Difference, Side, Words
from askonce._match.normalize import TECHNOLOGIES
from askonce._match.reading import Term

_SYMMETRIC = grammar.COORDINATORS | set(map(words.sense, "same similar differ compare interact mix compatible".split()))
_OTHERS = frozenset(["you", "your", "their"])
_EITHER_PARTY = frozenset(map(words.sense, "cancel change reschedule close terminate end delete remove block".split()))
_PERSON = re.compile(r"(?:\w{2,}(?:er|or|ist|ee|ant|ent)|guest|friend|admin|child|children|kid|landlord|staff)s?")
_JOINERS = frozenset("and but if because".split())
_MOST_EXCHANGED = 16  # shared terms that have moved; past this many, two texts are in different orders anyway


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
    if difference.in_order or difference.voice_differs():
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
    for one, other, pairs in difference.both_ways():
        for verb, twin in pairs if "by" in one.skeleton or "me" in one.skeleton else ():
            subject, following = _subject(one, verb), one.after(verb)
            if twin.passive or not subject:
                continue
            acted_on = verb.passive and following == "by" and other.after(twin) not in ("by", "")
            to_me = "me" in one.skeleton[verb.at :] and subject in other.skeleton[twin.at :] and _by_asker(other, twin)
            if (acted_on and other.before(twin) == subject) or (following == "me" and other.after(twin) == subject):
                return (verb.word,)
            if to_me and subject in one.reading.senses:
                return (verb.word,)
    return ()


def rearranged(difference: Difference) -> Words:
    """Weaker signs of other roles: milk chocolate, chocolate milk; can I pay, can I get paid."""
    if found := _other_voice(difference) or _other_subject(difference) or _other_unknown(difference):
        return found
    if difference.in_order:
        return ()
    return (
        _other_focus(difference)
        or _mirrored(difference)
        or _regrouped(difference)
        or _other_modifier(difference)
        or _moved_modifier(difference)
    )


def other_person(difference: Difference) -> Words:
    """My address, your address; can I cancel my order, can you cancel my order."""
    for one, other, pairs in difference.both_ways():
        if _done_to_me(other) and "i" in one.reading.spelt and not _done_to_me(one):
            return ("you",)
        if verbs := [verb.word for verb, twin in pairs if _by_asker(one, verb) and _by_others(other, twin)]:
            return tuple(verbs)
        if _OTHERS.isdisjoint(other.skeleton):
            continue
        general = "you" in other.reading.spelt and "my" not in other.skeleton  # "how do you change your password"
        for term, twin in pairs:
            persons = one.before(term), other.before(twin)
            if persons == ("my", "their") or (persons == ("my", "your") and not general):
                return (term.word,)
            addressed = other.skeleton[0] in ("do", "will") or "my" in other.skeleton or "you" in one.skeleton
            if persons == ("i", "you") and addressed and term.kind != "light" and term.word == twin.word:
                return (term.word,)
        if ("be", "i") in pairwise(one.skeleton) and ("be", "you") in pairwise(other.skeleton):
            return ("you",)
    return ()


def _by_asker(side: Side, verb: Term) -> bool:
    return side.before(verb) in ("i", "how")


def _by_others(side: Side, verb: Term) -> bool:
    """Whether the asker is not the one who does it: if they cancel, if you cancel, if my flight is cancelled."""
    subject = side.before(verb)
    if subject == "it":
        return "they" in side.reading.spelt
    supposed = "if" in side.skeleton[: verb.at] and verb.sense in _EITHER_PARTY
    return supposed and (verb.passive or (subject == "you" and "your" not in side.skeleton))


def _done_to_me(side: Side) -> bool:
    """Whether the "you" of "how do you" is the one addressed, and not just anyone: how do you track my orders."""
    return side.reading.spelt[:3] == ("how", "do", "you") and ("my" in side.skeleton or "me" in side.skeleton)


def _other_focus(difference: Difference) -> Words:
    """A fee for only one transfer, only a fee for one transfer."""
    sides = difference.asked, difference.stored
    for pair in difference.shared:
        if pair[0].word == "only":
            mine, theirs = (
                [t.sense for t in side.terms if t.at > at.at][:1] for side, at in zip(sides, pair, strict=True)
            )
            return ("only",) if mine and theirs and mine != theirs else ()
    return ()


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
            verb = (asked.before(first) in grammar.BEFORE_VERB) != (stored.before(second_twin) in grammar.BEFORE_VERB)
            if (
                unchanged
                and not (predicate or verb)
                and bool(asked.reading.frame.asks) == bool(stored.reading.frame.asks)
            ):
                return first.word, second.word
    if difference.voice_differs():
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
    for one, other, pairs in difference.both_ways():
        for verb, twin in pairs:
            if verb.passive and not twin.passive and _subject(one, verb) == other.before(twin) == "i":
                return (verb.word,)
            # "It was cancelled, how do I get a refund" does not ask how to cancel it.
            if verb.passive and other.before(twin) == "how" and _asks_how_after(one, verb):
                return (verb.word,)
            pending = twin.word.endswith("ing") and twin.attributive and other.after(twin) in other.reading.senses
            if pending and verb.word.endswith("ed") and words.inflected(verb.word, twin.word):  # expired, expiring
                return (verb.word,)
    return ()


def _other_modifier(difference: Difference) -> Words:
    """Two terms take turns at describing a third: an airport shuttle at the hotel, a hotel shuttle at the airport."""
    asked, stored = difference.asked, difference.stored
    pairs = {mine.sense: (mine, theirs) for mine, theirs in difference.shared if _bound(mine)}
    for mine, theirs in pairs.values():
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


def _asks_how_after(side: Side, verb: Term) -> bool:
    return any(term.at > verb.at and side.before(term) == "how" for term in side.terms)


def _moved_modifier(difference: Difference) -> Words:
    """A term describes another noun: a test for an async function, an async test for a function."""
    asked, stored = difference.asked, difference.stored
    if not difference.slight():
        return ()
    for mine, theirs in difference.shared:
        if mine.attributive and theirs.attributive and _bound(mine):
            head, other_head = asked.phrase_head(mine), stored.phrase_head(theirs)
            shared = head.sense in stored.skeleton and other_head.sense in asked.skeleton
            if shared and len({mine.sense, head.sense, other_head.sense}) == 3:
                runs = asked.skeleton[mine.at : head.at], stored.skeleton[theirs.at : other_head.at]
                if other_head.sense not in runs[0] and head.sense not in runs[1]:
                    return (mine.word,)
    return ()


def _other_subject(difference: Difference) -> Words:
    """My train is late, I am late for my train; how do I refund a customer, how do customers get a refund."""
    for one, other, pairs in difference.both_ways() if difference.slight() else ():
        for term, twin in pairs:
            acted_on = one.before(term) in one.reading.senses and one.before(term, 2) in ("how", "i")
            if acted_on and other.before(twin) in ("do", "can") and _PERSON.fullmatch(term.word):
                return (term.word,)
            if (
                one.before(term) == other.before(twin) == "be"
                and one.before(term, 2) == "i"
                and other.before(twin, 2) in one.reading.senses
            ):
                return (term.word,)
    return ()


def _other_unknown(difference: Difference) -> Words:
    """What is asked for differs: what account do I need to open, what do I need to open an account."""
    for one, other, pairs in difference.both_ways():
        if one.skeleton[:1] == ("what",) and other.skeleton[:3] == ("what", "must", "i"):
            for term, twin in pairs:
                if term.at == 1 and twin.attributive and term.kind != "light":
                    return (term.word,)
    return ()


def _moved(difference: Difference) -> list[tuple[Term, Term]]:
    """The shared terms from the first that is out of place to the last."""
    pairs = difference.shared
    astray = [at for at, place in enumerate(sorted(twin.at for _, twin in pairs)) if pairs[at][1].at != place]
    return list(pairs[astray[0] : astray[-1] + 1][:_MOST_EXCHANGED])


def _bound(term: Term) -> bool:
    """Whether its place says something, unlike that of an adverb or of the language that a question is about."""
    return term.kind not in ("light", "number") and not term.word.endswith("ly") and term.word not in TECHNOLOGIES


def _subject(side: Side, verb: Term) -> str:
    return side.before(verb, 2 if side.before(verb) in ("be", "get") else 1)
