import itertools

import pytest

import askonce
from tests.shapes.site import ANSWER, QUESTION


class Desk:
    """Asks in a scope of its own."""

    def __init__(self, cache, tenant):
        self.cache, self.tenant = cache, tenant

    def __call__(self, question=QUESTION, answer=ANSWER, **options):
        return self.cache.ask(question, lambda _: answer, tenant=self.tenant, **options)

    def finds(self, question=QUESTION, **options):
        """Whether it would hit. This stores nothing, and is never audited."""
        return self.cache.explain(question, tenant=self.tenant, **options).hit


@pytest.fixture(scope="package")
def new_desk():
    tenants = itertools.count()
    # Without the screen, which would keep out many of the answers that these rules have to handle by themselves.
    settings = {"prompt_variables": [r"Customer: (.*)", r"Time: (.*)"], "later_turns": True, "screen": False}
    with askonce.Cache("memory://", deadline=60, **settings) as cache:
        yield lambda: Desk(cache, next(tenants))


@pytest.fixture
def desk(new_desk):
    return new_desk()
