"""The real SDKs, through `askonce serve` with its default models, in front of a real llama-server."""

import os
import subprocess
from contextlib import suppress
from functools import partial

import anthropic
import openai
import pytest

import askonce
from tests.support.proxy import Proxy, served_proxy
from tests.support.servers import free_port, unavailable
from tests.support.waiting import until

pytestmark = pytest.mark.server

SYSTEM = "Answer in one short sentence."
QUESTION, REWORDED = "What is the capital of France?", "Can you tell me the capital of France?"
NEAR_MISS = "What is the capital of Spain?"


@pytest.fixture(scope="module")
def llama():
    program, model = (os.environ.get(f"ASKONCE_TEST_LLAMA_{name}") for name in ("SERVER", "MODEL"))
    if not (program and model):
        unavailable('needs llama-server: eval "$(.ci/llama)"')
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} --ctx-size 1024 --threads 1 --parallel 1 --temp 0 --offline".split()
    with subprocess.Popen([program, "--model", model, *options]) as process:
        url = f"http://127.0.0.1:{port}"

        def ready():
            assert process.poll() is None
            with suppress(ConnectionError):
                return Proxy(url).request("GET", "/health").status == 200

        try:
            until(ready, seconds=120)
            yield url
        finally:
            process.kill()


@pytest.fixture(scope="module")
def proxy(llama):
    with served_proxy("--openai", f"{llama}/v1", "--anthropic", llama) as proxy:
        yield proxy


def chat(url, key, question, stream, limit=60):
    with openai.OpenAI(base_url=f"{url}/v1", api_key=key) as client:
        messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": question}]
        raw = client.chat.completions.with_raw_response.create(
            model="smol", messages=messages, max_tokens=limit, stream=stream
        )
        if stream:
            return raw, "".join(choice.delta.content or "" for chunk in raw.parse() for choice in chunk.choices)
        return raw, raw.parse().choices[0].message.content


def responses(url, key, question, stream, limit=60):
    with openai.OpenAI(base_url=f"{url}/v1", api_key=key) as client:
        raw = client.responses.with_raw_response.create(
            model="smol", instructions=SYSTEM, input=question, max_output_tokens=limit, stream=stream
        )
        if stream:
            return raw, "".join(event.delta for event in raw.parse() if event.type == "response.output_text.delta")
        return raw, raw.parse().output_text


def messages(url, key, question, stream, limit=60):
    with anthropic.Anthropic(base_url=url, api_key=key) as client:
        turns = [{"role": "user", "content": question}]
        raw = client.messages.with_raw_response.create(
            model="smol", system=SYSTEM, messages=turns, max_tokens=limit, stream=stream
        )
        if stream:
            return raw, "".join(event.delta.text for event in raw.parse() if event.type == "content_block_delta")
        return raw, raw.parse().content[0].text


@pytest.fixture(params=[chat, responses, messages])
def ask(request, proxy):
    """Gives the Cache-Status and the text. Each test has a key, and so a cache, of its own."""
    call = partial(request.param, proxy.url, request.node.name)

    def ask(*arguments):
        raw, text = call(*arguments)
        return raw.headers["cache-status"], text

    return ask


@pytest.mark.parametrize("stream", [False, True])
def test_a_miss_then_a_reworded_hit(ask, stream):
    status, answer = ask(QUESTION, stream)
    assert ("fwd=miss" in status, "Paris" in answer) == (True, True)
    for form in (stream, not stream):
        status, text = ask(REWORDED, form)
        assert ("; hit" in status, "detail=semantic" in status, text) == (True, True, answer), status
    status, text = ask(NEAR_MISS, stream)
    assert ("fwd=miss" in status, "Madrid" in text) == (True, True)


@pytest.mark.parametrize("stream", [False, True])
def test_a_cut_off_answer_is_not_stored(ask, stream):
    assert all("fwd=miss" in ask(QUESTION, stream, 3)[0] for _ in range(2))


def test_its_other_paths_pass_through(proxy):
    assert proxy.request("POST", "/tokenize", {"content": "Paris"}).json()["tokens"]
    assert proxy.request("GET", "/v1/models").json()["data"]


@pytest.mark.parametrize("judge", ["openai:smol?url={}/v1", "anthropic:smol?url={}"])
def test_a_tiny_model_fails_the_judge_s_quiz(llama, judge, monkeypatch):
    monkeypatch.setattr("askonce._models.services.TIMEOUT", 120)  # one thread of a busy machine
    with askonce.Cache("memory://", judge=judge.format(llama), deadline=30) as cache:
        until(lambda: "failed the quiz" in cache.health().problems.get("judge", ""), seconds=300)
        for question in (QUESTION, REWORDED):
            reply = cache.ask(question, lambda _: "The capital of France is Paris.")
        assert reply.hit
        assert cache.stats().verdicts == {}
