"""HTTP as the proxy handles it: the head of a request, header lists, and its own refusals."""

import logging
import math
import time
from collections.abc import Iterable
from dataclasses import dataclass

import orjson
from starlette.types import Scope, Send

from askonce._protocols import CachedResponse, RequestRejected, collect

Headers = list[tuple[bytes, bytes]]

OWN_STATUS = ("cache-status", "askonce; detail=proxy")

_HOP_BY_HOP = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer transfer-encoding "
    b"upgrade".split()
)
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 404: "not_found_error", 413: "request_too_large"}
_AWS_ERRORS = {401: "AccessDenied", 403: "AccessDenied", 404: "ResourceNotFound"}
_LOG_SECONDS = 10
_logged: dict[str, float] = {}
log = logging.getLogger("askonce")


@dataclass(slots=True)
class RequestHead:
    method: str
    path: str  # as sent, still percent-encoded
    query: str
    headers: dict[str, str]  # lower-case names; repeats are joined by commas

    @classmethod
    def of(cls, scope: Scope) -> "RequestHead":
        path, query = scope["raw_path"].decode("latin-1"), scope["query_string"].decode("latin-1")
        return cls(scope["method"], path, query, _by_name(scope["headers"]))

    @property
    def target(self) -> str:
        return f"{self.path}?{self.query}" if self.query else self.path


def _by_name(received: Headers) -> dict[str, str]:
    """As `collect`, in half the time where no name repeats. ASGI's names are in lower case already."""
    try:
        headers = {name.decode(): value.decode() for name, value in received}
    except UnicodeDecodeError:
        return collect(received)
    return headers if len(headers) == len(received) else collect(received)


def encoded(headers: Iterable[tuple[str, str]]) -> Headers:
    return [(name.encode(), value.encode()) for name, value in headers]


def end_to_end(headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    """Without the headers that belong to one connection (RFC 9110, 7.6.1)."""
    headers = [(name.lower(), value) for name, value in headers]
    named = {word.strip() for name, value in headers if name == b"connection" for word in value.lower().split(b",")}
    return [(name, value) for name, value in headers if name not in _HOP_BY_HOP and name not in named]


async def respond(send: Send, response: CachedResponse) -> None:
    headers = encoded(response.headers)
    headers.append((b"content-length", b"%d" % len(response.body)))
    await send({"type": "http.response.start", "status": response.status, "headers": headers})
    await send({"type": "http.response.body", "body": response.body})


def rejection(status: int, message: str, *headers: tuple[str, str]) -> RequestRejected:
    """The proxy's own error. The protocol may be unknown, so its shape suits every SDK."""
    kind = _ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
    aws = _AWS_ERRORS.get(status, "ServiceUnavailable" if status >= 500 else "Validation")
    text = f"askonce: {message}".encode(errors="replace").decode()
    body = orjson.dumps({"type": "error", "message": text, "error": {"type": kind, "message": text}})
    own = [("content-type", "application/json"), ("x-amzn-errortype", f"{aws}Exception"), OWN_STATUS]
    return RequestRejected(CachedResponse(status, [*own, *headers], body))


def warn(event: str, error: BaseException) -> None:
    """At most one line in a while for each event. It names only the error's class, as a message can quote a key."""
    if time.monotonic() - _logged.get(event, -math.inf) >= _LOG_SECONDS:
        _logged[event] = time.monotonic()
        log.warning("%s: %s", event, type(error).__name__)
