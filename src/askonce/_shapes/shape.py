"""Takes out of a conversation what need not be scope: greetings, passages, variables and, on request, earlier turns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from askonce._shapes.inputs import Inputs
from askonce._shapes.passages import SLOT, Passage, find_passages, read_document, read_item, tagged_passages
from askonce._shapes.tools import read_tool_turns
from askonce._shapes.turns import LANGUAGES, greeting_languages, stands_alone
from askonce._shapes.variables import take_variables

Json = dict[str, Any]

ASKING: Json = {"role": "user", "content": [{"text": None}]}  # a turn that holds the question alone
MAX_PASSAGES = 64  # with more, the request is scope word for word
UNREADABLE = (AttributeError, LookupError, RecursionError, TypeError, ValueError)  # from a request of an unknown form

_INSTRUCTING = ("system", "developer")
_TEXT_TYPES = (None, "text", "input_text", "output_text")
_TURN_FIELDS = ("role", "content", "type", "status", "id")
_CACHED_LENGTH = 20_000


@dataclass(frozen=True, slots=True)
class Conversation:
    """A request in any protocol. A turn's content is a list of parts, and the part that asks has None for its text."""

    system: Any  # text, parts or any JSON value
    turns: list[Json]
    asked_at: int
    context: Callable[[Any, list[Json]], Any]  # the context of the same request with another prompt and other turns
    opaque: bool = False  # `system` is a caller's context, in which no passages are looked for


@dataclass(frozen=True, slots=True)
class Shape:
    """What is left of a conversation for the scope, and what was taken out."""

    system: Any
    turns: list[Json]
    inputs: Inputs
    template: str  # what the asking message holds besides its question and passages
    first_turn: list[Json] | None  # the turns of a chat that opens with this question, if it may take such an answer
    exact_only: bool  # its tools returned only data, which tells of one case and not of a subject


@dataclass(slots=True)
class _Taken:
    patterns: Sequence[str]
    passages: list[Passage] = field(default_factory=list)
    values: list[str] = field(default_factory=list)

    def from_prompt(self, value: Any, *, opaque: bool = False) -> Any:
        if isinstance(value, dict):
            return {name: self.from_prompt(inner, opaque=opaque) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.from_prompt(inner, opaque=opaque) for inner in value]
        if not isinstance(value, str):
            return value
        text, values = take_variables(value, self.patterns)
        self.values += values
        return text if opaque else self.from_text(text)

    def from_text(self, text: str, *, in_question: bool = False) -> str:
        # Most applications send the same prompt every time.
        find = _find_recent if len(text) <= _CACHED_LENGTH and not in_question else find_passages
        frame, found = find(text, in_question=in_question)
        known = {each.text for each in self.passages}
        self.passages += [each for each in found if each.text not in known]
        return frame

    def from_parts(self, parts: Sequence[Json]) -> Iterator[Json]:
        for part in parts:
            if (document := read_document(part)) is not None:
                self.passages.append(document)
            elif not isinstance(part.get("text"), str) or part.get("type") not in _TEXT_TYPES:
                yield part
            elif (frame := self.from_text(part["text"])).strip() != SLOT:
                yield part | {"text": frame}


_find_recent = lru_cache(64)(find_passages)


def reshape(
    conversation: Conversation,
    question: str,
    around: tuple[str, str] | None,
    passages: Sequence[Any],
    patterns: Sequence[str],
    *,
    later_turns: bool,
) -> Shape | None:
    """None if all of it is scope. `around` is the text before and after the question, in the question's message."""
    at, taken = conversation.asked_at, _Taken(patterns)
    if conversation.opaque and not (at or around or passages or patterns):
        return None
    before, asking, after = conversation.turns[:at], conversation.turns[at], conversation.turns[at + 1 :]
    before, greetings = _without_greetings(before, conversation.system)
    start = _latest(before)
    steps, results, calls = read_tool_turns([turn for turn in after if not _instructs(turn)])

    def frame(turn: Json) -> Json:
        if _instructs(turn):
            return turn | {"content": taken.from_prompt(turn.get("content"))}
        return turn | {"content": list(taken.from_parts(turn["content"]))}

    system = taken.from_prompt(conversation.system, opaque=conversation.opaque)
    earlier = [frame(turn) if _instructs(turn) else turn for turn in before[:start]]
    latest = [frame(turn) for turn in (*before[start:], asking, *filter(_instructs, after))]
    latest = [turn for turn in latest if turn["content"]] + steps
    found = len(taken.passages)
    frames = [taken.from_text(text, in_question=True) for text in around or ()]
    template = "\0question\0".join(frames) if frames != list(around or ()) or len(taken.passages) > found else ""

    everything = (*taken.passages, *map(read_item, passages), *results)
    said = (turn.get("content") for turn in earlier if turn.get("role") == "user")
    alone = later_turns and start > 0 and stands_alone(question, "\n".join(_strings(list(said))))
    if not (everything or taken.values or greetings or alone) or len(everything) > MAX_PASSAGES:
        return None
    scoped = "\n".join(_strings([system, earlier, latest, frames]))
    incidental = "\n".join([*greetings, *calls, *sorted(each.scores for each in everything if each.scores)])
    inputs = Inputs(everything, tuple(taken.values), incidental, scoped)
    first_turn = [*filter(_instructs, earlier), *latest] if alone else None
    return Shape(
        system, [*earlier, *latest], inputs, template, first_turn, bool(results) and all(each.fixed for each in results)
    )


