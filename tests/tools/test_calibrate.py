from hypothesis import given
from hypothesis import strategies as st

from askonce._files.pairs import Pair
from askonce._tools.calibration import Scored, calibrate, pairs_needed

PAIRS = [
    {"a": "How do I reset my password?", "b": "How can I reset my password?", "same": True},
    {"a": "What is your refund policy?", "b": "Suggest a soup for winter", "same": False},
    {"a": "Convert 100 USD to EUR", "b": "Convert 100 EUR to USD", "same": False},
]


def sweep(should_hit, should_miss, tolerance=0.01):
    scores = [(True, at) for at in should_hit] + [(False, at) for at in should_miss]
    scored = [Scored(Pair(1, "a", "b", same), at, False, True, False) for same, at in scores]
    return calibrate("any", scored, None, tolerance).cosine


def test_recommends_the_strictest_threshold_that_serves_the_most():
    found = sweep([0.9, 0.82, 0.6], [0.7] * 299)
    assert (found.verdict, found.recommended.threshold, found.recommended.wrong) == ("recommended", 0.82, 0)


def test_says_when_there_are_too_few_pairs():
    assert pairs_needed(0.01) == 299
    assert sweep([0.9], [0.7] * 298).verdict == "too_few_pairs"


def test_says_when_no_threshold_can_work():
    assert sweep([0.8] * 300, [0.95] * 300).verdict == "no_threshold"


@given(*[st.lists(st.floats(0, 1), min_size=1, max_size=40)] * 2, st.floats(0.05, 0.5))
def test_a_recommendation_is_within_the_tolerance_on_the_pairs_themselves(should_hit, should_miss, tolerance):
    found = sweep(should_hit, should_miss, tolerance)
    assert (found.recommended is None) == (found.verdict != "recommended")
    if found.recommended:
        assert sum(at >= found.recommended.threshold for at in should_miss) < tolerance * len(should_miss)


def test_shows_the_pipeline_beside_plain_cosine(run, write, folder):
    (result,) = run("calibrate", write("pairs.csv", PAIRS), "--json")["embedders"]
    served = {name: result[name]["curve"][110] for name in ("cosine", "checked")}
    assert served["cosine"]["threshold"] == 0.85
    assert (served["cosine"]["wrong"], served["checked"]["wrong"]) == (0.5, 0)
    assert (result["configured"]["hits"], result["configured"]["wrong"]) == (1, 0)
    assert "Too few pairs" in (folder / "askonce-calibrate.html").read_text()


def test_can_fail_a_ci_job(run, write):
    command = ("calibrate", write("pairs.jsonl", PAIRS), "--no-report")
    run(*command, "--check", "--min-hits", 1)
    plain = ("--threshold", 0.85, "--no-guard", "--no-verifier")
    assert "line 3 Convert 100 USD" in run(*command, *plain, "--check", status=1)
    assert "under --min-hits" in run(*command, "--max-wrong", 0, "--min-hits", 0.5, status=1)


def test_needs_pairs_of_both_kinds(run, write):
    assert "none has same=false" in run("calibrate", write("pairs.csv", PAIRS[:1]), status=1)
