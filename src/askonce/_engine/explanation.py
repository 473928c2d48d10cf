"""A lookup's reasoning, laid out for a person."""

import json
from dataclasses import dataclass
from typing import Any

from askonce._decide.decide import objection
from askonce._decide.fingerprint import read_fingerprint
from askonce._decide.reader import read_question
from askonce._decide.reasons import reasons
from askonce._match.vetoes import veto
from askonce._request.attempt import Attempt
from askonce._types.reasons import Reason
from askonce._types.records import Neighbour


@dataclass(frozen=True, slots=True)
class Nearby:
    id: str
    question: str
    similarity: float
    conflict: str | None
    """The veto on this neighbour, with the words that differ."""
    candidate: bool


@dataclass(frozen=True, slots=True)
class Explanation:
    question: str
    """As it is matched: normalised, and without passages."""
    scope: str
    hit: bool
    reason: Reason
    detail: str | None
    similarity: float | None
    risk: float | None
    """The estimated chance that the candidate's answer is wrong."""
    max_wrong: float
    reasons: list[str]
    """What raised or lowered that risk, in plain words, the strongest first."""
    evidence: dict[str, Any]
    """The risk model's inputs."""
    neighbours: list[Nearby]
    answer: Any


def explanation(attempt: Attempt) -> Explanation:
    request, decision = attempt.request, attempt.decision
    candidate = decision.candidate.id if decision and decision.candidate else None
    assessment = decision.assessment if decision else None
    aspects = assessment.features.values() if assessment else ()
    return Explanation(
        question=request.question,
        scope=request.scope,
        hit=attempt.hit,
        reason=attempt.reason,
        detail=attempt.detail,
        similarity=attempt.similarity,
        risk=decision.risk if decision else None,
        max_wrong=request.policy.max_wrong,
        reasons=_verdict(attempt) + (reasons(assessment) if assessment else []),
        evidence={name: float(value) for aspect in aspects for name, value in aspect.items()},
        neighbours=[
            Nearby(n.id, n.question, n.similarity, _conflict(attempt, n), n.id == candidate) for n in attempt.neighbours
        ],
        answer=json.loads(attempt.entry.answer) if attempt.entry else None,
    )


def _verdict(attempt: Attempt) -> list[str]:
    opinion = attempt.opinion.result() if attempt.opinion and attempt.opinion.done() else None
    return [f"The judge called this answer {opinion.fit.value} for this question."] if opinion else []


def _conflict(attempt: Attempt, neighbour: Neighbour) -> str | None:
    request, fingerprint = attempt.request, read_fingerprint(neighbour.fingerprint)
    around = attempt.decision.around if attempt.decision else None
    if around is not None and fingerprint in around.stored:
        found = objection(around, around.stored.index(fingerprint))
    else:
        found = veto(read_question(request.question, request.wording), read_question(neighbour.question, None))
    return str(found) if found else None
