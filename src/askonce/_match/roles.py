"""Whether two questions give the same terms different parts to play."""

from collections import Counter
from itertools import pairwise

from askonce._match import grammar
from askonce._match.difference import Difference, Side
from askonce._match.reading import Term

_DIRECTIONS = {("from", "to"), ("to", "from"), ("from", "for"), ("for", "from")}
_MOST_EXCHANGED = 40  # shared terms; longer texts are compared by their numbers and directions only


def shared(difference: Difference) -> list[tuple[Term, Term]]:
    """The terms that each side has exactly once, in the order asked."""
    theirs = _single(difference.stored)
    return [(term, theirs[sense]) for sense, term in _single(difference.asked).items() if sense in theirs]


def exchanged(difference: Difference) -> tuple[str, ...]:
    """The words whose roles differ, as in Oslo to Rome and Rome to Oslo; empty when there are none."""
    asked, stored = difference.asked, difference.stored
    pairs = shared(difference)
    for mine, theirs in pairs:
        if (mine.role, theirs.role) in _DIRECTIONS and not (mine.infinitive or theirs.infinitive):
            return (mine.word,)
    if (agents := _agents(asked, stored, pairs)) is not None:
        return agents
    if all(first[1].at < second[1].at for first, second in pairwise(pairs)):
        return ()
    for mine, theirs in pairs:
        if mine.kind == "number":
            counted = _after(asked, mine), _after(stored, theirs)
            if any(
                other.kind == "number" and (_after(stored, twin), _after(asked, other)) == counted != counted[::-1]
                for other, twin in pairs[:_MOST_EXCHANGED]
            ):
                return (mine.word,)
    pairs = pairs[:_MOST_EXCHANGED]
    for index, (first, first_twin) in enumerate(pairs):
        for second, second_twin in pairs[index + 1 :]:
            if first_twin.at > second_twin.at:
                between = asked.skeleton[first.at + 1 : second.at]
                if _trade_places(between, stored.skeleton[second_twin.at + 1 : first_twin.at]) or (
                    first.role == second_twin.role != second.role == first_twin.role
                    and "of" not in (first.role, second.role)
                    and {first.role, second.role} & {"to", "than", "from"}
                    and not (second.infinitive or first_twin.infinitive or first.infinitive or second_twin.infinitive)
                ):
                    return first.word, second.word
    return ()


def _single(side: Side) -> dict[str, Term]:
    counts = Counter(side.skeleton)
    return {term.sense: term for term in side.terms if counts[term.sense] == 1}


def _after(side: Side, term: Term) -> tuple[str, ...]:
    return side.skeleton[term.at + 1 : term.at + 2]


def _trade_places(between: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return between == other != () and grammar.COORDINATORS.isdisjoint(between)


def _agents(asked: Side, stored: Side, pairs: list[tuple[Term, Term]]) -> tuple[str, ...] | None:
    """For an active and a passive sentence: their agent if it differs, or (). None for other pairs."""
    for passive, active, twins in ((asked, stored, pairs), (stored, asked, [pair[::-1] for pair in pairs])):
        if "by" in passive.skeleton and "by" not in active.skeleton:
            for (verb, active_verb), (agent, active_agent) in pairwise(sorted(twins, key=lambda pair: pair[0].at)):
                if (
                    _after(passive, verb) == ("by",)
                    and agent.role == "by"
                    and verb.word != active_verb.word
                    and not active_agent.role
                ):
                    return () if active_agent.at < active_verb.at else (agent.word,)
    return None
