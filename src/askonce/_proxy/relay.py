"""Carries one request to the provider, and the response back as it arrives."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress

import aiohttp
from starlette.types import Send
from yarl import URL

from askonce._outbound import outbound_proxy
from askonce._proxy.incoming import IncomingRequest
from askonce._proxy.limits import MAX_HEAD
from askonce._proxy.recording import Recording
from askonce._proxy.sigv4 import Signer
from askonce._proxy.upstreams import OutgoingRequest, Upstream
from askonce._proxy.wire import Headers, encoded, end_to_end, rejection, warn

MAX_OPEN = 4_096  # upstream requests at once, in one process
CONNECT_SECONDS = 10
WATCH_SECONDS = 0.5


class Relay:
    def __init__(self, upstreams: Iterable[Upstream], signer: Signer | None, timeout: float) -> None:
        self._proxies = {upstream.provider: outbound_proxy(upstream.base) for upstream in upstreams}
        self._signer, self._timeout, self._open = signer, timeout, 0

    async def __aenter__(self) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS, sock_read=self._timeout),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
            max_field_size=MAX_HEAD,
        )

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def forward(
        self,
        outgoing: OutgoingRequest,
        caller: IncomingRequest,
        send: Send,
        added: list[tuple[str, str]],
        recording: Recording | None,
        responded: Callable[[int], None],
    ) -> None:
        """Returns early, with the upstream request cancelled, if the caller leaves. Raises `RequestRejected`."""
        if self._open >= MAX_OPEN:
            raise rejection(503, f"{MAX_OPEN} requests are already open upstream", ("retry-after", "1"))

        async def exchange() -> None:
            if not gone.done():  # as it is where the caller left during the lookup
                async with await self.request(outgoing) as response:
                    responded(response.status)
                    await self._pass_back(outgoing.provider, response, send, encoded(added), recording)

        self._open += 1
        gone, work = asyncio.create_task(caller.gone()), asyncio.create_task(exchange())
        gone.add_done_callback(lambda _: work.cancel())
        try:
            await work
        except asyncio.CancelledError:
            if not gone.done():
                raise
        finally:
            self._open -= 1
            gone.cancel()

    async def request(self, outgoing: OutgoingRequest) -> aiohttp.ClientResponse:
        """Returns once the response's head has come. Raises `RequestRejected`."""
        provider, headers, body = outgoing.provider, outgoing.headers, outgoing.body
        if provider == "bedrock":
            assert self._signer is not None
            assert isinstance(body, bytes)
            headers = headers + await asyncio.to_thread(self._signer.sign, outgoing.method, outgoing.url, headers, body)
        try:
            async with asyncio.timeout(self._timeout) as silence:
                response = await self._session.request(
                    outgoing.method,
                    URL(outgoing.url, encoded=True),
                    headers=headers,
                    data=(body or None) if isinstance(body, bytes) else self._renewing(silence, body),
                    proxy=self._proxies[provider],
                    allow_redirects=False,
                )
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
            warn(f"the {provider} upstream gave no response", cause)
            status = 504 if isinstance(error, TimeoutError) else 502
            raise rejection(status, f"no response from the {provider} upstream ({type(cause).__name__})") from None
        if not 200 <= response.status < 600:
            response.close()
            raise rejection(502, f"the {provider} upstream answered with status {response.status}")
        return response

    async def _renewing(self, silence: asyncio.Timeout, body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        """Extend the timeout with each chunk, so that only a stalled upload times out."""
        async for chunk in body:
            with suppress(RuntimeError):  # the response has begun
                silence.reschedule(asyncio.get_running_loop().time() + self._timeout)
            yield chunk

    async def _pass_back(
        self, provider: str, response: aiohttp.ClientResponse, send: Send, added: Headers, recording: Recording | None
    ) -> None:
        headers = end_to_end(response.raw_headers)
        if response.status in (204, 304):
            headers = [header for header in headers if header[0] != b"content-length"]
        if recording is not None:
            recording.start(response.status, headers)
        await send({"type": "http.response.start", "status": response.status, "headers": headers + added})
        _watch(response)
        more = True
        while more:
            try:
                chunk = await response.content.readany()
            except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, TimeoutError) as error:
                warn(f"the {provider} upstream broke off a response", error)
                return  # the server drops a connection whose response is unfinished, so the caller sees the break
            more = not response.content.at_eof()
            if recording is not None:
                recording.feed(chunk, last=not more)
            await send({"type": "http.response.body", "body": chunk, "more_body": more})


def _watch(response: aiohttp.ClientResponse) -> None:
    """After a malformed chunk aiohttp closes the connection, but leaves the body's reader waiting for ever."""
    protocol = response.connection and response.connection.protocol
    if protocol is None or response.content.is_eof():
        return
    if protocol.exception() is None:
        asyncio.get_running_loop().call_later(WATCH_SECONDS, _watch, response)
    else:
        response.content.set_exception(response.content.exception() or aiohttp.ClientPayloadError())
