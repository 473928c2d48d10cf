"""The limits that uvicorn lacks: on the size of a request's head, and on callers who stall.

They see only bytes, through asyncio's protocol interface, and requests, through ASGI. uvicorn does all of the HTTP.
"""

import asyncio
import re
from collections.abc import Awaitable
from http import HTTPStatus
from operator import itemgetter
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from askonce._proxy.coalescing import CoalescingTransport
from askonce._proxy.wire import rejection, respond

MAX_HEAD = 65_536
MAX_UNREAD = 2**20  # bytes that the application has not been given, as in a head or trailers that never end
MAX_DISCARDED = 2**26  # bytes of a body whose request has been answered already
MIN_PROGRESS = 16_384  # bytes that a caller must move in each `client_timeout`

_CHECKS = 4  # in each `client_timeout`
_NAME = itemgetter(0)
_STATE = "askonce.limits"
_TOO_LONG = f"a request's line and headers may take {MAX_HEAD} bytes"
_OFFERS_UPGRADE = re.compile(rb"\nupgrade:", re.IGNORECASE)


class ConnectionLimits(asyncio.Protocol):
    """Stands between a socket and uvicorn's protocol. One slow timer watches it, so a request costs none of its own."""

    def __init__(self, config: uvicorn.Config, app_state: dict[str, Any], **others: Any) -> None:
        self._arguments: dict[str, Any] = {"config": config, "app_state": app_state | {_STATE: self}, **others}
        self._interval = config.timeout_keep_alive / _CHECKS
        self._http: asyncio.Protocol = HttpToolsProtocol(**self._arguments)
        self._opening: bytes | None = b""  # the first request's head, until it is whole
        self._received = self._unsent = self._strikes = self._turns = self._turns_seen = 0
        self._unread, self._may_be_unread = 0, MAX_UNREAD
        self._serving = 0  # requests, since one may still be storing its answer when the next begins
        self._awaiting_body = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = CoalescingTransport(cast(asyncio.Transport, transport))
        self._http.connection_made(self._transport)
        self._timer = asyncio.get_running_loop().call_later(self._interval, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        self._http.connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        self._unread += len(data)
        if self._unread > self._may_be_unread:
            return self._refuse(431, _TOO_LONG)
        if self._opening is not None:
            start, self._opening = max(len(self._opening) - 2, 0), self._opening + data
            if not any(end in self._opening[start:] for end in (b"\n\r\n", b"\n\n")) and self._opening[:1].isalpha():
                return self._refuse(431, _TOO_LONG) if len(self._opening) >= MAX_HEAD else None
            data, self._opening = self._opening, None
            # Java's client offers HTTP/2 in each request, and httptools would skip the body of such a request.
            if _OFFERS_UPGRADE.search(data.partition(b"\r\n\r\n")[0]):
                self._http.connection_lost(ConnectionAbortedError())
                self._http = H11Protocol(**self._arguments)
                self._http.connection_made(self._transport)
        return self._http.data_received(data)

    def pause_writing(self) -> None:
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._http.resume_writing()

    async def serve(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        more_body = True

        async def metered() -> Message:
            nonlocal more_body
            if not more_body:
                return await receive()
            self._awaiting_body = True
            try:
                message = await receive()
            finally:
                self._awaiting_body = False
            self._unread, more_body = 0, message.get("more_body", False)
            return message

        scope["headers"] = headers = list(scope["headers"])  # trailers must not join headers that have been checked
        self._serving, self._turns, self._may_be_unread = self._serving + 1, self._turns + 1, MAX_UNREAD
        too_long, self._unread = self._unread > MAX_HEAD and _head_size(scope) > MAX_HEAD, 0
        try:
            if too_long:
                await respond(send, rejection(431, _TOO_LONG, ("connection", "close")).response)
            elif b"upgrade" in map(_NAME, headers) and not self._may_ignore(dict(headers)[b"upgrade"]):
                message = "WebSockets and tunnels do not pass through; connect to the provider"
                await respond(send, rejection(501, message, ("connection", "close")).response)
            else:
                await app(scope, metered, send)
        finally:
            self._serving, self._turns = self._serving - 1, self._turns + 1
            if more_body:
                self._may_be_unread = MAX_DISCARDED

    def _may_ignore(self, upgrade: bytes) -> bool:
        return not upgrade or (isinstance(self._http, H11Protocol) and upgrade.lower() == b"h2c")

    def _check(self) -> None:
        unsent = self._transport.get_write_buffer_size()
        moved = self._turns != self._turns_seen or self._received >= MIN_PROGRESS or unsent != self._unsent
        if moved or (self._serving and not unsent and not self._awaiting_body):
            self._turns_seen, self._received, self._unsent, self._strikes = self._turns, 0, unsent, 0
        else:
            self._strikes += 1
        self._timer = asyncio.get_running_loop().call_later(self._interval, self._check)
        if self._strikes < _CHECKS:
            return
        if self._awaiting_body and not unsent:
            self._refuse(408, "the request arrived too slowly")
        else:
            self._transport.abort()

    def _refuse(self, status: int, message: str) -> None:
        if self._awaiting_body or not self._serving:
            response = rejection(status, message, ("connection", "close")).response
            lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}", f"content-length: {len(response.body)}"]
            lines += [f"{name}: {value}" for name, value in response.headers]
            self._transport.write("\r\n".join([*lines, "", ""]).encode() + response.body)
        self._transport.close()


def limited(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
    """Serves a request under its connection's limits."""
    limits: ConnectionLimits = scope["state"][_STATE]
    return limits.serve(app, scope, receive, send)


def _head_size(scope: Scope) -> int:
    target = len(scope["raw_path"]) + len(scope["query_string"])
    return target + sum(len(name) + len(value) + 4 for name, value in scope["headers"])
