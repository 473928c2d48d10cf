"""Reads a log of traffic: questions with their answers, or a provider's requests with their responses."""

import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from askonce._errors import InputError
from askonce._files import cells, times
from askonce._files.provider_logs import from_bedrock, from_request
from askonce._files.rows import Columns, Row, Source
from askonce._request.labels import SCOPE_LABELS, label, tag_list
from askonce._request.query import Query
from askonce._request.reply import Answer
from askonce._request.scope import digest

SCOPE_COLUMNS = (*SCOPE_LABELS, "model", "context", "system", "history", "conversation")

_COLUMNS = Columns(
    {
        "question": ("query", "user_message", "prompt", "input", "message", "q"),
        "answer": ("response", "reply", "completion", "assistant_message", "output", "a"),
        "intent": ("intent_name", "label"),
        "time": ("timestamp", "created_at", "created", "datetime", "date_time", "ts", "date"),
        "date": (),
        "tenant": ("tenant_id",),
        "user": ("user_id",),
        "role": (),
        "source_version": (),
        "model": ("model_id", "model_name"),
        "context": (),
        "system": ("system_prompt", "instructions", "prompt"),
        "history": (),
        "conversation": ("conversation_id", "session_id", "session", "thread_id", "chat_id"),
        "ttl": (),
        "tags": ("tag",),
        "input_tokens": ("prompt_tokens",),
        "output_tokens": ("completion_tokens",),
        "usage": (),
        "request": ("request_body", "body"),
        "response_body": (),
        "operation": (),
        "identity": (),
    },
    required=[("question", "answer"), ("request", "answer"), ("request", "response_body")],
)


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
class Log:
    exchanges: list[Exchange]  # in order of time
    scoped_by: list[str]

    @property
    def timed(self) -> bool:
        return self.exchanges[0].time is not None


def read_log(source: Source, *, day_first: bool | None = None, ignore: Collection[str] = ()) -> Log:
    scoped_by: set[str] = set()

    def parse(row: Row) -> Exchange:
        row = replace(row, values={column: value for column, value in row.values.items() if column not in ignore})
        scoped_by.update(row.values.keys() & SCOPE_COLUMNS)
        return _exchange(row)

    exchanges = _timed(source, source.read(_COLUMNS, parse), day_first)
    return Log(_with_earlier_turns(exchanges), [column for column in SCOPE_COLUMNS if column in scoped_by])


def _exchange(row: Row) -> Exchange:
    values, created = row.values, None
    if "operation" in values and "model" in values and isinstance(values.get("question"), dict):
        query, answer = from_bedrock(values["operation"], values["model"], values["question"], values.get("answer"))
        if query is not None:
            query.context = [query.context, _caller(values.get("identity"))]
    elif "request" in values and "question" not in values:
        response = cells.structure(row, "response_body") or cells.structure(row, "answer")
        query, answer, created = from_request(cells.structure(row, "request"), response)
    else:
        query, answer = _plain(row)
    if query is not None:
        query.transparent = True  # as the proxy would see it, in front of a provider
        for name in SCOPE_LABELS:
            setattr(query, name, label(name, cells.name(row, name)))
        query.tags, query.ttl = tag_list(cells.items(row, "tags", ",;|")), cells.lifetime(row)
    stamp = " ".join(cells.text(row, column) for column in ("date", "time") if column in values) or created
    return Exchange(row.line, query, answer, cells.name(row, "intent"), None, stamp, cells.name(row, "conversation"))


def _plain(row: Row) -> tuple[Query, Answer]:
    model, usage = cells.name(row, "model"), cells.structure(row, "usage")
    if not isinstance(usage, dict):
        usage = {name: cells.whole(row, name) for name in ("input_tokens", "output_tokens")}
    question = cells.text(row, "question")
    context = [model, *(cells.structure(row, column) for column in ("context", "system", "history"))]
    return Query(question, context, model=model), Answer(cells.required(row, "answer"), usage=usage)


def _caller(identity: Any) -> Any:
    """An assumed role's ARN ends in the name of one session of it."""
    arn = identity.get("arn") if isinstance(identity, dict) else None
    return arn.rpartition("/")[0] if isinstance(arn, str) and ":assumed-role/" in arn else arn


def _timed(source: Source, exchanges: list[Exchange], day_first: bool | None) -> list[Exchange]:
    stamps = [(each.line, each.stamp) for each in exchanges if each.stamp]
    if not stamps:
        return exchanges
    with source.blamed():
        first = times.day_comes_first(stamps) if day_first is None else day_first
    timed: list[Exchange] = []
    for each in exchanges:
        with source.blamed(each.line):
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
    """A later turn can only hit after the very same earlier ones."""
    said: dict[tuple[str | None, ...], str] = {}
    for each in exchanges:
        if each.conversation is not None and (query := each.query) is not None:
            conversation = query.tenant, query.user, each.conversation
            if earlier := said.get(conversation):
                query.context = [query.context, earlier]
            said[conversation] = digest(json.dumps([earlier, query.question, each.answer and each.answer.value]))
    return exchanges
