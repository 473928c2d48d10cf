"""Remembers how recent requests that hit were parsed. The engine is still asked each time, so expiry holds."""

from collections import OrderedDict
from typing import NamedTuple

from starlette.types import Message, Scope

from askonce._protocols import Call
from askonce._request.scope import Request

MAX_BYTES = 8 * 2**20  # of the requests as they arrived

# Different in every request, and read by nothing here.
_TRACING = frozenset(
    b"b3 baggage cf-ray idempotency-key sentry-trace traceparent tracestate x-amzn-trace-id x-b3-parentspanid "
    b"x-b3-spanid x-b3-traceid x-cloud-trace-context x-correlation-id x-datadog-parent-id x-datadog-tags "
    b"x-datadog-trace-id x-request-id".split()
)

Raw = tuple[bytes, bytes, bytes, tuple[tuple[bytes, bytes], ...]]


class Parsed(NamedTuple):
    call: Call
    request: Request


def raw_request(scope: Scope, first: Message) -> Raw | None:
    """All of a POST that can bear on who is asking what, credentials included. None unless it came in one piece."""
    if scope["method"] != "POST" or first.get("more_body") is not False:
        return None
    headers = tuple([header for header in scope["headers"] if header[0] not in _TRACING])
    return scope["raw_path"], scope["query_string"], first["body"], headers


class Memo:
    def __init__(self) -> None:
        self._parsed = OrderedDict[Raw, Parsed]()
        self._size = 0

    def get(self, raw: Raw | None) -> Parsed | None:
        return None if raw is None else self._parsed.get(raw)

    def keep(self, raw: Raw, parsed: Parsed) -> None:
        if raw not in self._parsed:
            self._parsed[raw] = parsed
            self._size += _size(raw)
        while self._size > MAX_BYTES:
            self._size -= _size(self._parsed.popitem(last=False)[0])


def _size(raw: Raw) -> int:
    *parts, headers = raw
    return 1_000 + sum(map(len, parts)) + sum(len(name) + len(value) + 100 for name, value in headers)
