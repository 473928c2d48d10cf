"""Shows the screen what a request holds besides its question: passages, tool results, the prompt and earlier turns."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from askonce._request.json_leaves import json_leaves
from askonce._request.query import Query
from askonce._screen import repeats_private_value, screen_passage
from askonce._settings import Settings
from askonce._shapes.shape import UNREADABLE, retrieved
from askonce._shapes.words import LISTS

_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_ENCODED = re.compile(r"data:[^,]{0,99};base64,\S*|[A-Za-z0-9+/]{64,}={0,2}")  # an image or a file
_FILE_FIELDS = ("url", "image_url", "data", "file_data", "bytes", "base64")
_NESTING = 3  # of JSON within the strings of JSON
_RECORD = "|".join(sorted(LISTS["records"]))
_OWN_NAME = re.compile(  # a document's id looks like a customer's
    rf"^[ \t]*(?:(?:{_RECORD})[ _]?)?(?:id|uuid|(?:next[ _]?)?page[ _]?token): [\w.:/=+#-]+$",
    re.I | re.M,
)

_passed = set[tuple[str, tuple[str, ...]]]()  # scopes, with their patterns, so that a repeat reads nothing
_REMEMBERED = 1_024


def screen_retrieved(query: Query, settings: Settings, whole: str) -> str | None:
    """The category of the first passage or tool result that is private. `whole` is the scope with nothing taken out."""
    patterns = (*settings.prompt_variables, *query.prompt_variables)
    if (whole, patterns) in _passed:
        return None
    found = list(query.passages)
    if query.conversation is not None:
        with suppress(*UNREADABLE):  # what cannot be read stays scope
            found += retrieved(query.conversation, patterns)
    if (category := next(filter(None, map(_screen, _lines(found))), None)) is None:
        if len(_passed) >= _REMEMBERED:
            _passed.clear()
        _passed.add((whole, patterns))
    return category


def repeats_context(query: Query, answer: str) -> bool:
    """Whether the answer repeats a secret or a person's number from the prompt, the context or an earlier turn."""
    texts = _lines(query.context if query.prompt is None else query.prompt)
    return repeats_private_value(answer, filter(_screen, texts))


def labelled(name: str, value: object) -> str:
    """A field's name can be all that marks its value as private."""
    return f"{_WORD_BREAK.sub(' ', name)}: {value}"


def _screen(text: str) -> str | None:
    return screen_passage(_OWN_NAME.sub("", text))


def _lines(value: Any, nesting: int = _NESTING) -> Iterator[str]:
    """JSON is read field by field, since its quotes and escapes would hide a pattern."""
    for name, leaf in json_leaves(value):
        if nesting and (inner := _json(leaf)) is not None:
            yield from _lines({name: inner}, nesting - 1)
        elif not (name in _FILE_FIELDS and _ENCODED.fullmatch(str(leaf))):
            yield str(leaf) if name == "" or name in LISTS["text_fields"] else labelled(str(name), leaf)


def _json(leaf: object) -> Any:
    try:
        return json.loads(leaf) if isinstance(leaf, str) and leaf.lstrip().startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None
