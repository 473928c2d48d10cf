"""The risk model's inputs. They compare a question with stored ones, so they carry over from one site to another.

`training/risk/model.py` says which way each may move the risk. After a change here, train the model again.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from math import exp, log, log1p, sqrt

import numpy as np
from numpy.typing import NDArray

from askonce._decide.fingerprint import ANSWER, OPENING, QUESTION, Fingerprint, only_prompted
from askonce._decide.grammar import form, wording
from askonce._decide.network import Features
from askonce._match.question import Question
from askonce._match.vetoes import unshared
from askonce._types.records import Vector

_UNRELATED = 0.4  # the cosine below which a stored question is on another subject
_KERNEL_WIDTH, _KERNEL_NOISE = 0.4, 0.15
_RIDGE = 0.01
_VOTE_WIDTH = 0.07
_ABSTAINER = 0.55  # the cosine of an imagined neighbour with no opinion, which keeps a lone vote from being certain
_VOTERS = 6  # the nearest, whose words are compared as well as their vectors
_AGREES, _DISAGREES = 0.78, 0.7  # cosines of two answers
_FIGURE_TERMS = 4  # ordinary terms that weigh as much as an answer's figures
_GRAM = 4  # characters
_TOPIC_WIDTH = 0.25
_USUAL_WEIGHT = 0.3  # of an imagined neighbour with the usual traits
_USUAL_TRAITS = {
    "topic_code": 0.05,
    "topic_figures": 0.25,
    "topic_contrasts": 0.4,
    "topic_jargon": 0.2,
    "topic_fit": 0.65,
    "topic_terse": 0.35,
}


class Neighbourhood:
    """A question and the entries around it, nearest first."""

    def __init__(self, question: Question, vector: Vector, stored: Sequence[Fingerprint]) -> None:
        vectors = np.array([each.vectors for each in stored])
        toward = vectors @ vector
        # A crowd on other subjects is no evidence, and must not make a lone candidate look safer.
        related = max(int((toward[:, QUESTION] >= _UNRELATED).sum()), 1)
        stored, vectors, toward = stored[:related], vectors[:related], toward[:related]
        self.question, self.stored, self._vector = question, stored, vector
        near, questions = toward[:, QUESTION], vectors[:, QUESTION]
        # An answer that has nothing to do with its own question, such as a stock reply, is no evidence.
        relevant = np.array([each.relevant for each in stored], np.float32)
        answers = vectors[:, ANSWER] * relevant[:, None]
        self._agree, self._alike = answers @ answers.T, questions @ questions.T
        # Gaussian-process weights predict the answer that the model would give. Unlike a vote, they discount
        # near-duplicate neighbours.
        kernel = np.exp((self._alike - 1) / _KERNEL_WIDTH)
        kernel.flat[:: len(stored) + 1] += _KERNEL_NOISE
        reach = np.exp((near - 1) / _KERNEL_WIDTH)
        weights = np.linalg.solve(kernel, reach)
        self._predicted: list[float] = (self._agree @ weights).tolist()
        self._certainty, self._mass = float(weights @ reach), max(float(weights.sum()), 0.05)
        self._mean_agreement = float(self._agree.sum() - self._agree.trace() + 0.5) / (
            len(stored) ** 2 - len(stored) + 1
        )
        self.near: list[float] = near.tolist()
        self._covers: list[float] = toward[:, ANSWER].tolist()
        self._opens: list[float] = toward[:, OPENING].tolist()
        # What even the furthest answers all say, such as a disclaimer.
        furthest = [each.terms for each in stored[-3:]] if len(stored) >= 3 else [frozenset[str]()]
        self._boilerplate = frozenset.intersection(*furthest) if self._agree[-1, 0] < _AGREES else frozenset[str]()
        self._agreements: dict[int, list[float]] = {}
        self._best = max(self.near)
        self._topic = _topic(stored, np.exp((near - 1) / _TOPIC_WIDTH) * relevant)

    def answers_unread(self) -> "Neighbourhood":
        """As if no stored answer said anything about its question."""
        return Neighbourhood(self.question, self._vector, [replace(each, relevant=0.0) for each in self.stored])

    def promise(self, place: int) -> float:
        """A rough rank, so that the likeliest candidate is examined first."""
        stored = self.stored[place]
        gain = self._covers[place] - stored.relevance + self._opens[place] - stored.opening_relevance
        return 2 * self.near[place] + stored.relevant * gain + self._predicted[place]

    def supporters(self, place: int) -> list[int]:
        """The other neighbours whose answers agree with this one's."""
        return [at for at, score in enumerate(self._agreement(place)) if score > _AGREES and at != place]

    def new_terms(self, place: int) -> frozenset[str]:
        """The question's terms that no question with this answer had."""
        mine, _ = unshared(self.question, self.stored[place].question)
        return mine.difference(*[self.stored[at].question.term_set for at in self.supporters(place)])

    def _agreement(self, place: int) -> list[float]:
        """Vectors blur figures, so two answers count as less alike the more of the shorter one is other figures."""
        if place not in self._agreements:
            scores, candidate = self._agree[place].tolist(), self.stored[place]
            for at, other in enumerate(self.stored if candidate.figures else ()):
                if other.figures and other.figures.isdisjoint(candidate.figures):
                    scores[at] *= max(1 - _FIGURE_TERMS / (min(len(candidate.terms), len(other.terms)) + 1), 0.5)
            self._agreements[place] = scores
        return self._agreements[place]

    def features(self, place: int) -> dict[str, Features]:
        """By the aspect of a match that they describe."""
        asked, candidate = self.question, self.stored[place]
        mine, theirs = unshared(asked, candidate.question)
        supporters = self.supporters(place)
        mates = [self.stored[at] for at in supporters]
        return {
            "topic": self._topic,
            "nearness": self._nearness(place, mine, theirs),
            "consensus": self._consensus(place),
            "coverage": self._coverage(place, mine, mates) | {"unexplained": self._unexplained([place, *supporters])},
            "tailoring": self._tailoring(place, theirs, mates),
            "form": form(asked, candidate, len(mine) + len(theirs)),
            "wording": wording(asked, candidate, mine, theirs),
        }

    def _unexplained(self, places: list[int]) -> float:
        """How far the question lies from any blend of those that got this answer: a ridge regression's residual."""
        near = np.take(self.near, places)
        blend = np.linalg.solve(self._alike[np.ix_(places, places)] + _RIDGE * np.eye(len(places)), near)
        return sqrt(max(1 - float(blend @ near), 0))

    def _nearness(self, place: int, mine: frozenset[str], theirs: frozenset[str]) -> Features:
        return {
            "near": -log(1.03 - min(self.near[place], 1)),
            "behind": self._best - self.near[place],
            "asked_only": log1p(len(mine)),
            "stored_only": log1p(len(theirs)),
            "replaced": min(len(mine), len(theirs), 2),
            "asked_terms": log1p(len(self.question.terms)),
            "stored_terms": log1p(len(self.stored[place].question.terms)),
        }

    def _consensus(self, place: int) -> Features:
        candidate, agree, near = self.stored[place], list(self._agreement(place)), self.near
        own = candidate.terms - self._boilerplate
        total = exp((_ABSTAINER - self._best) / _VOTE_WIDTH)
        meaning, words, other_figures, other_verdict = 0.6 * total, 0.2 * total, 0.0, 0.0
        for at, other in enumerate(self.stored[:_VOTERS]):
            if at != place:
                vote = exp((near[at] - self._best) / _VOTE_WIDTH) * other.relevant
                common = len(own & other.terms)
                total += vote
                meaning += vote * agree[at]
                words += vote * common / max(len(own) + len(other.terms) - len(self._boilerplate) - common, 1)
                if other.figures and candidate.figures and other.figures.isdisjoint(candidate.figures):
                    other_figures += vote
                if {other.verdict, candidate.verdict} == {True, False}:
                    other_verdict += vote
        agree[place] = _AGREES
        mates = [score for score, agreement in zip(near, agree, strict=True) if agreement > _AGREES]
        rival = max((score for score, agreement in zip(near, agree, strict=True) if agreement <= _DISAGREES), default=0)
        return {
            "neighbours": log(len(near)),
            "relevant": candidate.relevant,
            "mean_agreement": self._mean_agreement,
            "certainty": self._certainty,
            "predicted": self._predicted[place],
            "predicted_share": self._predicted[place] / self._mass,
            "vote": meaning / total,
            "word_vote": words / total,
            "other_figures": other_figures / total,
            "other_verdict": other_verdict / total,
            "supporters": log1p(len(mates)),
            "nearest_supporter": max(mates, default=0.4),
            "margin": min(near[place] - rival, 0.4),
        }

    def _coverage(self, place: int, mine: frozenset[str], mates: list[Fingerprint]) -> Features:
        asked, candidate = self.question, self.stored[place]
        lacking, relevant = mine - candidate.terms, candidate.relevant
        return {
            "covers": relevant * self._covers[place],
            "cover_gain": relevant * (self._covers[place] - candidate.relevance),
            "cover_behind": relevant * (max(self._covers) - self._covers[place]),
            "lacking": log1p(len(lacking)),
            "lacking_share": len(lacking) / max(len(asked.terms), 1),
            "unsupported": log1p(len(lacking.difference(*[mate.question.term_set for mate in mates]))),
            "lacking_letters": _unmatched(lacking, candidate.question.term_set, candidate.terms),
            "answered_elsewhere": log1p(len(lacking) - len(lacking.difference(*[each.terms for each in self.stored]))),
            "opens_with_it": log1p(len(mine & candidate.opening)),
            "new_literal": bool(lacking.intersection(asked.numbers) or lacking & asked.code),
            "new_name": bool(lacking & asked.names or lacking & asked.rare),
            "new_contrast": not lacking.isdisjoint(asked.lexicon.contrasts),
            "new_clauses": max(asked.clauses - candidate.question.clauses, 0),
        }

    def _tailoring(self, place: int, theirs: frozenset[str], mates: list[Fingerprint]) -> Features:
        candidate = self.stored[place]
        stored, relevant, echoed = candidate.question, candidate.relevant, theirs & candidate.terms
        others = [each.terms for each in self.stored if each is not candidate]
        return {
            "opening_gain": relevant * (self._opens[place] - candidate.opening_relevance),
            "opening_behind": relevant * (max(self._opens) - self._opens[place]),
            "echoes": log1p(len(only_prompted(echoed, self.stored))),
            "own_terms": relevant * len(candidate.terms.difference(*others)) / max(len(candidate.terms), 1),
            "opening_echoes": log1p(len(theirs & candidate.opening)),
            "always_asked": log1p(len(echoed.intersection(*[mate.question.term_set for mate in mates]))),
            "lost_letters": _unmatched(theirs, self.question.term_set),
            "lost_literal": bool(theirs.intersection(stored.numbers) or theirs & stored.code),
            "lost_name": bool(theirs & stored.names or theirs & stored.rare),
            "lost_contrast": not theirs.isdisjoint(stored.lexicon.contrasts),
            "lost_clauses": max(stored.clauses - self.question.clauses, 0),
        }


def _topic(stored: Sequence[Fingerprint], weights: NDArray[np.float32]) -> Features:
    """What entries around here are like. Where answers are terse, or code, or figures, one word changes them."""
    traits = [
        (
            each.code,
            bool(each.first_figures),
            bool(each.question.contrasts),
            bool(each.question.rare),
            each.relevance,
            each.terseness,
        )
        for each in stored
    ]
    means = np.append(weights, _USUAL_WEIGHT) @ np.array([*traits, tuple(_USUAL_TRAITS.values())])
    return dict(zip(_USUAL_TRAITS, (means / (weights.sum() + _USUAL_WEIGHT)).tolist(), strict=True))


def _unmatched(terms: frozenset[str], *others: frozenset[str]) -> float:
    """How many of the terms' character n-grams the others lack. Unlike whole terms, these see into a compound."""
    text = " ".join(chain(*others)) if terms else ""
    return log1p(
        sum(term[at : at + _GRAM] not in text for term in terms for at in range(max(len(term) - _GRAM, 0) + 1))
    )


def flatten(features: dict[str, Features]) -> list[float]:
    return [value for aspect in features.values() for value in aspect.values()]
