"""Exact (Clopper-Pearson) confidence bounds on a rate."""

import math

import numpy as np


def binomial_interval(events: int, trials: int, confidence: float = 0.95) -> tuple[float, float]:
    """The two-sided interval. For a one-sided 95% bound, ask for 90% and take one end."""
    tail = (1 - confidence) / 2
    return 1 - _upper(trials - events, trials, tail), _upper(events, trials, tail)


def _upper(events: int, trials: int, tail: float) -> float:
    """The rate at which seeing at most `events` has probability `tail`."""
    if events >= trials:
        return 1.0
    # Terms more than a few standard deviations below `events` add nothing.
    counts = np.arange(max(0, events - 10 * math.isqrt(events) - 10), events + 1)
    ways = np.array([math.lgamma(trials + 1) - math.lgamma(k + 1) - math.lgamma(trials - k + 1) for k in counts])
    low, high = events / trials, 1.0
    for _ in range(40):
        rate = (low + high) / 2
        chance = np.exp(ways + counts * math.log(rate) + (trials - counts) * math.log1p(-rate)).sum()
        low, high = (rate, high) if chance > tail else (low, rate)
    return high
