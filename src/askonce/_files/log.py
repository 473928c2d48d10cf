"""Reads a log of traffic: questions with their answers, or a provider's requests with their responses."""

import json
from dataclasses import dataclass, replace
from typing import Any

from askonce._errors import ConfigError, InputError
from askonce._files import cells, times
from askonce._files.chats import CHAT_NAMES, calls, read_messages
from askonce._files.columns import TENANT_NAMES, ColumnUse, Layout
from askonce._files.log_columns import choose_intent_column, choose_time_column
from askonce._files.provider_logs import from_bedrock, from_chat, from_request
from askonce._files.rows import InputFile, Row
from askonce._files.trace_exports import LANGFUSE, LITELLM, from_langfuse, from_litellm, is_generation
from askonce._request.entry import prose
from askonce._request.query import Query
from askonce._request.scope import digest
from askonce._request.shaping import library_conversation, narrow
from askonce._types.labels import SCOPE_LABELS, label, tag_list
from askonce._types.reply import Answer

SCOPE_COLUMNS = (*SCOPE_LABELS, "model", "context", "system", "history", "conversation")
MAX_EARLIER_TURNS = 40  # more are scope word for word

_PLAIN = Layout(
    {
        "question": ("query", "user_message", "prompt", "input", "message", "q"),
        "answer": ("response", "reply", "completion", "assistant_message", "output", "a"),
        "intent": ("intent_name", "label"),
        "timestamp": ("created_at", "created", "datetime", "start_time", "ts"),
        "time": (),
        "date": ("day",),
        "tenant": TENANT_NAMES,
        "user": ("user_id",),
        "role": (),
        "source_version": (),
        "model": ("model_id", "model_name"),
        "context": (),
        "system": ("system_prompt", "instructions", "instruction", "prompt"),
        "history": (),
        "conversation": ("conversation_id", "session_id", "session", "thread_id", "chat_id"),
        "ttl": (),
        "tags": ("tag",),
        "input_tokens": ("prompt_tokens",),
        "output_tokens": ("completion_tokens",),
        "cached_tokens": ("cached_input_tokens",),
        "usage": (),
        "messages": CHAT_NAMES,
        "tools": (),
        "request": ("request_body", "body"),
        "response_body": (),
        "operation": (),
        "identity": (),
    },
    required=[("question", "answer"), ("request", "answer"), ("request", "response_body"), ("messages",)],
)

_Call = tuple[Query | None, Answer | None, str | None]  # and the time that the response gives


@dataclass(frozen=True, slots=True, eq=False)
class Exchange:
    line: int
    query: Query | None  # None for a request that the cache would pass through
    answer: Answer | None  # None for one that failed, or was cut off
    intent: str | None = None
    time: float | None = None
    stamp: str | None = None
    conversation: str | None = None


@dataclass(frozen=True, slots=True)
class TrafficLog:
    exchanges: list[Exchange]  # in order of time
    scoped_by: list[str]
    columns: ColumnUse
    skipped: int  # bad rows

    @property
    def timed(self) -> bool:
        return self.exchanges[0].time is not None


def read_log(source: InputFile, *, day_first: bool | None = None) -> TrafficLog:
    table = source.table(LANGFUSE, LITELLM, _PLAIN)
    if table.layout is LANGFUSE:
        table.rows = [row for row in table.rows if row.fault or is_generation(row)]
    with source.locating_errors():
        choose_time_column(table, source.choices)
        choose_intent_column(table, source.choices)
    parsed = source.parse(table, lambda row: [_exchange(row, *call) for call in _calls(row, table.layout)])
    read = [each for row in parsed for each in row]
    exchanges = _timed(source, read, day_first)
    scoped_by = [column for column in SCOPE_COLUMNS if column in table.use.used]
    skipped = len(table.rows) - len(parsed) + len({each.line for each in read} - {each.line for each in exchanges})
    return TrafficLog(_with_earlier_turns(exchanges), scoped_by, table.use, skipped)


def _calls(row: Row, layout: Layout) -> list[_Call]:
    values = row.values
    if layout is not _PLAIN:
        return [(*(from_langfuse if layout is LANGFUSE else from_litellm)(row), None)]
    if "operation" in values and "model" in values and isinstance(values.get("question"), dict):
        query, answer = from_bedrock(values["operation"], values["model"], values["question"], values.get("answer"))
        if query is not None:
            query.caller = _caller(values.get("identity"))
            narrow(query, query.caller)
        return [(query, answer, None)]
    if "request" in values and "question" not in values:
        response = cells.structure(row, "response_body") or cells.structure(row, "answer")
        return [from_request(cells.structure(row, "request"), response)]
    if "messages" in values and "question" not in values:
        return _chat(row)
    return [(*_plain(row), None)]


