"""Puts an operator's text into a stored response, so that it replays like any other."""

import json
from typing import Any

from askonce._errors import ConfigError
from askonce._protocols.base import Protocol
from askonce._protocols.chat import Chat
from askonce._protocols.converse import Converse
from askonce._protocols.jsonvalue import Json
from askonce._protocols.messages import Messages
from askonce._protocols.responses import Responses


def is_response(value: Any) -> bool:
    """Whether a stored value came from the proxy, an SDK or LangChain, and not from an application's own function."""
    return isinstance(value, dict) and value.keys() >= {"format", "calls", "wording", "response"}


def with_text(value: Json, text: str) -> Json:
    """Reasoning, citations and log probabilities belong to the old text, so they go. The token counts stay."""
    if value["calls"]:
        raise ConfigError("this answer calls a tool, so it can be deleted but not corrected")
    kept = value["response"]
    if "info" in kept:
        return value | {"response": _generation(kept, text)}
    composed = _protocol(kept).compose(text, kept.get("model", "")) | {"usage": kept.get("usage")}
    return value | {"response": {key: part for key, part in composed.items() if key in kept}}


def _protocol(kept: Json) -> Protocol:
    if "choices" in kept:
        return Chat()
    if "stopReason" in kept:
        return Converse()
    return Messages() if "stop_reason" in kept else Responses()


def _generation(kept: Json, text: str) -> Json:
    """LangChain's form, which has a message only for a chat model."""
    generation: Json = {"text": text, "info": _about_the_call(kept["info"])}
    if "message" in kept:
        data = kept["message"]["data"]
        extra = {} if data["additional_kwargs"].get("parsed") is None else {"parsed": json.loads(text)}
        metadata = _about_the_call(data["response_metadata"])
        data = data | {"content": text, "additional_kwargs": extra, "response_metadata": metadata}
        generation["message"] = kept["message"] | {"data": data}
    return generation


def _about_the_call(metadata: Json) -> Json:
    return {key: value for key, value in metadata.items() if key.startswith("model") or key.lower().endswith("reason")}
