"""The hook for the openai and anthropic SDKs, which send through httpx2 or, in older releases, httpx."""

import base64
import copy
import json
import re
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import suppress
from datetime import timedelta
from functools import cache
from typing import Any

from askonce._engine.engine import Engine
from askonce._hooks import aws
from askonce._hooks.hook import Forward, Hook, PendingResponse, protocol_of
from askonce._protocols import CachedResponse, Protocol, collect, is_ours
from askonce._request.options import Options

_LIFTED = "askonce.headers"
_FORWARDS = "askonce.forwards"
_JWT = re.compile(r"Bearer eyJ[\w-]+\.([\w-]+)\.[\w-]*")
_PER_TOKEN = ("iat", "nbf", "exp", "jti", "uti", "aio", "rh")
_AWS_SIGNERS = ("anthropic._cloud_clients.aws._auth", "anthropic.lib.bedrock._auth")  # now, and in older releases

_Namer = Callable[[Mapping[str, str]], str]


def wrap_httpx(engine: Engine, client: Any, options: Options) -> Any:
    """Copies the HTTP client too, so that its proxies, certificates, authentication and event hooks all stay."""
    current = client._client  # the SDKs take an HTTP client, and have no public way to give it back
    wrapped = isinstance(current, _CachingMixin)
    original = current.original if wrapped else current
    http = copy.copy(original)
    http.__class__ = _caching(original.__class__)
    http.original, http.hook = original, Hook(engine, options, current.hook if wrapped else None)
    http.event_hooks = {"request": [http.before_request], "response": [http.after_response]}
    http.namer = _caller_resolver(client, http.hook.options.get("tenant"))
    caching = client.with_options(http_client=http)
    if http.namer is not None:  # a copy may be given a key outright

        def with_options(**changes: Any) -> Any:
            return wrap_httpx(engine, type(caching).copy(caching, **changes), http.hook.options)

        caching.copy = caching.with_options = with_options
    return caching


def _caller_resolver(client: Any, tenant: object) -> _Namer | None:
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


class _CachingMixin:
    """Goes before the class of the SDK's HTTP client.

    The lookup is its last request hook, so it sees the credentials that authentication and other hooks have added.
    """

    original: Any
    hook: Hook
    namer: _Namer | None

    def build_request(self, *args: Any, **kwargs: Any) -> Any:
        """The cache's headers come off here, before an AWS signature can cover them."""
        request = super().build_request(*args, **kwargs)  # type: ignore[misc]
        ours = [name for name in request.headers if is_ours(name)]
        request.extensions[_LIFTED] = {name: request.headers.pop(name) for name in ours}
        request.extensions[_FORWARDS] = []  # that await a response; a redirect's request shares the list
        return request

    def __del__(self) -> None:
        """Does nothing: the SDK's finalizer would close connections that the original client still uses."""

    def arguments(self, request: Any) -> tuple[Protocol, str, dict[str, str]] | None:
        """For the lookup, unless this is no call to a model."""
        if (protocol := protocol_of(request.method, url := str(request.url))) is None:
            return None
        headers = request.extensions.get(_LIFTED, {}) | collect(request.headers.raw)
        for name in filter(is_ours, headers):  # an event hook may have added more
            request.headers.pop(name, None)
        if self.namer is not None and "authorization" in headers:
            headers["authorization"] = self.namer(headers)
        return protocol, url, dict(headers)


class _ShortCircuit(Exception):
    """Carries the cache's own response out of a request hook, which cannot return one."""

    def __init__(self, response: Any) -> None:
        self.response = response


class _SyncCaching(_CachingMixin):
    def send(self, request: Any, **options: Any) -> Any:
        try:
            return super().send(request, **options)  # type: ignore[misc]
        except _ShortCircuit as answered:
            response = answered.response
        except BaseException:
            _give_up(request)
            raise
        for hook in self.original.event_hooks["response"]:
            hook(response)
        if not options.get("stream"):
            response.read()
        return response

    def before_request(self, request: Any) -> None:
        for hook in self.original.event_hooks["request"]:
            hook(request)
        if arguments := self.arguments(request):
            _act(request, self.hook.look_up(*arguments, request.read(), _timeout(request)))

    def after_response(self, response: Any) -> None:
        if miss := _watch(response):
            miss.complete()
        for hook in self.original.event_hooks["response"]:
            hook(response)


