"""OpenAI Chat Completions, which Azure and most model servers speak too."""

import os
import re
import time
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from askonce._protocols.base import ParsedResponse, Protocol, ProviderRequest, SplitRequest
from askonce._protocols.conversation import split_turns, wants_stream, without_cache_markers
from askonce._protocols.framing import DONE, Event
from askonce._protocols.jsonvalue import Json, StringBuffers, Uncacheable, is_blank, load, merge_chunk, without
from askonce._request.usage import read_usage

USER_FIELDS = ("user", "safety_identifier", "metadata")
PROMPT_CACHE_FIELDS = ("prompt_cache_key", "prompt_cache_retention", "prompt_cache_options")
NEUTRAL = frozenset({"stream", "stream_options", "store", "service_tier", *USER_FIELDS, *PROMPT_CACHE_FIELDS})

_REASONING = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")
_TEXTS = ("reasoning_content", "reasoning", "content", "refusal")
# These make the response measure or repeat the very wording. The last three are vLLM's.
_ABOUT_WORDING = ("logprobs", "prompt_logprobs", "echo", "return_token_ids")
_PADDING = ("obfuscation", "p")  # OpenAI's and Mistral's, which hides a token's length
_NO_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}


def split_openai(request: ProviderRequest, turns_field: str, turns: list[Json], *, verbatim: bool) -> SplitRequest:
    """The part of splitting a request that Chat Completions and Responses share."""
    body = request.body
    rest = {key: value for key, value in body.items() if key not in NEUTRAL}
    if (options := body.get("prompt_cache_options")) and options.get("prewarm"):
        raise Uncacheable("prewarm")
    if body.get("tools"):
        rest["tools"] = without_cache_markers(body["tools"])
        if not all(map(_runs_at_the_client, rest["tools"])):
            raise Uncacheable("hosted_tool")
    question, rest[turns_field], exact_only = split_turns(
        turns, body.get("instructions"), verbatim=verbatim or bool(body.get("moderation"))
    )
    model = body.get("model") or unquote(request.path.partition("/deployments/")[2].partition("/")[0]) or None
    return SplitRequest(question, rest, exact_only, model, wants_stream(body), "instructions", turns_field)


def _runs_at_the_client(tool: Json) -> bool:
    kind = tool.get("type") or ("function" in tool and "function")  # Mistral and Ollama need no type
    return kind in ("function", "custom", "namespace")


def arguments_of(call: Json) -> Json | str:
    """Arguments that do not parse raise: the application will ask again, and must get another try."""
    return load((call["arguments"] or "{}").encode()) if "arguments" in call else str(call["input"])


