"""These tests run in the frameworks' own environment, which `.ci/frameworks` makes. It has no askonce in it."""

import asyncio
import importlib
import os
import re
import subprocess
import sys
import urllib.request
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from tests.frameworks.shop import Model
from tests.support.providers import running_provider
from tests.support.waiting import until

EXAMPLES = Path(__file__).parents[2] / "examples" / "frameworks"
QUIET = {
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
}


@pytest.fixture(scope="package")
def command():
    return os.environ.get("ASKONCE_TEST_COMMAND") or pytest.skip("needs the frameworks: run .ci/frameworks")


@pytest.fixture(scope="package")
def provider(command):
    with running_provider() as provider:
        yield provider


@pytest.fixture(scope="class")
def proxy(command, provider, tmp_path_factory):
    """The real command. Only its deadline is raised, so that a busy machine makes no misses.

    Each class of tests has its own and stays within 20 hits, after which audits would begin.
    """
    folder = tmp_path_factory.mktemp("proxy")
    log = folder / "log"
    arguments = ["serve", "--openai", f"{provider.url}/v1", "--port", "0", "--store", "cache.db", "--deadline", "30"]
    with log.open("w") as out, subprocess.Popen([command, *arguments], cwd=folder, stdout=out, stderr=out) as process:
        try:
            until(lambda: "listening on" in log.read_text() or process.poll() is not None, seconds=150)
            assert process.poll() is None, log.read_text()
            url = re.search(r"listening on (\S+)", log.read_text())[1]
            until(lambda: _is_ready(url), seconds=150)
            yield url
        finally:
            process.terminate()


def _is_ready(url):
    with suppress(OSError), urllib.request.urlopen(f"{url}/healthz"):
        return True


@pytest.fixture(scope="package")
def loopback_only(command):
    """Stops any download or telemetry before it is sent, and fails even if the framework hides the error."""
    refused = []

    def check(event, arguments):
        if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
            refused.append(arguments[0])
            raise PermissionError(f"{arguments[0]} is not loopback")

    sys.addaudithook(check)
    yield
    assert not refused


@pytest.fixture
def model(provider):
    provider.next = Model()
    return provider.next


@pytest.fixture(scope="package")
def run():
    with asyncio.Runner() as runner:  # one loop, since the frameworks keep their connections
        yield runner.run


@pytest.fixture
def app(request, loopback_only, proxy, model, run, monkeypatch):
    """A function of an example, named as "module.function". Its key is new, so it starts with no stored answers."""
    settings = {"OPENAI_BASE_URL": f"{proxy}/v1", "OPENAI_API_BASE": f"{proxy}/v1", "OPENAI_API_KEY": uuid.uuid4().hex}
    for name, value in (QUIET | settings).items():
        monkeypatch.setenv(name, value)
    monkeypatch.syspath_prepend(EXAMPLES)
    module, name = request.param.split(".")
    function = getattr(importlib.import_module(f"{module}_app"), name)
    return lambda *arguments: run(function(*arguments))
