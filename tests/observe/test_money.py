"""Savings, from each provider's own way of reporting usage."""

import anthropic
import boto3
import openai
import pytest

import askonce
from tests.support.providers import Say, running_provider

QUESTION = "How do I reset my password?"
ANSWER = "Choose Forgot password on the sign-in page."
TURNS = [{"role": "user", "content": QUESTION}]
PRICES = {"m": {"input": 3, "output": 15, "cache_read": 0.3, "cache_write": 3.75}}
REPEAT = (10_000 * 0.3 + 40 * 3 + 100 * 15) / 1e6


@pytest.fixture
def fake(monkeypatch):
    with running_provider() as provider:
        for name, value in provider.env.items():
            monkeypatch.setenv(name, value)
        yield provider


@pytest.fixture
def cache():
    with askonce.Cache("memory://", max_wrong=0, deadline=30, prices=PRICES) as cache:
        yield cache


def chat(cache, stream, **options):
    options = {"stream_options": {"include_usage": True}} | options if stream else options
    with cache.wrap(openai.OpenAI()) as client:
        list(client.chat.completions.create(**{"model": "m", "messages": TURNS, "stream": stream} | options))


def responses(cache, stream):
    with cache.wrap(openai.OpenAI()) as client:
        list(client.responses.create(model="m", input=QUESTION, stream=stream))


def messages(cache, stream):
    with cache.wrap(anthropic.Anthropic()) as client:
        list(client.messages.create(model="m", max_tokens=999, messages=TURNS, stream=stream))


def converse(cache, stream):
    client = cache.wrap(boto3.client("bedrock-runtime"))
    request = {"modelId": "m", "messages": [{"role": "user", "content": [{"text": QUESTION}]}]}
    list(client.converse_stream(**request)["stream"] if stream else client.converse(**request))


CHAT = {"prompt_tokens": 10_040, "completion_tokens": 100}
SHAPES = {
    "chat": (chat, CHAT | {"prompt_tokens_details": {"cached_tokens": 10_000}}),
    "deepseek": (chat, CHAT | {"prompt_cache_hit_tokens": 10_000, "prompt_cache_miss_tokens": 40}),
    "gateway": (chat, CHAT | {"cache_read_input_tokens": 10_000}),
    "responses": (
        responses,
        {"input_tokens": 10_040, "output_tokens": 100, "input_tokens_details": {"cached_tokens": 10_000}},
    ),
    "messages": (messages, {"input_tokens": 40, "output_tokens": 100, "cache_read_input_tokens": 10_000}),
    "converse": (converse, {"inputTokens": 40, "outputTokens": 100, "cacheReadInputTokens": 10_000}),
}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_prompt_cached_tokens_are_priced_as_such(fake, cache, shape, stream):
    ask, usage = SHAPES[shape]
    fake.script.append(Say(ANSWER, usage=usage))
    for _ in range(4):
        ask(cache, stream)
    saved = cache.stats().savings
    assert (saved.hits.input, saved.hits.cached, saved.hits.output) == (30_120, 30_000, 300)
    assert (saved.dollars, saved.spent, saved.share) == pytest.approx((3 * REPEAT, REPEAT, 0.75))
    assert not saved.hits.estimated


def test_writing_the_prompt_cache_is_paid_once_and_saved_never(fake, cache):
    fake.script.append(
        Say(ANSWER, usage={"input_tokens": 40, "output_tokens": 100, "cache_creation_input_tokens": 10_000})
    )
    for _ in range(2):
        messages(cache, False)
    saved = cache.stats().savings
    assert (saved.dollars, saved.spent) == pytest.approx((REPEAT, REPEAT + 10_000 * (3.75 - 0.3) / 1e6))


def test_a_stream_without_usage_is_estimated_and_marked(fake, cache):
    fake.script.append(Say(ANSWER))
    for _ in range(2):
        chat(cache, True, stream_options=None, messages=[{"role": "system", "content": "Be kind. " * 400}, *TURNS])
    stats = cache.stats()
    assert stats.savings.hits.input == pytest.approx(900, rel=0.05)
    assert stats.savings.hits.estimated == stats.savings.hits.input + stats.savings.hits.output
    assert stats.savings.dollars == pytest.approx(0.0029, rel=0.05)
    assert any("estimated" in note for note in stats.notes)


@pytest.mark.parametrize(
    "usage",
    [
        anthropic.types.Usage(input_tokens=40, output_tokens=100, cache_read_input_tokens=10_000),
        {"input_tokens": 10_040, "output_tokens": 100, "input_token_details": {"cache_read": 10_000}},
    ],
    ids=["an SDK's object", "LangChain"],
)
def test_the_price_list_has_prompt_cache_prices(cache, usage):
    for _ in range(2):
        cache.ask(QUESTION, lambda _: askonce.Answer(ANSWER, model="claude-sonnet-4-5", usage=usage))
    assert cache.stats().savings.dollars == pytest.approx(REPEAT)
