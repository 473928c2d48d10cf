"""A lookup's reasoning, laid out for a person."""

import json
from dataclasses import dataclass
from typing import Any

from askonce._engine.attempt import Attempt
from askonce._match.guard import conflict


@dataclass(frozen=True, slots=True)
class Nearby:
    id: str
    question: str
    similarity: float
    conflict: str | None
    """The guard's objection to this neighbour, with the words that differ."""
    candidate: bool


@dataclass(frozen=True, slots=True)
class Explanation:
    question: str
    """As it is matched: folded, and without passages."""
    scope: str
    hit: bool
    reason: str
    detail: str | None
    similarity: float | None
    risk: float | None
    """The learned rule's estimate that the candidate's answer is wrong."""
    max_wrong: float
    evidence: dict[str, Any]
    neighbours: list[Nearby]
    answer: Any


def explanation(attempt: Attempt) -> Explanation:
    request, decision = attempt.request, attempt.decision
    candidate = decision.candidate.id if decision and decision.candidate else None
    return Explanation(
        question=request.question,
        scope=request.scope,
        hit=attempt.hit,
        reason=attempt.reason,
        detail=attempt.detail,
        similarity=attempt.similarity,
        risk=decision.risk if decision else None,
        max_wrong=request.policy.max_wrong,
        evidence=(decision.signals if decision else None) or {},
        neighbours=[
            Nearby(n.id, n.question, n.similarity, _objection(request.question, n.question), n.id == candidate)
            for n in attempt.neighbours
        ],
        answer=json.loads(attempt.entry.answer) if attempt.entry else None,
    )


def _objection(asked: str, stored: str) -> str | None:
    found = conflict(asked, stored)
    return f"{found.kind}: {' '.join(found.asked) or '-'} / {' '.join(found.stored) or '-'}" if found else None
