"""The hook for the openai and anthropic SDKs, which send through httpx2 or, in older releases, httpx."""

import base64
import copy
import json
import re
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from askonce._api.base import Options
from askonce._engine.engine import Engine
from askonce._hooks import aws
from askonce._hooks.hook import Forward, Hook, Miss, protocol_of
from askonce._protocols import Canned, collect, is_ours

_LIFTED = "askonce.headers"
_JWT = re.compile(r"Bearer eyJ[\w-]+\.([\w-]+)\.[\w-]*")
_PER_TOKEN = ("iat", "nbf", "exp", "jti", "uti", "aio", "rh")
_AWS_SIGNERS = ("anthropic._cloud_clients.aws._auth", "anthropic.lib.bedrock._auth")  # now, and in older releases

_Namer = Callable[[Mapping[str, str]], str]


def wrap_httpx(engine: Engine, client: Any, options: Options) -> Any:
    """Copies the HTTP client too, so that its proxies, certificates, authentication and event hooks all stay."""
    current = client._client
    wrapped = isinstance(current, _Caching)
    original = current.original if wrapped else current
    http = copy.copy(original)
    http.__class__ = _caching(original.__class__)
    http.original, http.hook = original, Hook(engine, options, current.hook if wrapped else None)
    http.namer = _namer(client, http.hook.options.get("tenant"))
    caching = client.with_options(http_client=http)
    if http.namer is not None:  # a copy may be given a key outright

        def with_options(**changes: Any) -> Any:
            return wrap_httpx(engine, type(caching).copy(caching, **changes), http.hook.options)

        caching.copy = caching.with_options = with_options
    return caching


def _namer(client: Any, tenant: object) -> _Namer | None:
    """Names the caller behind a request's headers, where the SDK gets fresh credentials by itself."""
    if getattr(client, "aws_access_key", "") is None and client.api_key is None:
        return lambda headers: aws.caller(headers, _aws_credentials(client), tenant)
    # Any other provider might pass on an end user's token.
    providers = (getattr(client, name, None) for name in ("_azure_ad_token_provider", "_api_key_provider"))
    entra = any(str(getattr(each, "__module__", "")).startswith("azure.identity") for each in providers)
    return _subject if entra else None


def _aws_credentials(client: Any) -> Any:
    """Those in the boto3 session that the anthropic SDK keeps for this client, if they can be found."""
    with suppress(StopIteration, AttributeError, TypeError):
        signer = next(sys.modules[name] for name in _AWS_SIGNERS if name in sys.modules)
        keys = dict.fromkeys(("aws_access_key", "aws_secret_key", "aws_session_token"))
        return signer._get_session(profile=client.aws_profile, region=client.aws_region, **keys)._session._credentials
    return None


class _Caching:
    """Goes before the class of the SDK's HTTP client."""

    original: Any
    hook: Hook
    namer: _Namer | None

    def build_request(self, *args: Any, **kwargs: Any) -> Any:
        """The cache's headers come off here, before an AWS signature can cover them."""
        request = super().build_request(*args, **kwargs)  # type: ignore[misc]
        ours = [name for name in request.headers if is_ours(name)]
        request.extensions[_LIFTED] = {name: request.headers.pop(name) for name in ours}
        return request

    def _transport_for_url(self, url: Any) -> "_Transport":
        return _Transport(self, self.original._transport_for_url(url))

    def __del__(self) -> None:
        """The SDK's own would close the connections that the original is still using."""


@cache
def _caching(kind: type) -> type:
    return type(kind.__name__, (_Caching, kind), {})


