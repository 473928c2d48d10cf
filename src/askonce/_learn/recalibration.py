"""Moves a scope's risk up or down: a Bayesian estimate of one shift in log odds, on a grid.

Each fresh answer, verdict or report is a label for a prediction. Log likelihoods add up, so replicas can pool them in
any order.
"""

import numpy as np
from numpy.typing import NDArray

SHIFTS = np.linspace(-1, 6, 57)  # traffic can lower the odds to a third, and raise them until nothing is served

# Most sites are near the training logs, and a few are far riskier: a Gaussian with a heavy right tail.
_PRIOR = np.log(np.exp(-0.5 * (SHIFTS / 0.4) ** 2) + 0.01 * (SHIFTS > 0) * np.exp(-SHIFTS / 2))


def log_likelihood(log_odds: float, wrong: float) -> NDArray[np.float64]:
    """For each shift. `log_odds` is the shipped model's, and `wrong` a soft label from 0 to 1."""
    shifted = log_odds + SHIFTS
    likelihood: NDArray[np.float64] = wrong * shifted - np.logaddexp(0, shifted)
    return likelihood


def noisy_log_likelihood(log_odds: float, if_wrong: float, if_right: float) -> NDArray[np.float64]:
    """The same for a verdict that a wrong hit gets with one chance, and a right hit with another."""
    wrong = 1 / (1 + np.exp(-log_odds - SHIFTS))
    likelihood: NDArray[np.float64] = np.log(wrong * if_wrong + (1 - wrong) * if_right)
    return likelihood


def posterior_shift(likelihood: NDArray[np.float64]) -> float:
    """The posterior mean, measured from the prior's, so that no evidence is no shift."""
    return _mean(likelihood + _PRIOR) - _mean(_PRIOR)


def _mean(log_density: NDArray[np.float64]) -> float:
    weights = np.exp(log_density - log_density.max())
    return float(weights @ SHIFTS / weights.sum())
