"""Hands the provider's answer to the engine before the caller sees its end, so that the next request waits for it."""

from askonce._engine.engine import Engine
from askonce._protocols import CacheableCall, ResponseRecorder, collect
from askonce._proxy.wire import Headers
from askonce._types.reply import Reply


class Recording:
    def __init__(self, engine: Engine, call: CacheableCall, miss: Reply) -> None:
        self._engine, self._call, self._miss = engine, call, miss
        self._recorder: ResponseRecorder | None = None  # until it is handed over

    def start(self, status: int, headers: Headers) -> None:
        self._recorder = self._call.recorder(status, collect(headers))

    def feed(self, chunk: bytes, *, last: bool) -> None:
        """Call it before passing the chunk on. For an SDK a stream ends at its last event, before the body does."""
        if self._recorder is not None:
            self._recorder.feed(chunk)
            if last or self._recorder.ended:
                self.keep()

    def keep(self) -> None:
        """Returns at once. A partial response is not stored."""
        recorder, self._recorder = self._recorder, None
        if recorder is not None and recorder.skipped is None:
            self._engine.finish_later(self._miss, recorder.answer)
