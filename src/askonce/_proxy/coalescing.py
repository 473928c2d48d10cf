"""Write coalescing. ASGI sends a response's head and body apart, and each system call wakes the caller."""

import asyncio
from typing import Any

MAX_HELD = 65_536  # bytes, past which a write goes at once, so that flow control still works


class CoalescingTransport(asyncio.Transport):
    """Sends all that is written in one turn of the event loop together."""

    def __init__(self, inner: asyncio.Transport) -> None:
        self._inner, self._loop = inner, asyncio.get_running_loop()
        self._held = b""

    def write(self, data: bytes | bytearray | memoryview) -> None:
        if not self._held:
            self._loop.call_soon(self._flush)
        self._held += data
        if len(self._held) > MAX_HELD:
            self._flush()

    def close(self) -> None:
        self._flush()
        self._inner.close()

    def abort(self) -> None:
        self._inner.abort()

    def is_closing(self) -> bool:
        return self._inner.is_closing()

    def get_extra_info(self, name: str, default: Any = None) -> Any:
        return self._inner.get_extra_info(name, default)

    def get_write_buffer_size(self) -> int:
        return self._inner.get_write_buffer_size()

    def pause_reading(self) -> None:
        self._inner.pause_reading()

    def resume_reading(self) -> None:
        self._inner.resume_reading()

    def _flush(self) -> None:
        held, self._held = self._held, b""
        if held and not self._inner.is_closing():
            self._inner.write(held)
