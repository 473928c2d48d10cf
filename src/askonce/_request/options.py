"""Turns a caller's keywords into a query, an answer or a filter."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from askonce._errors import ConfigError
from askonce._request.query import Query
from askonce._request.shaping import library_conversation
from askonce._types.labels import Label, label, split_reply_id
from askonce._types.records import Filter
from askonce._types.reply import Answer

_ASK_ONLY = ("passages", "history")


class Options(TypedDict, total=False):
    """What a call can say about its question. The first five make its scope: no answer leaves its scope."""

    context: Any
    """Any JSON value that shapes the answer, such as the model and the system prompt."""
    tenant: Label | None
    user: Label | None
    role: Label | None
    source_version: Label | None
    tags: Label | Iterable[Label] | None
    """Names by which the answer can be invalidated."""
    ttl: float | None
    """Seconds. The answer is kept this long, and none older is served."""
    max_wrong: float | None
    """A stricter budget than the cache's; 0 serves exact hits only."""


class AskOptions(Options, total=False):
    """What a call can add where the cache does not see the request that the model gets."""

    passages: Sequence[Any] | None
    """What was retrieved for this question, in the prompt's order: texts, or objects with a `text` or `content`."""
    history: Sequence[Mapping[str, Any]] | None
    """The earlier turns of the chat, each with a `role` and a `content`."""


def ask_query(question: str, options: Mapping[str, Any]) -> Query:
    query = make_query(question, {name: value for name, value in options.items() if name not in _ASK_ONLY})
    passages = options.get("passages")
    if not isinstance(passages, list | tuple | None):
        raise ConfigError(f"passages must be a list of texts or JSON objects, not {type(passages).__name__}")
    query.conversation = chat = library_conversation(query.context, options.get("history"))
    query.context, query.passages = chat.context(chat.system, chat.turns), passages or ()
    query.size = sum(len(str(each)) for each in query.passages)
    return query


def make_query(question: str, options: Mapping[str, Any]) -> Query:
    if not options.keys() <= Options.__optional_keys__:
        unknown = ", ".join(sorted(options.keys() - Options.__optional_keys__))
        raise ConfigError(f"no such option: {unknown}; what shapes the answer goes in context")
    context = options.get("context")
    return Query(question, model=context.get("model") if isinstance(context, dict) else None, **options)


def as_answer(value: Any) -> Answer:
    return value if isinstance(value, Answer) else Answer(value)


def make_filter(
    tag: Label | None, source_version: Label | None, tenant: Label | None, user: Label | None, id: str | None
) -> Filter:
    filter = Filter(
        label("tag", tag),
        label("source_version", source_version),
        label("tenant", tenant),
        label("user", user),
        None if id is None else split_reply_id(id)[0],
    )
    if filter == Filter():
        raise ConfigError("invalidate needs a tag, source_version, tenant, user or id; clear() removes everything")
    return filter
