"""Reads one logged call to a provider as the proxy would have seen it."""

from typing import Any

from askonce._errors import InputError
from askonce._files.cells import embedded_json
from askonce._protocols import bedrock_path, read_exchange
from askonce._request.query import Query
from askonce._request.reply import Answer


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


def from_bedrock(operation: Any, model: Any, sent: dict[str, Any], got: Any) -> tuple[Query | None, Answer | None]:
    """A record of a model invocation log. A large body is not in the record, and such a call counts as a miss."""
    request = embedded_json(sent.get("inputBodyJson"))
    response = embedded_json(got.get("outputBodyJson")) if isinstance(got, dict) else None
    if not isinstance(request, dict):
        return None, None
    query, answer, _ = read_exchange(request, response, bedrock_path(str(model), str(operation)))
    return query, answer
