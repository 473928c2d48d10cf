"""The guard in a crowd: a difference stops being a conflict only when stored answers show that it does not matter."""

from collections.abc import Sequence

from askonce._decide.gist import Gist, contradictions, term_key
from askonce._match.guard import Conflict, conflict
from askonce._match.words import sense

_WITNESSES = 6  # supporters that are read in full


def objection(asked: str, questions: Sequence[str], gists: Sequence[Gist]) -> Conflict | None:
    """What stands against serving the first of these stored questions, whose answers all agree."""
    found = conflict(asked, questions[0])
    if found is None:
        return None
    if found.hard:
        witnesses = zip(questions[1:_WITNESSES], gists[1:], strict=False)
        excused = any(
            _same_difference(found, conflict(question, questions[0])) and not contradictions(gist, gists[0])
            for question, gist in witnesses
        )
    else:
        excused = _varies(found, gists)
    return None if excused else found


def _same_difference(found: Conflict, other: Conflict | None) -> bool:
    return other is not None and other.kind == found.kind and _senses(other) == _senses(found)


def _senses(found: Conflict) -> tuple[list[str], list[str]]:
    exact = found.kind in ("case", "code")
    return [word if exact else sense(word) for word in found.asked], [
        word if exact else sense(word) for word in found.stored
    ]


def _varies(found: Conflict, gists: Sequence[Gist]) -> bool:
    """Whether the same answer was given with each word that is new, and without each word that is missing."""
    new, missing = ([term_key(each) for each in side] for side in _senses(found))
    others = [gist.terms for gist in gists[1:]]
    return (
        bool(others)
        and all(any(key in terms for terms in others) for key in new)
        and all(any(key not in terms for terms in others) for key in missing)
    )
