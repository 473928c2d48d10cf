"""The dashboard in Chromium, and the command that serves it."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from askonce._dashboard import entries
from tests.support.proxy import Proxy, running_proxy

HOSTILE = "<script>alert(1)</script><img src=x onerror=alert(2)> \"'&amp;"
TOKEN = "a-token-of-sixteen"
VIEWS = ("overview", "review", "review&list=riskiest", "entries", "diagnosis")


@contextmanager
def command(site, *arguments):
    site.cache._engine.flush()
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
    page.goto(f"{site.serve().url}/dashboard?view=entries")
    with page.expect_navigation():
        page.get_by_label("Tenant").select_option("acme")
    page.get_by_role("searchbox").fill("CHARGE")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("#found")).to_have_text("1 entry")
    follow(page.get_by_role("link", name="fees & rates").first)
    for choice, left in (("Cancel", 4), ("Delete", 3)):
        page.get_by_role("button", name="Purge this tag").click()
        page.get_by_role("dialog").get_by_role("button", name=choice).click()
        expect(page.locator("#found")).to_have_text("1 entry" if left == 4 else "0 entries")
        assert cache.stats().entries == left
    expect(page.get_by_role("status")).to_have_text("Deleted 1 entry.")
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
    page.goto(f"{url}/dashboard?view=entries")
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
        follow(page.get_by_role("link", name="Entries"))
        page.get_by_role("button", name="Delete").first.click()
        page.get_by_role("dialog").get_by_role("button", name="Delete").click()
        expect(page.locator("#found")).to_have_text("0 entries")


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


def test_search_goes_through_a_large_cache_in_slices(site, monkeypatch):
    monkeypatch.setattr(entries, "SCANNED", 4)
    site.open(max_wrong=0)
    for number in range(10):
        site.ask(f"topic {number}")
    server, link, shown = site.serve(), "?view=entries", 0
    while link:
        page = server.request("GET", f"/dashboard{link}").body.decode()
        shown += page.count("About topic")
        link = "search the next" in page and page.split('">search the next')[0].rpartition('"')[2].replace("&amp;", "&")
    assert shown == 10
