import uuid

import pytest

from tests.observe.site import Site
from tests.support.databases import server_url


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # away from any askonce.toml
    with Site(str(tmp_path / "cache.db")) as site:
        yield site


@pytest.fixture(params=["sqlite", *(pytest.param(name, marks=pytest.mark.server) for name in ("postgres", "redis"))])
def any_site(request, site):
    if request.param != "sqlite":
        site.store, site.namespace = server_url(request.config, request.param), uuid.uuid4().hex
    return site
