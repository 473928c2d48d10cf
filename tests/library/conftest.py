import pytest

import askonce
from tests.support.fakes import Clock, Model, ScriptedEmbedder


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def model():
    return Model()


@pytest.fixture
def embedder():
    return ScriptedEmbedder()


@pytest.fixture
def real(clock):
    """Opens caches with the real models, and closes them afterwards."""
    caches = []

    def open_cache(store="memory://", kind=askonce.Cache, **settings):
        caches.append(kind(store, **{"screen": False, "deadline": 30, "clock": clock} | settings))
        return caches[-1]

    yield open_cache
    for cache in caches:
        cache._engine.close()


@pytest.fixture
def plain(real, embedder):
    """Opens plain threshold caches over the scripted embedder."""
    fixed = {"embedder": embedder, "threshold": 0.9, "guard": False, "verifier": False}
    return lambda store="memory://", **settings: real(store, **fixed | settings)
