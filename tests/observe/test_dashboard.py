"""The dashboard in Chromium, and the command that serves it."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.internals import flush
from tests.support.proxy import Proxy, running_proxy

HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(2)> \"'&amp;"
TOKEN = "a-token-of-sixteen"
VIEWS = ("overview", "review", "review&list=riskiest", "answers", "diagnosis")


@contextmanager
def command(site, *arguments):
    flush(site.cache)
    line = [sys.executable, "-m", "askonce", "dashboard", "--store", site.store, "--port", "0", "--json", *arguments]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = "".join(iter(process.stdout.readline, "}\n"))
            yield Proxy(json.loads(printed + "}")["url"].removesuffix("/dashboard"))
        finally:
            process.terminate()
    assert process.returncode == 0


def follow(link):
    """Returns once the next page has run its script, without which its buttons and keys do nothing."""
    with link.page.expect_navigation():
        link.click()


@pytest.mark.server
def test_review_by_keyboard(site, page):
    cache = site.open()
    for asked, similarity in (("how can i pay", 0.97), ("how do i play", 0.91), ("ways to pay", 0.94)):
        site.reword("how do i pay", asked, similarity, answer="Pay by card.")
    page.goto(f"{site.serve().url}/dashboard")
    follow(page.get_by_role("link", name="Review", exact=True))
    expect(page.locator(".hit:focus")).to_contain_text("how do i play")
    expect(page.locator(".hit:focus")).to_contain_text("Pay by card.")
    for key in "ww":
        page.keyboard.press(key)
    expect(page.locator("#progress")).to_have_text("2 of 3 marked")
    assert cache.stats().reviewed.checked == 0
    for key in "krr":  # back, to correct a slip
        page.keyboard.press(key)
    expect(page.locator("#next")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#reviewed")).to_contain_text("3 reviews 1 wrong")
    assert (site.ask("how do i play").reason, site.ask("how can i pay").hit) == ("reported", True)
    assert site.ask("ways to pay").hit
    with page.expect_download() as download:
        page.get_by_role("link", name="Export reviewed hits").click()
    pairs = map(json.loads, download.value.path().read_text().splitlines())
    assert [pair["b"] for pair in pairs if not pair["same"]] == ["how do i play"]


@pytest.mark.server
def test_search_and_purge_a_tag_for_one_tenant(site, page):
    cache = site.open()
    for tenant in ("acme", "zenith"):
        site.ask("what is a fee", "A charge.", tags=["fees & rates"], tenant=tenant)
        site.ask("what is a card", "A way to pay.", tags=["cards"], tenant=tenant)
    page.goto(f"{site.serve().url}/dashboard?view=answers")
    with page.expect_navigation():
        page.get_by_label("Tenant").select_option("acme")
    page.get_by_role("searchbox").fill("CHARGE")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("#found")).to_contain_text("1 answer")
    follow(page.get_by_role("link", name="fees & rates").first)
    for choice, left in (("Cancel", 4), ("Delete", 3)):
        page.get_by_role("button", name="Purge this tag").click()
        page.get_by_role("dialog").get_by_role("button", name=choice).click()
        expect(page.locator("#found")).to_contain_text("1 answer" if left == 4 else "0 answers")
        assert cache.stats().entries == left
    expect(page.get_by_role("status")).to_have_text("Deleted 1 wording.")
    assert [site.ask("what is a fee", tenant=tenant).hit for tenant in ("acme", "zenith")] == [False, True]


@pytest.mark.server
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_hostile_text_stays_text_and_every_page_fits(site, page, scheme, width):
    site.open()
    labels = {"tenant": HOSTILE, "model": HOSTILE, "tags": [HOSTILE]}
    assert site.reword(f"what is {HOSTILE}", f"define {HOSTILE}", answer=HOSTILE + "x" * 500, **labels).hit
    url = site.serve().url
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    for view in VIEWS:
        page.goto(f"{url}/dashboard?view={view}")
        assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if view != "diagnosis":
            expect(page.locator("main")).to_contain_text("<script>alert(1)</script>")
    page.goto(f"{url}/dashboard?view=answers")
    follow(page.locator(".tags .tag"))
    page.get_by_role("button", name="Purge this tag").click()
    expect(page.get_by_role("dialog")).to_contain_text(HOSTILE)


@pytest.mark.server
def test_the_command_serves_a_browser_that_has_the_token(site, page):
    site.open(max_wrong=0)
    site.ask("what is a fee")
    with command(site, "--admin-token", TOKEN) as server:
        for path in ("/dashboard", "/dashboard/pairs.jsonl", "/metrics"):
            assert server.request("GET", path).status == 401
        assert server.request("POST", "/dashboard/purge?tag=x").status == 401
        page.goto(server.url.replace("//", f"//anyone:{TOKEN}@"))
        expect(page.locator("#hit-rate")).to_contain_text("0 of 1 requests")
        expect(page.locator("#wrong")).to_contain_text("Budget 0%")
        follow(page.get_by_role("link", name="Answers"))
        page.get_by_role("button", name="Delete").first.click()
        page.get_by_role("dialog").get_by_role("button", name="Delete").click()
        expect(page.locator("#found")).to_contain_text("0 answers")


def test_the_command_refuses_to_listen_beyond_loopback_without_a_token(site):
    result = site.run("dashboard", "--host", "0.0.0.0")
    assert (result.exit_code, "needs admin_token" in result.output) == (2, True)


def test_the_proxy_protects_the_dashboard(site):
    site.open(max_wrong=0)
    with running_proxy(openai=site.serve().url, max_wrong=0, screen=False) as proxy:
        for view in VIEWS:  # of an empty cache
            assert proxy.request("GET", f"/dashboard?view={view}").status == 200
        assert proxy.request("GET", "/metrics").status == 200
        assert proxy.request("POST", "/dashboard/purge?tag=x", headers={"origin": "http://other.test"}).status == 403


def listed(server, query=""):
    return re.findall(
        r'class="text answer"[^>]*>([^<]*)<', server.request("GET", f"/dashboard?view=answers&{query}").body.decode()
    )


def test_search_finds_what_was_typed_and_nothing_hidden(site):
    site.open(max_wrong=0)
    site.ask("What's the Return window?", "You have 14 days to decide.")
    hit = site.ask("Is shipping slow?", "It takes 4 days or so.")
    site.ask("Who are you", "A helpful assistant. " * 100 + "The end.")
    server = site.serve()
    for text, found in (
        ("What\u2019s the return window?", ["You have 14 days to decide."]),
        ("4", ["It takes 4 days or so."]),
        ('"days to"', ["You have 14 days to decide."]),
        (hit.id, ["It takes 4 days or so."]),
        (hit.id[:6], []),
        ("the end", ["A helpful assistant. " * 100 + "The end."]),
    ):
        assert listed(server, urlencode({"q": text})) == found
    assert b"the Return window?" in server.request("GET", "/dashboard?view=answers").body


def test_pages_hold_every_answer_once_with_the_most_used_first(site):
    site.open(max_wrong=0)
    for number in range(30):
        for _ in range(number + 1):
            site.ask(f"topic {number}")
    server = site.serve()
    first, second = (listed(server, f"page={page}") for page in (1, 2))
    assert second
    assert first + second == [f"About topic {number}." for number in reversed(range(30))]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("delete", "needs a search"),
        ("delete?q=+", "needs a search"),
        ("delete?q=fee&tennant=acme", "no such field"),
        ("delete?q=fee&before=0", "reload"),
        ("correct?q=late&ttl=soon", "must be a number"),
        ("correct?q=late", "blank"),
    ],
)
def test_a_bad_action_on_answers_changes_nothing(site, path, cause):
    site.open(max_wrong=0)
    site.ask("what is a fee"), site.ask("what is a late fee")
    server = site.serve()
    response = server.request("POST", f"/dashboard/{path}")
    assert (response.status, cause in response.json()["error"]) == (400, True)
    assert sorted(listed(server)) == ["About what is a fee.", "About what is a late fee."]


def test_an_action_on_over_2000_wordings_is_refused(site):
    site.store = "memory://"
    cache = site.open(max_wrong=0)
    for number in range(2_001):
        cache.ask(f"what is fee {number}", lambda _: "A fee is a charge.")
    response = site.serve().request("POST", "/dashboard/delete?q=fee")
    assert (response.status, "narrow the search" in response.json()["error"]) == (400, True)
    assert cache.stats().entries == 2_001


@pytest.mark.server
def test_correct_an_answer_then_everything_found_then_delete_on_a_phone(any_site, page):
    site, old, new = any_site, "Returns are accepted for 30 days.", "Returns are accepted for 60 days.\nKeep the <box>."
    operator, _ = site.open(), site.open()
    questions = ("How long can I return things?", "What is the return window?", "Can I send it back?")
    for question, answer in zip(questions, (old, old, "Yes, within 30 days of delivery."), strict=True):
        site.ask(question, answer)
    site.ask(questions[0]), site.ask(questions[1]), site.ask("What is a fee?")
    site.cache.stats()
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{site.serve(operator).url}/dashboard?view=answers")
    card, dialog = page.locator(".stored").first, page.get_by_role("dialog")
    for text in (*questions[:2], "2 hits", "$0.40 saved"):
        expect(card).to_contain_text(text)

    card.get_by_role("button", name="Correct").click()
    expect(dialog.get_by_label("Correct answer")).to_have_value(old)
    dialog.get_by_label("Correct answer").fill(" ")
    dialog.get_by_role("button", name="Save correction").click()
    expect(dialog.get_by_role("alert")).to_contain_text("blank")
    dialog.get_by_label("Correct answer").fill(new)
    dialog.get_by_label("Keep it").select_option(label="for a week")
    follow(dialog.get_by_role("button", name="Save correction"))
    expect(card).to_contain_text("expires in 7 d")
    assert [site.ask(question).answer == new for question in questions] == [True, True, False]

    page.get_by_role("searchbox").fill("days")
    follow(page.get_by_role("button", name="Search"))
    page.get_by_role("button", name="Correct all found").click()
    expect(dialog).to_contain_text("2 answers found (3 wordings")
    dialog.get_by_label("Correct answer").fill(new)
    follow(dialog.get_by_role("button", name="Save correction"))
    expect(page.locator("#found")).to_have_text("1 answer 3 wordings")
    assert site.ask(questions[2]).answer == new

    card.get_by_role("button", name="Delete").click()
    follow(dialog.get_by_role("button", name="Delete"))
    assert [site.ask(question).hit for question in (*questions, "What is a fee?")] == [False, False, False, True]
    for view in VIEWS:
        assert page.goto(f"{page.url.partition('?')[0]}?view={view}").status == 200
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.server
def test_the_tenant_shown_is_the_tenant_chosen(site, page):
    site.open()
    for tenant in ("acme", "zenith"):
        assert site.reword(f"{tenant} refunds", f"{tenant} repayments", tenant=tenant).hit
    page.goto(f"{site.serve().url}/dashboard?view=answers")
    for tenant in ("acme", "zenith"):
        with page.expect_navigation():
            page.get_by_label("Tenant").select_option(tenant)
    page.go_back()
    expect(page.locator(".stored")).to_contain_text("acme refunds")
    expect(page.get_by_label("Tenant")).to_have_value("acme")
    follow(page.get_by_role("link", name="Review", exact=True))
    expect(page.locator(".hit")).to_have_count(1)
    expect(page.locator(".hit")).to_contain_text("acme repayments")


@pytest.mark.server
def test_a_key_marks_the_card_in_view_and_a_wrong_answer_is_deleted(site, page):
    cache = site.open()
    for number in range(15):
        site.reword(f"topic {number}", f"subject {number}")
    page.goto(f"{site.serve().url}/dashboard?view=review")
    page.evaluate("scrollTo(0, 1200)")
    page.keyboard.press("a")
    marked = page.locator(".hit[data-verdict=answer]")
    expect(marked).to_be_in_viewport()
    assert (cache.stats().entries, cache.stats().reported_wrong) == (14, 0)
    page.reload()
    expect(marked).to_contain_text("no longer stored")


def test_an_empty_dashboard_says_how_to_send_a_request(site):
    site.open(max_wrong=0)
    standalone = site.serve()
    assert b"cache.ask(" in standalone.request("GET", "/dashboard").body
    with running_proxy(openai=standalone.url, max_wrong=0, screen=False) as proxy:
        assert f"curl -i {proxy.url}/v1/chat/completions" in proxy.request("GET", "/dashboard").body.decode()
