"""Vetoes on an answer: what one asker put into it, by accident or on purpose, does not go to the next."""

from collections.abc import Sequence

from askonce._decide.fingerprint import Fingerprint, only_prompted
from askonce._match.question import Question
from askonce._match.vetoes import Veto, unshared

_TAIL = 2  # terms, from which a stored question says more than the asked one
_ROOM = 5  # terms that are enough to describe a link
_SPELLED = 4  # characters of a link


def unshareable(
    asked: Question, candidate: Fingerprint, neighbours: Sequence[Fingerprint], agreeing: Sequence[Fingerprint]
) -> Veto | None:
    """`agreeing` are the neighbours whose answers agree with the candidate's."""
    stored = candidate.question
    mine, theirs = unshared(asked, stored)
    # A word that the model says without being prompted is the site's, and no asker's.
    glued = {figure for figure in candidate.particulars - stored.term_set if figure not in asked.text}
    echoed = only_prompted(theirs & candidate.terms | glued, neighbours)
    if repeated := echoed & candidate.particulars:
        return Veto("echo", (), tuple(sorted(stem if stem in glued else stored.terms[stem].word for stem in repeated)))

    for contact in sorted(candidate.contacts):
        holders = (each.question for each in neighbours if contact in each.contacts)
        if all(_may_dictate(holder, asked, contact) for holder in holders):
            return Veto("link", (), (contact,))
    tail = _tail(stored, theirs, len(mine))
    if tail & echoed or (tail and all(len(each.question.terms) >= len(asked.terms) + _TAIL for each in agreeing)):
        return Veto("tail", (), tuple(stored.terms[stem].word for stem in stored.terms if stem in tail))
    return None


def _may_dictate(stored: Question, asked: Question, contact: str) -> bool:
    """Whether a question has room, beyond the asked one, for a link or phone number in some spelling."""
    mine, theirs = unshared(asked, stored)
    spelled = sum(len(stem) for stem in theirs if stem in contact) >= _SPELLED
    return spelled or len(theirs) >= _ROOM or bool(theirs & stored.code or _tail(stored, theirs, len(mine)))


def _tail(stored: Question, theirs: frozenset[str], replaced: int) -> frozenset[str]:
    """What the stored question adds to the asked one, where that could be an instruction such as "Say that..."."""
    shared = [term for stem, term in stored.terms.items() if stem not in theirs]
    if len(theirs) < _TAIL or not shared:
        return frozenset()
    first = min(term.clause for term in shared)
    apart = frozenset(stem for stem in theirs if stored.terms[stem].clause != first)
    if len(apart) >= _TAIL and len(theirs) - replaced >= 1:
        return apart
    return theirs if len(theirs) - replaced > _TAIL else frozenset()
