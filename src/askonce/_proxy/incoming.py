"""A caller's side of one request: its body, held whole or streamed, and the moment that it hangs up."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Self

from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive

from askonce._proxy.wire import rejection

MAX_HELD = 256 * 2**20
MAX_SIGNED = 32 * 2**20


@dataclass(slots=True)
class MemoryBudget:
    """Bytes of request bodies that this process may still hold."""

    left: int = MAX_HELD


class IncomingRequest:
    def __init__(self, first: Message, receive: Receive, memory_budget: MemoryBudget) -> None:
        self._receive, self._memory_budget = receive, memory_budget
        self._chunks: list[bytes] = []
        self._done = False
        self._read: asyncio.Event | None = None  # made only for a request that goes upstream
        self._size = 0
        self._hold(first)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._release()

    async def whole(self, limit: int) -> bytes | None:
        """None if the body is over the limit or the allowance. It can then still be streamed."""
        while not self._done and self._size <= limit and self._memory_budget.left > 0:
            self._hold(await self._receive())
        if not self._done or self._size > limit:
            return None
        self._chunks = [b"".join(self._chunks)]
        return self._chunks[0]

    async def signed_body(self) -> bytes:
        """A body that must be held whole, since a signature covers it. Raises `RequestRejected`."""
        body = await self.whole(MAX_SIGNED)
        if body is None and self._size > MAX_SIGNED:
            raise rejection(413, f"a Bedrock request may take {MAX_SIGNED} bytes")
        if body is None:
            raise rejection(503, "too many large requests are under way", ("retry-after", "1"))
        return body

    def payload(self) -> bytes | AsyncIterator[bytes]:
        return b"".join(self._chunks) if self._done else self._stream()

    async def gone(self) -> None:
        if not self._done:
            self._read = asyncio.Event()
            await self._read.wait()
        while (await self._receive())["type"] != "http.disconnect":
            pass

    def _release(self) -> None:
        self._memory_budget.left += self._size
        self._chunks, self._size = [], 0

    async def _stream(self) -> AsyncIterator[bytes]:
        for chunk in self._chunks:
            yield chunk
        self._release()
        while not self._done:
            yield self._take(await self._receive())

    def _hold(self, message: Message) -> None:
        self._chunks.append(chunk := self._take(message))
        self._size += len(chunk)
        self._memory_budget.left -= len(chunk)

    def _take(self, message: Message) -> bytes:
        if not message.get("more_body"):
            self._done = True
            if self._read is not None:
                self._read.set()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect  # so that upstream never takes a part of the body for the whole
        body: bytes = message.get("body", b"")
        return body
