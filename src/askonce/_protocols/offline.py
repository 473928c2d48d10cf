"""Requests that come from a file instead of a client: a provider's log, or a sample of what an application sends."""

import copy
import json
from typing import Any
from urllib.parse import quote

from askonce._errors import ConfigError
from askonce._match.passages import split_passages
from askonce._protocols.base import RequestRejected
from askonce._protocols.call import Bypass, plan
from askonce._protocols.conversation import find_question
from askonce._protocols.headers import CallerIdentity
from askonce._protocols.jsonvalue import MALFORMED, Json, Uncacheable, without
from askonce._protocols.recorder import read_answer
from askonce._protocols.routes import route
from askonce._request.query import Query
from askonce._types.reply import Answer

_OPERATIONS = {
    "Converse": "converse",
    "ConverseStream": "converse-stream",
    "InvokeModel": "invoke",
    "InvokeModelWithResponseStream": "invoke-with-response-stream",
}
_ONLY_IN_MESSAGES = {"system", "stop_sequences", "output_config", "cache_control", "anthropic_version"}
_ONLY_IN_CONVERSE = {"modelId", "inferenceConfig", "toolConfig"}


def bedrock_path(model: str, operation: str) -> str:
    return f"/model/{quote(model, safe='')}/{_OPERATIONS.get(operation, 'other')}"


def sample_path(body: Json, response: Any = None) -> str:
    """Where a body was most likely sent. Chat and Messages bodies can look the same, and then the response tells."""
    first = response[0] if isinstance(response, list) and response else response
    shape = first if isinstance(first, dict) else {}
    model = str(body.get("modelId") or body.get("model") or "unknown")
    if "modelId" in body and "anthropic_version" in body:
        return bedrock_path(model, "InvokeModel")
    if body.keys() & _ONLY_IN_CONVERSE or shape.keys() & {"stopReason", "messageStart"}:
        return bedrock_path(model, "Converse")
    if "messages" not in body:
        return "/v1/responses"
    like_messages = body.keys() & _ONLY_IN_MESSAGES or (model.startswith("claude") and "max_tokens" in body)
    if "choices" not in shape and (like_messages or shape.get("type") in ("message", "message_start")):
        return "/v1/messages"
    return "/v1/chat/completions"


def with_question(body: Json, question: str) -> Json:
    """The same request with another question. Any template or passages around the old one stay."""
    body = copy.deepcopy(body)
    field = "messages" if "messages" in body else "input"
    try:
        if isinstance(body[field], str):
            return body | {field: _reworded(body[field], question)}
        turns = body[field]
        at, part = find_question([_in_parts(turn) for turn in turns])
        owner, key = (turns[at], "content") if isinstance(turns[at]["content"], str) else (part, "text")
        owner[key] = _reworded(owner[key], question)
    except (Uncacheable, *MALFORMED):
        raise ConfigError("the sample request needs a user's message with text, in `messages` or `input`") from None
    return body


def read_exchange(
    request: Any, response: Any, path: str | None = None
) -> tuple[Query | None, Answer | None, str | None]:
    """A logged request's query, its answer, and why either is missing. `response` may be a stream's list of events."""
    if not isinstance(request, dict):
        return None, None, "malformed"
    path, query = path or sample_path(request, response), None
    try:
        if (protocol := route("POST", path.partition("?")[0])) is None:
            raise Uncacheable("path")
        call = plan(protocol, "", path, {}, json.dumps(without(request, "modelId")).encode(), CallerIdentity())
        if isinstance(call, Bypass):
            raise Uncacheable(call.reason)
        protocol, query = call.protocol, call.query
        if isinstance(response, list):
            response = protocol.assemble(protocol.from_list(copy.deepcopy(response)))
        if not response:
            raise Uncacheable("error")
        return query, read_answer(protocol, call.request, query.question, without(response, "ResponseMetadata")), None
    except RequestRejected:
        return None, None, "continued"  # from an id that is sealed under a credential, which no log holds
    except Uncacheable as skip:
        return query, None, str(skip)
    except MALFORMED:
        return query, None, "malformed"


def _in_parts(turn: Json) -> Json:
    return {**turn, "content": [{"text": turn["content"]}]} if isinstance(turn.get("content"), str) else turn


def _reworded(text: str, question: str) -> str:
    before, _, after = text.rpartition(split_passages(text)[1]) if text else ("", "", "")
    return before + question + after
