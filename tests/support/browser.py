"""A real Chromium. In a conftest.py: `from tests.support.browser import chromium, page  # noqa: F401`."""

import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.servers import unavailable

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 60_000  # milliseconds


@contextmanager
def launch():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        unavailable("install Chromium and put it on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture(scope="module")  # not the session: while Playwright runs, this thread cannot call asyncio.run
def chromium():
    with launch() as browser:
        yield browser


@pytest.fixture
def page(chromium):
    """Fails its test if a script throws, an alert opens, the content policy is broken or a request leaves loopback."""
    faults = []

    def confine(route):
        url = urlsplit(route.request.url)
        if url.scheme == "file" or url.hostname == "127.0.0.1":
            route.continue_()
        else:
            faults.append(f"request for {route.request.url}")
            route.abort()

    def alerted(dialog):
        faults.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    context = chromium.new_context(viewport={"width": 1280, "height": 900})
    context.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    context.route("**/*", confine)
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("dialog", alerted)
    yield page
    context.close()
    assert faults == []
