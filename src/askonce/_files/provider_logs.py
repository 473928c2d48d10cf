"""Reads one logged call to a provider as the proxy would have seen it."""

import json
from dataclasses import replace
from typing import Any

from askonce._errors import InputError
from askonce._files.cells import embedded_json
from askonce._files.chats import read_message, read_messages
from askonce._protocols import bedrock_path, read_exchange
from askonce._protocols.jsonvalue import without
from askonce._request.query import Query
from askonce._request.usage import read_usage
from askonce._types.reply import Answer


def from_request(request: Any, response: Any) -> tuple[Query | None, Answer | None, str | None]:
    """Takes bodies, or a batch file's envelopes around them. Also returns the time that the response gives."""
    request, response = _unwrapped(request), _unwrapped(response)
    if not isinstance(request, dict):
        raise InputError("request must be a JSON object: the body that was sent")
    if not isinstance(response, dict | list | None):
        raise InputError("response must be a JSON object, or a list of a stream's events")
    query, answer, _ = read_exchange(request, response)
    first = response[0] if isinstance(response, list) and response else response
    created = (first.get("created") or first.get("created_at")) if isinstance(first, dict) else None
    return query, answer, None if created is None else str(created)


def _unwrapped(value: Any) -> Any:
    return embedded_json(value["body"]) if isinstance(value, dict) and "body" in value else value


def from_chat(sent: Any, got: Any, parameters: dict[str, Any], usage: Any) -> tuple[Query | None, Answer | None]:
    """A call whose messages and reply were logged without the provider's bodies, read as Chat Completions."""
    if sent is None:
        raise InputError("the call's input is missing")
    body = parameters | (sent if isinstance(sent, dict) and "messages" in sent else {"messages": sent})
    if not (isinstance(messages := body["messages"], list) and all(isinstance(each, dict) for each in messages)):
        messages = [{"role": "user", "content": messages if isinstance(messages, str) else json.dumps(messages)}]
    body["messages"] = read_messages(messages, body.pop("system", None))
    body["model"] = (model := body.get("model")) or "unknown"
    query, answer, _ = read_exchange(body, None if got in (None, {}) else _completion(got), "/v1/chat/completions")
    if query is not None and not model:
        query.model = None
    return query, replace(answer, usage=usage) if answer and not read_usage(answer.usage).total else answer


def _completion(got: Any) -> dict[str, Any]:
    given = got if isinstance(got, dict) else {}
    if choices := given.get("choices"):
        # Only what was said counts: a gateway's own fields would not pass for a provider's response.
        first = choices[0] if isinstance(choices, list) and isinstance(choices[0], dict) else {}
        reply, finish = first.get("message") or first.get("text"), first.get("finish_reason") or "stop"
    else:
        reply, finish = given["output"] if given.get("object") == "response" else got, "stop"
    if isinstance(reply, list) and reply and isinstance(reply[-1], dict):
        reply = reply[-1] if "role" in reply[-1] else {"role": "assistant", "content": reply}
    message = read_message(reply) if isinstance(reply, dict) and "role" in reply else {"content": reply}
    if not isinstance(message["content"], str | None):
        message["content"] = json.dumps(message["content"], ensure_ascii=False)
    choice = {"index": 0, "finish_reason": finish, "message": without(message, "weight") | {"role": "assistant"}}
    return {"choices": [choice], **{key: given[key] for key in ("model", "usage") if choices and given.get(key)}}


def from_bedrock(operation: Any, model: Any, sent: dict[str, Any], got: Any) -> tuple[Query | None, Answer | None]:
    """A record of a model invocation log. A large body is not in the record, and such a call counts as a miss."""
    request = embedded_json(sent.get("inputBodyJson"))
    response = embedded_json(got.get("outputBodyJson")) if isinstance(got, dict) else None
    if not isinstance(request, dict):
        return None, None
    query, answer, _ = read_exchange(request, response, bedrock_path(str(model), str(operation)))
    return query, answer
