"""What is learned from a judge that errs, on seeded verdicts."""

import random

import pytest

from askonce._decide.budget import chance
from askonce._judge.reliability import Reliability
from askonce._learn.recalibration import noisy_log_likelihood, posterior_shift
from askonce._types.opinion import Fit


@pytest.mark.parametrize("slips", [0, 0.1])
@pytest.mark.parametrize("shift", [0, 2])
def test_the_scope_s_shift_is_found_whether_or_not_the_judge_slips(slips, shift):
    rng, reliability, likelihood = random.Random(1), Reliability(), 0

    def verdict(wrong):
        return Fit.WRONG if wrong != (rng.random() < slips) else Fit.GOOD

    for _ in range(300):
        reliability = reliability.after(verdict(False))
    for _ in range(1_000):
        log_odds = rng.uniform(-6, -1)
        opinion = reliability.opinion(verdict(rng.random() < chance(log_odds + shift)))
        likelihood += noisy_log_likelihood(log_odds, opinion.if_wrong, opinion.if_right)
    assert posterior_shift(likelihood) == pytest.approx(shift, abs=0.5)


def test_a_judge_that_objects_to_half_of_all_fresh_answers_counts_for_nothing():
    opinion = Reliability(controls=200, wrong=110).opinion(Fit.GOOD)
    assert (opinion.log_ratio, opinion.weight) == (0, 0)
