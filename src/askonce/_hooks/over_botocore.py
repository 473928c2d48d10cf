"""The hook for a boto3 `bedrock-runtime` client."""

import copy
import io
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

import urllib3
from botocore.awsrequest import AWSResponse
from botocore.response import StreamingBody

from askonce._api.base import Options
from askonce._engine.engine import Engine
from askonce._errors import ConfigError
from askonce._hooks import aws
from askonce._hooks.hook import Forward, Hook, Miss, protocol_of
from askonce._protocols import Canned, collect, is_ours
from askonce._protocols.framing import EVENT_STREAM

_lifted = ContextVar[dict[str, str] | None]("askonce.headers", default=None)
"""The cache's headers for the call under way. None in a client that is not wrapped."""


def wrap_botocore(engine: Engine, client: Any, options: Options) -> Any:
    """botocore cannot copy a client, and a handler on its events would cache the original too."""
    current = client._endpoint.http_session
    wrapped = isinstance(current, _Session)
    hook = Hook(engine, options, current.hook if wrapped else None)
    caching = object.__new__(type(client))
    caching.__dict__.update(client.__dict__, _endpoint=copy.copy(client._endpoint))
    caching._endpoint.http_session = _Session(hook, current.inner if wrapped else current, client)

    def call(operation: str, parameters: dict[str, Any]) -> Any:
        headers = {name.lower(): str(value) for name, value in (parameters.pop("extra_headers", None) or {}).items()}
        if foreign := [name for name in headers if not is_ours(name)]:
            raise ConfigError(f"extra_headers takes only Askonce-* and Cache-Control here, not {foreign[0]!a}")
        token = _lifted.set(headers)
        try:
            return type(caching)._make_api_call(caching, operation, parameters)
        finally:
            _lifted.reset(token)

    caching._make_api_call = call
    client.meta.events.register_last("before-sign", _lift, unique_id="askonce")
    return caching


def _lift(request: Any, **_: Any) -> None:
    """Headers that the application's own handlers add come off before the signature covers them."""
    if (lifted := _lifted.get()) is not None:
        for name in {name.lower() for name in request.headers if is_ours(name.lower())}:
            values = (value.decode() if isinstance(value, bytes) else value for value in request.headers.get_all(name))
            lifted.setdefault(name, ", ".join(values))
            del request.headers[name]


class _Session:
    """Stands in for the client's connection pool, below its signing and its retries."""

    def __init__(self, hook: Hook, inner: Any, client: Any) -> None:
        self.hook, self.inner = hook, inner
        self._credentials, self._timeout = client._get_credentials(), client.meta.config.read_timeout
        self.close = inner.close

    def send(self, request: Any) -> Any:
        if (protocol := protocol_of(request.method, request.url)) is None:
            return self.inner.send(request)
        if hasattr(request.body, "read"):
            request.body = request.body.read()
        outcome = self.hook.look_up(
            protocol, request.url, self._take_headers(request), _bytes(request.body or b""), self._timeout
        )
        if isinstance(outcome, Canned):
            headers = dict(outcome.headers) | {"content-length": str(len(outcome.body))}
            return AWSResponse(request.url, outcome.status, headers, _raw(outcome.body))
        try:
            return _relayed(self.inner.send(request), request, outcome)
        except BaseException:
            outcome.abandon()
            raise

    def _take_headers(self, request: Any) -> dict[str, str]:
        headers = collect((name.encode(), _bytes(value)) for name, value in request.headers.items())
        for name in filter(is_ours, headers):  # added after signing
            del request.headers[name]
        if "authorization" in headers:
            headers["authorization"] = aws.caller(headers, self._credentials, self.hook.options.get("tenant"))
        return headers | (_lifted.get() or {})


def _relayed(response: Any, request: Any, forward: Forward) -> Any:
    for name, value in forward.headers:
        response.headers[name] = f"{response.headers[name]}, {value}" if name in response.headers else value
    if (miss := forward.miss) is None:
        return response
    headers = {name.lower(): value for name, value in response.headers.items()}
    miss.start(response.status_code, headers)
    if headers.get("content-type", "").startswith(EVENT_STREAM):
        response.raw = _Tee(response.raw, miss)
        return response
    # botocore has read the body, unless it is InvokeModel's.
    body = (
        StreamingBody(response.raw, headers.get("content-length")).read() if request.stream_output else response.content
    )
    response.raw = _raw(body)
    miss.feed(body)
    miss.settle()
    return response


class _Tee:
    """An event stream's body, passed on as it arrives."""

    def __init__(self, raw: Any, miss: Miss) -> None:
        self._raw, self._miss = raw, miss

    def stream(self) -> Iterator[bytes]:
        try:
            for chunk in self._raw.stream():
                self._miss.feed(chunk)
                yield chunk
            self._miss.settle()
        finally:
            self._miss.abandon()

    def close(self) -> None:
        self._miss.abandon()
        self._raw.close()


def _raw(body: bytes) -> urllib3.HTTPResponse:
    return urllib3.HTTPResponse(io.BytesIO(body), preload_content=False)


def _bytes(value: str | bytes | bytearray) -> bytes:
    return value.encode() if isinstance(value, str) else bytes(value)
