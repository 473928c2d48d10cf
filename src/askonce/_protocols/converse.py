"""Bedrock Converse and ConverseStream."""

from collections.abc import Iterable, Iterator
from urllib.parse import unquote

import orjson

from askonce._protocols.base import Headers, ParsedResponse, Protocol, ProviderRequest, SplitRequest
from askonce._protocols.conversation import parts, split_turns, without_cache_markers
from askonce._protocols.framing import EVENT_STREAM, Event, read_frames, write_frames
from askonce._protocols.jsonvalue import Json, StringBuffers, Uncacheable, expect, load, without
from askonce._request.usage import read_usage

_NEUTRAL = ("requestMetadata", "performanceConfig", "serviceTier")
_STOP = ("stopReason", "additionalModelResponseFields")


def model_of(path: str) -> str:
    return unquote(path.split("/")[-2])


class Bedrock(Protocol):
    """What Bedrock's operations share: the path names the model, and says whether to stream."""

    stream_type = EVENT_STREAM
    user_fields = ("requestMetadata", "x-amzn-bedrock-request-metadata")

    def place(self, path: str) -> str:
        return unquote(path.rpartition("/")[0])  # SDKs differ on which characters of a model's id they escape

    def _error(self, status: int, message: str) -> tuple[Headers, Json]:
        return [("x-amzn-errortype", "ValidationException" if status < 500 else "NotCached")], {"message": message}


class Converse(Bedrock):
    name = "converse"

    def split(self, request: ProviderRequest) -> SplitRequest:
        body, model = request.body, model_of(request.path)
        if ":prompt/" in model:
            raise Uncacheable("stored_prompt")
        rest = without(body, *_NEUTRAL) | {"system": parts(body.get("system") or [])}
        if body.get("toolConfig"):
            rest["toolConfig"] = body["toolConfig"] | {"tools": without_cache_markers(body["toolConfig"]["tools"])}
            if any("toolSpec" not in tool for tool in rest["toolConfig"]["tools"]):
                raise Uncacheable("hosted_tool")
        question, rest["messages"], exact_only = split_turns(
            body["messages"], body.get("system"), verbatim=bool(body.get("guardrailConfig"))
        )
        return SplitRequest(question, rest, exact_only, model, request.path.endswith("-stream"))

    def read(self, response: Json, request: ProviderRequest) -> ParsedResponse:
        if "stopReason" not in response:
            raise Uncacheable("error")
        if response["stopReason"] in ("content_filtered", "guardrail_intervened"):
            raise Uncacheable("refusal")
        if response["stopReason"] not in ("end_turn", "stop_sequence", "tool_use"):
            raise Uncacheable("cut_off")
        content, usage = response["output"]["message"]["content"], response["usage"]
        return ParsedResponse(
            response,
            [block["text"] for block in content if "text" in block],
            [block["toolUse"]["input"] for block in content if "toolUse" in block],
            None,
            read_usage(usage),
            [block["toolUse"]["name"] for block in content if "toolUse" in block],
        )

    def restore(self, kept: Json, request: ProviderRequest, verbatim: bool) -> Json:
        message = kept["output"]["message"]
        content = [block for block in message["content"] if verbatim or "reasoningContent" not in block]
        return {**kept, "output": {**kept["output"], "message": {**message, "content": content}}}

    def compose(self, text: str, model: str) -> Json:
        return {
            "output": {"message": {"role": "assistant", "content": [{"text": text}]}},
            "stopReason": "end_turn",
            "usage": {"inputTokens": 0, "outputTokens": 0, "totalTokens": 0},
            "metrics": {"latencyMs": 0},
        }

    def assemble(self, events: Iterable[Event]) -> Json:
        message: Json = {}
        stop: Json = {}
        blocks: dict[int, Json] = {}
        fragments = StringBuffers()
        for name, event in events:
            if name == "messageStart":
                message = event
            elif name == "contentBlockStart" and event["start"].keys() <= {"toolUse"}:
                expect(event, "contentBlockIndex", "start")
                blocks[event["contentBlockIndex"]] = event["start"]
            elif name == "contentBlockDelta":
                expect(event, "contentBlockIndex", "delta")
                _add_delta(blocks.setdefault(event["contentBlockIndex"], {}), event["delta"], fragments)
            elif name == "messageStop":
                stop = event
            elif name == "metadata" and stop:
                fragments.join()
                content = [blocks[index] for index in sorted(blocks)]
                for call in (block["toolUse"] for block in content if "toolUse" in block):
                    call["input"] = load((call.get("input") or "{}").encode())
                return {"output": {"message": {**message, "content": content}}, **stop, **event}
            elif name != "contentBlockStop":
                raise Uncacheable("unfaithful")
        raise Uncacheable("cut_off")

    def events(self, response: Json, request: ProviderRequest) -> Iterator[Event]:
        message = response["output"]["message"]
        yield "messageStart", {"role": message["role"]}
        for index, block in enumerate(message["content"]):
            at = {"contentBlockIndex": index}
            if "toolUse" in block:
                yield "contentBlockStart", {**at, "start": {"toolUse": without(block["toolUse"], "input")}}
            for delta in _deltas(block):
                yield "contentBlockDelta", {**at, "delta": delta}
            yield "contentBlockStop", at
        yield "messageStop", {key: response[key] for key in _STOP if key in response}
        yield "metadata", without(response, "output", *_STOP)

    def decode(self, data: bytes) -> Iterator[Event]:
        return read_frames(data)

    def encode(self, events: Iterable[Event]) -> bytes:
        return write_frames(events)

    def from_list(self, payloads: Iterable[Json]) -> Iterator[Event]:
        return (event for payload in payloads for event in payload.items())

    def to_list(self, events: Iterable[Event]) -> list[Json]:
        return [{name: payload} for name, payload in events]


