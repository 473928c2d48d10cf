import pytest

import askonce
from tests.support.fakes import Clock
from tests.support.judge_service import ANSWER, REWORDINGS, STORED, JudgeService
from tests.support.loopback import point_clients_at


@pytest.fixture
def service(monkeypatch):
    with JudgeService() as service:
        point_clients_at(service.url, monkeypatch)
        yield service


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def judged(service, clock, monkeypatch):
    """Opens caches with the real models and a judge that has taken its quiz."""
    monkeypatch.setattr("askonce._engine.second_opinion.SERVICE_SECONDS", 60)
    monkeypatch.setattr("askonce._process.forks.PATIENCE_SECONDS", 60)
    caches = []

    def open_cache(store="memory://", kind=askonce.Cache, **settings):
        usual = {"judge": service.spec, "judge_deadline": 30, "deadline": 30, "screen": False, "clock": clock}
        caches.append(kind(store, **usual | settings))
        return caches[-1]

    yield open_cache
    service.open.set()
    for cache in caches:
        cache._engine.close()


@pytest.fixture(scope="session")
def rewordings():
    """Of STORED, sorted by what the shipped model makes of them, so that the tests outlive its retraining."""
    with askonce.Cache("memory://", deadline=30, screen=False) as cache:
        cache.ask(STORED, lambda _: ANSWER)
        found = {question: cache.explain(question) for question in REWORDINGS}
    hits = [question for question, each in found.items() if each.hit]
    return hits, [question for question, each in found.items() if each.reason == "risky" and each.risk < 0.12]


@pytest.fixture
def safe(rewordings):
    return rewordings[0][0]


@pytest.fixture
def borderline(rewordings):
    return rewordings[1][0]
