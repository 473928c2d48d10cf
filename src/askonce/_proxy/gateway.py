"""The path of a request for a provider: who is calling, is the answer stored, and if not, fetch and keep it."""

import asyncio
from dataclasses import dataclass
from functools import partial

from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from askonce._engine.credentials import CredentialWatch
from askonce._engine.engine import Engine
from askonce._errors import ConfigError
from askonce._protocols import Bypass, CacheableCall, CachedResponse, Protocol, RequestRejected, bypass_status, route
from askonce._protocols.headers import credential_digest
from askonce._protocols.recorder import INLINE_BYTES
from askonce._proxy.admission import AuthenticatedCaller, Authenticator
from askonce._proxy.incoming import IncomingRequest, MemoryBudget
from askonce._proxy.planning import Planner
from askonce._proxy.recording import Recording
from askonce._proxy.relay import Relay
from askonce._proxy.settings import ProxySettings
from askonce._proxy.wire import Headers, RequestHead, rejection, respond, warn
from askonce._types.reply import Reply


@dataclass(slots=True)
class AdmittedRequest:
    """A request that has been let in."""

    head: RequestHead
    received: Headers
    incoming: IncomingRequest
    send: Send
    admitted: AuthenticatedCaller
    credential: CredentialWatch


@dataclass(slots=True)
class ProxyMiss:
    call: CacheableCall
    reply: Reply


Outcome = CachedResponse | ProxyMiss | Bypass


class Gateway:
    def __init__(self, engine: Engine, settings: ProxySettings) -> None:
        self._engine, self._max_body = engine, settings.max_body_bytes
        self.admission = Authenticator(settings)
        self.relay = Relay(self.admission.upstreams, self.admission.signer, settings.upstream_timeout)
        self._planner, self._memory_budget = Planner(settings, engine.settings), MemoryBudget()

    async def serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        outcome = None
        try:
            with IncomingRequest(await receive(), receive, self._memory_budget) as incoming:
                head = RequestHead.of(scope)
                admitted = await self.admission.admit(head, incoming)
                name = partial(credential_digest, admitted.upstream.base, head.headers)
                watch = CredentialWatch(self._engine.credentials, name)
                visit = AdmittedRequest(head, scope["headers"], incoming, send, admitted, watch)
                protocol = route(head.method, head.path)
                if protocol is None:
                    return await self._forward(visit, [bypass_status("path" if head.method == "POST" else "method")])
                outcome = await self._decide(visit, protocol)
                if isinstance(outcome, CachedResponse):
                    return await respond(send, outcome)
                await self._fetch(visit, outcome)
        except ClientDisconnect:
            pass
        except RequestRejected as refused:
            await respond(send, refused.response)
        finally:
            if isinstance(outcome, ProxyMiss):
                self._engine.abandon(outcome.reply)
        return None

    async def _decide(self, visit: AdmittedRequest, protocol: Protocol) -> Outcome:
        body = await visit.incoming.whole(self._max_body)
        arguments = protocol, visit.admitted, visit.head, body
        try:
            if body is not None and len(body) > INLINE_BYTES:
                call = await asyncio.to_thread(self._planner.plan, *arguments)
            else:
                call = self._planner.plan(*arguments)
        except RequestRejected:
            raise
        except Exception as error:
            return _failed(error)
        if isinstance(call, Bypass):
            return call
        visit.credential.check(call.query)
        try:
            reply = await self._engine.abegin(call.query)
            return call.replay(reply) if reply.hit else ProxyMiss(call, reply)
        except ConfigError as error:
            raise rejection(400, str(error)) from None
        except Exception as error:
            if call.query.only_if_cached:
                return rejection(504, "the lookup failed, and Cache-Control is only-if-cached").response
            return _failed(error, call.body)

    async def _fetch(self, visit: AdmittedRequest, outcome: ProxyMiss | Bypass) -> None:
        if isinstance(outcome, Bypass):
            self._engine.recorder.bypassed(outcome.reason)
            await self._forward(visit, [bypass_status(outcome.reason)], body=outcome.body)
        elif outcome.call.query.only_if_cached:
            await respond(visit.send, outcome.call.not_cached(outcome.reply))
        else:
            call, recording = outcome.call, Recording(self._engine, outcome.call, outcome.reply)
            await self._forward(visit, call.headers(outcome.reply), body=call.body, recording=recording)
            recording.keep()  # a stream may have been cut off after its last event

    async def _forward(
        self,
        visit: AdmittedRequest,
        added: list[tuple[str, str]],
        *,
        body: bytes | None = None,
        recording: Recording | None = None,
    ) -> None:
        upstream, incoming = visit.admitted.upstream, visit.incoming
        outgoing = upstream.outgoing(visit.head, visit.received, visit.admitted.key)
        if recording is not None:
            outgoing.uncompressed()
        if body is not None:
            outgoing.drop("content-length")
        outgoing.body = body or (await incoming.signed_body() if upstream.provider == "bedrock" else incoming.payload())
        await self.relay.forward(outgoing, incoming, visit.send, added, recording, visit.credential.responded)


def _failed(error: Exception, body: bytes | None = None) -> Bypass:
    """A fault in the cache must not fail the caller's request."""
    warn("a lookup failed, and the request went upstream", error)
    return Bypass("error", body)
