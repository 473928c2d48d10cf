"""OpenAI Chat Completions, which Azure and most model servers speak too."""

import re
import secrets
import time
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from askonce._protocols.base import Protocol, Reading, Request, Split
from askonce._protocols.conversation import split_turns, unmarked, wants_stream
from askonce._protocols.framing import DONE, Event
from askonce._protocols.jsonvalue import Fragments, Json, Skip, absorb, is_blank, load, without

USER_FIELDS = ("user", "safety_identifier", "metadata")
PROMPT_CACHE_FIELDS = ("prompt_cache_key", "prompt_cache_retention", "prompt_cache_options")
NEUTRAL = frozenset({"stream", "stream_options", "store", "service_tier", *USER_FIELDS, *PROMPT_CACHE_FIELDS})

_REASONING = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")
_TEXTS = ("reasoning_content", "reasoning", "content", "refusal")
# These make the response measure or repeat the very wording. The last three are vLLM's.
_ABOUT_WORDING = ("logprobs", "prompt_logprobs", "echo", "return_token_ids")
_NO_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}


def split_openai(request: Request, turns_field: str, turns: list[Json], *, verbatim: bool) -> Split:
    """What Chat and Responses do alike."""
    body = request.body
    rest = {key: value for key, value in body.items() if key not in NEUTRAL}
    if (body.get("prompt_cache_options") or {}).get("prewarm"):
        raise Skip("prewarm")
    if body.get("tools"):
        rest["tools"] = unmarked(body["tools"])
        if any(tool.get("type") not in ("function", "custom", "namespace") for tool in rest["tools"]):
            raise Skip("hosted_tool")
    question, rest[turns_field], exact_only = split_turns(
        turns, body.get("instructions"), verbatim=verbatim or bool(body.get("moderation"))
    )
    deployment = request.path.partition("/deployments/")[2].partition("/")[0]
    return Split(question, rest, exact_only, body.get("model") or unquote(deployment) or None, wants_stream(body))


def arguments_of(call: Json) -> Json | str:
    """Arguments that do not parse raise: the application will ask again, and must get another try."""
    return load((call["arguments"] or "{}").encode()) if "arguments" in call else str(call["input"])


class Chat(Protocol):
    name = "chat"
    last_event = re.compile(rb"\ndata: ?\[DONE\]")
    user_fields = USER_FIELDS

    def split(self, request: Request) -> Split:
        body = request.body
        if body.get("audio"):
            raise Skip("audio")
        if body.get("web_search_options") is not None:
            raise Skip("hosted_tool")
        if body.get("n") not in (None, 1):
            raise Skip("several_choices")
        return split_openai(request, "messages", body["messages"], verbatim=any(map(body.get, _ABOUT_WORDING)))

    def read(self, response: Json, request: Request) -> Reading:
        if response.get("error"):
            raise Skip("error")
        (choice,) = response["choices"]
        message, finish = choice["message"], choice["finish_reason"]
        if message.get("refusal") or finish == "content_filter":
            raise Skip("refusal")
        if finish not in ("stop", "tool_calls", "function_call"):
            raise Skip("cut_off")
        calls = [call.get("function") or call["custom"] for call in message.get("tool_calls") or ()]
        calls += filter(None, [message.get("function_call")])
        usage = response.get("usage") or _NO_USAGE
        return Reading(
            {**without(response, "id", "object", "created", *USER_FIELDS, *PROMPT_CACHE_FIELDS), "usage": usage},
            [message.get("content") or ""],
            [arguments_of(call) for call in calls],
            response.get("model"),
            usage.get("prompt_tokens") or 0,
            usage.get("completion_tokens") or 0,
        )

    def restore(self, kept: Json, request: Request, verbatim: bool) -> Json:
        response = {
            "id": f"chatcmpl-askonce{secrets.token_hex(11)}",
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
        calls: dict[int, Json] = {}
        fragments = Fragments()
        for event in events:
            if event == DONE:
                fragments.join()
                if calls:
                    message["tool_calls"] = [calls[index] for index in sorted(calls)]
                return {**response, "object": "chat.completion", "choices": [choice]}
            chunk = event[1]
            if chunk.get("error"):
                raise Skip("error")
            response.update({key: chunk[key] for key in ("id", "created", "usage") if chunk.get(key)})
            absorb(response, without(chunk, "id", "created", "usage", "object", "choices", "obfuscation"))
            for piece in chunk.get("choices") or ():
                absorb(choice, without(piece, "delta", "logprobs"))
                for key, tokens in (piece.get("logprobs") or {}).items():
                    if tokens:
                        choice.setdefault("logprobs", {}).setdefault(key, []).extend(tokens)
                _add_delta(piece.get("delta") or {}, message, calls, fragments)
        raise Skip("cut_off")

    def events(self, response: Json, request: Request) -> Iterator[Event]:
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

    def from_list(self, payloads: Iterable[Json]) -> Iterator[Event]:
        yield from (("", payload) for payload in payloads)
        yield DONE


def _add_delta(delta: Json, message: Json, calls: dict[int, Json], fragments: Fragments) -> None:
    for key, value in delta.items():
        if is_blank(value) or key == "role":
            continue
        if key in _TEXTS:
            fragments.add(message, key, value)
        elif key == "tool_calls":
            for piece in value:
                call = calls.setdefault(piece["index"], {})
                absorb(call, without(piece, "index", "function", "custom"))
                for kind, field in (("function", "arguments"), ("custom", "input")):
                    if piece.get(kind):
                        _add_call(call.setdefault(kind, {}), piece[kind], field, fragments)
        elif key == "function_call":
            _add_call(message.setdefault(key, {}), value, "arguments", fragments)
        elif key in message:
            raise Skip("unfaithful")  # clients differ on how an unknown field adds up
        else:
            message[key] = value


def _add_call(call: Json, piece: Json, field: str, fragments: Fragments) -> None:
    absorb(call, without(piece, field))
    fragments.add(call, field, piece.get(field) or "")
