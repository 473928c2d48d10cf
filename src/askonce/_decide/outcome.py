"""What a decision takes and what it yields."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from askonce._stores.records import Neighbour

NEIGHBOURS = 24

Entails = Callable[[str, str], float]
"""The verifier: the probability that the first question entails the second."""


@dataclass(frozen=True, slots=True)
class Policy:
    max_wrong: float
    threshold: float | None = None
    guard: bool = True
    cross_language: bool = False


@dataclass(frozen=True, slots=True)
class Decision:
    reason: str  # "semantic" serves the candidate; "no_neighbour", "dissimilar", "guard", "verifier", "risky" do not
    candidate: Neighbour | None = None
    detail: str | None = None  # from a small fixed set, never the user's text
    risk: float | None = None
    signals: dict[str, Any] | None = None  # named evidence, without text: `explain` shows it, feedback reuses it
    supporters: Sequence[Neighbour] = ()  # the candidate, and the neighbours whose answers agree with it

    @property
    def serves(self) -> bool:
        return self.reason == "semantic"
