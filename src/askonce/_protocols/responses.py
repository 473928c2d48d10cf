"""OpenAI Responses."""

import re
import time
from collections.abc import Iterable, Iterator

import orjson

from askonce._protocols import continuation
from askonce._protocols.base import ParsedResponse, Protocol, ProviderRequest, SplitRequest
from askonce._protocols.chat import PROMPT_CACHE_FIELDS, USER_FIELDS, arguments_of, split_openai
from askonce._protocols.framing import DONE, Event, typed
from askonce._protocols.jsonvalue import Json, Uncacheable, pruned, without
from askonce._protocols.passthrough import check_self_contained
from askonce._request.usage import read_usage

# A response repeats these from its request. A hit takes them from its own, so that no prompt is stored.
_PERSONAL = (*USER_FIELDS, *PROMPT_CACHE_FIELDS, "store")
_PROMPT = ("instructions", "tools", "text")
_CALLS = {
    "function_call": ("function_call_arguments", "arguments"),
    "custom_tool_call": ("custom_tool_call_input", "input"),
}
_STREAMED = re.compile(
    r"response\.(created|in_progress|queued|output_item|content_part|output_text|refusal|reasoning\w*"
    r"|function_call_arguments|custom_tool_call_input)\b|keepalive|ping"
)


class Responses(Protocol):
    name = "responses"
    last_event = re.compile(rb'"type": ?"response\.completed"')
    user_fields = USER_FIELDS

    def rewrite(self, request: ProviderRequest) -> Json | None:
        return continuation.expand(request)

    def split(self, request: ProviderRequest) -> SplitRequest:
        body, items = request.body, continuation.input_items(request.body)
        check_self_contained(body)  # first, since such a request need not hold a question
        if body.get("prompt"):
            raise Uncacheable("stored_prompt")
        if continuation.is_kept(body) and len(orjson.dumps(items)) > continuation.MAX_CARRIED:
            raise Uncacheable("long_input")
        items = continuation.as_issued(request) or items
        turns = [_turn(item) if "role" in item and "content" in item else item for item in items]
        measured = bool(body.get("top_logprobs")) or "message.output_text.logprobs" in (body.get("include") or ())
        return split_openai(request, "input", turns, verbatim=measured)

    def read(self, response: Json, request: ProviderRequest) -> ParsedResponse:
        if response.get("error") or response["status"] == "failed":
            raise Uncacheable("error")
        output, usage = response["output"], response.get("usage") or {}
        content = [part for item in output if item["type"] == "message" for part in item["content"]]
        filtered = (response.get("incomplete_details") or {}).get("reason") == "content_filter"
        if filtered or any(part["type"] == "refusal" for part in content):
            raise Uncacheable("refusal")
        limit, written = request.body.get("max_output_tokens"), usage.get("output_tokens") or 0
        # llama.cpp calls an answer that ran into the limit completed.
        if any(each.get("status") not in (None, "completed") for each in (response, *output)) or (
            limit and written >= limit
        ):
            raise Uncacheable("cut_off")
        if any(item["type"] not in ("message", "reasoning", *_CALLS) for item in output):
            raise Uncacheable("unfaithful")
        echoed = (*_PERSONAL, *filter(request.body.get, _PROMPT), "input", "prompt_cache_diagnostics")
        calls = [item for item in output if item["type"] in _CALLS]
        return ParsedResponse(
            without(response, "id", "created_at", "completed_at", *echoed)
            | {"output": [item if calls and item["type"] != "message" else without(item, "id") for item in output]},
            [part["text"] for part in content],
            [arguments_of(call) for call in calls],
            response.get("model"),
            read_usage(usage),
            [call["name"] for call in calls],
        )

    def restore(self, kept: Json, request: ProviderRequest, verbatim: bool) -> Json:
        body, now = request.body, int(time.time())
        id, output = continuation.with_ids([i for i in kept["output"] if verbatim or i["type"] != "reasoning"], request)
        echoed = {key: body[key] for key in (*_PERSONAL, *_PROMPT) if body.get(key) is not None and key not in kept}
        blank = {"metadata": {}, "store": True}
        return {"id": id, "created_at": now, "completed_at": now, **blank, **kept, **echoed, "output": output}

    def compose(self, text: str, model: str) -> Json:
        part = {"type": "output_text", "text": text, "annotations": []}
        return {
            "object": "response",
            "model": model,
            "status": "completed",
            "output": [{"type": "message", "role": "assistant", "status": "completed", "content": [part]}],
            "tools": [],
            "tool_choice": "auto",
            "parallel_tool_calls": True,
            "usage": {
                "input_tokens": 0,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": 0,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": 0,
            },
        }

    def assemble(self, events: Iterable[Event]) -> Json:
        said: list[str] = []
        for event in (event[1] for event in events if event != DONE):
            kind = event["type"]
            if kind in ("response.completed", "response.incomplete", "response.failed"):
                response: Json = event["response"]
                messages = (item for item in response["output"] if item["type"] == "message")
                if "".join(said) != "".join(part.get("text", "") for item in messages for part in item["content"]):
                    raise Uncacheable("unfaithful" if kind == "response.completed" else "cut_off")
                return response
            if kind == "response.output_text.delta":
                said.append(event["delta"])
            elif not _STREAMED.match(kind):
                raise Uncacheable("error" if kind == "error" else "unfaithful")
        raise Uncacheable("cut_off")

    def events(self, response: Json, request: ProviderRequest) -> Iterator[Event]:
        opening: Json = {**response, "status": "in_progress", "output": [], "usage": None, "completed_at": None}
        steps: list[Event] = [("created", {"response": opening}), ("in_progress", {"response": opening})]
        for index, item in enumerate(response["output"]):
            steps += [(name, {"output_index": index, **fields}) for name, fields in _item_events(item)]
        steps.append(("completed", {"response": response}))
        return (typed(f"response.{name}", sequence_number=n, **fields) for n, (name, fields) in enumerate(steps))


