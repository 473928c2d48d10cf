import pytest

from tests.observe.site import Site


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # away from any askonce.toml
    with Site(str(tmp_path / "cache.db")) as site:
        yield site
