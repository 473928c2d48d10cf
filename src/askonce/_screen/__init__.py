"""Step 2: what must be neither served nor stored."""

import re

_EMAIL = re.compile(r"\w@\w[\w-]{0,63}\.\w")
_ASKER = re.compile(r"\b(?:where is my|my balance|right now|today)\b", re.I)
_APOLOGY = re.compile(r"\b(?:couldn't find|don't know|could you clarify)\b", re.I)


def warm() -> None:
    """Load what the first request would otherwise wait for."""


def screen_question(question: str, passages: str = "", *, private: bool) -> str | None:
    """The category that keeps a request out of the cache, or None."""
    return "personal_data" if _EMAIL.search(question) else "asker" if _ASKER.search(question) else None


def screen_answer(text: str, question: str) -> str | None:
    """The category that keeps an answer out of the cache, or None."""
    return None


def non_answer(text: str) -> bool:
    """Whether a reply declines, fails or asks back instead of answering."""
    return not text.strip() or bool(_APOLOGY.search(text[:200]))
