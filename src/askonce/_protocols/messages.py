"""Anthropic Messages."""

import re
import secrets
from collections.abc import Iterable, Iterator

import orjson

from askonce._protocols.base import ParsedResponse, Protocol, ProviderRequest, SplitRequest
from askonce._protocols.conversation import parts, split_turns, wants_stream, without_cache_markers
from askonce._protocols.framing import Event, typed
from askonce._protocols.jsonvalue import Json, StringBuffers, Uncacheable, expect, load, without
from askonce._request.usage import read_usage

_NEUTRAL = ("stream", "metadata", "service_tier", "speed", "diagnostics", "cache_control")
_CLIENT_TOOLS = ("custom", "bash_", "text_editor_", "computer_", "memory_")  # any other runs at the provider
_THINKING = ("thinking", "redacted_thinking")
_STOP = ("stop_reason", "stop_sequence", "stop_details")
_INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_DELTAS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class Messages(Protocol):
    name = "messages"
    last_event = re.compile(rb'"type": ?"message_stop"')
    user_fields = ("metadata",)

    def split(self, request: ProviderRequest) -> SplitRequest:
        body = request.body
        rest = without(body, *_NEUTRAL)
        if body.get("max_tokens") == 0:
            raise Uncacheable("prewarm")
        rest["tools"], rest["system"] = without_cache_markers(body.get("tools") or ()), parts(body.get("system"))
        hosted = any(not (tool.get("type") or "custom").startswith(_CLIENT_TOOLS) for tool in rest["tools"])
        if hosted:
            raise Uncacheable("hosted_tool")
        question, rest["messages"], exact_only = split_turns(body["messages"], body.get("system"))
        return SplitRequest(question, rest, exact_only, body.get("model"), wants_stream(body))

    def read(self, response: Json, request: ProviderRequest) -> ParsedResponse:
        if response.get("type") == "error" or response.get("error"):
            raise Uncacheable("error")
        if response["stop_reason"] == "refusal":
            raise Uncacheable("refusal")
        if response["stop_reason"] not in ("end_turn", "stop_sequence", "tool_use"):
            raise Uncacheable("cut_off")
        content, usage = response["content"], response["usage"]
        if any(block["type"] not in ("text", "tool_use", *_THINKING) for block in content):
            raise Uncacheable("unfaithful")
        return ParsedResponse(
            without(response, "id", "diagnostics"),
            [block["text"] for block in content if block["type"] == "text"],
            [block["input"] for block in content if block["type"] == "tool_use"],
            response.get("model"),
            read_usage(usage),
            [block["name"] for block in content if block["type"] == "tool_use"],
        )

    def restore(self, kept: Json, request: ProviderRequest, verbatim: bool) -> Json:
        content = [block for block in kept["content"] if verbatim or block["type"] not in _THINKING]
        return {"id": f"msg_askonce{secrets.token_hex(9)}", **kept, "content": content}

    def compose(self, text: str, model: str) -> Json:
        return {
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }

    def assemble(self, events: Iterable[Event]) -> Json:
        message: Json = {}
        blocks: list[Json] = []
        unfinished: dict[int, Json] = {}
        fragments = StringBuffers()
        for name, event in events:
            if name == "message_start" and not message and not event["message"].get("content"):
                expect(event, "type", "message")
                message = event["message"]
            elif name == "content_block_start" and event["index"] == len(blocks):
                expect(event, "type", "index", "content_block")
                blocks.append(unfinished.setdefault(event["index"], event["content_block"]))
            elif name == "content_block_delta":
                expect(event, "type", "index", "delta")
                _add_delta(unfinished[event["index"]], event["delta"], fragments)
            elif name == "content_block_stop":
                expect(event, "type", "index")
                del unfinished[event["index"]]
            elif name == "message_delta":
                message |= event["delta"] | without(event, "type", "delta", "usage")
                message["usage"] |= {key: count for key, count in event["usage"].items() if count is not None}
            elif name == "message_stop" and not unfinished:
                expect(event, "type")
                fragments.join()
                for block in blocks:
                    if arguments := block.pop("partial_json", None):
                        block["input"] = load(arguments.encode())
                return {**message, "content": blocks}
            elif name != "ping":
                raise Uncacheable("error" if name == "error" else "unfaithful")
        raise Uncacheable("cut_off")

    def events(self, response: Json, request: ProviderRequest) -> Iterator[Event]:
        stop = {key: response[key] for key in _STOP if key in response}
        opening = {**response, **dict.fromkeys(stop), "content": [], "usage": {**response["usage"], "output_tokens": 0}}
        yield typed("message_start", message=opening)
        for index, block in enumerate(response["content"]):
            empty, deltas = _block_and_deltas(block)
            yield typed("content_block_start", index=index, content_block=empty)
            for delta in deltas:
                yield typed("content_block_delta", index=index, delta=delta)
            yield typed("content_block_stop", index=index)
        counts = {key: response["usage"][key] for key in (*_INPUT_TOKENS, "output_tokens") if key in response["usage"]}
        yield typed("message_delta", delta=stop, usage=counts)
        yield typed("message_stop")


def _add_delta(block: Json, delta: Json, fragments: StringBuffers) -> None:
    if delta["type"] == "citations_delta":
        expect(delta, "type", "citation")
        block["citations"] = block.get("citations") or []
        block["citations"].append(delta["citation"])
    elif field := _DELTAS.get(delta["type"]):
        expect(delta, "type", field)
        fragments.add(block, field, delta[field])
    else:
        raise Uncacheable("unfaithful")


def _block_and_deltas(block: Json) -> tuple[Json, list[Json]]:
    """A block as it starts, and the deltas that fill it."""
    if block["type"] == "tool_use":
        arguments = orjson.dumps(block["input"]).decode()
        return {**block, "input": {}}, [{"type": "input_json_delta", "partial_json": arguments}]
    empty = dict(block)
    deltas = [{"type": "citations_delta", "citation": citation} for citation in block.get("citations") or ()]
    if deltas:
        empty["citations"] = []
    for kind, field in _DELTAS.items():
        if block.get(field):
            empty[field] = ""
            deltas.append({"type": kind, field: block[field]})
    return empty, deltas
