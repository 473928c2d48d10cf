"""A scope taken apart, so that two requests can be compared part by part without keeping either.

Each part leaves one byte of a digest, salted with the tenant, the user and the caller's credential. That tells 255 of
256 changes, and cannot confirm a guess: one in 256 of all possible values has the same byte.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from hashlib import blake2b
from typing import Any, NamedTuple

from askonce._request.json_leaves import json_leaves
from askonce._request.scope import Request
from askonce._shapes.turns import stands_alone

END_LINES = 60  # at each end of a prompt; those between count as one
MAX_LINES = 2 * END_LINES + 1

_MAX_SAID = 2_000  # characters of earlier turns that are searched for a standing order
_INSTRUCTING = ("system", "developer")
_CONVERSATION_FIELDS = ("system", "instructions", "messages", "input")


class Part(StrEnum):
    """A closed list, since a field's own name can be a user's text."""

    CALLER = "caller"
    ROUTE = "route"
    ROLE = "role"
    SOURCE_VERSION = "source_version"
    MODEL = "model"
    TEMPERATURE = "temperature"
    TOP_P = "top_p"
    SEED = "seed"
    LENGTH = "length"
    TOOLS = "tools"
    FORMAT = "format"
    OTHER = "other"
    EARLIER = "earlier"  # turns before a question that stands alone
    FOLLOWED_UP = "followed_up"  # turns before one that does not
    ALONGSIDE = "alongside"
    RESULTS = "results"


_FIELDS = {
    **{part.value: part for part in (Part.MODEL, Part.TEMPERATURE, Part.TOP_P, Part.SEED, Part.TOOLS)},
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens", "maxTokens"), Part.LENGTH),
    **dict.fromkeys(("tool_choice", "functions", "toolConfig"), Part.TOOLS),
    **dict.fromkeys(("response_format", "output_config", "outputConfig"), Part.FORMAT),
    "topP": Part.TOP_P,
}


@dataclass(frozen=True, slots=True)
class Outline:
    parts: Mapping[str, int]  # by `Part`, for those that the request has
    lines: bytes  # of the system prompt, at most MAX_LINES
    length: int  # of the system prompt, in lines
    opaque: bool  # the prompt is a caller's `context`

    def number(self, at: int) -> int:
        """The line, counting from 1, that `lines[at]` stands for."""
        return at + 1 if at <= END_LINES else at + 1 + self.length - len(self.lines)

    def as_json(self) -> list[Any]:
        return [dict(self.parts), self.lines.hex(), self.length, self.opaque]

    @classmethod
    def from_json(cls, value: list[Any]) -> "Outline":
        parts, lines, length, opaque = value
        return cls(parts, bytes.fromhex(lines), length, opaque)


class ScopeParts(NamedTuple):
    parts: dict[Part, Any]
    lines: list[str]
    opaque: bool


def outline(request: Request) -> Outline | None:
    """None where the request cannot be taken apart."""
    query = request.query
    if (found := scope_parts(request)) is None:
        return None
    owner = _encoded([query.tenant, query.user])
    salted = blake2b(owner + _encoded(query.caller), digest_size=1)

    def byte(value: bytes) -> int:
        state = salted.copy()
        state.update(value)
        return state.digest()[0]

    lines = found.lines
    if len(lines) > MAX_LINES:
        lines = [*lines[:END_LINES], "\n".join(lines[END_LINES:-END_LINES]), *lines[-END_LINES:]]
    parts = {part.value: byte(_encoded([part, value])) for part, value in found.parts.items()}
    digests = bytes(byte(line.encode("utf-8", "surrogatepass")) for line in lines)
    return Outline(parts | {Part.CALLER.value: byte(b"")}, digests, len(found.lines), found.opaque)


def scope_parts(request: Request) -> ScopeParts | None:
    """What is left in the scope once greetings, passages and variables are out."""
    query, shape = request.query, request.shape
    if (conversation := query.conversation) is None or request.kept_out is not None:
        return None
    system, turns = (shape.system, shape.turns) if shape else (conversation.system, conversation.turns)
    fields: dict[str, Any]
    if conversation.opaque:
        fields = {name: system[name] for name in _FIELDS if name in system} if isinstance(system, dict) else {}
        system = {name: value for name, value in system.items() if name not in fields} if fields else system
        if numbers := [leaf for _, leaf in json_leaves(system) if not isinstance(leaf, str)]:
            fields[""] = numbers
    elif isinstance(query.prompt, dict):
        fields = {name: value for name, value in query.prompt.items() if name not in _CONVERSATION_FIELDS}
        fields.setdefault("model", query.model)  # Bedrock's is in the path
        if isinstance(fields.get("inferenceConfig"), dict):
            fields |= fields.pop("inferenceConfig")
    else:
        fields = {"": conversation.context(None, [])}
    parts: dict[Part, Any] = {}
    for name, value in fields.items():
        parts.setdefault(_FIELDS.get(name, Part.OTHER), {})[name] = value
    prompt = [system, *(turn.get("content") for turn in turns if turn.get("role") in _INSTRUCTING)]
    parts |= _turns(request, [turn for turn in turns if turn.get("role") not in _INSTRUCTING])
    parts |= {Part.ROUTE: query.route, Part.ROLE: query.role, Part.SOURCE_VERSION: query.source_version}
    lines = [line for text in _texts(prompt) for line in text.split("\n")]
    return ScopeParts({part: value for part, value in parts.items() if value}, lines, conversation.opaque)


def _turns(request: Request, turns: list[dict[str, Any]]) -> dict[Part, Any]:
    at = max((n for n, turn in enumerate(turns) if _asks(turn)), default=len(turns))
    start = max((n + 1 for n, turn in enumerate(turns[:at]) if turn.get("role") != "user"), default=0)
    earlier = turns[:start] if request.first_turn is None else []
    said = "\n".join(_texts([turn.get("content") for turn in earlier if turn.get("role") == "user"]))
    alone = bool(earlier) and stands_alone(request.wording, said[:_MAX_SAID])
    template = request.shape and request.shape.template
    around = template or (request.wording and request.query.question.replace(request.wording, "", 1).strip())
    return {
        Part.EARLIER if alone else Part.FOLLOWED_UP: earlier,
        Part.ALONGSIDE: [turns[start : at + 1], around],
        Part.RESULTS: [*turns[at + 1 :], *request.inputs.fixed],
    }


def _asks(turn: dict[str, Any]) -> bool:
    parts = turn.get("content")
    return isinstance(parts, list) and any(isinstance(part, dict) and part.get("text", "") is None for part in parts)


def _texts(value: Any) -> list[str]:
    return [leaf for key, leaf in json_leaves(value) if isinstance(leaf, str) and (key, leaf) != ("type", "text")]


def _encoded(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True).encode()
