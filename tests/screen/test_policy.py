"""A model that sees only the request knows no asker and does nothing, so only the other kinds are kept out."""

import httpx2
import openai
import pytest
from langchain_core.language_models import FakeListChatModel

import askonce
from askonce.langchain import LangChainCache
from tests.support.fakes import ScriptedEmbedder
from tests.support.proxy_upstream import completion

ADVICE = "Open Orders in the app, and choose the order there."
PERSONAL = ["Where is my order?", "Cancel my order"]
ALWAYS_KEPT_OUT = ["What is the weather today?", "Tell me a joke", "my password is zebra123", "Can ann@gmail.com join?"]
PROVIDERS = ["https://api.openai.com/v1", "https://acme.openai.azure.com/openai/v1", "https://openrouter.ai/api/v1"]
GATEWAYS = ["https://llm.acme.example/v1", "https://api.openai.com.acme.example/v1"]


@pytest.fixture
def cache():
    with askonce.Cache("memory://", embedder=ScriptedEmbedder(), verifier=False, deadline=30) as cache:
        yield cache


@pytest.fixture
def calls_for_two_users(cache):
    """How often the model is called when two end users ask the same. The transport never opens a connection."""

    def count(url, question, answer=ADVICE):
        calls = []

        def respond(request):
            calls.append(request)
            return httpx2.Response(200, json=completion(answer))

        http = httpx2.Client(transport=httpx2.MockTransport(respond))
        with openai.OpenAI(base_url=url, api_key="fake-key", http_client=http, max_retries=0) as bare:
            chat = cache.wrap(bare).chat.completions
            for user in ("ann", "bob"):
                reply = chat.create(model="m", messages=[{"role": "user", "content": question}], user=user)
                assert reply.choices[0].message.content == answer
        return len(calls)

    return count


@pytest.mark.parametrize("question", PERSONAL)
def test_a_provider_keeps_the_users_name_from_the_model_and_a_gateway_may_not(calls_for_two_users, question):
    assert [calls_for_two_users(url, question) for url in PROVIDERS] == [1] * len(PROVIDERS)
    assert [calls_for_two_users(url, question) for url in GATEWAYS] == [2] * len(GATEWAYS)


@pytest.mark.parametrize("question", ALWAYS_KEPT_OUT)
def test_with_a_provider_the_other_kinds_are_still_kept_out(calls_for_two_users, question):
    assert calls_for_two_users(PROVIDERS[0], question) == 2


def test_with_a_provider_an_answer_that_tells_the_readers_affairs_is_not_stored(calls_for_two_users):
    assert calls_for_two_users(PROVIDERS[0], PERSONAL[0], "Your order was shipped on Monday.") == 2


@pytest.mark.parametrize("question", PERSONAL + ALWAYS_KEPT_OUT)
def test_langchain_shows_the_cache_all_that_the_model_sees(cache, question):
    chat = FakeListChatModel(responses=[ADVICE, "called"], cache=LangChainCache(cache))
    assert [chat.invoke(question).content for _ in range(2)] == [ADVICE, ADVICE if question in PERSONAL else "called"]


def test_langchain_does_not_store_an_answer_that_tells_the_readers_affairs(cache):
    chat = FakeListChatModel(responses=["Your order was shipped on Monday.", "called"], cache=LangChainCache(cache))
    chat.invoke(PERSONAL[0])
    assert chat.invoke(PERSONAL[0]).content == "called"
