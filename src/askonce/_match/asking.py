"""Whether two questions about one subject ask the same thing of it."""

from itertools import chain, combinations, pairwise

from askonce._match import grammar, words
from askonce._match.difference import Difference, Side

_EXCLUSIVE = {frozenset(pair) for pair in combinations("how why when where who".split(), 2)} - {
    frozenset(["how", "where"])
}
_LIKE_KEYWORDS = frozenset("how what whether task".split())
# Where one does these on a screen is how one does them.
_ON_SCREEN = frozenset(
    words.sense(word)
    for word in """find see view check access download get track enter submit change update report apply reset enable
    disable cancel export post""".split()
)
_TIMES = frozenset(map(words.sense, "time date day month year hours deadline season".split()))
# What a thing does of these, it can do.
_EFFECTS = frozenset(
    map(words.sense, "cause affect make help prevent harm hurt damage increase reduce improve expire go".split())
)
_TENSE_ONLY = frozenset(["will", "be"])
_MODALS = frozenset(["can", "should", "must"])


def same_request(difference: Difference) -> bool:
    """Whether both want the same kind of answer: a way, a reason, a time, a yes or no."""
    asked, stored = difference.asked.reading, difference.stored.reading
    both = asked.frame.asks | stored.frame.asks
    if asked.frame.asks == stored.frame.asks:
        return True
    if not (asked.frame.asks and stored.frame.asks) and both <= _LIKE_KEYWORDS:
        return True
    if both == {"how", "where"}:
        return not _ON_SCREEN.isdisjoint(asked.senses | stored.senses)
    if both == {"how", "whether"}:  # "is there a way to"
        return any("way" in reading.senses and "can" in reading.frame.modals for reading in (asked, stored))
    if both == {"what", "whether"}:  # "which is better, A or B"
        return "or" in asked.skeleton and "or" in stored.skeleton
    if both - {"what"} == {"when"}:
        return not _TIMES.isdisjoint(asked.senses | stored.senses)
    if both != {"how", "what"}:
        return False
    # "How does it work" and "what does it do"; "how is it treated" and "what is the treatment".
    return "work" in asked.senses ^ stored.senses or any(
        words.derived(mine.word, theirs.word) or mine.sense == "differ" for mine, theirs in difference.shared
    )


def exclusive(difference: Difference) -> bool:
    """Whether no answer to one question word can do for the other."""
    mine, theirs = difference.asked.reading.frame.asks, difference.stored.reading.frame.asks
    return len(mine) == len(theirs) == 1 and mine | theirs in _EXCLUSIVE


def one_or_range(difference: Difference) -> bool:
    """What size is it, what sizes does it come in."""
    return any(
        one.skeleton[:3] == ("what", term.sense, "be") and twin.word == f"{term.word}s" and bool(other.own)
        for one, other, pairs in difference.both_ways()
        for term, twin in pairs
    )


def other_tense(difference: Difference) -> bool:
    mine, theirs = difference.asked.reading.frame, difference.stored.reading.frame
    tenses = {mine.tense, theirs.tense}
    if "past" not in tenses and _TENSE_ONLY.issuperset(chain(*difference.middles())):  # "who owns it", "who owned it"
        for one, other in difference.shared:
            finite = not (one.passive or other.passive or one.attributive or other.attributive)
            if finite and grammar.past(one.word) != grammar.past(other.word) and words.inflected(one.word, other.word):
                return True
    if (
        _had(difference.asked) != _had(difference.stored)
        and "past" not in tenses
        and not any(side.weighty for side in (difference.asked, difference.stored))
    ):
        return True
    if (
        "who" in mine.asks
        and _perfect(difference.asked) != _perfect(difference.stored)
        and mine.modals != theirs.modals
    ):
        return True  # who has seen it, who can see it
    if len(tenses) == 1:
        return False
    if "why" in mine.asks:  # "why is it declined", "why was it" and "why won't it work" tell of one trouble
        readings = difference.asked.reading, difference.stored.reading
        return "past" in tenses and any("will" in one.spelt and not one.negations for one in readings)
    if "" in tenses:  # keywords are about the present, unless they name a year
        dated = any(term.kind == "number" for term in difference.asked.terms)
        return "past" in tenses and not (dated or (mine.asks and theirs.asks))
    return "past" in tenses or "who" in mine.asks


def other_modal(difference: Difference) -> bool:
    """Can I, should I and must I are three questions. How can I and how should I are one."""
    mine, theirs = difference.asked.reading.frame, difference.stored.reading.frame
    asks, modals = mine.asks | theirs.asks, mine.modals | theirs.modals
    if "or" in difference.asked.skeleton and not (mine.modals and theirs.modals):  # a choice asks for advice anyway
        return False
    if "how" in asks and not (_graded(difference.asked) and _graded(difference.stored)):
        return False
    if mine.modals and theirs.modals and mine.modals.isdisjoint(theirs.modals) and "can" in modals:
        return asks != {"where"}
    if "amount" in difference.asked.skeleton and "should" in mine.modals ^ theirs.modals and modals == {"should"}:
        # "How much should a baby sleep" is not "how much does"; "how much do I take" asks for advice anyway.
        return "i" not in difference.asked.skeleton + difference.stored.skeleton and bool(mine.asks and theirs.asks)
    if mine.modals ^ theirs.modals == {"can"}:
        foretold = "future" in (mine.tense, theirs.tense) and difference.voice_differs()  # will it be deleted
        return "whether" in asks and (foretold or _habitual(difference.asked) or _habitual(difference.stored))
    return "whether" in asks and bool(mine.modals ^ theirs.modals)


def _habitual(side: Side) -> bool:
    """Whether it asks what others do, which is not what they may: do dogs eat grapes, do guests use the pool."""
    for subject, verb in pairwise(side.terms[:3]):
        if side.reading.spelt[0] == "do" and subject.word.endswith(("s", "children", "men", "people")):
            return side.terms[0].at == 1 and verb.sense not in _EFFECTS
    return False


def _had(side: Side) -> bool:
    return not {("i", "had"), (words.sense("people"), "had")}.isdisjoint(pairwise(side.skeleton))


def _perfect(side: Side) -> bool:
    return any(side.before(term) == "have" and grammar.past(term.word) for term in side.terms)


def _graded(side: Side) -> bool:
    """Whether "how" asks for a degree, as in "how early can I"."""
    return side.skeleton[:1] == ("how",) and not _MODALS.isdisjoint(side.skeleton[2:3])
