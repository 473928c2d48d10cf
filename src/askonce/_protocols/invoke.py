"""Bedrock InvokeModel and its stream: an envelope around a model's own protocol."""

import base64
from collections.abc import Iterable, Iterator

import orjson

from askonce._protocols.base import Headers, ParsedResponse, Protocol, ProviderRequest, SplitRequest
from askonce._protocols.chat import Chat
from askonce._protocols.converse import Bedrock, Nova, model_of
from askonce._protocols.framing import EVENT_STREAM, Event, read_frames, write_frames
from askonce._protocols.jsonvalue import Json, Uncacheable, load, without
from askonce._protocols.messages import Messages

_METRICS = "amazon-bedrock-invocationMetrics"
_GUARDRAIL = "amazon-bedrock-guardrailAction"
_ACCEPTED = ("application/json", "*/*", EVENT_STREAM)


class Invoke(Bedrock):
    def __init__(self, inner: Protocol) -> None:
        self._inner, self.name = inner, f"invoke {inner.name}"

    def dialect(self, request: ProviderRequest) -> Protocol:
        model = model_of(request.path)
        if "messages" in request.body:
            if "anthropic_version" in request.body:
                return Invoke(Messages())
            if "amazon.nova" in model:
                return Invoke(Nova())
            if "openai." in model:
                return Invoke(Chat())
        raise Uncacheable("unknown_format")

    def split(self, request: ProviderRequest) -> SplitRequest:
        headers = request.headers
        if any(headers.get(name, "*/*") not in _ACCEPTED for name in ("accept", "x-amzn-bedrock-accept")):
            raise Uncacheable("unknown_format")
        split = self._inner.split(request)
        if "x-amzn-bedrock-guardrailidentifier" in headers:  # the guardrail has checked only this exact wording
            split.exact_only, split.rest = True, {**split.rest, "": split.question}
        split.model, split.stream = model_of(request.path), request.path.endswith("-stream")
        return split

    def read(self, response: Json, request: ProviderRequest) -> ParsedResponse:
        if response.get(_GUARDRAIL, "NONE") != "NONE":
            raise Uncacheable("refusal")
        reading = self._inner.read(without(response, _GUARDRAIL), request)
        reading.model = None  # prices go by Bedrock's name for it
        return reading

    def restore(self, kept: Json, request: ProviderRequest, verbatim: bool) -> Json:
        return self._inner.restore(kept, request, verbatim)

    def compose(self, text: str, model: str) -> Json:
        return self._inner.compose(text, model)

    def assemble(self, events: Iterable[Event]) -> Json:
        chunks = [chunk for _, chunk in events]
        if any(chunk.get(_GUARDRAIL, "NONE") != "NONE" for chunk in chunks):
            raise Uncacheable("refusal")
        return self._inner.assemble(self._inner.from_list(without(chunk, _METRICS, _GUARDRAIL) for chunk in chunks))

    def events(self, response: Json, request: ProviderRequest) -> Iterator[Event]:
        *chunks, last = self._inner.to_list(self._inner.events(response, request))
        reading = self._inner.read(response, request)
        counts = {"inputTokenCount": reading.usage.input, "outputTokenCount": reading.usage.output}
        return self.from_list([*chunks, {**last, _METRICS: {**counts, "invocationLatency": 0, "firstByteLatency": 0}}])

    def comparable(self, response: Json) -> Json:
        return self._inner.comparable(response)

    def decode(self, data: bytes) -> Iterator[Event]:
        return ((name, load(base64.b64decode(frame["bytes"], validate=True))) for name, frame in read_frames(data))

    def encode(self, events: Iterable[Event]) -> bytes:
        return write_frames((name, {"bytes": base64.b64encode(orjson.dumps(chunk)).decode()}) for name, chunk in events)

    def from_list(self, payloads: Iterable[Json]) -> Iterator[Event]:
        return (("chunk", payload) for payload in payloads)

    def replay_headers(self, response: Json, request: ProviderRequest, stream: bool) -> Headers:
        if stream:
            return [("content-type", EVENT_STREAM), ("x-amzn-bedrock-content-type", "application/json")]
        reading = self._inner.read(response, request)
        return [
            ("content-type", "application/json"),
            ("x-amzn-bedrock-input-token-count", str(reading.usage.input)),
            ("x-amzn-bedrock-output-token-count", str(reading.usage.output)),
        ]
