import pytest

import askonce
from tests.support.embedding_service import EmbeddingService
from tests.support.loopback import point_clients_at


@pytest.fixture
def service(monkeypatch):
    service = EmbeddingService()
    point_clients_at(service.url, monkeypatch)
    yield service
    service.stop()


@pytest.fixture
def cache(monkeypatch):
    """Opens plain threshold caches, in which only the embedder decides."""
    monkeypatch.setattr("askonce._engine.models.SERVICE_SECONDS", 60)
    caches = []

    def open_cache(embedder, store="memory://", **settings):
        plain = {"threshold": 0.8, "guard": False, "verifier": False, "deadline": 30}
        caches.append(askonce.Cache(store, embedder=embedder, **plain | settings))
        return caches[-1]

    yield open_cache
    for opened in caches:
        opened.close()