class _AsyncCaching(_CachingMixin):
    async def send(self, request: Any, **options: Any) -> Any:
        try:
            return await super().send(request, **options)  # type: ignore[misc]
        except _ShortCircuit as answered:
            response = answered.response
        except BaseException:
            _give_up(request)
            raise
        for hook in self.original.event_hooks["response"]:
            await hook(response)
        if not options.get("stream"):
            await response.aread()
        return response

    async def before_request(self, request: Any) -> None:
        for hook in self.original.event_hooks["request"]:
            await hook(request)
        if arguments := self.arguments(request):
            _act(request, await self.hook.alook_up(*arguments, await request.aread(), _timeout(request)))

    async def after_response(self, response: Any) -> None:
        if miss := _watch(response):
            await miss.acomplete()
        for hook in self.original.event_hooks["response"]:
            await hook(response)


@cache
def _caching(kind: Any) -> type:
    return type(kind.__name__, (_AsyncCaching if hasattr(kind, "aclose") else _SyncCaching, kind), {})


def _timeout(request: Any) -> float | None:
    seconds: float | None = request.extensions.get("timeout", {}).get("read")
    return seconds


def _subject(headers: Mapping[str, str]) -> str:
    """A JWT's subject, which survives renewal. It is not verified, so use it only on tokens that the SDK fetched."""
    authorization = headers["authorization"]
    if token := _JWT.fullmatch(authorization):
        with suppress(ValueError, AttributeError):
            claims = json.loads(base64.urlsafe_b64decode(token[1] + "=="))
            if claims.get("sub"):
                return json.dumps({name: claims[name] for name in sorted(claims) if name not in _PER_TOKEN})
    return authorization


def _library(request: Any) -> Any:
    return sys.modules[type(request).__module__.partition(".")[0]]


def _act(request: Any, outcome: CachedResponse | Forward) -> None:
    library = _library(request)
    if isinstance(outcome, CachedResponse):
        headers = [*outcome.headers, ("content-length", str(len(outcome.body)))]
        stream = library.ByteStream(outcome.body)
        response = library.Response(outcome.status, headers=headers, stream=stream, request=request)
        response.elapsed = timedelta()
        raise _ShortCircuit(response)
    request.extensions.setdefault(_FORWARDS, []).append(outcome)
    if outcome.body is not None:  # a hook cannot swap the request, so it is made anew in place
        kept = [(name, value) for name, value in request.headers.raw if name.lower() != b"content-length"]
        request.__init__(request.method, request.url, headers=kept, content=outcome.body, extensions=request.extensions)


def _give_up(request: Any) -> None:
    while forwards := request.extensions.get(_FORWARDS):
        forwards.pop().abandon()


def _watch(response: Any) -> PendingResponse | None:
    """Returns the miss if its whole answer is here already, as from a mock transport."""
    if not (forwards := response.request.extensions.get(_FORWARDS)):
        return None
    library, forward = _library(response), forwards.pop()
    forward.responded(response.status_code)
    response.headers = library.Headers([*response.headers.raw, *forward.headers])
    miss: PendingResponse | None = forward.miss
    if miss is None or response.status_code != 200:
        forward.abandon()
        return None
    miss.start(200, {name: response.headers.get(name, "") for name in ("content-type", "cache-control", "vary")})
    if response.is_stream_consumed:
        miss.feed(response.content)
        return miss
    source = library.Response(200, headers=response.headers, stream=response.stream, request=response.request)
    response.stream = _tee(library)(source, miss)
    if response.headers.pop("content-encoding", None):  # the body goes on decoded
        response.headers.pop("content-length", None)
    return None


class _TeeStream:
    """The provider's body, passed on as it arrives."""

    def __init__(self, response: Any, miss: PendingResponse) -> None:
        self._response, self._miss = response, miss

    def __iter__(self) -> Iterator[bytes]:
        try:
            for chunk in self._response.iter_bytes():
                if self._miss.feed(chunk):
                    self._miss.complete()
                yield chunk
            self._miss.complete()
        finally:
            self._miss.abandon()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._response.aiter_bytes():
                if self._miss.feed(chunk):
                    await self._miss.acomplete()
                yield chunk
            await self._miss.acomplete()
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
    return type("Tee", (_TeeStream, library.SyncByteStream, library.AsyncByteStream), {})
