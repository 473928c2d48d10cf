"""HTTP as the proxy handles it: the head of a request, header lists, and its own refusals."""

from collections.abc import Iterable
from dataclasses import dataclass

import orjson
from starlette.types import Scope, Send

Headers = list[tuple[bytes, bytes]]

OWN_STATUS = (b"cache-status", b"askonce; detail=proxy")

_HOP_BY_HOP = frozenset(
    b"connection keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer transfer-encoding "
    b"upgrade".split()
)
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 404: "not_found_error", 413: "request_too_large"}
_AWS_ERRORS = {401: "AccessDenied", 403: "AccessDenied", 404: "ResourceNotFound"}


@dataclass(slots=True)
class Head:
    method: str
    path: str  # as sent, still percent-encoded
    query: str
    headers: dict[str, str]  # lower-case names; repeats are joined by commas

    @classmethod
    def of(cls, scope: Scope) -> "Head":
        headers: dict[str, str] = {}
        for raw_name, raw_value in scope["headers"]:
            name, value = raw_name.decode("latin-1"), raw_value.decode("utf-8", "surrogateescape")
            headers[name] = f"{headers[name]},{value}" if name in headers else value
        return cls(
            scope["method"], scope["raw_path"].decode("latin-1"), scope["query_string"].decode("latin-1"), headers
        )


def end_to_end(headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    """Without the headers that belong to one connection (RFC 9110, 7.6.1)."""
    headers = [(name.lower(), value) for name, value in headers]
    named = {word.strip() for name, value in headers if name == b"connection" for word in value.lower().split(b",")}
    return [(name, value) for name, value in headers if name not in _HOP_BY_HOP and name not in named]


async def respond(send: Send, status: int, headers: Headers, body: bytes) -> None:
    headers = [*headers, (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


class Refusal(Exception):
    """The proxy's own error, in a shape from which the openai, anthropic and AWS SDKs each read the message."""

    def __init__(self, status: int, message: str, *headers: tuple[bytes, bytes]) -> None:
        super().__init__(f"askonce: {message}")
        self.status = status
        ours = status >= 500
        kind = _ERROR_TYPES.get(status, "api_error" if ours else "invalid_request_error")
        aws = _AWS_ERRORS.get(status, "ServiceUnavailable" if ours else "Validation")
        self.headers = [
            (b"content-type", b"application/json"),
            (b"x-amzn-errortype", f"{aws}Exception".encode()),
            OWN_STATUS,
            *headers,
        ]
        text = str(self).encode(errors="replace").decode()
        self.body = orjson.dumps({"type": "error", "message": text, "error": {"type": kind, "message": text}})

    async def send(self, send: Send) -> None:
        await respond(send, self.status, self.headers, self.body)
