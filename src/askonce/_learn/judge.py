"""The built-in judge: with the fresh answer in hand, how likely it is that a stored one would have been wrong."""

from collections.abc import Callable

from askonce._decide.budget import chance
from askonce._decide.comparison import compare
from askonce._decide.fingerprint import Fingerprint
from askonce._decide.network import RiskModel
from askonce._decide.outcome import Assessment

Judge = Callable[[str, str, str], bool | None]
"""Given a question, its fresh answer and a stored one, says whether they agree. None leaves it to the built-in."""


def hindsight(model: RiskModel, assessment: Assessment, fresh: Fingerprint, other: float = 0) -> float:
    """The chance that the candidate was wrong. `other` is further evidence, in log odds."""
    around = assessment.around.stored
    comparison = compare(fresh, around[assessment.place], around)
    return chance(assessment.wrong + other + float(model.after([assessment.wrong, *comparison.values()])[0]))
