"""Hands the provider's answer to the engine, once the caller has had it."""

from askonce._engine.engine import Engine
from askonce._protocols import CacheableCall, ResponseRecorder, collect
from askonce._proxy.wire import Headers
from askonce._types.reply import Reply


class Recording:
    def __init__(self, call: CacheableCall) -> None:
        self._call = call
        self._recorder: ResponseRecorder | None = None

    def start(self, status: int, headers: Headers) -> None:
        self._recorder = self._call.recorder(status, collect(headers))

    def feed(self, chunk: bytes) -> None:
        assert self._recorder is not None
        self._recorder.feed(chunk)

    async def keep(self, engine: Engine, miss: Reply) -> None:
        """Runs even if the caller left, since an SDK hangs up at the last event. A partial response is not stored."""
        if self._recorder is not None and (answer := await self._recorder.aanswer()) is not None:
            engine.finish_later(miss, answer)
