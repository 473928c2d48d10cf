"""Reads pairs of questions that should, or should not, share an answer."""

from dataclasses import dataclass

from askonce._files import cells
from askonce._files.columns import Layout
from askonce._files.rows import InputFile, Row

_PAIRS = Layout(
    {
        "a": ("question_a", "question1", "q1", "text_a", "text1", "sentence1", "stored"),
        "b": ("question_b", "question2", "q2", "text_b", "text2", "sentence2", "asked"),
        "same": ("should_hit", "is_duplicate", "duplicate", "match", "label"),
        "answer": ("answer_a", "answer1", "stored_answer"),
    },
    required=[("a", "b", "same")],
)


@dataclass(frozen=True, slots=True)
class Pair:
    line: int
    stored: str
    asked: str
    same: bool
    answer: str | None = None  # the stored question's


def read_pairs(source: InputFile) -> list[Pair]:
    def pair(row: Row) -> Pair:
        answer = None if row.values.get("answer") is None else cells.text(row, "answer")
        return Pair(row.line, cells.text(row, "a"), cells.text(row, "b"), cells.flag(row, "same"), answer)

    return source.parse(source.table(_PAIRS), pair)
