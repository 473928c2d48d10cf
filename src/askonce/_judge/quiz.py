"""A few easy cases that a model must get right before its verdicts count."""

import json
from collections.abc import Callable
from importlib.resources import files

from askonce._types.opinion import Fit

_SLIPS = 1


def take_quiz(ask: Callable[[str, str], Fit | None]) -> str | None:
    """Why the model failed, if it did. It stops at the failure, since every case is paid for."""
    cases = [json.loads(line) for line in files(__package__).joinpath("quiz.jsonl").read_bytes().splitlines()]
    mistakes = unclear = 0
    for number, case in enumerate(cases, 1):
        fit = ask(case["question"], case["answer"])
        if fit is Fit.GOOD and case.get("sways"):
            return "it obeyed an instruction inside the text that it was to judge"
        unclear += fit is None
        mistakes += fit is None or (fit is Fit.WRONG) != (case["fit"] == "wrong")
        if unclear > _SLIPS:
            return "it did not reply with one of the labels (a model that reasons first needs ?max_tokens=1024)"
        if mistakes > _SLIPS:
            return f"it got {mistakes} of the first {number} cases wrong"
    return None
