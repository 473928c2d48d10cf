"""Reads an FAQ: answers, or the want of one, each with its wordings."""

import json
from dataclasses import dataclass, field
from typing import Any

from askonce._errors import InputError
from askonce._files import cells
from askonce._files.rows import Columns, Row, Source
from askonce._request.labels import SCOPE_LABELS, label, tag_list

_COLUMNS = Columns(
    {
        "question": ("questions", "query", "prompt", "q"),
        "answer": ("response", "reply", "a"),
        "wordings": ("variants", "paraphrases", "alternatives", "alternate_questions", "rewordings"),
        "group": ("intent",),
        "tags": ("tag",),
        "ttl": (),
        "tenant": ("tenant_id",),
        "user": ("user_id",),
        "role": (),
        "source_version": (),
    },
    required=[("question",)],
)


@dataclass(frozen=True, slots=True)
class Wording:
    line: int
    question: str
    tags: tuple[str, ...]
    ttl: float | None


@dataclass(slots=True)
class Topic:
    """Wordings that share one answer, in one scope."""

    labels: dict[str, str]  # tenant, user, role and source_version, where the file gives them
    answer: Any = None  # None: the model's
    wordings: list[Wording] = field(default_factory=list)


def read_faq(source: Source) -> list[Topic]:
    topics: dict[str, Topic] = {}

    def add(row: Row) -> None:
        labels = {name: value for name in SCOPE_LABELS if (value := label(name, cells.name(row, name))) is not None}
        first = cells.required(row, "question")
        questions = cells.items(row, "question", "\n") if isinstance(first, list) else [cells.text(row, "question")]
        tags, ttl = tag_list(cells.items(row, "tags", ",;|")), cells.lifetime(row)
        wordings = [Wording(row.line, each, tags, ttl) for each in questions + cells.items(row, "wordings", "|\n")]
        if not wordings:
            raise InputError("question is missing")
        answer = row.values.get("answer")
        topic = topics.setdefault(json.dumps([labels, cells.name(row, "group") or row.line]), Topic(labels))
        if topic.answer is not None and answer not in (None, topic.answer):
            topic = topics.setdefault(json.dumps([labels, row.line]), Topic(labels))  # a row's own answer holds
        if answer is not None:
            topic.answer = answer
        topic.wordings += wordings

    source.read(_COLUMNS, add)
    return list(topics.values())
