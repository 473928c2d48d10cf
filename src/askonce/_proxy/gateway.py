"""The path of a request for a provider: who is calling, is the answer stored, and if not, fetch and keep it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from askonce._engine.engine import Engine
from askonce._errors import ConfigError
from askonce._protocols import Bypass, Call, Protocol, Refusal, bypass_status, route
from askonce._proxy.incoming import Allowance, Incoming
from askonce._proxy.keys import Keys
from askonce._proxy.memo import Memo, Parsed, Raw, raw_request
from askonce._proxy.planning import Planner
from askonce._proxy.recording import Recording
from askonce._proxy.relay import Relay
from askonce._proxy.settings import Key, ProxySettings
from askonce._proxy.sigv4 import Signer, is_signed
from askonce._proxy.upstreams import Upstream, Upstreams
from askonce._proxy.wire import INLINE_BYTES, Head, Headers, encoded, refusal, respond
from askonce._request.reply import Reply

MAX_BEDROCK_BODY = 32 * 2**20  # held whole, since a signature covers it


@dataclass(slots=True)
class Visit:
    """A request that has been let in."""

    head: Head
    received: Headers
    incoming: Incoming
    send: Send
    upstream: Upstream
    key: Key | None


class Gateway:
    def __init__(self, engine: Engine, settings: ProxySettings) -> None:
        self._engine, self._settings = engine, settings
        self.keys, self._upstreams = Keys(settings), Upstreams(settings)
        for upstream in self._upstreams.by_provider.values():
            if upstream.lends and all(key.provider is not None for key in settings.keys):
                raise ConfigError(
                    f"keys must be set, since the proxy lends its own credentials for {upstream.provider}"
                )
        self._signer = Signer(settings.bedrock, settings.bedrock_region) if settings.bedrock else None
        self.relay = Relay(self._upstreams.by_provider.values(), settings.upstream_timeout)
        self._planner, self._memo, self._allowance = Planner(settings, engine.settings), Memo(), Allowance()

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        first = await receive()
        raw = parsed = miss = None
        if scope["method"] == "POST" and first.get("more_body") is False:
            parsed = self._memo.get(raw := raw_request(scope, first["body"]))
        if parsed is not None:
            miss = await self._engine.abegin(parsed.request)
            if miss.hit:
                return await respond(send, parsed.call.replay(miss))
        try:
            with suppress(ClientDisconnect), Incoming(first, receive, self._allowance) as incoming:
                visit = await self._admit(scope, incoming, send)
                if parsed is not None and miss is not None:
                    await self._fetch(visit, parsed.call, miss)
                else:
                    await self._look_up(visit, raw)
        except Refusal as refused:
            await respond(send, refused.response)
        finally:
            if miss is not None:
                self._engine.abandon(miss)
        return None

    async def _admit(self, scope: Scope, incoming: Incoming, send: Send) -> Visit:
        head = Head.of(scope)
        upstream, key = self._upstreams.choose(head), None
        if is_signed(head):
            key = self.keys.signer(self.keys.signature(head), head, await _bedrock_body(incoming))
        elif self.keys:
            key = self.keys.bearer(head)
        if key is not None:
            upstream.check(head, key)
        return Visit(head, scope["headers"], incoming, send, upstream, key)

    async def _look_up(self, visit: Visit, raw: Raw | None) -> None:
        head = visit.head
        protocol = route(head.method, head.path, head.headers)
        if protocol is None:
            status = bypass_status("path" if head.method == "POST" else "method")
            return await self._forward(visit, [status], cacheable=False)
        planned = await self._plan(visit, protocol)
        if isinstance(planned, Bypass):
            self._engine.bypassed(planned.reason)
            return await self._forward(visit, [bypass_status(planned.reason)], body=planned.body)
        try:
            request = await self._engine.aprepare(planned.query)
        except ConfigError as error:
            raise refusal(400, str(error)) from None
        reply = await self._engine.abegin(request)
        if reply.hit:
            if raw is not None and not is_signed(head):  # a signature must be checked again, since it expires
                self._memo.keep(raw, Parsed(planned, request))
            return await respond(visit.send, planned.replay(reply))
        try:
            return await self._fetch(visit, planned, reply)
        finally:
            self._engine.abandon(reply)

    async def _plan(self, visit: Visit, protocol: Protocol) -> Call | Bypass:
        body = await visit.incoming.whole(self._settings.max_body_bytes)
        arguments = protocol, visit.upstream, visit.head, body, visit.key
        if body is not None and len(body) > INLINE_BYTES:
            return await asyncio.to_thread(self._planner.plan, *arguments)
        return self._planner.plan(*arguments)

    async def _fetch(self, visit: Visit, call: Call, miss: Reply) -> None:
        if call.query.only_if_cached:
            raise Refusal(call.not_cached(miss))
        recording = Recording(call)
        await self._forward(visit, call.headers(miss), recording=recording)
        await recording.keep(self._engine, miss)

    async def _forward(
        self,
        visit: Visit,
        added: list[tuple[str, str]],
        *,
        cacheable: bool = True,
        body: bytes | None = None,
        recording: Recording | None = None,
    ) -> None:
        head, upstream = visit.head, visit.upstream
        url, headers = upstream.url(head), upstream.headers(visit.received, visit.key, cacheable=cacheable)
        if body is not None:
            headers = [header for header in headers if header[0] != b"content-length"]
        if recording is not None:  # the answer must be readable on its way through
            headers = [(name, b"identity" if name == b"accept-encoding" else value) for name, value in headers]
        if self._signer is not None and upstream.provider == "bedrock":
            body = body or await _bedrock_body(visit.incoming)
            headers += await self._signer.sign(head.method, url, headers, body)
        await self.relay.forward(
            *(upstream.provider, head.method, url, headers, body or visit.incoming.payload()),
            caller=visit.incoming,
            send=visit.send,
            added=encoded(added),
            recording=recording,
        )


async def _bedrock_body(incoming: Incoming) -> bytes:
    body = await incoming.whole(MAX_BEDROCK_BODY)
    if body is None and incoming.size > MAX_BEDROCK_BODY:
        raise refusal(413, f"a Bedrock request may take {MAX_BEDROCK_BODY} bytes")
    if body is None:
        raise refusal(503, "too many large requests are under way", ("retry-after", "1"))
    return body
