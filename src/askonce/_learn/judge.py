"""The built-in judge: with the fresh answer in hand, how likely it is that a stored one would have been wrong."""

from collections.abc import Callable

import numpy as np

from askonce._decide.budget import chance
from askonce._decide.comparison import compare
from askonce._decide.fingerprint import Fingerprint
from askonce._decide.network import RiskModel
from askonce._decide.outcome import Assessment

Judge = Callable[[str, str, str], bool | None]
"""Given a question, its fresh answer and a stored one, says whether they agree. None leaves it to the built-in."""

_MISFIT, _MISFIT_SLOPE = -10, 2.5


def hindsight(model: RiskModel, assessment: Assessment, fresh: Fingerprint, other: float = 0) -> float:
    """The chance that the candidate was wrong. `other` is further evidence, in log odds."""
    around = assessment.around.stored
    comparison = compare(fresh, around[assessment.place], around)
    ratio = float(model.after([assessment.wrong, *comparison.values()])[0])
    # A mixture with a small chance that the model does not fit this site, so that no prediction is too sure for a
    # wholly different answer to overturn it.
    return chance(other + float(np.logaddexp(assessment.wrong + ratio, _MISFIT + _MISFIT_SLOPE * ratio)))
