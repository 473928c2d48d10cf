"""Characters that a model reads and a person does not see."""

import re
import unicodedata
from collections import Counter

MAX_MARKS = 64  # in a row; Unicode's stream-safe format allows 30

_ZERO_WIDTH = "\u00ad\u200b\u2060\ufeff"
_ODD_SPACES = "\x0b\x0c\x1c-\x1f\x85\u1680\u2000-\u200a\u2028\u2029\u205f"
# Two kinds of space or end mark in turn can spell a message in binary.
_CODED = r"(?: {1,8}[\t\u00a0\u202f\u3000]{1,8}){6}|(?:\.{1,8}[?!]{1,8}){6}|(?:\?{1,8}!{1,8}){6}"
_LOST = re.compile(rf"[{_ZERO_WIDTH}]|[{_ODD_SPACES}].*?[{_ODD_SPACES}]|{_CODED}", re.DOTALL)
# Unicode's default-ignorable code points, controls, and private use.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200c-\u200f\u202a-\u202e"
    "\u2061-\u206f\u2800\u3164\ue000-\uf8ff\ufe00-\ufe0f\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U0010ffff]+"
)
_SPELLING = frozenset(("\u200c", "\u200d", "\u200e", "\u200f", "\ufe0e", "\ufe0f", "\ufe0f\u200d"))  # emoji, Persian
_SYMBOL = r"[^ -~\w\s]"  # marks are among these, as `re` has no class for them
_SYMBOL_RUN = re.compile(rf"(?<!{_SYMBOL}){_SYMBOL}{{{MAX_MARKS},}}+")


def lost_in_normalizing(text: str) -> bool:
    """Whether evening out spaces and end marks could drop a message that is spelled in them."""
    if _is_plain(text) and ".?" not in text and ".!" not in text and "?!" not in text:
        return False
    return _LOST.search(text) is not None


def has_invisible(text: str) -> bool:
    """Whether the text can say more than it shows. One joiner after an emoji or a non-ASCII letter is spelling."""
    if _is_plain(text):
        return lost_in_normalizing(text)
    return lost_in_normalizing(text) or any(
        run[0] not in _SPELLING or text[max(run.start() - 1, 0) : run.start()].isascii()
        for run in _INVISIBLE.finditer(text)
    )


def has_stacked_marks(text: str) -> bool:
    """Whether combining marks are piled so high that Unicode normalization, which sorts them, takes quadratic time."""
    if text.isascii():
        return False
    # The half-width voicing marks count as letters until they are normalized.
    for run in _SYMBOL_RUN.findall(text.replace("\uff9e", "\u3099").replace("\uff9f", "\u309a")):
        if sum(count for char, count in Counter(run).items() if unicodedata.category(char)[0] == "M") >= MAX_MARKS:
            return True
    return False


def _is_plain(text: str) -> bool:
    """Only end marks can hide anything in such a text, which spares most questions the slow patterns."""
    return text.isascii() and text.isprintable()
