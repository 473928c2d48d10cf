"""Reads the tool calls and results that follow a question, in the spelling of any protocol."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from askonce._shapes.passages import Passage, read_document, read_result, read_value
from askonce._shapes.words import LISTS

Json = dict[str, Any]

_UNSPOKEN = ("thinking", "redacted_thinking", "reasoning")


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: Any


class ToolResult(NamedTuple):
    id: str
    content: Any
    failed: bool = False


def answers_from_tools(turns: list[Json]) -> bool:
    """Whether the turns are tool calls and their results, and end with a result."""
    steps = [step for turn in turns for step in _steps(turn)]
    calls = {step.id for step in steps if isinstance(step, ToolCall)}
    results = [step.id for step in steps if isinstance(step, ToolResult)]
    return bool(steps) and isinstance(steps[-1], ToolResult) and None not in steps and calls == set(results)


def read_tool_turns(turns: list[Json]) -> tuple[list[Json], list[Passage], list[str]]:
    """What stays scope, the results as passages, and the wording of the calls."""
    if not turns or not answers_from_tools(turns):
        return turns, [], []
    steps = [step for turn in turns for step in _steps(turn)]
    calls = [step for step in steps if isinstance(step, ToolCall)]
    passages, latest = list[Passage](), dict[str, ToolCall]()
    for step in steps:
        if isinstance(step, ToolCall):
            latest[step.id] = step  # some servers number each turn's calls from the start
        elif isinstance(step, ToolResult):
            call, found = latest.get(step.id, calls[0]), list(_passages(step.content))
            if step.failed or all(each.fixed for each in found):
                # Data such as `true` or a price means nothing without what was asked for.
                arguments = _without_search_words(call.arguments) if len(calls) == 1 else call.arguments
                found = [Passage(_dump([call.name, arguments, step.failed, step.content]), fixed=True)]
            passages += found
    wording = [*(_text(call.arguments) for call in calls), *(step for step in steps if isinstance(step, str))]
    return [{"role": "tool", "called": sorted({call.name for call in calls})}], passages, wording


def _steps(turn: Json) -> Iterator[ToolCall | ToolResult | str | None]:
    """Text is what the assistant said on the way. None is anything else."""
    kind, role = turn.get("type"), turn.get("role")
    if kind in ("function_call", "custom_tool_call"):
        yield ToolCall(
            str(turn.get("call_id")), str(turn.get("name")), _parsed(turn.get("arguments", turn.get("input")))
        )
    elif kind in ("function_call_output", "custom_tool_call_output"):
        yield ToolResult(str(turn.get("call_id")), turn.get("output"))
    elif role == "tool":
        yield ToolResult(str(turn.get("tool_call_id")), turn.get("content"), turn.get("status") == "error")
    elif role in ("assistant", "user"):
        for part in turn.get("content") or ():
            yield _step(part, assistant=role == "assistant")
        for call in turn.get("tool_calls") or ():
            inner = call.get("function") or call.get("custom") or call
            arguments = next((inner[name] for name in ("arguments", "args", "input") if name in inner), None)
            yield ToolCall(str(call.get("id")), str(inner.get("name")), _parsed(arguments))
    elif kind not in _UNSPOKEN:
        yield None


def _step(part: Json, *, assistant: bool) -> ToolCall | ToolResult | str | None:
    kind = part.get("type")
    if kind == "tool_result":
        return ToolResult(str(part.get("tool_use_id")), part.get("content"), bool(part.get("is_error")))
    if result := part.get("toolResult"):
        return ToolResult(str(result.get("toolUseId")), result.get("content"), result.get("status") == "error")
    if not assistant:
        return None
    if kind == "tool_use":
        return ToolCall(str(part.get("id")), str(part.get("name")), part.get("input"))
    if use := part.get("toolUse"):
        return ToolCall(str(use.get("toolUseId")), str(use.get("name")), use.get("input"))
    if isinstance(part.get("text"), str):
        return str(part["text"])
    # LangChain repeats a message's calls among its parts.
    return "" if kind in (*_UNSPOKEN, "function_call", "tool_call") or "reasoningContent" in part else None


def _passages(content: Any) -> Iterator[Passage]:
    for part in content if isinstance(content, list) else [content]:
        if not isinstance(part, dict):
            yield from read_value(part)
        elif document := read_document(part):
            yield document
        elif isinstance(part.get("text"), str) and part.keys() <= {"text", "type", "id"}:
            yield from read_result(part["text"])
        else:
            yield from read_value(part["json"] if part.keys() == {"json"} else part)


def _parsed(arguments: Any) -> Any:
    with suppress(ValueError, TypeError, RecursionError):
        return json.loads(arguments)
    return arguments


def _without_search_words(arguments: Any) -> Any:
    if not isinstance(arguments, dict):
        return arguments
    return {name: value for name, value in arguments.items() if name not in LISTS["search_fields"]}


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        return "\n".join(map(_text, value.values() if isinstance(value, dict) else value))
    return str(value)


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
