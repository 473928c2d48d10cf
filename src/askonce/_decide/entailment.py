"""The verifier's reading of two questions, as inputs to the risk model."""

from collections.abc import Callable, Sequence
from math import exp

from askonce._match.question import Question
from askonce._match.vetoes import typos

Logits = tuple[float, float, float]
Verify = Callable[[str, str], Logits | None]
"""The verifier: for a premise and a hypothesis, the logits of contradiction, entailment and neutral."""

DIRECTIONS = 2
INPUTS = 5  # for each direction


def read_direction(verify: Verify, asked: Question, stored: Question, direction: int) -> Logits | None:
    """First whether the stored question entails the asked one, and then the reverse."""
    premise, hypothesis = (asked, stored) if direction else (stored, asked)
    return verify(_sentence(premise, hypothesis), _sentence(hypothesis, premise))


def _sentence(question: Question, other: Question) -> str:
    """The verifier takes a typo for another word, so it gets the spelling that was meant."""
    text = question.text
    for slip, meant in typos(question, other).items():
        text = text.replace(question.terms[slip].word, other.terms[meant].word)
    return f"{text}?"


def entailment_inputs(readings: Sequence[Logits]) -> list[float]:
    """A direction that was not read is all zeros. The model is trained that way too, so it can decide early."""
    inputs = []
    for contradiction, entailment, neutral in readings:
        against, apart = contradiction - entailment, neutral - entailment
        total = 1 + exp(against) + exp(apart)
        inputs += [1, min(max(against, -7), 5) / 5, min(max(apart, -5), 5) / 5, 0.5 - 1 / total, exp(against) / total]
    return inputs + [0.0] * (DIRECTIONS * INPUTS - len(inputs))
