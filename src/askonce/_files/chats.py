"""Reads chats as logs and training sets hold them: OpenAI's `messages`, or ShareGPT's `conversations`."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from askonce._errors import InputError
from askonce._files.cells import embedded_json

Message = dict[str, Any]

CHAT_NAMES = ("conversations", "chat", "turns")
_ROLES = {
    **dict.fromkeys(("human", "prompter"), "user"),
    **dict.fromkeys(("gpt", "chatgpt", "ai", "bot", "model", "bard", "bing", "function_call"), "assistant"),
    **dict.fromkeys(("observation", "function_call_output"), "tool"),
    **{role: role for role in ("system", "developer", "user", "assistant", "tool", "function")},
    "reasoning": "assistant",
}
_TEXT_PARTS = ("text", "input_text", "output_text")
_KEPT = ("name", "tool_calls", "tool_call_id", "function_call", "refusal", "weight")


def read_messages(value: Any, system: Any = None) -> list[Message]:
    """In the form of Chat Completions."""
    if not (isinstance(value, list) and value and all(isinstance(each, dict) for each in value)):
        raise InputError("a chat must be a list of messages, each with role and content, or from and value")
    return [read_message(each) for each in ([{"role": "system", "content": system}] if system else []) + value]


def read_message(given: Mapping[str, Any]) -> Message:
    speaker = str(given.get("role") or given.get("from") or given.get("type") or "").strip().lower()
    if speaker not in _ROLES:
        raise InputError(f"a message's role must be system, user, assistant or tool, not {speaker[:40]!r}")
    content = given.get("content", given.get("value"))
    if content is None and _ROLES[speaker] == "user":
        raise InputError("a user's message has no content")
    if isinstance(content, list) and all(
        isinstance(part, dict) and part.get("type") in _TEXT_PARTS for part in content
    ):
        content = "\n".join(str(part.get("text", "")) for part in content)
    message = {"role": _ROLES[speaker], "content": content}
    if speaker == "function_call":
        call = embedded_json(content) if isinstance(embedded_json(content), dict) else {}
        function = {"name": call.get("name", ""), "arguments": json.dumps(call.get("arguments", {}))}
        message |= {"content": None, "function_call": function}
    return message | {key: given[key] for key in _KEPT if given.get(key) is not None}


def calls(messages: list[Message]) -> Iterator[tuple[list[Message], Message]]:
    """Each of the model's replies, with all that came before it. An opening greeting answers nothing."""
    for at, message in enumerate(messages):
        if message["role"] == "assistant" and any(each["role"] == "user" for each in messages[:at]):
            yield messages[:at], message
