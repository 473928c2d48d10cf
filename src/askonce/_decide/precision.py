"""Vetoes on a precise answer, a figure or a query, which a small difference between the questions would change."""

from collections.abc import Sequence

from askonce._decide.fingerprint import Fingerprint
from askonce._match.question import Question
from askonce._match.vetoes import Veto, unshared, veto

_ALL_CODE = 0.6  # of an answer


def imprecise(asked: Question, candidate: Fingerprint, agreeing: Sequence[Fingerprint]) -> Veto | None:
    stored = candidate.question
    if candidate.code >= _ALL_CODE and (plural := _other_number(asked, stored)):
        return Veto("number", (asked.terms[plural].word,), (stored.terms[plural].word,))
    if any(qualifiers := _qualifiers(asked, candidate)) and not any(
        _vouches(each, candidate, asked) for each in agreeing
    ):
        return Veto("qualifier", *qualifiers)
    return None


def _qualifiers(asked: Question, candidate: Fingerprint) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Where the answer opens with a figure: words such as "for children" that it ignores, and that it depends on."""
    if not candidate.first_figures:
        return (), ()
    stored = candidate.question
    mine, theirs = unshared(asked, stored)
    return _narrowing(asked, mine - candidate.terms, stored), _narrowing(stored, theirs & candidate.opening, asked)


def _narrowing(question: Question, stems: frozenset[str], other: Question) -> tuple[str, ...]:
    """Those that take a side where the other question takes none, or add a phrase to its end."""
    end = max((term.place for stem, term in question.terms.items() if stem in other.terms), default=0)
    appended = next(reversed(other.terms), None) in question.terms
    words = []
    for stem in sorted(stems):
        term, contrasts = question.terms[stem], {each for each, _ in question.lexicon.contrasts.get(stem, ())}
        if (contrasts and contrasts.isdisjoint(other.contrasts)) or (
            appended and term.preposition and term.place > end
        ):
            words.append(term.word)
    return tuple(words)


def _vouches(witness: Fingerprint, candidate: Fingerprint, asked: Question) -> bool:
    """Whether a question like the asked one got the same figures."""
    alike = not any(_qualifiers(asked, witness)) and not veto(asked, witness.question)
    return alike and candidate.first_figures <= witness.figures


def _other_number(asked: Question, stored: Question) -> str | None:
    """A term that is singular in one and plural in the other. A query takes that literally, and returns one row."""
    words = ((stem, term.word, stored.terms[stem].word) for stem, term in asked.terms.items() if stem in stored.terms)
    return next((stem for stem, one, other in words if f"{one}s" == other or f"{other}s" == one), None)
