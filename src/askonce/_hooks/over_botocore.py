"""The hook for a boto3 `bedrock-runtime` client, made of handlers for botocore's events."""

import io
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import urllib3
from botocore.awsrequest import AWSResponse
from botocore.response import StreamingBody

from askonce._engine.engine import Engine
from askonce._errors import ConfigError
from askonce._hooks import aws
from askonce._hooks.hook import Forward, Hook, PendingResponse, protocol_of
from askonce._protocols import CachedResponse, collect, is_ours
from askonce._protocols.framing import EVENT_STREAM
from askonce._request.options import Options


@dataclass(slots=True)
class _Operation:
    """A call that is under way on a caching client."""

    hook: Hook
    client: Any
    headers: dict[str, str]  # for the cache
    forward: Forward | None = None  # of the attempt whose response has yet to come

    def give_up(self) -> None:
        if self.forward is not None:
            self.forward.abandon()
            self.forward = None


_current = ContextVar[_Operation | None]("askonce.operation", default=None)


def wrap_botocore(engine: Engine, client: Any, options: Options) -> Any:
    """The copy shares the client's events, so the handlers act only within a call that the copy began."""
    hook = Hook(engine, options, vars(client).get("askonce_hook"))
    caching = object.__new__(type(client))
    vars(caching).update(vars(client), askonce_hook=hook)
    for name in client.meta.method_to_api_mapping.keys() & dir(type(client)):  # it lists some that Python lacks
        setattr(caching, name, _cached(getattr(type(client), name), caching, hook))
    handlers = {
        "before-sign": _move_cache_headers,
        "before-send": _look_up,
        "before-parse": _watch,
        "response-received": _end,
    }
    for event, handler in handlers.items():
        client.meta.events.register_last(event, handler, unique_id=f"askonce-{event}")
    return caching


def _cached(method: Callable[..., Any], client: Any, hook: Hook) -> Callable[..., Any]:
    def call(*arguments: Any, extra_headers: dict[str, Any] | None = None, **parameters: Any) -> Any:
        headers = {name.lower(): str(value) for name, value in (extra_headers or {}).items()}
        if foreign := [name for name in headers if not is_ours(name) and name != "cache-control"]:
            raise ConfigError(f"extra_headers takes only Askonce-* and Cache-Control here, not {foreign[0]!a}")
        token = _current.set(operation := _Operation(hook, client, headers))
        try:
            return method(client, *arguments, **parameters)
        finally:
            operation.give_up()
            _current.reset(token)

    return call


def _move_cache_headers(request: Any, **_: Any) -> None:
    """Before the signature covers them, Askonce-* headers come off and Cache-Control goes on."""
    if (operation := _current.get()) is None:
        return
    for name in {name.lower() for name in request.headers if is_ours(name.lower())}:
        values = (value.decode() if isinstance(value, bytes) else value for value in request.headers.get_all(name))
        operation.headers.setdefault(name, ", ".join(values))
        del request.headers[name]
    if "cache-control" in operation.headers:
        del request.headers["cache-control"]
        request.headers["cache-control"] = operation.headers["cache-control"]


def _look_up(request: Any, **_: Any) -> AWSResponse | None:
    """botocore takes a response from here in place of sending the request."""
    if (operation := _current.get()) is None or (protocol := protocol_of(request.method, request.url)) is None:
        return None
    if hasattr(request.body, "read"):
        request.body = request.body.read()
    headers, timeout = _take_headers(request, operation), operation.client.meta.config.read_timeout
    outcome = operation.hook.look_up(protocol, request.url, headers, _bytes(request.body or b""), timeout)
    if isinstance(outcome, CachedResponse):
        headers = dict(outcome.headers) | {"content-length": str(len(outcome.body))}
        return AWSResponse(request.url, outcome.status, headers, _raw(outcome.body))
    operation.forward = outcome
    return None


def _take_headers(request: Any, operation: _Operation) -> dict[str, str]:
    headers = collect((name.encode(), _bytes(value)) for name, value in request.headers.items())
    for name in filter(is_ours, headers):  # added after signing
        del request.headers[name]
    if "authorization" in headers:
        tenant = operation.hook.options.get("tenant")
        headers["authorization"] = aws.caller(headers, aws.credentials_of(operation.client), tenant)
    return headers | operation.headers


def _watch(response_dict: dict[str, Any], **_: Any) -> None:
    if (operation := _current.get()) is None or (forward := operation.forward) is None:
        return
    headers, status, body = response_dict["headers"], response_dict["status_code"], response_dict["body"]
    for name, value in forward.headers:
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    forward.responded(status)
    if (miss := forward.miss) is None:
        return
    miss.start(status, {name.lower(): value for name, value in headers.items()})
    if isinstance(body, StreamingBody):  # InvokeModel's
        body = body.read()
        response_dict["body"] = StreamingBody(_raw(body), len(body))
    if isinstance(body, bytes):
        miss.feed(body)
        miss.complete()
    elif headers.get("content-type", "").startswith(EVENT_STREAM):
        response_dict["body"], operation.forward = _TeeBody(body, miss), None


def _end(**_: Any) -> None:
    """Abandon the pending response, so that a retry does not wait for the attempt that failed."""
    if (operation := _current.get()) is not None:
        operation.give_up()


class _TeeBody:
    """An event stream's body, passed on as it arrives."""

    def __init__(self, raw: Any, miss: PendingResponse) -> None:
        self._raw, self._miss = raw, miss

    def stream(self) -> Iterator[bytes]:
        try:
            for chunk in self._raw.stream():
                self._miss.feed(chunk)
                yield chunk
            self._miss.complete()
        finally:
            self._miss.abandon()

    def close(self) -> None:
        self._miss.abandon()
        self._raw.close()


def _raw(body: bytes) -> urllib3.HTTPResponse:
    return urllib3.HTTPResponse(io.BytesIO(body), preload_content=False)


def _bytes(value: str | bytes | bytearray) -> bytes:
    return value.encode() if isinstance(value, str) else bytes(value)
