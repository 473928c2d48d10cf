"""Tells an answer that has changed from one that is merely worded afresh, or that belongs to another question."""

from collections.abc import Callable, Sequence

from askonce._decide.fingerprint import ANSWER, Fingerprint

Outdated = Callable[[Fingerprint], bool]
"""Whether a stored answer says what a change has replaced."""

_SAME_SUBJECT, _UNLIKE, _SAME_ANSWER = 0.55, 0.7, 0.78  # cosines of two answers
_FEW_WORDS = 0.2  # of the terms of both


def change(fresh: Fingerprint, old: Fingerprint, earlier: Sequence[Fingerprint]) -> Outdated | None:
    """What is outdated, if the fresh answer breaks with the old one in a way that no earlier answer nearby did."""
    if replaced := _replaced_figures(fresh, old, earlier):
        return lambda other: bool(replaced & other.figures) and _cosine(other, old) > _SAME_SUBJECT
    if fresh.question.term_set == old.question.term_set and {fresh.verdict, old.verdict} == {True, False}:
        return lambda other: other.verdict is not fresh.verdict and _cosine(other, old) > _SAME_ANSWER
    if _is_unlike(fresh, old) and all(_cosine(fresh, other) < _SAME_ANSWER for other in earlier):
        return same_answer(old)
    return None


def same_answer(old: Fingerprint) -> Outdated:
    return lambda other: _cosine(other, old) > _SAME_ANSWER


def confirms(fresh: Fingerprint, old: Fingerprint) -> bool:
    """Whether the old answer has been given once more. Leaving its figures out does not confirm them."""
    return _cosine(fresh, old) > _SAME_ANSWER and 2 * len(fresh.figures & old.figures) >= len(old.figures)


def _replaced_figures(fresh: Fingerprint, old: Fingerprint, earlier: Sequence[Fingerprint]) -> frozenset[str]:
    """The old figures in whose place stands one that nobody has given or asked about before."""
    known = {*fresh.question.numbers, *(figure.partition(" ")[0] for figure in old.figures)}
    new = fresh.figures.difference(*[each.figures for each in earlier])
    units = {unit for number, _, unit in (figure.partition(" ") for figure in new) if number not in known}
    return frozenset(figure for figure in old.figures - fresh.figures if figure.partition(" ")[2] in units)


def _is_unlike(fresh: Fingerprint, old: Fingerprint) -> bool:
    asked = fresh.question.term_set | old.question.term_set
    ours, theirs = fresh.terms - asked, old.terms - asked
    return _cosine(fresh, old) < _UNLIKE and len(ours & theirs) < _FEW_WORDS * min(len(ours), len(theirs))


def _cosine(one: Fingerprint, other: Fingerprint) -> float:
    return float(one.vectors[ANSWER] @ other.vectors[ANSWER])
