"""Finds the questions and answers that must be neither served nor stored."""

import re
from collections.abc import Iterable
from itertools import islice

from askonce._match.language import is_other_language
from askonce._match.passages import split_passages
from askonce._models.multilingual_encoder import loaded_encoder
from askonce._screen.answers import has_refusal_phrase, is_non_answer, reveals_user_state
from askonce._screen.memo import by_digest
from askonce._screen.multilingual import (
    UNSCREENED_SECONDS,
    addresses_reader,
    foreign_category,
    introduces_asker,
    is_foreign,
    is_foreign_non_answer,
    longest_lifetime,
    needs_encoder,
    passes_with_encoder,
    reveals_foreign_state,
)
from askonce._screen.names import addressees
from askonce._screen.personal import (
    find_in_answer,
    find_in_passages,
    find_in_question,
    normalize_characters,
    private_values,
)
from askonce._screen.questions import uncacheable_reason

__all__ = [
    "UNSCREENED_SECONDS",
    "holds_private_data",
    "longest_lifetime",
    "needs_encoder",
    "non_answer",
    "passes_with_encoder",
    "repeats_private_value",
    "screen_answer",
    "screen_passage",
    "screen_question",
    "warm",
]

_ECHOES = 100  # values looked for in an answer; each costs a pass over it
_TOKEN = re.compile(r"(?=.*\d)[!-~]{8,}")  # a message that is only this may be a pasted key or password

# Repeats are a cache's whole traffic, so questions that passed are not read again. No other is kept in memory.
_passed = set[tuple[str, bool, bool]]()
_REMEMBERED, _REMEMBERED_LENGTH = 8_192, 300


def screen_question(question: str, passages: str = "", *, transparent: bool = False) -> str | None:
    """The category that keeps a request out of the cache, or None.

    `transparent` lets through "asker" and "action": a model that sees only the request knows no asker and does nothing.
    """
    if passages and (category := screen_passage(passages)):
        return category
    key = question, transparent, loaded_encoder() is None
    if key in _passed:
        return None
    category = _category(normalize_characters(question), transparent)
    if category is None and len(question) <= _REMEMBERED_LENGTH:
        if len(_passed) >= _REMEMBERED:
            _passed.clear()
        _passed.add(key)
    return category


@by_digest  # the same articles and prompts come back
def screen_passage(text: str) -> str | None:
    """As `screen_question`, for text that comes with a question. Only personal data and secrets count."""
    return next((category for category, _ in find_in_passages(normalize_characters(text))), None)


def _category(question: str, transparent: bool) -> str | None:
    if found := next(find_in_question(question), None):
        return found[0]
    if introduces_asker(question):
        return "personal_data"
    if is_foreign(question) and _TOKEN.fullmatch(question.strip()):
        return "secret"
    if is_foreign(question) and (
        (category := foreign_category(question, transparent=transparent)) or is_other_language(question)
    ):
        return category
    return uncacheable_reason(question, transparent=transparent)


def non_answer(reply: str) -> bool:
    if is_other_language(reply):
        return has_refusal_phrase(reply) or is_foreign_non_answer(reply)
    return is_non_answer(reply)


def screen_answer(text: str, question: str) -> str | None:
    """The category that keeps an answer out of the cache, or None."""
    text = normalize_characters(text)
    if category := _private_in_answer(text):
        return category
    asked = question.lower()
    # "Say hello to Maria" is answered with a name that is no reader's.
    if addresses_reader(text) or any(name.lower() not in asked for name in addressees(text)):
        return "personal_data"
    # What passages hold is there to be repeated: a support line, for one.
    for kind, value in islice(find_in_question(normalize_characters(split_passages(question)[1])), _ECHOES):
        if value in text:
            return kind
    reveals = reveals_foreign_state if is_other_language(text) else reveals_user_state
    return "asker" if reveals(text) else None


@by_digest
def _private_in_answer(text: str) -> str | None:
    return next((category for category, _ in find_in_answer(text)), None)


def repeats_private_value(answer: str, texts: Iterable[str]) -> bool:
    """Whether it repeats a value that only the words around it, in one of the texts, show to be private."""
    answer = normalize_characters(answer)
    values = (value for text in texts for value in private_values(normalize_characters(text)))
    return any(
        value in answer and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", answer) for value in islice(values, _ECHOES)
    )


def holds_private_data(question: str, answer: str) -> bool:
    """Whether either has personal data or a secret."""
    return any(find_in_question(normalize_characters(question))) or any(find_in_answer(normalize_characters(answer)))


def warm() -> None:
    """Load what the first requests would otherwise wait for: the English words, the numbering plans and the weights."""
    screen_question("Which is it?", "Call us on 0800 123 4567 or 1-800-555-0100.")
