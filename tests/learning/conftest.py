import pytest

import askonce
from tests.learning.world import BagEmbedder
from tests.support.fakes import Clock


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def real(clock):
    """Opens caches with the real models, and closes them afterwards."""

    def ticking():
        clock.advance(0.001)
        return clock()

    caches = []

    def open_cache(store="memory://", **settings):
        caches.append(askonce.Cache(store, **{"screen": False, "deadline": 30, "clock": ticking} | settings))
        return caches[-1]

    yield open_cache
    for cache in caches:
        cache.close()


@pytest.fixture
def bag(real):
    """Opens caches for made-up words, which only the learned rule can serve."""
    fixed = {"guard": False, "verifier": False, "max_wrong": 0.02}
    return lambda store="memory://", **settings: real(store, **{"embedder": BagEmbedder()} | fixed | settings)
