"""The sentences that open Overview, Diagnosis and `askonce stats`."""

from dataclasses import replace

import pytest

from askonce._learn.interval import binomial_interval
from askonce._metrics.review import Rate
from askonce._metrics.summary import Standing, summary


def test_a_few_verdicts_give_no_all_clear(site):
    cache = site.open(max_wrong=0.01)
    for number in range(5):
        hit = site.reword(f"topic {number}", f"subject {number}")
        (cache.report_wrong if number < 2 else cache.report_right)(hit.id)
    server = site.serve()
    pages = [server.request("GET", f"/dashboard?view={view}").body.decode() for view in ("overview", "diagnosis")]
    printed = " ".join(site.run("stats").output.split())
    assert printed.startswith("The cache has saved 50% of model spend ($1.00)")
    for text in (*pages, printed):
        assert "not known yet whether wrong hits are within the budget of 1%" in text
        assert "People have marked 2 of 5 hits as wrong" in text
        assert "notice teal" not in text


@pytest.mark.parametrize(
    ("wrong", "checked", "standing", "said"),
    [
        (0, 18, Standing.UNKNOWN, "0 of 18 random checks"),
        (1, 18, Standing.UNKNOWN, "more will tell, at this rate"),
        (10, 1000, Standing.UNKNOWN, "too near the budget"),
        (0, 400, Standing.WITHIN, "Keep it running"),
        (8, 40, Standing.OVER, "Review the riskiest"),
    ],
)
def test_the_verdict_follows_the_evidence(site, wrong, checked, standing, said):
    cache = site.open(max_wrong=0.01)
    site.reword("topic", "subject")
    found = summary(replace(cache.stats(), reviewed=Rate.of(wrong, checked)))
    assert (found.standing, said in str(found)) == (standing, True)
    if (wrong, standing) == (0, Standing.UNKNOWN):
        assert binomial_interval(0, found.checks_needed)[1] <= 0.01 < binomial_interval(0, found.checks_needed - 30)[1]
