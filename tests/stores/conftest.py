"""Runs a test on every store. Each test has a namespace of its own."""

import uuid

import pytest

from askonce._stores import make_store
from askonce._types.records import Filter
from tests.support.databases import server_url

SERVERS = ["postgres", "pgbouncer", "redis", "redis_cluster", "redis_tls", "redis_ft", "opensearch"]


@pytest.fixture(params=["memory", "file", *(pytest.param(name, marks=pytest.mark.server) for name in SERVERS)])
def url(request, tmp_path):
    if request.param == "memory":
        return "memory://"
    if request.param == "file":
        return str(tmp_path / "cache.db")
    return server_url(request.config, request.param)


@pytest.fixture
def connect(url):
    """Opens the test's namespace, or a second one, as another replica would."""
    prefix = f"t{uuid.uuid4().hex[:12]}"
    opened = []

    def connect(suffix=""):
        store = make_store(url, prefix + suffix)
        store.open()
        opened.append(store)
        return store

    yield connect
    for store in opened:
        store.invalidate(Filter())
        store.close()


@pytest.fixture
def store(connect):
    return connect()


@pytest.fixture
def replica(url, store, connect):
    """Another view of `store`. One in memory is private, so is its own replica."""
    return store if url == "memory://" else connect()
