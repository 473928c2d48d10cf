"""Decides with what has been learned, and learns from fresh answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from askonce._decide.outcome import Decision, Entails, Policy
from askonce._match.guard import conflict
from askonce._match.prior import vouch
from askonce._models.interface import Embedder
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._stores.interface import Store
from askonce._stores.records import Entry, Neighbour, Vector

Judge = Callable[[str, str, str], bool]


@dataclass(frozen=True, slots=True)
class Observation:
    question: str
    scope: str
    text: str
    gist: bytes
    decision: Decision | None
    neighbours: Sequence[Neighbour]
    audit: bool
    served: Entry | None
    asked_id: str
    policy: Policy


@dataclass(frozen=True, slots=True)
class Lesson:
    agreed: bool | None = None
    outdated: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class WrongRate:
    audits: int = 0
    wrong: int = 0
    rate: float | None = None
    low: float = 0.0
    high: float = 1.0
    enough: bool = False
    tightened: bool = False


class Learner:
    def __init__(self, store: Store, embedder: Embedder, judge: Judge | None, clock: Callable[[], float]) -> None:
        self._default = isinstance(embedder, OnnxEmbedder)

    def decide(
        self,
        question: str,
        scope: str,
        vector: Vector,
        neighbours: Sequence[Neighbour],
        policy: Policy,
        entails: Entails | None,
    ) -> Decision:
        if not neighbours:
            return Decision("no_neighbour")
        nearest = neighbours[0]
        if policy.threshold is None:
            similarity = nearest.similarity if self._default else None
            reason, detail = vouch(question, nearest.question, similarity, entails, policy.guard)
            return Decision(reason, nearest, detail)
        if nearest.similarity < policy.threshold:
            return Decision("dissimilar", nearest)
        if policy.guard and (found := conflict(question, nearest.question)):
            return Decision("guard", nearest, found.kind)
        if entails and min(entails(question, nearest.question), entails(nearest.question, question)) < 0.5:
            return Decision("verifier", nearest)
        return Decision("semantic", nearest)

    def note(self, decision: Decision, scope: str) -> None: ...

    def audits(self, decision: Decision | None) -> bool:
        return False

    def gist(self, question: str, text: str) -> bytes:
        return b""

    def observe(self, seen: Observation) -> Lesson:
        return Lesson()

    def feedback(self, signals: dict[str, Any], scope: str, right: bool) -> None: ...

    def sync(self) -> None: ...

    def report(self) -> WrongRate:
        return WrongRate()
