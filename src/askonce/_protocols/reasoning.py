"""Reasoning that a model writes into its text, as `<think>…</think>`, where the server has no parser for it."""

import re
from typing import Any

import orjson

from askonce._protocols.jsonvalue import Json

_TAGS = ("think", "thinking", "thought", "reasoning", "scratchpad", "seed:think", "mm:think")
_PAIRS = {
    **{f"<{tag}>": f"</{tag}>" for tag in _TAGS},
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
}
_CLOSE = "|".join(map(re.escape, _PAIRS.values()))
_OPEN = "|".join(map(re.escape, _PAIRS))
_OPENING = re.compile(rf"\s*({_OPEN})")
_MENTION = re.compile(rf"""[ `"'](?:{_CLOSE})(?!\n)""")
_CLOSING = re.compile(_CLOSE)
_MARK = re.compile(f"{_OPEN}|{_CLOSE}")


def visible(text: str) -> str:
    """Without the reasoning that it opens with. A block that is never closed runs to the end."""
    first = _MARK.search(text)
    if first is None:
        return text
    # Some chat templates write the opening tag themselves. A sentence about the closing tag is no such case.
    at = first.end() if first[0] not in _PAIRS and not _MENTION.match(text, max(first.start() - 1, 0)) else 0
    while opening := _OPENING.match(text, at):
        closing = _PAIRS[opening[1]]
        end = text.find(closing, opening.end())
        at = len(text) if end < 0 else end + len(closing)
    return text[at:].lstrip() if at else text


def has_tags(text: str) -> bool:
    return _MARK.search(text) is not None


def is_requested(request: Json) -> bool:
    """Whether the request names such a tag. Then it is a part of the answer that the application reads."""
    return has_tags(repr(request))


def is_inline(response: Json) -> bool:
    return _CLOSING.search(orjson.dumps(response).decode()) is not None


def without_inline(value: Any) -> Any:
    """A response in any protocol, with only the visible part of each text. A block that is left empty goes."""
    if isinstance(value, list):
        pairs = ((item, without_inline(item)) for item in value)
        return [new for old, new in pairs if old == new or not (isinstance(new, dict) and new.get("text") == "")]
    if not isinstance(value, dict):
        return value
    return {key: _field(key, item) for key, item in value.items()}


def _field(key: str, value: Any) -> Any:
    if key in ("input", "args", "parsed"):  # data for the application
        return value
    return visible(value) if key in ("content", "text") and isinstance(value, str) else without_inline(value)