def retrieved(conversation: Conversation, patterns: Sequence[str]) -> Iterator[Any]:
    """What comes with this question, scope or not: the user's latest turns, tool results and the prompt's passages."""
    turns, at = conversation.turns, conversation.asked_at
    yield from (turn.get("content") for turn in turns[_latest(turns[:at]) : at + 1] if not _instructs(turn))
    _, results, _ = read_tool_turns([turn for turn in turns[at + 1 :] if not _instructs(turn)])
    yield from (each.text for each in results)
    prompts = [None if conversation.opaque else conversation.system, *filter(_instructs, turns)]
    for prompt in _strings(prompts):
        text, _ = take_variables(prompt, patterns)
        _, found = (_find_recent if len(text) <= _CACHED_LENGTH else find_passages)(text, in_question=False)
        yield from (each.text for each in found or tagged_passages(text))


def _latest(before: list[Json]) -> int:
    """Whatever the user sent since the assistant last spoke comes with the question. This is where that begins."""
    return max((n + 1 for n, turn in enumerate(before) if turn.get("role") not in ("user", *_INSTRUCTING)), default=0)


def _without_greetings(turns: list[Json], system: Any) -> tuple[list[Json], list[str]]:
    """The turns without those that open the chat with a greeting, and their texts."""
    if all(map(_instructs, turns)):
        return turns, []
    if _is_prompt(turns):
        rest, texts = _without_greetings(turns[1:], [system, turns[0]])
        return [turns[0], *rest], texts
    prompt = "\n".join(_strings([system, *filter(_instructs, turns)]))
    spoken, end, texts = LANGUAGES, 0, list[str]()
    languages, kept = spoken, 0
    for at, turn in enumerate(turns):
        if _instructs(turn):
            continue
        text, assistant = _plain_text(turn), turn.get("role") == "assistant"
        spoken &= greeting_languages(text, assistant=assistant, prompt=prompt) if text else frozenset()
        if not spoken:
            break
        texts.append(text)
        # A "hi" that got some other reply belongs with that reply, which may be an example of a task.
        if assistant or at == len(turns) - 1:
            end, languages, kept = at + 1, spoken, len(texts)
    if not end:
        return turns, []
    # A greeting in another language may set the language of the answer.
    marker = [] if "en" in languages else [{"role": "system", "content": [{"greeted_in": min(languages)}]}]
    return [*filter(_instructs, turns[:end]), *marker, *turns[end:]], texts[:kept]


def _is_prompt(turns: list[Json]) -> bool:
    """Whether the first turn is a system prompt in the user's role, as LlamaIndex sends it to reasoning models."""
    if [turn.get("role") for turn in turns[:2]] != ["user", "user"]:
        return False
    text = _plain_text(turns[0])
    return bool(text) and not greeting_languages(text, assistant=False, prompt="")


def _plain_text(turn: Json) -> str:
    """Empty unless the turn is the user's or the assistant's, and holds nothing but text."""
    parts = turn.get("content")
    extra = any(value for name, value in turn.items() if name not in (*_TURN_FIELDS, "additional_kwargs", "phase"))
    extra = extra or any((turn.get("additional_kwargs") or {}).values())
    if turn.get("role") not in ("user", "assistant") or extra or not isinstance(parts, list):
        return ""
    if all(part.get("type") in _TEXT_TYPES and isinstance(part.get("text"), str) for part in parts):
        return "\n".join(part["text"] for part in parts)
    return ""


def _instructs(turn: Json) -> bool:
    return turn.get("role") in _INSTRUCTING


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
