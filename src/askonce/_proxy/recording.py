"""Hands the provider's answer to the engine, once the caller has had it."""

import asyncio

from askonce._engine.engine import Engine
from askonce._protocols import Call, Recorder, collect
from askonce._proxy.wire import INLINE_BYTES, Headers
from askonce._request.reply import Reply


class Recording:
    def __init__(self, call: Call) -> None:
        self._call, self._size = call, 0
        self._recorder: Recorder | None = None

    def start(self, status: int, headers: Headers) -> None:
        self._recorder = self._call.recorder(status, collect(headers))

    def feed(self, chunk: bytes) -> None:
        assert self._recorder is not None
        self._recorder.feed(chunk)
        self._size += len(chunk)

    async def keep(self, engine: Engine, miss: Reply) -> None:
        """Also for a caller who left, since an SDK hangs up at a stream's last event. A part yields no answer."""
        if self._recorder is None:
            return
        if self._size > INLINE_BYTES:
            answer = await asyncio.to_thread(self._recorder.answer)
        else:
            answer = self._recorder.answer()
        if answer is not None:
            engine.finish_later(miss, answer)
