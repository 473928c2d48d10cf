"""The settings that one decision is made under."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Policy:
    max_wrong: float
    threshold: float | None = None
    guard: bool = True
    cross_language: bool = False
