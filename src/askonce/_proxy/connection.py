"""uvicorn's HTTP/1.1 connection, with the limits that it lacks: on the size of a head, and on stalled callers."""

import asyncio
from typing import Any

import httptools
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol, RequestResponseCycle

from askonce._protocols import Canned
from askonce._proxy.wire import refusal

MAX_HEAD = 65_536
MIN_PROGRESS = 16_384  # bytes that a caller must move in each `client_timeout`
_CHECKS = 4  # in each `client_timeout`


class Connection(HttpToolsProtocol):
    """One slow timer watches each connection, so that a request costs none of its own."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._head = 0  # bytes since the last head or piece of a body
        self._received = self._unsent = self._strikes = 0
        self._watched: Any = None
        self._timer = self.loop.call_later(self.timeout_keep_alive / _CHECKS, self._check)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._received += len(data)
        while data:
            taken = MAX_HEAD - self._head
            piece, data = data[:taken], data[taken:]
            self._head += len(piece)
            try:
                self.parser.feed_data(piece)
            except httptools.HttpParserUpgrade as upgrade:
                if self._get_upgrade() in (None, b"websocket"):
                    return self._refuse(501, "WebSockets and tunnels do not pass through; connect to the provider")
                data = self._without_upgrade() + piece[upgrade.args[0] :] + data
                continue
            except httptools.HttpParserError:
                return self._refuse(400, "the request is not valid HTTP/1.1")
            if self._head >= MAX_HEAD:
                return self._refuse(431, f"a request's line and headers may take {MAX_HEAD} bytes")
        return None

    def on_headers_complete(self) -> None:
        self._head = 0
        super().on_headers_complete()
        if self.cycle is not None and self.cycle.scope is self.scope:
            self.headers = []  # for trailers, which must not join headers that have already been checked

    def on_body(self, body: bytes) -> None:
        self._head = 0
        super().on_body(body)

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self.loop.call_soon(self._begin, cycle, app)  # by when a body that came with its head has been parsed

    def _begin(self, cycle: RequestResponseCycle, app: Any) -> None:
        """Answers a repeat of a recent hit in one write, and without a task, which would cost as much again."""
        simple = cycle is self.cycle and cycle.keep_alive and not (cycle.more_body or cycle.disconnected)
        response = app.repeat(cycle.scope, bytes(cycle.body)) if simple and not self.flow.write_paused else None
        if response is None:
            return super()._start_asgi_task(cycle, app)
        self.transport.write(_wire(response))
        cycle.response_started = cycle.response_complete = True
        return self.flow.resume_reading()

    def _should_upgrade(self) -> bool:
        return True  # so that no request starts, since the parser has skipped its body

    def _without_upgrade(self) -> bytes:
        """The head again, for a new parser. Java's client offers HTTP/2 this way on every request."""
        lines = [b"%s %s HTTP/1.1" % (self.scope["method"].encode(), self.url)]
        lines += [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        self.parser = httptools.HttpRequestParser(self)
        return b"\r\n".join([*lines, b"", b""])

    def _check(self) -> None:
        cycle, unsent = self.cycle, self.transport.get_write_buffer_size()
        idle = cycle is None or cycle.response_complete
        sending = not idle and cycle.more_body and not self.flow.read_paused
        moved = cycle is not self._watched or self._received >= MIN_PROGRESS or unsent != self._unsent
        if moved or not (unsent or idle or sending):
            self._watched, self._received, self._unsent, self._strikes = cycle, 0, unsent, 0
        else:
            self._strikes += 1
        self._timer = self.loop.call_later(self.timeout_keep_alive / _CHECKS, self._check)
        if self._strikes < _CHECKS:
            return
        if sending and not unsent:
            self._refuse(408, "the request arrived too slowly")
        else:
            self.transport.abort()

    def _refuse(self, status: int, message: str) -> None:
        cycle = self.cycle
        if cycle is None or cycle.response_complete or not cycle.response_started:
            self.transport.write(_wire(refusal(status, message, ("connection", "close")).response))
        self.transport.close()


def _wire(response: Canned) -> bytes:
    head = "".join([f"{name}: {value}\r\n" for name, value in response.headers]).encode()
    return b"%b%bcontent-length: %d\r\n\r\n%b" % (STATUS_LINE[response.status], head, len(response.body), response.body)