class _Transport:
    def __init__(self, client: _Caching, inner: Any) -> None:
        self._client, self._inner = client, inner

    def handle_request(self, request: Any) -> Any:
        if (protocol := protocol_of(request.method, url := str(request.url))) is None:
            return self._inner.handle_request(request)
        outcome = self._client.hook.look_up(
            protocol, url, self._take_headers(request), request.read(), _timeout(request)
        )
        if isinstance(outcome, Canned):
            return _canned(request, outcome)
        try:
            return _relayed(self._inner.handle_request(_outgoing(request, outcome)), request, outcome)
        except BaseException:
            outcome.abandon()
            raise

    async def handle_async_request(self, request: Any) -> Any:
        if (protocol := protocol_of(request.method, url := str(request.url))) is None:
            return await self._inner.handle_async_request(request)
        outcome = await self._client.hook.alook_up(
            protocol, url, self._take_headers(request), await request.aread(), _timeout(request)
        )
        if isinstance(outcome, Canned):
            return _canned(request, outcome)
        try:
            return _relayed(await self._inner.handle_async_request(_outgoing(request, outcome)), request, outcome)
        except BaseException:
            outcome.abandon()
            raise

    def _take_headers(self, request: Any) -> dict[str, str]:
        headers = request.extensions.get(_LIFTED, {}) | collect(request.headers.raw)
        for name in filter(is_ours, headers):  # an event hook may have added more
            request.headers.pop(name, None)
        if (namer := self._client.namer) is not None and "authorization" in headers:
            headers["authorization"] = namer(headers)
        return dict(headers)


def _timeout(request: Any) -> float | None:
    seconds: float | None = request.extensions.get("timeout", {}).get("read")
    return seconds


def _subject(headers: Mapping[str, str]) -> str:
    """A renewed token is the same caller. Its claims go unverified, so only for one that the SDK fetched itself."""
    authorization = headers["authorization"]
    if token := _JWT.fullmatch(authorization):
        with suppress(ValueError, AttributeError):
            claims = json.loads(base64.urlsafe_b64decode(token[1] + "=="))
            if claims.get("sub"):
                return json.dumps({name: claims[name] for name in sorted(claims) if name not in _PER_TOKEN})
    return authorization


def _library(request: Any) -> Any:
    return sys.modules[type(request).__module__.partition(".")[0]]


def _canned(request: Any, canned: Canned) -> Any:
    library, headers = _library(request), [*canned.headers, ("content-length", str(len(canned.body)))]
    return library.Response(canned.status, headers=headers, stream=library.ByteStream(canned.body))


def _outgoing(request: Any, forward: Forward) -> Any:
    if forward.body is None:
        return request
    headers = [(name, value) for name, value in request.headers.raw if name.lower() != b"content-length"]
    return type(request)(
        request.method, request.url, headers=headers, content=forward.body, extensions=request.extensions
    )


def _relayed(response: Any, request: Any, forward: Forward) -> Any:
    library, miss = _library(request), forward.miss
    headers = [*response.headers.raw, *forward.headers]
    forward.responded(response.status_code)
    if miss is None or response.status_code != 200:
        forward.abandon()
        response.headers = library.Headers(headers)
        return response
    if "content-encoding" in response.headers:  # the body goes on decoded
        headers = [header for header in headers if header[0].lower() not in (b"content-encoding", b"content-length")]
    response.request = request
    miss.start(200, {name: response.headers.get(name, "") for name in ("content-type", "cache-control")})
    return library.Response(200, headers=headers, stream=_tee(library)(response, miss), extensions=response.extensions)


class _Tee:
    """The provider's body, passed on as it arrives."""

    def __init__(self, response: Any, miss: Miss) -> None:
        self._response, self._miss = response, miss

    def __iter__(self) -> Iterator[bytes]:
        try:
            for chunk in self._response.iter_bytes():
                if self._miss.feed(chunk):
                    self._miss.settle()
                yield chunk
            self._miss.settle()
        finally:
            self._miss.abandon()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._response.aiter_bytes():
                if self._miss.feed(chunk):
                    await self._miss.asettle()
                yield chunk
            await self._miss.asettle()
        finally:
            self._miss.abandon()

    def close(self) -> None:
        self._miss.abandon()
        self._response.close()

    async def aclose(self) -> None:
        self._miss.abandon()
        await self._response.aclose()


@cache
def _tee(library: Any) -> type:
    return type("Tee", (_Tee, library.SyncByteStream, library.AsyncByteStream), {})
