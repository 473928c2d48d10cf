"""What only `wrap` has to get right."""

import asyncio
import base64
import dataclasses
import gc
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import boto3
import httpx
import httpx2
import openai
import pytest

import askonce
from askonce._hooks import hook
from tests.protocols import sdks
from tests.protocols.conftest import CLIENTS, TLS
from tests.protocols.questions import QUESTION, embedder
from tests.support.internals import store_of
from tests.support.providers import Say
from tests.support.proxy_upstream import chat, completion
from tests.support.waiting import followers, until

CHAT = {"model": "small", "messages": [{"role": "user", "content": QUESTION}]}
CONVERSE = {"modelId": "small", "messages": [{"role": "user", "content": [{"text": QUESTION}]}]}


@pytest.fixture(params=["chat", "anthropic_bedrock", "converse"])
def through(request, world):
    """Asks through any wrapping of one client."""
    bare = world.sdk(request.param)

    def through(client):
        return type(bare)(client, world.run)

    through.client = bare.client
    return through


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(hook, "STREAM_PATIENCE", 600)


@pytest.fixture
def client(world):
    return world.sdk("chat").client


@pytest.fixture
def bedrock(world):
    return world.sdk("converse").client


def test_the_original_client_stays_uncached_and_outlives_its_copies(through, cache):
    through(cache.wrap(through.client))(QUESTION)
    gc.collect(1)
    seen = through(through.client)(QUESTION)
    assert (seen.text, "cache-status" in seen.headers) == ("This is answer 2.", False)
    assert through(cache.wrap(through.client))(QUESTION).text == "This is answer 1."


def test_options_scope_and_tag_the_answers(through, cache):
    def ask(**options):
        return through(cache.wrap(through.client, **options))(QUESTION)

    scopes = [{}, {"tenant": 7}, {"user": "ünal"}, {"role": "admin"}, {"source_version": "v2"}, {"context": {"a": 1}}]
    assert [ask(**scope, tags="help").hit for scope in scopes * 2] == [False] * 6 + [True] * 6
    assert cache.invalidate(tenant=7) == 1
    assert cache.invalidate(tag="help") == 5


def test_wrapping_again_keeps_the_tenant_and_caches_once(through, cache, provider):
    shared = cache.wrap(through.client, tags="all")
    through(shared)(QUESTION)
    acme = cache.wrap(shared, tenant="acme")
    assert through(cache.wrap(acme, tags="help"))(QUESTION).text == "This is answer 2."
    assert through(acme)(QUESTION).text == "This is answer 2."
    assert cache.invalidate(tag="all") == 2


def test_a_header_cannot_reach_another_tenant(through, cache):
    through(cache.wrap(through.client, tenant="globex"))(QUESTION)
    acme = through(cache.wrap(through.client, tenant="acme"))
    assert not acme(QUESTION, headers={"Askonce-Tenant": "globex"}).hit
    assert cache.invalidate(tenant="acme") == 1


@pytest.mark.parametrize("filter", [{"tenant": "globex"}, {"user": "bob"}, {"tenant": "globex", "user": "bob"}])
def test_names_that_headers_give_within_a_client_s_own_can_be_invalidated(cache, client, filter):
    create = cache.wrap(client, tenant="acme", user="service").chat.completions.create
    create(**CHAT)
    create(**CHAT, extra_headers={"Askonce-Tenant": "globex", "Askonce-User": "bob"})
    assert (cache.invalidate(**filter), cache.stats().entries) == (1, 1)


def test_identical_calls_at_once_make_one(through, cache, provider):
    through(through.client)(QUESTION, stream=True)  # the SDKs build their models on first use, without a lock
    provider.reset()
    provider.script.append(Say("Open Billing.", hold=(release := threading.Event())))
    ask = type(through(None))(cache.wrap(through.client), asyncio.run)
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(ask, QUESTION, stream=True) for _ in range(3)]
        until(lambda: followers(cache._engine) == 2)
        release.set()
    assert [call.result().text for call in calls] == ["Open Billing."] * 3
    assert len(provider.requests) == 1


