"""All that follows from the text of a message alone: its question, the screen's verdict and its normal form."""

from askonce._match.invisible import has_invisible, has_stacked_marks
from askonce._match.normalize import normalize
from askonce._match.passages import split_lines, split_passages
from askonce._models.multilingual_encoder import loaded_encoder
from askonce._screen import screen_question
from askonce._types.frozen import frozen
from askonce._types.labels import UNSTORABLE

MAX_QUESTION = 4_000_000  # characters; a longer one is not cached
MAX_MATCHED = 4_000  # characters; a longer question is kept as a digest, and gets exact hits only

_REMEMBERED, _REMEMBERED_LENGTH = 8_192, 600


@frozen
class AskedText:
    asked: str
    template: str  # the rest of the message, such as passages
    categories: tuple[str, ...]  # why the screen keeps it out; the fields below are then not set
    normalized: str = ""
    storable: bool = False
    invisible: bool = False


# Repeats are a cache's whole traffic, so messages that passed the screen are not read again. No other is kept.
_passed: dict[tuple[str, bool, bool, bool], AskedText] = {}


def read_message(text: str, *, screen: bool, transparent: bool) -> AskedText | None:
    """None if it is too large to read."""
    if len(text) > _REMEMBERED_LENGTH:
        return _read(text, screen, transparent)
    key = text, screen, transparent, loaded_encoder() is None
    if (found := _passed.get(key)) is None:
        found = _read(text, screen, transparent)
        if found is not None and not found.categories:
            if len(_passed) >= _REMEMBERED:
                _passed.clear()
            _passed[key] = found
    return found


def _read(text: str, screen: bool, transparent: bool) -> AskedText | None:
    if len(text) > MAX_QUESTION or has_stacked_marks(text):
        return None
    template, asked = split_passages(text)
    readings = [(asked, template)]
    if not template:
        template, asked = split_lines(asked)
        readings += [(asked, template)] if template else []  # the screen reads both, since this split is a guess
    screened = (screen_question(*reading, transparent=transparent) for reading in readings)
    if screen and (categories := tuple(filter(None, screened))):
        return AskedText(asked, template, categories)
    normalized = normalize(asked)
    storable = max(len(normalized), len(asked)) <= MAX_MATCHED and not UNSTORABLE.search(asked)
    return AskedText(asked, template, (), normalized, storable, has_invisible(asked))
