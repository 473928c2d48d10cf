import pytest

import askonce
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
