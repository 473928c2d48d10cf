"""The arithmetic of the budget."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askonce._learn.record import Record, Totals

risks = st.lists(st.floats(1e-4, 0.5), max_size=200)
budgets = st.floats(0.001, 0.09)


@given(risks, budgets)
def test_the_mean_risk_of_what_is_served_fits_the_budget(risks, budget):
    record = Record()
    record.add_demand(risks)
    served = [risk for risk in risks if risk <= record.rule().limit(budget)]
    assert sum(served) <= budget * len(served)
    assert max(served, default=0) <= 5 * budget


@given(risks, budgets, budgets)
def test_a_stricter_budget_never_serves_more(risks, one, other):
    record = Record()
    record.add_demand(risks)
    assert record.rule().limit(min(one, other)) <= record.rule().limit(max(one, other))


@pytest.mark.parametrize(("wrong", "false_alarms", "tightened"), [(4, 0, False), (15, 0, True), (15, 30, False)])
def test_tightens_only_when_the_rate_is_surely_over_and_not_the_judges_doing(wrong, false_alarms, tightened):
    record = Record()
    for turn in range(300):
        record.add_audit(turn >= wrong, 0.01)
        record.repeats.add(turn >= false_alarms)
    assert (record.rule().limit(0.01) < Record().rule().limit(0.01)) == tightened


def test_scopes_too_small_for_a_record_overrule_the_prior_together():
    totals, before = Totals(), Totals().presumed()
    for agreed in np.arange(30) % 3 > 0:
        totals.add_audit(bool(agreed), presumed=True)
    assert before < 0.01 < 0.1 < totals.presumed()