@pytest.mark.parametrize("leave", ["close", "drop"])
@pytest.mark.parametrize("sdk", ["openai", "boto3"])
@pytest.mark.timeout(50)  # less than a request would wait for a leader that never lands
def test_a_stream_arrives_as_it_is_sent_and_one_that_is_left_stores_nothing(
    cache, client, bedrock, provider, sdk, leave
):
    def start():
        if sdk == "openai":
            return cache.wrap(client).chat.completions.create(**CHAT, stream=True)
        return cache.wrap(bedrock).converse_stream(**CONVERSE)["stream"]

    provider.script.append(Say("Open Billing and press Export.", hold=(release := threading.Event())))
    stream = start()
    assert "assistant" in str(next(iter(stream)))
    if leave == "close":
        stream.close()
    else:
        del stream
        gc.collect()
    release.set()
    with ThreadPoolExecutor(1) as pool:
        assert "This is" in pool.submit(lambda: str(list(start()))).result()


@pytest.mark.timeout(50)
def test_a_cancelled_call_hands_over_to_the_one_that_waits(world, provider):
    client = world.sdk("chat-async").client
    provider.script.append(Say("Never read.", hold=(release := threading.Event())))

    async def race():
        first = asyncio.create_task(client.chat.completions.create(**CHAT))
        await asyncio.to_thread(until, lambda: provider.requests)
        second = asyncio.create_task(client.chat.completions.create(**CHAT))
        await asyncio.to_thread(until, lambda: followers(world.cache._engine))
        first.cancel()
        return await second

    assert world.run(race()).choices[0].message.content == "This is answer 2."
    release.set()


@pytest.mark.timeout(50)
def test_two_streams_can_be_opened_before_either_is_read(world, provider, monkeypatch):
    monkeypatch.setattr(hook, "STREAM_PATIENCE", 0.05)
    create = world.sdk("chat-async").client.chat.completions.create

    async def both():
        streams = await asyncio.gather(create(**CHAT, stream=True), create(**CHAT, stream=True))
        return [[chunk async for chunk in stream] for stream in streams]

    assert all(world.run(both()))
    assert len(provider.requests) == 2


@pytest.mark.timeout(50)
def test_a_call_does_not_wait_past_its_timeout_for_an_identical_one(cache, client, provider):
    provider.script += [Say("Slow.", hold=(release := threading.Event())), Say("Slow too.", hold=release)]
    create = cache.wrap(client).with_options(max_retries=0).chat.completions.create
    with ThreadPoolExecutor(1) as pool:
        pool.submit(create, **CHAT)
        until(lambda: provider.requests)
        with pytest.raises(openai.APITimeoutError):
            create(**CHAT, timeout=0.2)
        release.set()


def test_a_compressed_answer_is_stored(world, provider):
    provider.script.append(Say("Open Billing.", gzip=True))
    ask = world.sdk("chat-hook")
    assert [(seen.hit, seen.text) for seen in (ask(QUESTION), ask(QUESTION))] == [
        (False, "Open Billing."),
        (True, "Open Billing."),
    ]


def test_keys_are_kept_apart_and_a_token_that_the_sdk_renews_is_the_same_caller(cache, client, world):
    def token(**claims):
        return f"eyJhbGciOiJub25lIn0.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.c2ln"

    def hits(client):
        return sdks.Chat(client, world.run)(QUESTION).hit

    assert [hits(cache.wrap(client).with_options(api_key=key)) for key in ("one", "two", "one")] == [False, False, True]
    tokens = iter([token(sub="app", exp=1), token(sub="other", exp=1), token(sub="app", exp=2)])

    def provide():
        return next(tokens)

    provide.__module__ = "azure.identity._bearer_token_provider"
    renewing = cache.wrap(client.with_options(api_key=provide))
    assert [hits(renewing.with_options(timeout=9)) for _ in range(3)] == [False, False, True]
    assert not hits(renewing.with_options(api_key=token(sub="app", exp=3)))  # anyone can write such claims


def test_closing_a_copy_leaves_the_original_usable(through, cache):
    cache.wrap(through.client).close()
    assert through(through.client)(QUESTION).text == "This is answer 1."


def test_the_fake_bedrock_refuses_a_wrong_signature(cache):
    wrong = boto3.client("bedrock-runtime", aws_access_key_id="AKIDFAKE", aws_secret_access_key="wrong")
    with pytest.raises(wrong.exceptions.AccessDeniedException):
        cache.wrap(wrong).converse(**CONVERSE)


@pytest.mark.parametrize("library", [httpx2, httpx])
def test_the_application_s_http_client_keeps_working_and_its_credentials_count(cache, provider, library):
    keys = iter(["a", "b", "a"])
    hooks = {"request": [lambda request: request.headers.update({"x-gateway-key": next(keys)})]}
    with library.Client(event_hooks=hooks, verify=TLS) as http:
        wrapped = cache.wrap(openai.OpenAI(http_client=http))
        answers = [wrapped.chat.completions.create(**CHAT).choices[0].message.content for _ in range(3)]
    assert answers == ["This is answer 1.", "This is answer 2.", "This is answer 1."]
    assert provider.requests[1].headers["x-gateway-key"] == "b"


