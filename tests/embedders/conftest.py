import os

import pytest

import askonce
from tests.support.embedding_service import EmbeddingService


@pytest.fixture
def service(monkeypatch):
    """Every default address leads here too, and every credential is a dummy."""
    service = EmbeddingService()
    for name in [name for name in os.environ if name.startswith(("AWS_", "OPENAI_", "ASKONCE_EMBEDDER"))]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_ACCESS_KEY_ID": "dummy-access-key",
        "AWS_SECRET_ACCESS_KEY": "dummy-secret-key",
        "AWS_DEFAULT_REGION": "eu-west-1",
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": service.url,
        "OPENAI_BASE_URL": f"{service.url}/v1",
        "OPENAI_API_KEY": "dummy-openai-key",
    }.items():
        monkeypatch.setenv(name, value)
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
