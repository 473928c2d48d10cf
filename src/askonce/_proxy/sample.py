"""What a proxy with these settings would make of a POST, for commands that work on its cache from outside."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import aiohttp
import orjson

from askonce._errors import AskonceError, ConfigError
from askonce._protocols import Bypass, CacheableCall, RequestRejected, collect, route
from askonce._proxy.admission import AuthenticatedCaller, Authenticator
from askonce._proxy.planning import Planner
from askonce._proxy.relay import Relay
from askonce._proxy.settings import ProxySettings
from askonce._proxy.upstreams import OutgoingRequest
from askonce._proxy.wire import RequestHead, encoded
from askonce._settings import Settings
from askonce._types.reply import Answer


def sample_call(
    proxy: ProxySettings, settings: Settings, target: str, body: Any, headers: Mapping[str, str]
) -> CacheableCall:
    """Its `query` is what the proxy would look up. `headers` include the caller's credential."""
    with _refusal_as(ConfigError):
        head = _head(target, headers)
        return _plan(Planner(proxy, settings), Authenticator(proxy).assume(head), head, body)


def ask_upstream(
    proxy: ProxySettings, settings: Settings, target: str, body: Any, headers: Mapping[str, str]
) -> Answer | str:
    """The answer as the proxy would store it, or in one word why it would store nothing."""
    with _refusal_as(AskonceError):
        head, admission = _head(target, headers), Authenticator(proxy)
        admitted = admission.assume(head)
        call = _plan(Planner(proxy, settings), admitted, head, body)
        outgoing = admitted.upstream.outgoing(head, encoded(head.headers.items()), admitted.key)
        outgoing.body = call.body or orjson.dumps(body)
        return asyncio.run(_ask(Relay([admitted.upstream], admission.signer, proxy.upstream_timeout), outgoing, call))


def _head(target: str, headers: Mapping[str, str]) -> RequestHead:
    path, _, query = target.partition("?")
    named = {name.lower(): value for name, value in headers.items()}
    return RequestHead("POST", path, query, {"content-type": "application/json"} | named)


def _plan(planner: Planner, admitted: AuthenticatedCaller, head: RequestHead, body: Any) -> CacheableCall:
    protocol = route(head.method, head.path)
    if protocol is None:
        raise ConfigError(f"the proxy does not cache {head.path}")
    planned = planner.plan(protocol, admitted, head, orjson.dumps(body))
    if isinstance(planned, Bypass):
        raise ConfigError(f"the proxy would pass this request through uncached ({planned.reason})")
    return planned


async def _ask(relay: Relay, outgoing: OutgoingRequest, call: CacheableCall) -> Answer | str:
    async with relay, await relay.request(outgoing) as response:
        if response.status != 200:  # its body is not quoted, since providers echo a wrong key there
            raise AskonceError(f"the {outgoing.provider} upstream answered with status {response.status}")
        recorder = call.recorder(response.status, collect(response.raw_headers))
        try:
            recorder.feed(await response.read())
        except (aiohttp.ClientError, TimeoutError):
            raise AskonceError(f"the {outgoing.provider} upstream broke off its answer") from None
    return recorder.answer() or str(recorder.skipped)


@contextmanager
def _refusal_as(kind: type[AskonceError]) -> Iterator[None]:
    try:
        yield
    except RequestRejected as refused:
        body = orjson.loads(refused.response.body)
        raise kind(body.get("error", body)["message"].removeprefix("askonce: ")) from None
