"""Turns upstream's response into an answer to store, or into nothing."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace

from askonce._protocols import reasoning
from askonce._protocols.base import ParsedResponse, Protocol, ProviderRequest
from askonce._protocols.contract import check_usable, has_schema
from askonce._protocols.costs import free_of_charge
from askonce._protocols.headers import forbids_storing
from askonce._protocols.jsonvalue import MALFORMED, MAX_BODY, Json, Uncacheable, load, pruned
from askonce._protocols.stored import to_answer
from askonce._types.reply import Answer

INLINE_BYTES = 131_072  # of JSON that the event loop reads itself
_OVERLAP = 40  # bytes of the last event's mark that an earlier chunk may hold


class ResponseRecorder:
    """Give it the body in chunks of any size, then ask for the answer. A stream that ended early yields none."""

    def __init__(
        self, protocol: Protocol, request: ProviderRequest, question: str, status: int, headers: Mapping[str, str]
    ) -> None:
        self._protocol, self._request, self._question = protocol, request, question
        self._streamed = headers.get("content-type", "").lower().startswith(protocol.stream_type)
        self._last_event = protocol.last_event if self._streamed else None
        self._body, self._closing = bytearray(), False
        self._store = not forbids_storing(headers)
        self.skipped: str | None = None
        """Why there will be no answer, as soon as that is known."""
        if status != 200:
            self.skipped = "error"
        elif headers.get("content-encoding", "identity") != "identity":
            self.skipped = "compressed"

    @property
    def ended(self) -> bool:
        """Whether a stream's last event has arrived. An SDK may hang up there, before the body ends."""
        return self._closing and self._body.endswith((b"\n\n", b"\n\r\n"))

    def feed(self, chunk: bytes) -> None:
        if self.skipped is None and len(self._body) + len(chunk) > MAX_BODY:
            self.skipped, self._body = "too_large", bytearray()
        if self.skipped is None:
            start = max(len(self._body) - _OVERLAP, 0)
            self._body += chunk
            if self._last_event is not None and self._last_event.search(self._body, start):
                self._closing = True

    def answer(self) -> Answer | None:
        """Never raises."""
        if self.skipped is None:
            protocol, body = self._protocol, bytes(self._body)
            try:
                response = protocol.assemble(protocol.decode(body)) if self._streamed else load(body)
                return replace(read_answer(protocol, self._request, self._question, response), store=self._store)
            except Uncacheable as skip:
                self.skipped = str(skip)
            except MALFORMED:
                self.skipped = "malformed"
        return None

    async def aanswer(self) -> Answer | None:
        quick = len(self._body) <= INLINE_BYTES and not has_schema(self._request.body)
        return self.answer() if quick else await asyncio.to_thread(self.answer)


def read_answer(protocol: Protocol, request: ProviderRequest, question: str, response: Json) -> Answer:
    """Raises `Uncacheable`, or one of `MALFORMED`."""
    reading = protocol.read(response, request)
    # A hit may ask for either form, so splitting into events and joining them must lose nothing.
    counted = replace(request, body={**request.body, "stream_options": {"include_usage": True}})
    whole = protocol.restore(reading.kept, counted, True)
    streamed = protocol.assemble(protocol.decode(protocol.encode(protocol.events(whole, counted))))
    if pruned(protocol.comparable(streamed)) != pruned(protocol.comparable(whole)):
        raise Uncacheable("unfaithful")
    shared = protocol.restore(for_replay(reading.kept, request.body, False), request, False)
    return usable_answer(reading, {key: shared.get(key) for key in reading.kept}, request.body, question)


def usable_answer(reading: ParsedResponse, shared: Json, body: Json, question: str) -> Answer:
    """`shared` is what a rewording would be served, and `body` is the request. Raises `Uncacheable`."""
    whole, tagged = "".join(reading.texts), False
    if reasoning.has_tags(whole) and not (tagged := reasoning.is_requested(body)):
        reading = replace(reading, texts=[reasoning.visible(each) for each in reading.texts])
        if "".join(reading.texts).split() != reasoning.visible(whole).split():
            raise Uncacheable("unfaithful")  # the reasoning runs from one block into another
        tagged = reasoning.has_tags("".join(reading.texts))
    check_usable(body, reading)
    if tagged:  # the tags stay in, and what is between them may quote the question
        answer = to_answer(replace(reading, texts=[reasoning.visible(whole)]), shared, question)
        return replace(answer, exact_only=True)
    return to_answer(reading, shared, question)


def for_replay(kept: Json, body: Json, verbatim: bool) -> Json:
    """Inline reasoning can quote the question, so like any other it needs the `verbatim` question."""
    if not verbatim and reasoning.is_inline(kept) and not reasoning.is_requested(body):
        kept = reasoning.without_inline(kept)
    return free_of_charge(kept)
