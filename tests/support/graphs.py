"""Lets a test reach the embedded store's HNSW graphs with few entries."""

import threading

import pytest

from askonce._stores.embedded import index, scope_index


@pytest.fixture
def small_graphs(monkeypatch):
    monkeypatch.setattr(scope_index, "SCAN_LIMIT", 100)
    monkeypatch.setattr(index, "LOOKUP_WAIT", 30)


def settle():
    """Wait for the indexing that lookups have started."""
    for thread in threading.enumerate():
        if thread.name == "askonce-index":
            thread.join()


def graphs(path):
    return list(path.parent.glob(f"{path.name}-index/*.hnsw"))
