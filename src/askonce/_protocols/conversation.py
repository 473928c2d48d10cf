"""What all protocols' requests share: turns made of parts, of which one is the question."""

from collections.abc import Callable, Iterable
from typing import Any

from askonce._protocols.jsonvalue import Json, Uncacheable, without
from askonce._protocols.wording import works_on_wording
from askonce._shapes.shape import Conversation
from askonce._shapes.tools import answers_from_tools

MAX_TURNS = 20_000

_TASK_PARTS = 32  # at each end of a conversation, where its task may be stated
_MARKERS = ("cache_control", "prompt_cache_breakpoint")
_INSTRUCTING = ("system", "developer")
_TEXT_TYPES = (None, "text", "input_text")


def without_cache_markers(blocks: Iterable[Json]) -> list[Json]:
    """Without prompt-cache markers. Only this level: below it, in a tool's schema, the same names mean something."""
    return [without(block, *_MARKERS) for block in blocks if block.keys() != {"cachePoint"}]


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
            part["toolResult"] = _with_parts(part["toolResult"])
        elif "content" in part:
            part["content"] = parts(part["content"])
    return cleaned


def wants_stream(body: Json) -> bool:
    if not isinstance(stream := body.get("stream"), bool | None):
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
    turns = [_with_parts(turn) for turn in without_cache_markers(messages)]
    at, asked = find_question(turns)
    content = turns[at]["content"]
    question = "\n\n".join(text for text in map(_text, content) if text.strip())
    told = [parts(system), *(turn.get("content") for turn in turns if turn.get("role") in (*_INSTRUCTING, "user"))]
    prompts = [part for each in told for part in each or () if part is not asked]
    del prompts[_TASK_PARTS:-_TASK_PARTS]
    following = [turn for turn in turns[at + 1 :] if turn.get("role") not in _INSTRUCTING]
    exact_only = (
        verbatim
        or (bool(following) and not answers_from_tools(following))
        or any(map(_pins_wording, content))
        or any(works_on_wording(_text(part)) for part in prompts)
    )
    if not (exact_only or following):
        asked["text"] = None  # the screen reads all the parts, but only this one may be reworded
    return question, turns, exact_only


def read_conversation(system: Any, turns: list[Json], context: Callable[[Any, list[Json]], Any]) -> Conversation:
    """`turns` are from `split_turns`."""
    for at in reversed(range(len(turns))):
        content = turns[at]["content"] if turns[at].get("role") == "user" else ()
        if any(part.get("text", "") is None and "type" not in part for part in content):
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
        if turns[at].get("role") == "user" and (texts := [p for p in turns[at]["content"] if _text(p).strip()]):
            asking = [part for part in texts if _text(part).rstrip().endswith(("?", "？"))]
            return at, (asking or texts)[-1]
    raise Uncacheable("no_question")


def _with_parts(turn: Json) -> Json:
    # A tool's result is under "output" in the Responses API.
    return {key: parts(value) if key in ("content", "output") else value for key, value in turn.items()}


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
