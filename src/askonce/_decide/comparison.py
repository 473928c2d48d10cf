"""Compares a stored answer with the one that the model has since given to the question."""

from collections.abc import Sequence
from math import log, log1p, sqrt

from askonce._decide.fingerprint import ANSWER, OPENING, QUESTION, Fingerprint
from askonce._decide.network import Features


def compare(fresh: Fingerprint, stored: Fingerprint, neighbours: Sequence[Fingerprint]) -> Features:
    """The further inputs with which the risk model looks back at a candidate."""
    cosines = (fresh.vectors @ stored.vectors.T).tolist()
    asked = fresh.question.term_set
    # Inverse document frequency: what all answers around here say tells none of them apart.
    rarity = {
        term: log((len(neighbours) + 2) / (sum(term in each.terms for each in neighbours) + 0.5))
        for term in fresh.terms | stored.terms
    }

    def weight(terms: frozenset[str]) -> float:
        return sum(rarity[term] for term in sorted(terms)) + 1e-3

    others = [stored, *neighbours]
    nearest = max(float(each.vectors[ANSWER] @ fresh.vectors[ANSWER]) for each in others)
    news = fresh.opening - asked
    stated, restated = _numbers(fresh), _numbers(stored)
    figures_differ, words = bool(stated - restated and restated - stated), fresh.terms - stated
    return {
        "answers_alike": -log(1.05 - cosines[ANSWER][ANSWER]),
        "openings_alike": cosines[OPENING][OPENING],
        "opening_in_stored": cosines[OPENING][ANSWER],
        "opening_in_fresh": cosines[ANSWER][OPENING],
        "another_is_nearer": nearest - cosines[ANSWER][ANSWER],
        "another_shares_more": max(_overlap(fresh, each) for each in others) - _overlap(fresh, stored),
        "shared_terms": _overlap(fresh, stored),
        "shared_rare_terms": weight(fresh.terms & stored.terms) / sqrt(weight(fresh.terms) * weight(stored.terms)),
        "fresh_opening_stored": weight(fresh.opening & stored.terms) / weight(fresh.opening),
        "stored_opening_fresh": weight(stored.opening & fresh.terms) / weight(stored.opening),
        "news_stored": (len(news & stored.terms) + 0.5) / (len(news) + 1),
        "asked_and_missing": log1p(len(asked & fresh.terms - stored.terms)),
        "asked_first_and_missing": log1p(len(asked & fresh.opening - stored.terms)),
        "unasked_and_stored": log1p(len((stored.question.term_set - asked) & stored.terms - fresh.terms)),
        "less_relevant": fresh.relevance - cosines[QUESTION][ANSWER],
        "more_tailored": stored.relevance - cosines[ANSWER][QUESTION],
        "verdicts_differ": {fresh.verdict, stored.verdict} == {True, False},
        "figures_missing": len(stated - restated) / max(len(stated), 1),
        "first_figure_missing": bool(stated & fresh.opening - restated),
        "figures_differ": figures_differ,
        "less_alike_than_usual": max((_overlap(stored, each) for each in neighbours if each is not stored), default=0.3)
        - _overlap(fresh, stored),
        "only_figures_differ": figures_differ * (len(words & stored.terms) / max(len(words), 1)) ** 4,
        "code_differs": stored.code * min(len(fresh.terms ^ stored.terms), 3),
    }


def _overlap(one: Fingerprint, other: Fingerprint) -> float:
    return len(one.terms & other.terms) / max(len(one.terms | other.terms), 1)


def _numbers(answer: Fingerprint) -> set[str]:
    return {figure.partition(" ")[0] for figure in answer.figures}