class ResponsesAuxiliary(Responses):
    """Calls that are never cached, but can name a hit's id, which must be expanded."""

    def split(self, request: ProviderRequest) -> SplitRequest:
        raise Uncacheable("path")


def _turn(message: Json) -> Json:
    """An earlier turn, without the fields that depend on whether the provider or the cache answered it."""
    turn: Json = pruned(without(message, "type", "id", "status"))
    return {"content": [], **turn}


def _item_events(item: Json) -> Iterator[Event]:
    kind, of = item["type"], {"item_id": item["id"]}
    empty = item | {key: type(item[key])() for key in ("content", "summary", "arguments", "input") if item.get(key)}
    yield "output_item.added", {"item": empty | ({"status": "in_progress"} if item.get("status") else {})}
    if kind in _CALLS:
        name, field = _CALLS[kind]
        yield f"{name}.delta", {**of, "delta": item[field]}
        yield f"{name}.done", {**of, "name": item["name"], field: item[field]}
    for index, part in enumerate(item.get("summary") or ()):
        yield from _part_events(
            "reasoning_summary_part", "reasoning_summary_text", part, {**of, "summary_index": index}
        )
    for index, part in enumerate(item.get("content") or ()):
        yield from _part_events("content_part", part["type"], part, {**of, "content_index": index})
    yield "output_item.done", {"item": item}


def _part_events(holder: str, kind: str, part: Json, at: Json) -> Iterator[Event]:
    measures = {"logprobs": part.get("logprobs") or []} if kind == "output_text" else {}
    yield (
        f"{holder}.added",
        {**at, "part": part | {"text": ""} | {key: [] for key in ("annotations", "logprobs") if key in part}},
    )
    yield f"{kind}.delta", {**at, "delta": part["text"], **measures}
    for index, annotation in enumerate(part.get("annotations") or ()):
        yield f"{kind}.annotation.added", {**at, "annotation_index": index, "annotation": annotation}
    yield f"{kind}.done", {**at, "text": part["text"], **measures}
    yield f"{holder}.done", {**at, "part": part}
