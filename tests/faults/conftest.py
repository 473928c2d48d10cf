import pytest

from tests.faults.topics import answer, open_cache


@pytest.fixture(scope="session", autouse=True)
def _word_lists():
    """Loaded here once, and not again in each of hundreds of forked processes."""
    with open_cache("memory://") as cache:
        for question in ("about tea", "concerning tea", "about rice"):
            cache.ask(question, answer)
