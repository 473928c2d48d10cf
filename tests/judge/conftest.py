import os

import pytest

import askonce
from tests.support.fakes import Clock
from tests.support.judge_service import ANSWER, REWORDINGS, STORED, JudgeService


@pytest.fixture
def service(monkeypatch):
    """Every default address leads here too, and every credential is a dummy."""
    with JudgeService() as service:
        for name in [name for name in os.environ if name.startswith(("AWS_", "OPENAI_", "ANTHROPIC_", "ASKONCE_J"))]:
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
            "ANTHROPIC_BASE_URL": service.url,
            "ANTHROPIC_API_KEY": "dummy-anthropic-key",
        }.items():
            monkeypatch.setenv(name, value)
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
