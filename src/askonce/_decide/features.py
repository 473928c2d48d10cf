"""The risk model's inputs. They compare a question with stored ones, so they carry over from one site to another.

`training/risk.py` lists the direction in which each may move the risk. After a change here, train the model again.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from math import exp, log, log1p

import numpy as np
from rapidfuzz.distance import Indel, Postfix, Prefix

from askonce._decide.fingerprint import ANSWER, OPENING, QUESTION, Fingerprint, only_prompted
from askonce._match.question import Question, Term
from askonce._match.vetoes import MOST_COMPARED, unshared
from askonce._types.records import Vector

Features = dict[str, float]

_KERNEL_WIDTH, _KERNEL_NOISE = 0.4, 0.15
_VOTE_WIDTH = 0.07
_ABSTAINER = 0.55  # the cosine of an imagined neighbour with no opinion, which keeps a lone vote from being certain
_VOTERS = 6  # the nearest, whose words are compared as well as their vectors
_AGREES, _DISAGREES = 0.78, 0.7  # cosines of two answers
_FIGURE_TERMS = 4  # ordinary terms that weigh as much as an answer's figures
_FEW_WORDS = 3
_GENERAL_ASKS = frozenset(("way", "thing"))


class Neighbourhood:
    """A question and the entries around it, nearest first."""

    def __init__(self, question: Question, vector: Vector, stored: Sequence[Fingerprint]) -> None:
        self.question, self.stored, self._vector = question, stored, vector
        vectors = np.array([each.vectors for each in stored])
        toward = vectors @ vector
        near, questions = toward[:, QUESTION], vectors[:, QUESTION]
        # An answer that has nothing to do with its own question, such as a stock reply, is no evidence.
        answers = vectors[:, ANSWER] * np.array([each.relevant for each in stored], np.float32)[:, None]
        self._agree = answers @ answers.T
        # Gaussian-process weights predict the answer that the model would give. Unlike a vote, they discount
        # near-duplicate neighbours.
        kernel = np.exp((questions @ questions.T - 1) / _KERNEL_WIDTH)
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

    def answer_unread(self) -> "Neighbourhood":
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
        mates = [self.stored[at] for at in self.supporters(place)]
        return {
            "nearness": self._nearness(place, mine, theirs),
            "consensus": self._consensus(place),
            "coverage": self._coverage(place, mine, mates),
            "tailoring": self._tailoring(place, theirs, mates),
            "form": _form(asked, candidate, len(mine) + len(theirs)),
            "wording": _wording(asked, candidate, mine, theirs),
        }

    def _nearness(self, place: int, mine: frozenset[str], theirs: frozenset[str]) -> Features:
        return {
            "near": -log(1.03 - min(self.near[place], 1)),
            "behind": self._best - self.near[place],
            "asked_only": log1p(len(mine)),
            "stored_only": log1p(len(theirs)),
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
        return {
            "opening_gain": relevant * (self._opens[place] - candidate.opening_relevance),
            "opening_behind": relevant * (max(self._opens) - self._opens[place]),
            "echoes": log1p(len(only_prompted(echoed, self.stored))),
            "opening_echoes": log1p(len(theirs & candidate.opening)),
            "always_asked": log1p(len(echoed.intersection(*[mate.question.term_set for mate in mates]))),
            "lost_literal": bool(theirs.intersection(stored.numbers) or theirs & stored.code),
            "lost_name": bool(theirs & stored.names or theirs & stored.rare),
            "lost_contrast": not theirs.isdisjoint(stored.lexicon.contrasts),
            "lost_clauses": max(stored.clauses - self.question.clauses, 0),
        }


def _form(asked: Question, candidate: Fingerprint, changed: int) -> Features:
    stored, verdict = candidate.question, candidate.verdict is not None
    return {
        "verdict_unasked": verdict and stored.yes_or_no and not asked.yes_or_no,
        "verdict_changed": verdict * log1p(changed),
        "asked_yes_or_no": asked.yes_or_no,
        "stored_yes_or_no": stored.yes_or_no,
        "new_ask": bool(asked.asks - stored.asks),
        "lost_ask": bool(stored.asks - asked.asks),
        "other_ask": bool((asked.asks ^ stored.asks) - _GENERAL_ASKS),
        "negation": bool(asked.negations) != bool(stored.negations),
        "modal": asked.modals != stored.modals and asked.yes_or_no and stored.yes_or_no,
        "modal_clash": bool(asked.modals and stored.modals) and asked.modals.isdisjoint(stored.modals),
        "tense": asked.past != stored.past,
        "person": asked.subject * stored.subject == 2,
    }


def _wording(asked: Question, candidate: Fingerprint, mine: frozenset[str], theirs: frozenset[str]) -> Features:
    stored, same_terms = candidate.question, not (mine or theirs)
    pairs = [(term, stored.terms[stem]) for stem, term in asked.terms.items() if stem in stored.terms][:MOST_COMPARED]
    if len(mine) * len(theirs) <= MOST_COMPARED:
        pairs += [(asked.terms[a], stored.terms[b]) for a in sorted(mine) for b in sorted(theirs) if _shortens(a, b)]
    inverted = [
        (one, two)
        for one, two in combinations(pairs, 2)
        if (one[0].place < two[0].place) != (one[1].place < two[1].place)
    ]
    inflected = sum(ours.word != other.word for ours, other in pairs)
    clashes = sum("" != ours.preposition != other.preposition != "" for ours, other in pairs)
    start = Prefix.similarity(asked.stems, stored.stems)
    frame = (start + Postfix.similarity(asked.stems[start:], stored.stems[start:])) / max(
        len(asked.stems), len(stored.stems), 1
    )
    joins = asked.lexicon.conjunctions
    alike = asked.asks == stored.asks and (asked.past, asked.subject) == (stored.past, stored.subject)
    links = [[stem for stem in each.stems[2:] if stem in each.lexicon.prepositions] for each in (asked, stored)]
    relinked = links[0] != links[1]
    rejoined = joins.intersection(asked.stems) != joins.intersection(stored.stems)
    other_modal = asked.modals != stored.modals and not (asked.asks and stored.asks)
    twins = same_terms * (len(set(asked.stems) ^ set(stored.stems)) <= _FEW_WORDS)
    return {
        "same_terms": same_terms,
        "same_sentence": same_terms and alike and not (inverted or relinked or inflected or rejoined or other_modal),
        # Where two sentences are nearly one, a small difference of grammar is likely to be meant.
        "only_preposition": twins * bool(relinked and not inverted),
        "only_order": twins * bool(inverted),
        "only_inflection": twins * bool(inflected and not inverted),
        "only_modal": twins * other_modal,
        "only_person": twins * (asked.subject * stored.subject == 2),
        "only_tense": twins * (asked.past != stored.past),
        "only_ask": twins * (asked.asks != stored.asks),
        "only_conjunction": twins * rejoined,
        "sequence": Indel.normalized_similarity(asked.stems, stored.stems),
        "swap": frame * bool(mine and theirs),
        "insertion": frame * (bool(mine) != bool(theirs)),
        "inversions": log1p(len(inverted)),
        "reordered": frame * bool(inverted),
        "roles_crossed": any(_crossed(*one, *two) for one, two in inverted),
        "other_preposition": log1p(clashes),
        "negation_moved": any(ours.negated != other.negated for ours, other in pairs),
        "inflected": log1p(inflected),
        "other_conjunction": rejoined,
        "terse": 10 / (len(candidate.terms) + 5) * candidate.relevant * log1p(len(mine) + len(theirs)),
        "figure_changed": bool(candidate.figures)
        * 10
        / (len(candidate.terms) + 5)
        * candidate.relevant
        * bool(theirs & candidate.opening or mine - candidate.terms),
        "code": candidate.code,
        "code_changed": candidate.code * log1p(len(mine) + len(theirs) + len(inverted) + inflected),
    }


def _shortens(one: str, other: str) -> bool:
    """As "int" does "integer"."""
    return min(len(one), len(other)) > 2 and (one.startswith(other) or other.startswith(one))


def _crossed(first: Term, first_stored: Term, second: Term, second_stored: Term) -> bool:
    """Whether a preposition has passed from one term to the other, as in "str to int" and "int to str"."""
    governed = [bool(term.preposition) for term in (first, second, second_stored, first_stored)]
    return governed[:2] == governed[2:] and governed[0] != governed[1]


def flatten(features: dict[str, Features]) -> list[float]:
    return [value for aspect in features.values() for value in aspect.values()]
