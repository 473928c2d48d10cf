"""Gives a query the scope that it shares with requests that differ only in greetings, passages or variables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from askonce._errors import ConfigError
from askonce._request.query import Query
from askonce._settings import Settings
from askonce._shapes.inputs import Inputs
from askonce._shapes.shape import ASKING, UNREADABLE, Conversation, Json, Shape, reshape

# Scopes, with their patterns, that have nothing to take out. Only `later_turns` makes that depend on the question.
_unshaped = set[tuple[str, tuple[str, ...]]]()
_REMEMBERED = 1_024


class Shared(NamedTuple):
    """The first two stand for the context and the template in a scope."""

    scope: list[Any]
    first_turn: list[Any] | None
    inputs: Inputs
    shape: Shape


def library_conversation(context: Any, history: Sequence[Mapping[str, Any]] | None) -> Conversation:
    """For `ask`, whose context is its prompt."""
    if history is not None and not (
        isinstance(history, list | tuple)
        and all(isinstance(turn, Mapping) and isinstance(turn.get("role"), str) for turn in history)
    ):
        raise ConfigError("history must be a list of messages, such as {'role': 'user', 'content': 'Hi'}")
    turns = [_in_parts(turn) for turn in history or ()]
    return Conversation(context, [*turns, ASKING], len(turns), _with_history, opaque=True)


def narrow(query: Query, part: Any) -> None:
    """Adds to the scope, also to that which is left once greetings, passages and variables are out."""
    query.context = [query.context, part]
    if chat := query.conversation:
        query.conversation = replace(chat, context=lambda system, turns: [chat.context(system, turns), part])


def _with_history(system: Any, turns: list[Json]) -> Any:
    return {"context": system, "history": turns} if len(turns) > 1 else system


def _in_parts(turn: Mapping[str, Any]) -> Json:
    content = turn.get("content")
    return {**turn, "content": [{"text": content}]} if isinstance(content, str) else dict(turn)


def share(query: Query, settings: Settings, whole: str, asked: str, template: str) -> Shared | None:
    """None where all of the request is scope.

    `whole` is its scope with nothing taken out, and `template` is the rest of the question's message.
    """
    if query.conversation is None or query.scope is not None:
        return None
    patterns = (*settings.prompt_variables, *query.prompt_variables)
    later_turns = settings.later_turns if query.later_turns is None else query.later_turns
    if not later_turns and (whole, patterns) in _unshaped:
        return None
    conversation, around = query.conversation, None
    if template:
        text, _, at = template.rpartition("\n@")
        around = text[: int(at)], text[int(at) + 1 :]
    try:
        shape = reshape(conversation, asked, around, query.passages, patterns, later_turns=later_turns)
    except UNREADABLE:
        return None  # what cannot be read stays scope
    if shape is None:
        if len(_unshaped) >= _REMEMBERED:
            _unshaped.clear()
        _unshaped.add((whole, patterns))
        return None
    inputs = shape.inputs
    # A greeting or an earlier turn leaves the scope that the same question has without them.
    taken = [inputs.fixed] if inputs.passages or inputs.values else []

    def scope(turns: list[Json]) -> list[Any]:
        return [conversation.context(shape.system, turns), shape.template or template, *taken]

    first_turn = None if shape.first_turn is None else scope(shape.first_turn)
    return Shared(scope(shape.turns), first_turn, inputs, shape)
