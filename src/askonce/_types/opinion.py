"""What a model judge says of an answer, as a reply to a question."""

import math
from enum import Enum
from typing import NamedTuple


class Fit(Enum):
    GOOD = "good"
    OFF = "off"
    WRONG = "wrong"


class Opinion(NamedTuple):
    """A verdict, with the chance of getting it for a wrong answer and for a right one."""

    fit: Fit
    if_wrong: float
    if_right: float
    weight: float  # as a share of one sure label

    @property
    def log_ratio(self) -> float:
        """What it adds to the log odds of a wrong hit, by Bayes' rule."""
        return math.log(self.if_wrong / self.if_right)