class Nova(Converse):
    """Nova's own format, within InvokeModel. Its stream numbers every fragment as a new block."""

    def assemble(self, events: Iterable[Event]) -> Json:
        return super().assemble(_renumbered(events))


def _renumbered(events: Iterable[Event]) -> Iterator[Event]:
    """A delta goes on with the block before it if that is of the same kind."""
    index, kinds = -1, set[str]()
    for name, event in events:
        if name in ("contentBlockStart", "contentBlockDelta"):
            piece = event.get("start") or event.get("delta") or {}
            if name == "contentBlockStart" or piece.keys() != kinds:
                index, kinds = index + 1, set(piece)
            event = event | {"contentBlockIndex": index}
        yield name, event


def _add_delta(block: Json, delta: Json, fragments: StringBuffers) -> None:
    expect(delta, "text", "toolUse", "reasoningContent")
    if "text" in delta:
        fragments.add(block, "text", delta["text"])
    if "toolUse" in delta:
        expect(delta["toolUse"], "input")
        fragments.add(block["toolUse"], "input", delta["toolUse"]["input"])
    for key, piece in delta.get("reasoningContent", {}).items():
        reasoning = block.setdefault("reasoningContent", {})
        if key in ("text", "signature"):
            fragments.add(reasoning.setdefault("reasoningText", {}), key, piece)
        elif key == "redactedContent" and key not in reasoning:  # base64, whose pieces do not simply join
            reasoning[key] = piece
        else:
            raise Uncacheable("unfaithful")


def _deltas(block: Json) -> Iterator[Json]:
    if "text" in block:
        yield {"text": block["text"]}
    elif "toolUse" in block:
        yield {"toolUse": {"input": orjson.dumps(block["toolUse"]["input"]).decode()}}
    elif reasoning := block.get("reasoningContent"):
        yield from (
            {"reasoningContent": {key: piece}} for key, piece in reasoning.get("reasoningText", reasoning).items()
        )
