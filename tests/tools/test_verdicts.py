"""What the replay and calibrate reports tell a reader to do."""

import pytest

from askonce._files.pairs import Pair
from askonce._tools.calibration import Scored, advice, calibrate

RESET = {"question": "How do I reset my password?", "answer": "Choose Forgot password on the sign-in page."}
REWORDED = RESET | {"question": "How can I reset my password?"}
QUICK = ("--no-report", "--budgets", "", "--json")
EXACT = (*QUICK, "--max-wrong", 0)
LOOSE = ("--threshold", 0.8, "--no-guard", "--no-verifier")


@pytest.mark.parametrize(
    ("rows", "expected", "said"),
    [
        ([RESET] * 3, "too_small", "3 requests"),
        ([RESET] * 200, "adopt", "saved 99.5% of tokens"),
        ([RESET | {"question": f"What is rule {number}?"} for number in range(200)], "does_not_pay", "saved 0%"),
        ([RESET | {"time": f"2026-03-{day:02}"} for day in range(1, 30, 2)], "obstructed", "had expired"),
        ([RESET | {"question": "Is card 4111 1111 1111 1111 valid?"}] * 9, "obstructed", "personal"),
        ([RESET | {"answer": "Sorry, I couldn't find that."}] * 9, "obstructed", "could not be stored"),
        ([RESET | {"system": f"Request {number}"} for number in range(9)], "obstructed", "another prompt"),
    ],
)
def test_replay_says_whether_to_adopt_and_why_not(run, write, rows, expected, said):
    verdict = run("replay", write("log.csv", rows), *EXACT)["verdict"]
    assert (verdict["advice"], said in verdict["reasons"]) == (expected, True)


@pytest.mark.parametrize(
    ("intent", "expected", "said"),
    [("reset", "trial", "between 0% and 9.7%"), ("other", "over_budget", "36 of 36")],
)
def test_no_wrong_hit_among_few_is_no_all_clear(run, write, intent, expected, said):
    rows = [RESET | {"intent": "reset"}] * 164 + [REWORDED | {"intent": intent}] * 36
    verdict = run("replay", write("log.csv", rows), *QUICK, *LOOSE)["verdict"]
    assert (verdict["advice"], said in verdict["reasons"]) == (expected, True)
    assert ("more checked hits" in verdict["reasons"]) == (expected == "trial")


def test_hits_without_an_intent_are_still_checked(run, write):
    found = run("replay", write("log.csv", [RESET | {"intent": "reset"}, REWORDED]), *QUICK, *LOOSE)
    assert (found["wrong_by"], found["checked"]) == ("both", 1)


def test_the_summary_uses_plain_words_and_says_how_it_was_run(run, write):
    write("log.csv", [RESET, RESET | {"answer": ""}, RESET])
    printed = run("replay", "log.csv", "--no-report", "--budgets", "", "--skip-bad-rows", "--no-screen")
    assert "1 of the log's rows could not be read" in printed
    assert "Safeguards were turned off: the screen" in printed
    assert "no_neighbour" not in printed


def scored(same, similarity, *, served, times=1, exact=False):
    return [Scored(Pair(1, "a", "b", same), similarity, exact, True, served)] * times


def test_settings_that_beat_every_threshold_are_kept():
    pairs = scored(True, 0.95, served=True) + scored(False, 0.8, served=False, times=300)
    better = calibrate("any", pairs + scored(True, 0.7, served=True), None, 0.01)
    assert advice(better, 300, 0.01)[0].startswith("Keep your settings")
    worse = calibrate("any", pairs + scored(True, 0.9, served=False) + scored(True, 0.7, served=False), None, 0.01)
    assert "use 0.9," in advice(worse, 300, 0.01)[0]
    assert [each.similarity for each in worse.held_back] == [0.7]


@pytest.mark.parametrize("same", [True, False])
def test_pairs_that_differ_only_in_case_rule_out_no_threshold(run, write, same):
    pairs = [
        {"a": RESET["question"], "b": RESET["question"].lower(), "same": same},
        {"a": "What is your refund policy?", "b": "What's your refund policy?", "same": True},
        {"a": "What is your refund policy?", "b": "Suggest a soup for winter", "same": False},
    ]
    printed = run("calibrate", write("pairs.csv", pairs), "--no-report")
    assert "differ only in case" in printed
    assert "No threshold can work" not in printed
    assert ("line 2 How do I reset" in printed) != same


# Labels that overlap their neighbours, text squeezed into a narrow column, and anything wider than the page.
UNREADABLE = """() => {
    const box = each => each.getBoundingClientRect(), all = selector => [...document.querySelectorAll(selector)];
    const labels = all('.chart svg text[dy="18"]');
    const overlap = (a, b) => a !== b && box(a).top === box(b).top
        && box(a).left <= box(b).left && box(b).left < box(a).right;
    return [
        ...labels.filter(a => labels.some(b => overlap(a, b))),
        ...all('.text').filter(each => box(each).width < 150),
        ...all('html, section').filter(each => each.scrollWidth > each.clientWidth + 1),
    ].map(each => each.textContent.trim().slice(0, 40));
}"""


@pytest.mark.server
def test_both_reports_are_readable_on_a_phone_and_in_print(run, write, folder, page):
    rows = [(REWORDED if number % 9 else RESET) | {"time": 1_800_000_000 + 200 * number} for number in range(300)]
    run("replay", write("log.csv", rows), "--budgets", "0", *LOOSE)
    pairs = [{"a": RESET["question"], "b": REWORDED["question"], "same": same} for same in (True, False)]
    run("calibrate", write("pairs.csv", pairs), *LOOSE)
    for report in ("askonce-replay.html", "askonce-calibrate.html"):
        page.goto((folder / report).as_uri())
        for media, width in (("screen", 390), ("print", 700)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(UNREADABLE) == []
        assert page.locator(".key").first.evaluate("each => getComputedStyle(each).printColorAdjust") == "exact"
