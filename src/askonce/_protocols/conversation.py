"""What all protocols' requests share: turns made of parts, of which one is the question."""

from collections.abc import Callable, Iterable
from typing import Any

from askonce._protocols.jsonvalue import Json, Uncacheable
from askonce._protocols.wording import works_on_wording
from askonce._shapes.shape import Conversation
from askonce._shapes.tools import answers_from_tools

MAX_TURNS = 20_000

_TASK_PARTS = 32  # at each end of a conversation, where its task may be stated
_MARKERS = ("cache_control", "prompt_cache_breakpoint")
_CACHE_POINT = {"cachePoint"}
_INSTRUCTING = ("system", "developer")
_TEXT_TYPES = (None, "text", "input_text")


def without_cache_markers(blocks: Iterable[Json]) -> list[Json]:
    """Without prompt-cache markers. Only this level: below it, in a tool's schema, the same names mean something."""
    cleaned = []
    for block in blocks:
        if block.keys() != _CACHE_POINT:
            cleaned.append(copy := {**block})
            for marker in _MARKERS:
                copy.pop(marker, None)
    return cleaned


def parts(content: Any) -> Any:
    """Content as a list of blocks, since adding a prompt-cache marker turns a plain string into such a list."""
    if isinstance(content, str):
        return [{"text": content}]
    if not isinstance(content, list):
        return content
    cleaned = without_cache_markers(content)
    for part in cleaned:
        if part.get("type") in ("text", "input_text"):
            del part["type"]
        elif _is_remote(part):
            raise Uncacheable("remote_media")
        elif "toolResult" in part:
            part["toolResult"] = _put_parts({**part["toolResult"]})
        elif "content" in part:
            part["content"] = parts(part["content"])
    return cleaned


def wants_stream(body: Json) -> bool:
    if (stream := body.get("stream")) is not None and not isinstance(stream, bool):
        raise Uncacheable("malformed")  # servers differ on what "true" or 1 means
    return bool(stream)


def split_turns(messages: list[Json], system: Any = None, *, verbatim: bool = False) -> tuple[str, list[Json], bool]:
    """The question, the turns without it, and whether only this very request may share the answer.

    That is so where the start of the answer follows the question, where the model is told to work on its wording, and
    where the provider screens or measures it (`verbatim`). The question then stays in the turns too, as it does before
    a tool's result.
    """
    if len(messages) > MAX_TURNS:
        raise Uncacheable("too_large")
    turns = list(map(_put_parts, without_cache_markers(messages)))
    at, asked = find_question(turns)
    content = turns[at]["content"]
    question = _text(asked) if len(content) == 1 else "\n\n".join(filter(str.strip, map(_text, content)))
    prompts, following = list(parts(system) or ()), []
    for number, turn in enumerate(turns):
        role = turn.get("role")
        if role in _INSTRUCTING or role == "user":
            for part in turn.get("content") or ():
                if part is not asked:
                    prompts.append(part)
        if number > at and role not in _INSTRUCTING:
            following.append(turn)
    del prompts[_TASK_PARTS:-_TASK_PARTS]
    exact_only = verbatim or (bool(following) and not answers_from_tools(following))
    for part in content:
        exact_only = exact_only or _pins_wording(part)
    for part in prompts:
        exact_only = exact_only or works_on_wording(_text(part))
    if not (exact_only or following):
        asked["text"] = None  # the screen reads all the parts, but only this one may be reworded
    return question, turns, exact_only


def read_conversation(system: Any, turns: list[Json], context: Callable[[Any, list[Json]], Any]) -> Conversation:
    """`turns` are from `split_turns`."""
    for at in reversed(range(len(turns))):
        content = turns[at]["content"] if turns[at].get("role") == "user" else ()
        for part in content:
            if part.get("text", "") is None and "type" not in part:
                return Conversation(system, turns, at, context)
        if any(_text(part).strip() for part in content):
            break
    at, asked = find_question(turns)
    asking = turns[at] | {
        "content": [part | {"text": None} if part is asked else part for part in turns[at]["content"]]
    }
    return Conversation(system, [*turns[:at], asking, *turns[at + 1 :]], at, context)


def find_question(turns: list[Json]) -> tuple[int, Json]:
    """The last turn in which the user says something, and the part of it that asks: the others may be passages."""
    for at in reversed(range(len(turns))):
        last = asking = None
        for part in turns[at]["content"] if turns[at].get("role") == "user" else ():
            if text := _text(part).rstrip():
                last, asking = part, part if text.endswith(("?", "？")) else asking
        if last is not None:
            return at, asking or last
    raise Uncacheable("no_question")


def _put_parts(turn: Json) -> Json:
    """Changes the turn, which must be a copy."""
    for key in ("content", "output"):  # the Responses API has a tool's result under the second
        if key in turn:
            turn[key] = parts(turn[key])
    return turn


def _text(part: Json) -> str:
    if "guardContent" in part:
        part = part["guardContent"].get("text", {})
    text: str = part.get("text", "") if part.get("type") in _TEXT_TYPES else ""
    return text


def _pins_wording(part: Json) -> bool:
    return part.get("type") == "tool_result" or "toolResult" in part or "guardContent" in part


def _is_remote(part: Json) -> bool:
    """Whether the provider fetches this part from an address, where it can change while the request stays the same."""
    for key, value in part.items():
        if key.endswith("_url") and value:
            if not (value["url"] if isinstance(value, dict) else value).startswith("data:"):
                return True
        elif key != "input" and isinstance(value, dict):
            source = value if key == "source" else value.get("source")
            if isinstance(source, dict) and ("url" in source or "s3Location" in source):
                return True
    return False