class Chat(Protocol):
    name = "chat"
    last_event = re.compile(rb"\ndata: ?\[DONE\]")
    user_fields = USER_FIELDS

    def split(self, request: ProviderRequest) -> SplitRequest:
        body = request.body
        if body.get("audio"):
            raise Uncacheable("audio")
        if body.get("web_search_options") is not None:
            raise Uncacheable("hosted_tool")
        if body.get("n") not in (None, 1):
            raise Uncacheable("several_choices")
        return split_openai(request, "messages", body["messages"], verbatim=any(map(body.get, _ABOUT_WORDING)))

    def read(self, response: Json, request: ProviderRequest) -> ParsedResponse:
        if response.get("error"):
            raise Uncacheable("error")
        (choice,) = response["choices"]
        message, finish = choice["message"], choice["finish_reason"]
        if message.get("refusal") or finish == "content_filter":
            raise Uncacheable("refusal")
        if finish not in ("stop", "eos", "eos_token", "tool_calls", "function_call"):
            raise Uncacheable("cut_off")
        calls = [call.get("function") or call["custom"] for call in message.get("tool_calls") or ()]
        calls += filter(None, [message.get("function_call")])
        usage = response.get("usage") or _NO_USAGE
        return ParsedResponse(
            {**without(response, "id", "object", "created", *USER_FIELDS, *PROMPT_CACHE_FIELDS), "usage": usage},
            [message.get("content") or ""],
            [arguments_of(call) for call in calls],
            response.get("model"),
            read_usage(usage),
            [call["name"] for call in calls],
        )

    def restore(self, kept: Json, request: ProviderRequest, verbatim: bool) -> Json:
        response = {
            "id": f"chatcmpl-askonce{os.urandom(11).hex()}",
            "object": "chat.completion",
            "created": int(time.time()),
            **kept,
        }
        if not verbatim:
            (choice,) = kept["choices"]
            response["choices"] = [{**choice, "message": without(choice["message"], *_REASONING)}]
        return response

    def compose(self, text: str, model: str) -> Json:
        message = {"role": "assistant", "content": text}
        return {"model": model, "choices": [{"index": 0, "finish_reason": "stop", "message": message}]}

    def assemble(self, events: Iterable[Event]) -> Json:
        response: Json = {}
        message: Json = {"role": "assistant", "content": None}
        choice: Json = {"index": 0, "finish_reason": None, "message": message}
        calls = _ToolCalls()
        fragments = StringBuffers()
        for event in events:
            if event == DONE:
                fragments.join()
                if made := calls.in_order():
                    message["tool_calls"] = made
                return {**response, "object": "chat.completion", "choices": [choice]}
            chunk = event[1]
            if chunk.get("error"):
                raise Uncacheable("error")
            response.update({key: chunk[key] for key in ("id", "created", "usage") if chunk.get(key)})
            merge_chunk(response, without(chunk, "id", "created", "usage", "object", "choices", *_PADDING))
            for piece in chunk.get("choices") or ():
                merge_chunk(choice, without(piece, "delta", "logprobs"))
                for key, tokens in (piece.get("logprobs") or {}).items():
                    if tokens:
                        choice.setdefault("logprobs", {}).setdefault(key, []).extend(tokens)
                _add_delta(piece.get("delta") or {}, message, calls, fragments)
        raise Uncacheable("cut_off")

    def events(self, response: Json, request: ProviderRequest) -> Iterator[Event]:
        (choice,) = response["choices"]
        message = choice["message"]
        head = {**without(response, "choices", "usage"), "object": "chat.completion.chunk"}
        deltas: list[Json] = [{"role": "assistant", "content": None if message.get("content") is None else ""}]
        deltas += [{key: message[key]} for key in _TEXTS if message.get(key)]
        deltas += [{"tool_calls": [{**call, "index": at}]} for at, call in enumerate(message.get("tool_calls") or ())]
        others = without(message, "role", "tool_calls", *_TEXTS)
        deltas += [{key: value} for key, value in others.items() if not is_blank(value)]
        for delta in deltas:
            yield "", {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        yield "", {**head, "choices": [{**without(choice, "message"), "delta": {}}]}
        options = request.body.get("stream_options")
        if isinstance(options, dict) and options.get("include_usage"):
            yield "", {**head, "choices": [], "usage": response["usage"]}
        yield DONE

    def comparable(self, response: Json) -> Json:
        """A stream must number its tool calls, and a whole response may."""
        (choice,) = response["choices"]
        calls = [without(call, "index") for call in choice["message"].get("tool_calls") or ()]
        return {**response, "choices": [{**choice, "message": {**choice["message"], "tool_calls": calls}}]}

    def from_list(self, payloads: Iterable[Json]) -> Iterator[Event]:
        yield from (("", payload) for payload in payloads)
        yield DONE


class _ToolCalls:
    """Finds the call that a piece belongs to. Some servers give no index, or give every call index 0."""

    def __init__(self) -> None:
        self._at: dict[int, list[Json]] = {}

    def of(self, piece: Json) -> Json:
        calls = self._at.setdefault(piece.get("index") or 0, [{}])
        if piece.get("id") and calls[-1].get("id") not in (None, "", piece["id"]):
            calls.append({})
        return calls[-1]

    def in_order(self) -> list[Json]:
        return [call for index in sorted(self._at) for call in self._at[index]]


def _add_delta(delta: Json, message: Json, calls: _ToolCalls, fragments: StringBuffers) -> None:
    for key, value in delta.items():
        if is_blank(value) or key in ("role", "channel"):  # Groq labels each delta with its channel
            continue
        if key in _TEXTS:
            fragments.add(message, key, value)
        elif key == "tool_calls":
            for piece in value:
                call = calls.of(piece)
                merge_chunk(call, without(piece, "index", "function", "custom"))
                for kind, field in (("function", "arguments"), ("custom", "input")):
                    if piece.get(kind):
                        _add_call(call.setdefault(kind, {}), piece[kind], field, fragments)
        elif key == "function_call":
            _add_call(message.setdefault(key, {}), value, "arguments", fragments)
        elif key == "reasoning_details":
            _add_details(message.setdefault(key, []), value, fragments)
        elif message.setdefault(key, value) != value:
            raise Uncacheable("unfaithful")  # clients differ on how an unknown field adds up


def _add_details(details: list[Json], pieces: list[Json], fragments: StringBuffers) -> None:
    """As OpenRouter's own SDK does: a delta goes on with the block before it if that is of the same type."""
    for at, piece in enumerate(pieces):
        field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(piece.get("type", ""))
        same = details and all(details[-1].get(key) == piece.get(key) for key in ("type", "index"))
        if at == 0 and field and same:
            merge_chunk(details[-1], without(piece, field))
            fragments.add(details[-1], field, piece.get(field) or "")
        else:
            details.append(dict(piece))


def _add_call(call: Json, piece: Json, field: str, fragments: StringBuffers) -> None:
    merge_chunk(call, without(piece, field))
    fragments.add(call, field, piece.get(field) or "")