def test_other_paths_pass_through_without_the_cache_s_headers(cache, client, provider):
    with pytest.raises(openai.NotFoundError):
        cache.wrap(client).embeddings.create(model="m", input="text", extra_headers={"Askonce-Tenant": "acme"})
    assert "askonce-tenant" not in provider.requests[0].headers


def test_boto3_takes_extra_headers_and_a_file_as_a_body(cache, bedrock):
    def invoke(**headers):
        body = io.BytesIO(json.dumps({"anthropic_version": "1", "max_tokens": 9, **CHAT}).encode())
        return cache.wrap(bedrock).invoke_model(modelId="claude", body=body, extra_headers=headers)

    invoke(**{"Askonce-Tenant": "acme"})
    hit = invoke(**{"Askonce-Tenant": "acme"})
    assert json.load(hit["body"])["content"][0]["text"] == "This is answer 1."
    assert hit["ResponseMetadata"]["HTTPHeaders"]["x-amzn-bedrock-output-token-count"] == "7"
    assert json.load(invoke()["body"])["content"][0]["text"] == "This is answer 2."
    with pytest.raises(askonce.ConfigError, match="x-other"):
        invoke(**{"X-Other": "1"})


@pytest.mark.parametrize(
    ("model", "body"),
    [("us.amazon.nova-lite-v1:0", {"messages": CONVERSE["messages"]}), ("openai.gpt-oss-20b-1:0", CHAT)],
)
def test_invoke_model_replays_other_families_in_their_own_shape(cache, bedrock, provider, model, body):
    wrapped, arguments = cache.wrap(bedrock), {"modelId": model, "body": json.dumps(body)}
    live, replayed = (
        [
            json.loads(event["chunk"]["bytes"])
            for event in wrapped.invoke_model_with_response_stream(**arguments)["body"]
        ]
        for _ in range(2)
    )
    assert (replayed[0].keys(), replayed[-1].keys()) == (live[0].keys(), live[-1].keys())
    assert "This is answer 1." in str(replayed)
    assert b"This is answer 1." in wrapped.invoke_model(**arguments)["body"].read()
    assert len(provider.requests) == 1


def test_a_closed_cache_passes_calls_on(client, world):
    with askonce.Cache("memory://", embedder=embedder(), verifier=False) as closed:
        ask = sdks.Chat(closed.wrap(client), world.run)
    assert (ask(QUESTION).text, ask(QUESTION).reason) == ("This is answer 1.", "closed")


def test_mistakes_are_refused_at_wrap(cache, provider):
    with pytest.raises(askonce.ConfigError, match="not str"):
        cache.wrap("client")
    with pytest.raises(askonce.ConfigError, match="no such option: tennant"):
        cache.wrap(CLIENTS["chat"][1](provider.url, False), tennant="acme")


@pytest.mark.parametrize("way", ["chat-hook", "chat-async", "converse-hook"])
def test_a_hit_that_cannot_be_replayed_goes_to_the_provider(world, cache, way, caplog):
    ask, store = world.sdk(way), store_of(cache)
    ask(QUESTION)
    (entry,) = store.scan()
    assert store.put(dataclasses.replace(entry, answer="{}"), store.epoch())
    seen = ask(QUESTION)
    assert (seen.text, seen.reason) == ("This is answer 2.", "error")
    assert "a lookup failed" in caplog.text


def test_a_client_s_own_transport_and_event_hooks_stay(cache):
    statuses, sent = [], []

    def answer(request):
        sent.append(request)
        return httpx2.Response(200, json=completion("Open Billing and press Export."))

    http = httpx2.Client(transport=httpx2.MockTransport(answer))
    client = cache.wrap(openai.OpenAI(http_client=http))
    http.event_hooks["response"].append(lambda response: statuses.append(response.headers["cache-status"]))
    raws = [client.chat.completions.with_raw_response.create(**chat(QUESTION)) for _ in range(2)]
    assert (["hit" in status for status in statuses], len(sent)) == ([False, True], 1)
    assert raws[1].elapsed.total_seconds() < 1
    assert raws[1].parse().choices == raws[0].parse().choices