def _chat(row: Row) -> list[_Call]:
    """Each reply was one call. The row's usage can only be the last one's."""
    messages = read_messages(cells.structure(row, "messages"), row.values.get("system"))
    turns = [(messages, cells.structure(row, "answer"))] if "answer" in row.values else list(calls(messages))
    if not turns:
        raise InputError("the chat has no reply to a user's message")
    parameters = {"model": cells.name(row, "model"), "tools": cells.structure(row, "tools")}
    usages = [*[None] * (len(turns) - 1), cells.usage(row)]
    return [(*from_chat(*turn, parameters, usage), None) for turn, usage in zip(turns, usages, strict=True)]


def _exchange(row: Row, query: Query | None, answer: Answer | None, created: str | None) -> Exchange:
    if query is not None:
        query.transparent = True  # as the proxy would see it, in front of a provider
        for name in SCOPE_LABELS:
            setattr(query, name, label(name, cells.name(row, name)))
        query.tags, query.ttl = tag_list(cells.items(row, "tags", ",;|")), cells.lifetime(row)
    stamp = " ".join(cells.text(row, column) for column in ("date", "time", "timestamp") if column in row.values)
    conversation = None if "messages" in row.values else cells.name(row, "conversation")
    return Exchange(row.line, query, answer, cells.name(row, "intent"), None, stamp or created, conversation)


def _plain(row: Row) -> tuple[Query, Answer]:
    model, question = cells.name(row, "model"), cells.text(row, "question")
    context = {"model": model} | {column: cells.structure(row, column) for column in ("system", "context")}
    query, history = Query(question, model=model), cells.structure(row, "history")
    try:
        _converse(query, context, history)
    except ConfigError:  # not a list of messages, so it is scope word for word
        _converse(query, context, [{"role": "assistant", "content": json.dumps(history)}])
    return query, Answer(cells.required(row, "answer"), usage=cells.usage(row))


def _converse(query: Query, context: Any, history: Any) -> None:
    query.conversation = chat = library_conversation(context, history)
    query.context = chat.context(chat.system, chat.turns)


def _caller(identity: Any) -> Any:
    """An assumed role's ARN ends in the name of one session of it."""
    arn = identity.get("arn") if isinstance(identity, dict) else None
    return arn.rpartition("/")[0] if isinstance(arn, str) and ":assumed-role/" in arn else arn


def _timed(source: InputFile, exchanges: list[Exchange], day_first: bool | None) -> list[Exchange]:
    stamps = [(each.line, each.stamp) for each in exchanges if each.stamp]
    if not stamps:
        return exchanges
    with source.locating_errors():
        first = times.day_comes_first(stamps) if day_first is None else day_first
    timed: list[Exchange] = []
    for each in exchanges:
        with source.locating_errors(each.line):
            if each.stamp:
                timed.append(replace(each, time=times.seconds(each.stamp, day_first=first)))
            elif each.answer is not None:
                raise InputError(f"the time is missing, though line {stamps[0][0]} has one")
            else:  # a provider's error carries no time
                timed.append(
                    replace(each, time=timed[-1].time if timed else times.seconds(stamps[0][1], day_first=first))
                )
    if not timed:
        raise InputError(f"{source.path}: no row has a time that can be read")
    return sorted(timed, key=lambda each: each.time or 0)


def _with_earlier_turns(exchanges: list[Exchange]) -> list[Exchange]:
    """Gives each row the earlier turns of its conversation, unless it holds them itself."""
    said: dict[tuple[str | None, ...], str] = {}
    turns: dict[tuple[str | None, ...], list[dict[str, Any]]] = {}
    for each in exchanges:
        if each.conversation is not None and (query := each.query) is not None:
            conversation = query.tenant, query.user, each.conversation
            earlier, history, chat = said.get(conversation), turns.setdefault(conversation, []), query.conversation
            held = chat.turns[: chat.asked_at] if chat else []
            if chat and chat.opaque and not chat.asked_at and len(history) <= MAX_EARLIER_TURNS:
                _converse(query, chat.system, history)
            elif earlier and not any(turn.get("role") == "assistant" for turn in held):
                narrow(query, earlier)
            reply = prose(each.answer) if each.answer else ""
            history += [{"role": "user", "content": query.question}, {"role": "assistant", "content": reply}]
            said[conversation] = digest(json.dumps([earlier, query.question, each.answer and each.answer.value]))
    return exchanges
