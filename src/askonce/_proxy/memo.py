"""Remembers recent hits by the bytes of their request, so that a repeat is not parsed, screened and read again."""

import asyncio
import time
from collections import OrderedDict
from dataclasses import dataclass

from starlette.types import Scope

from askonce._engine.engine import Engine
from askonce._protocols import Call, Canned
from askonce._request.reply import Reply
from askonce._request.scope import Request
from askonce._stores.embedded.store import EmbeddedStore

MAX_BYTES = 64 * 2**20
REPEAT_SECONDS = 1  # between whole lookups of one request, which give audits their chance

# Different in every request, and read by nothing here.
_TRACING = frozenset(
    b"b3 baggage cf-ray idempotency-key sentry-trace traceparent tracestate x-amzn-trace-id x-b3-parentspanid "
    b"x-b3-spanid x-b3-traceid x-cloud-trace-context x-correlation-id x-datadog-parent-id x-datadog-tags "
    b"x-datadog-trace-id x-request-id".split()
)

Raw = tuple[str, bytes, bytes, bytes, tuple[tuple[bytes, bytes], ...]]


@dataclass(slots=True)
class Parsed:
    call: Call
    request: Request
    reply: Reply | None = None  # the latest, if it was an exact hit
    version: object = None  # the store's, from before that reply's entry was last seen there
    until: float = 0


def raw_request(scope: Scope, body: bytes) -> Raw:
    """All of a request that can bear on who is asking what, credentials included."""
    headers = tuple([header for header in scope["headers"] if header[0] not in _TRACING])
    return scope["method"], scope["raw_path"], scope["query_string"], body, headers


class Memo:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._store = engine.store if isinstance(engine.store, EmbeddedStore) else None
        self._parsed = OrderedDict[Raw, tuple[Parsed, int]]()
        self._size = 0
        self._version: object = None

    def get(self, raw: Raw | None) -> Parsed | None:
        found = raw and self._parsed.get(raw)
        return found[0] if found else None

    def repeat(self, scope: Scope, body: bytes) -> Canned | None:
        """The same exact hit again, where that takes no waiting: a remote store must be asked each time."""
        if self._store is None:
            return None
        parsed = self.get(raw_request(scope, body))
        if parsed is None or parsed.reply is None or time.monotonic() > parsed.until:
            return None
        try:
            version = self._current_version(self._store)
            if (again := self._engine.repeat(parsed.reply, reread=version != parsed.version)) is None:
                return None
            parsed.version = version
            return parsed.call.replay(again)
        except Exception:
            return None  # the gateway will meet the same fault, and report it

    async def look_up(self, parsed: Parsed) -> Reply:
        reply = await self._engine.abegin(parsed.request)
        parsed.reply, parsed.version = reply if reply.reason == "exact" else None, None
        parsed.until = time.monotonic() + REPEAT_SECONDS
        return reply

    def keep(self, raw: Raw, parsed: Parsed, response: bytes) -> None:
        _, path, query, body, headers = raw
        # Each text is held in a few forms, and each bracket or comma of JSON makes an object.
        texts = len(path) + len(query) + len(body) + len(response) + sum(len(value) + 100 for _, value in headers)
        size = 4_000 + 4 * texts + 100 * sum(map((body + response).count, b"{[,"))
        self._size += size - self._parsed.pop(raw, (None, 0))[1]
        self._parsed[raw] = parsed, size
        while self._size > MAX_BYTES:
            self._size -= self._parsed.popitem(last=False)[1][1]

    def _current_version(self, store: EmbeddedStore) -> object:
        """Read once for each turn of the event loop, whose requests had all arrived before it began."""
        if self._version is None:
            self._version = store.version()
            asyncio.get_running_loop().call_soon(setattr, self, "_version", None)
        return self._version
