import socket
from contextlib import ExitStack
from itertools import count
from urllib.parse import urlsplit

import pytest

from tests.support.fakes import Clock, ScriptedEmbedder
from tests.support.proxy import running_proxy
from tests.support.proxy_upstream import running_upstream

_callers = count()


@pytest.fixture(autouse=True)
def _patient_followers(monkeypatch):
    """Requests that wait for an identical miss must not give up just because the machine is busy."""
    monkeypatch.setattr("askonce._proxy.planning.PATIENCE", 60)


@pytest.fixture(scope="package")
def servers():
    with running_upstream() as openai, running_upstream() as anthropic:
        yield openai, anthropic


@pytest.fixture
def upstream(servers):
    servers[0].reset()
    return servers[0]


@pytest.fixture
def other_upstream(servers):
    servers[1].reset()
    return servers[1]


@pytest.fixture(scope="package")
def open_proxy(servers):
    """Starts a proxy whose embedder is scripted, and whose fixed threshold rules out audits."""

    def start(store="memory://", **settings):
        defaults = {
            "embedder": ScriptedEmbedder(),
            "verifier": False,
            "threshold": 0.9,
            "openai": f"{servers[0].url}/v1",
        }
        return running_proxy(store, **defaults | settings)

    return start


@pytest.fixture
def start(open_proxy):
    with ExitStack() as stack:
        yield lambda *store, **settings: stack.enter_context(open_proxy(*store, **settings))


@pytest.fixture(scope="package")
def shared(open_proxy, servers, tmp_path_factory):
    store = tmp_path_factory.mktemp("proxy") / "cache.db"
    with open_proxy(store, anthropic=servers[1].url, clock=Clock(), max_body_bytes=2**21) as proxy:
        proxy.store = store
        yield proxy


@pytest.fixture
def proxy(shared, upstream, other_upstream):
    """Shared by many tests. Each asks with a credential of its own, so it starts with an empty cache."""
    shared.credential = f"sk-caller-{next(_callers)}"
    yield shared
    shared.hang_up()


@pytest.fixture
def dial():
    """Opens a bare socket to a proxy and sends it some bytes."""
    with ExitStack() as stack:

        def connect(proxy, data=b""):
            caller = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(proxy.url).port), 60))
            caller.sendall(data)
            return caller

        yield connect
