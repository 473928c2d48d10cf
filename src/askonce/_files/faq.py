"""Reads an FAQ: groups of questions, each with one answer or with none yet."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

from askonce._errors import InputError
from askonce._files import cells
from askonce._files.chats import CHAT_NAMES, calls, read_messages
from askonce._files.columns import TENANT_NAMES, Layout
from askonce._files.rows import InputFile, Row
from askonce._types.labels import SCOPE_LABELS, label, tag_list

_PLAIN = Layout(
    {
        "question": ("questions", "query", "prompt", "q"),
        "answer": ("response", "reply", "a"),
        "wordings": ("variants", "paraphrases", "alternatives", "alternate_questions", "rewordings"),
        "group": ("intent",),
        "tags": ("tag",),
        "ttl": (),
        "tenant": TENANT_NAMES,
        "user": ("user_id",),
        "role": (),
        "source_version": (),
        "messages": CHAT_NAMES,
    },
    required=[("question",), ("messages",)],
)
_QNA_MAKER = Layout(
    {**_PLAIN.columns, "group": ("qna_id",), "source": (), "metadata": (), "is_context_only": ()},
    required=[("question", "answer", "is_context_only")],
    name="a QnA Maker export",
    quoted=False,
)
# Its first format has only generic headings, so the file's name must match too.
_QNA_MAKER_TSV = replace(_QNA_MAKER, required=[*_QNA_MAKER.required, ("question", "answer", "source", "metadata")])


@dataclass(frozen=True, slots=True)
class FaqQuestion:
    line: int
    question: str
    tags: tuple[str, ...]
    ttl: float | None


@dataclass(slots=True)
class Topic:
    """Wordings that share one answer, in one scope."""

    labels: dict[str, str]  # tenant, user, role and source_version, where the file gives them
    answer: Any = None  # None: the model's
    wordings: list[FaqQuestion] = field(default_factory=list)


def read_faq(source: InputFile) -> list[Topic]:
    table = source.table(_QNA_MAKER_TSV if ".tsv" in source.path.name.lower() else _QNA_MAKER, _PLAIN)
    topics: dict[str, Topic] = {}
    prompts: dict[str, tuple[str, int]] = {}  # each scope's system prompt, and the line that first gave it
    answers: dict[str, tuple[Any, int]] = {}  # each question's answer, and its line
    follow_ups = 0

    def add(row: Row) -> None:
        nonlocal follow_ups
        labels = {name: value for name in SCOPE_LABELS if (value := label(name, cells.name(row, name))) is not None}
        if "is_context_only" in row.values and cells.flag(row, "is_context_only"):
            follow_ups += 1
            return
        if table.layout is not _PLAIN:
            row = _unescaped(row)
        elif "messages" in row.values and "question" not in row.values:
            row, prompt, later = _first_turn(row)
            known, line = prompts.setdefault(json.dumps(labels), (prompt, row.line))
            if prompt != known:
                raise InputError(
                    f"the system prompt differs from line {line}'s: warm each prompt's chats by themselves"
                )
            follow_ups += later
        first = cells.required(row, "question")
        questions = cells.items(row, "question", "\n") if isinstance(first, list) else [cells.text(row, "question")]
        tags, ttl = tag_list(cells.items(row, "tags", ",;|")), cells.lifetime(row)
        wordings = [FaqQuestion(row.line, each, tags, ttl) for each in questions + cells.items(row, "wordings", "|\n")]
        if not wordings:
            raise InputError("question is missing")
        answer = row.values.get("answer")
        for wording in wordings if answer is not None else ():
            given, line = answers.setdefault(json.dumps([labels, wording.question]), (answer, row.line))
            if given != answer:
                if "messages" in row.values:  # a model words its answer anew each time, and the first will do
                    return
                raise InputError(f"line {line} gives this question another answer, and only one can be served")
        topic = topics.setdefault(json.dumps([labels, cells.name(row, "group") or row.line]), Topic(labels))
        if topic.answer is not None and answer not in (None, topic.answer):
            topic = topics.setdefault(json.dumps([labels, row.line]), Topic(labels))  # a row's own answer holds
        if answer is not None:
            topic.answer = answer
        topic.wordings += wordings

    source.parse(table, add)
    if follow_ups:
        source.tell(f"Left out {follow_ups:,} follow-up answers, which hold only after their earlier turns.")
    return list(topics.values())


def _unescaped(row: Row) -> Row:
    """QnA Maker writes an answer's line breaks as a backslash and a letter."""
    answer = row.values.get("answer")
    return (
        replace(row, values=row.values | {"answer": re.sub(r"(?:\\r)?\\n", "\n", answer)})
        if isinstance(answer, str)
        else row
    )


def _first_turn(row: Row) -> tuple[Row, str, int]:
    """A chat as its opening question and answer, with its system prompt and the number of later replies."""
    turns = list(calls(read_messages(cells.structure(row, "messages"))))
    if not turns:
        raise InputError("the chat has no reply to a user's message")
    before, reply = turns[0]
    asked = [each["content"] for each in before if each["role"] == "user"]
    if len(asked) > 1 or not all(isinstance(text, str) and text.strip() for text in (*asked, reply["content"])):
        raise InputError("the chat must open with one question and its answer, both text")
    if reply.keys() & {"tool_calls", "function_call"} or reply.get("weight") == 0:
        raise InputError("the first reply is a tool call, or has weight 0, so it is no answer to serve")
    prompt = json.dumps([each["content"] for each in before if each["role"] in ("system", "developer")])
    return replace(row, values=row.values | {"question": asked[0], "answer": reply["content"]}), prompt, len(turns) - 1
