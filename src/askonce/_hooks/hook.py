"""What every SDK's hook does with a request, apart from moving its bytes."""

import asyncio
import logging
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlsplit

from askonce._engine.credentials import CredentialWatch
from askonce._engine.engine import Engine
from askonce._errors import AskonceError, ConfigError
from askonce._protocols import (
    Bypass,
    CacheableCall,
    CachedResponse,
    CallerIdentity,
    Protocol,
    RequestRejected,
    bypass_status,
    plan,
    rejection,
    route,
)
from askonce._protocols.base import Headers
from askonce._protocols.headers import credential_digest
from askonce._protocols.recorder import INLINE_BYTES
from askonce._request.options import Options, make_query
from askonce._request.scope import prepare
from askonce._types.labels import tag_list
from askonce._types.reply import Reply

STREAM_PATIENCE = 5  # seconds: the application may not read the first of two streams until it has both
log = logging.getLogger("askonce")


class PendingResponse:
    """Watches the provider's response go by. Identical requests wait until it is completed or abandoned."""

    def __init__(self, engine: Engine, call: CacheableCall, reply: Reply) -> None:
        self._engine, self._call, self._reply = engine, call, reply
        self.abandon = weakref.finalize(self, engine.abandon, reply)  # a caller may drop a stream without closing it

    def start(self, status: int, headers: Mapping[str, str]) -> None:
        self._recorder = self._call.recorder(status, headers)

    def feed(self, chunk: bytes) -> bool:
        """Whether to call `complete` before passing the chunk on: an SDK hangs up at a stream's last event."""
        self._recorder.feed(chunk)
        return self._recorder.ended

    def complete(self) -> None:
        """Returns after the commit, as `ask` does."""
        if self.abandon.alive and (answer := self._recorder.answer()) is not None:
            self._engine.finish(self._reply, answer)
        self.abandon()

    async def acomplete(self) -> None:
        if self.abandon.alive and (answer := await self._recorder.aanswer()) is not None:
            await self._engine.afinish(self._reply, answer)
        self.abandon()


@dataclass(slots=True)
class Forward:
    """Send the request on, with `body` if there is one, and add `headers` to the response."""

    headers: Headers
    credential: CredentialWatch
    body: bytes | None = None
    miss: PendingResponse | None = None

    def responded(self, status: int) -> None:
        self.credential.responded(status)

    def abandon(self) -> None:
        if self.miss is not None:
            self.miss.abandon()


class Hook:
    def __init__(self, engine: Engine, options: Options, earlier: "Hook | None") -> None:
        """A client that is wrapped again keeps its `earlier` options, so that adding a tag cannot drop a tenant."""
        self.options: Options = options if earlier is None else earlier.options | options
        query = prepare(
            make_query("", self.options), engine.settings
        ).query  # a bad option raises here, not inside the SDK
        self.options["tags"] = tags = tag_list((*(earlier._caller.tags if earlier else ()), *query.tags))
        self._engine = engine
        self._caller: CallerIdentity = CallerIdentity(
            context=query.context,
            tenant=query.tenant,
            user=query.user,
            role=query.role,
            source_version=query.source_version,
            tags=tags,
            ttl=query.ttl,
            max_wrong=query.max_wrong,
        )

    def look_up(
        self, protocol: Protocol, url: str, headers: Mapping[str, str], body: bytes, timeout: float | None
    ) -> CachedResponse | Forward:
        """`timeout` is the SDK's, for an answer."""
        watch = self._watch(url, headers)
        call = self._plan(protocol, url, headers, body, timeout, watch)
        if not isinstance(call, CacheableCall):
            return call
        try:
            return self._outcome(call, watch, self._engine.begin(call.query))
        except Exception as error:
            return self._failed(call, watch, error)

    async def alook_up(
        self, protocol: Protocol, url: str, headers: Mapping[str, str], body: bytes, timeout: float | None
    ) -> CachedResponse | Forward:
        watch = self._watch(url, headers)
        arguments = protocol, url, headers, body, timeout, watch
        call = self._plan(*arguments) if len(body) <= INLINE_BYTES else await asyncio.to_thread(self._plan, *arguments)
        if not isinstance(call, CacheableCall):
            return call
        try:
            return self._outcome(call, watch, await self._engine.abegin(call.query))
        except Exception as error:
            return self._failed(call, watch, error)

    def _watch(self, url: str, headers: Mapping[str, str]) -> CredentialWatch:
        return CredentialWatch(self._engine.credentials, partial(credential_digest, urlsplit(url).netloc, headers))

    def _plan(
        self,
        protocol: Protocol,
        url: str,
        headers: Mapping[str, str],
        body: bytes,
        timeout: float | None,
        watch: CredentialWatch,
    ) -> CacheableCall | CachedResponse | Forward:
        parts = urlsplit(url)
        try:
            upstream, target = f"{parts.scheme}://{parts.netloc}", f"{parts.path}?{parts.query}"
            planned = plan(protocol, upstream, target, headers, body, self._caller)
        except RequestRejected as refused:
            return refused.response
        if isinstance(planned, Bypass):
            self._engine.recorder.bypassed(planned.reason)
            return Forward([bypass_status(planned.reason)], watch, planned.body)
        patience = STREAM_PATIENCE if planned.stream else planned.query.patience
        planned.query.patience = patience if timeout is None else min(patience, timeout / 2)
        watch.check(planned.query)
        return planned

    def _outcome(self, call: CacheableCall, watch: CredentialWatch, reply: Reply) -> CachedResponse | Forward:
        if reply.hit:
            return call.replay(reply)
        if call.query.only_if_cached:
            return call.not_cached(reply)
        return Forward(call.headers(reply), watch, call.body, PendingResponse(self._engine, call, reply))

    def _failed(self, call: CacheableCall, watch: CredentialWatch, error: Exception) -> CachedResponse | Forward:
        """Forward the request instead of raising: an SDK would mistake an exception for a broken connection."""
        reason, message = note_failure(self._engine, error)
        if isinstance(error, ConfigError) or call.query.only_if_cached:
            return rejection(call.protocol, 400, message).response
        return Forward([bypass_status(reason)], watch, call.body)


def note_failure(engine: Engine, error: Exception) -> tuple[str, str]:
    """Counts and logs a lookup that raised, unless the cache is merely closed. Returns the reason and a message."""
    if isinstance(error, AskonceError):
        return "closed", str(error)
    message = f"a lookup failed ({type(error).__name__})"  # its own message can quote the question
    log.warning(message)
    engine.recorder.bypassed("error")
    return "error", message


def protocol_of(method: str, url: str) -> Protocol | None:
    return route(method, urlsplit(url).path)
