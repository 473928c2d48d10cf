import asyncio
import functools
import ssl

import anthropic
import boto3
import openai
import pytest
from botocore.config import Config

import askonce
from askonce._types.records import Filter
from tests.protocols import sdks
from tests.protocols.questions import embedder
from tests.support.providers import REGION, running_provider
from tests.support.proxy import running_proxy

SETTINGS = {"threshold": 0.9, "verifier": False, "deadline": 30}
TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # loading the default certificates would be most of a client's cost


def over_httpx(sdk, name, url, asynchronous=False, **arguments):
    http = (sdk.DefaultAsyncHttpxClient if asynchronous else sdk.DefaultHttpxClient)(verify=TLS)
    address = {"azure_endpoint" if "Azure" in name else "base_url": url}
    return getattr(sdk, "Async" * asynchronous + name)(**address, http_client=http, max_retries=0, **arguments)


def over_botocore(url, asynchronous=False):
    return boto3.client("bedrock-runtime", endpoint_url=url, config=Config(retries={"total_max_attempts": 1}))


def _openai(url, asynchronous):
    return over_httpx(openai, "OpenAI", f"{url}/v1", asynchronous)


_azure = functools.partial(over_httpx, openai, "AzureOpenAI", api_version="2025-04-01-preview")
CLIENTS = {
    "chat": (sdks.Chat, _openai),
    "responses": (sdks.Responses, _openai),
    "azure_chat": (sdks.Chat, _azure),
    "azure_responses": (sdks.Responses, _azure),
    "messages": (sdks.Messages, functools.partial(over_httpx, anthropic, "Anthropic")),
    "anthropic_bedrock": (sdks.Messages, functools.partial(over_httpx, anthropic, "AnthropicBedrock")),
    "converse": (sdks.Converse, over_botocore),
    "invoke": (sdks.Invoke, over_botocore),
}
WAYS = [f"{name}-{way}" for name in CLIENTS for way in ("proxy", "hook")]
WAYS += [f"{name}-async" for name, (_, make) in CLIENTS.items() if make is not over_botocore]
# Each protocol and each driver at least once. The other pairings are marked slow.
_QUICK = ("chat-proxy", "chat-async", "responses-hook", "messages-proxy", "converse-hook", "invoke-proxy")


class World:
    """One provider, with a proxy and an in-process cache in front of it."""

    def __init__(self, provider, proxy, cache, run):
        self.provider, self.proxy, self.cache, self.run = provider, proxy, cache, run
        self.sdk = functools.cache(self._sdk)

    def _sdk(self, way):
        name, _, route = way.partition("-")
        kind, make = CLIENTS[name]
        client = make(self.proxy.url if route == "proxy" else self.provider.url, route == "async")
        sdk = kind(self.cache.wrap(client) if route in ("hook", "async") else client, self.run)
        sdk.engine = self.proxy.engine if route == "proxy" else self.cache._engine
        sdk.invalidate = self._invalidate_in_proxy if route == "proxy" else self.cache.invalidate
        return sdk

    def _invalidate_in_proxy(self, **which):
        self.proxy.settle()
        return self.proxy.request("POST", "/askonce/invalidate", which).json()["deleted"]

    def reset(self):
        self.proxy.settle()
        for engine in (self.proxy.engine, self.cache._engine):
            engine.flush()
            engine.invalidate(Filter())
            # Or one test's JSON answers make the next one's scope exact-only.
            engine._material_scopes._recent.clear()
            engine._material_scopes._material.clear()
        self.provider.reset()


@pytest.fixture(scope="package")
def shared_world():
    with running_provider() as provider, pytest.MonkeyPatch.context() as patch, asyncio.Runner() as runner:
        for name, value in provider.env.items():
            patch.setenv(name, value)
        upstreams = {"openai": f"{provider.url}/v1", "anthropic": provider.url, "bedrock": provider.url}
        with (
            running_proxy(**upstreams, bedrock_region=REGION, embedder=embedder(), **SETTINGS) as proxy,
            askonce.Cache("memory://", embedder=embedder(), **SETTINGS) as cache,
        ):
            yield World(provider, proxy, cache, runner.run)


@pytest.fixture
def world(shared_world):
    shared_world.reset()
    return shared_world


@pytest.fixture
def provider(world):
    return world.provider


@pytest.fixture
def cache(world):
    return world.cache


@pytest.fixture(params=[pytest.param(way, marks=[pytest.mark.slow] * (way not in _QUICK)) for way in WAYS])
def ask(request, world):
    return world.sdk(request.param)
