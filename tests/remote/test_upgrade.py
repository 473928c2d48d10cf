"""What the first release stored still opens. That release's own code, taken from git, writes it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from askonce._types.records import ALL_TIME, CountKey, Document, Event, Filter
from tests.remote.conftest import untouched
from tests.support.entries import NOW, digest, entry, near, same, unit

FIRST_RELEASE = "061c214"
WRITE = """
import sys
from askonce._stores import make_store
from askonce._stores.records import *
from tests.support.entries import *
store = make_store(*sys.argv[1:])
store.open()
store.invalidate(Filter(user="erased-long-ago"))
store.put(entry("a", unit(1, 0), tenant="acme", user="ann", tags=("t",), hits=2), store.epoch())
store.swap("rule", 0, b"learned")
store.add_counts({CountKey(ALL_TIME, "acme", "m", "hit.exact"): 2})
store.add_events([Event("r", NOW, "hit", "acme", "ann", {"a": 1})])
store.close()
"""


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    command = ["git", "archive", FIRST_RELEASE, "src", "tests/support"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, check=False)
    if archive.returncode:
        pytest.skip("needs a clone with its history")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)

    def write(url, namespace):
        options = {"cwd": folder, "env": {**os.environ, "PYTHONPATH": str(folder / "src")}, "text": True}
        return subprocess.run(
            [sys.executable, "-c", WRITE, url, namespace], capture_output=True, check=False, **options
        )

    return write


@pytest.fixture(
    params=["file", *(pytest.param(n, marks=pytest.mark.server) for n in ("postgres", "redis", "opensearch"))]
)
def url(request, tmp_path):
    if request.param == "file":
        yield str(tmp_path / "cache.db")
    else:
        with untouched(request.config, request.param) as url:
            yield url


def test_a_store_of_the_first_release_is_upgraded_whole(first_release, url, opened):
    written = first_release(url, opened.namespace)
    assert written.returncode == 0, written.stderr
    store = opened(url)
    assert same(store.get(digest("a"), NOW), entry("a", unit(1, 0), tenant="acme", user="ann", tags=("t",), hits=2))
    assert store.read("rule") == Document(1, b"learned")
    assert store.counts() == {CountKey(ALL_TIME, "acme", "m", "hit.exact"): 2}
    assert store.events(5) == [Event("r", NOW, "hit", "acme", "ann", {"a": 1})]
    assert not store.put(entry("b", user="erased-long-ago"), 0)
    assert store.put(entry("b", unit(0, 1), wording="B?"), store.epoch())
    assert (near(store, unit(1, 0)), store.get(digest("b"), NOW).wording) == (["a", "b"], "B?")
    assert store.invalidate(Filter(user="ann")) == 1
    assert "upgrade askonce" in first_release(url, opened.namespace).stderr
