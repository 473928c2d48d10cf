"""An answer, as opposed to an entry: every wording in one scope that holds the same text."""

from askonce._request.entry import answer_text
from askonce._request.scope import digest
from askonce._stores.interface import Store
from askonce._types.records import Entry

NEAR_WORDINGS = 100
TERSE_WORDS, TERSE_CHARACTERS = 3, 16  # both, since some scripts put no spaces between words
LABEL_CHARACTERS = 200


def answer_key(entry: Entry) -> str:
    """Equal for the wordings of one answer. "Yes." or a label fits unrelated questions, so each stands alone."""
    words = answer_text(entry).split()
    text = " ".join(words)
    terse = len(words) < TERSE_WORDS and len(text) < TERSE_CHARACTERS
    if terse or (entry.exact_only and len(text) < LABEL_CHARACTERS):
        return digest(f"{entry.corrects} {text}") if entry.corrects else entry.id
    structured = entry.text is None and not entry.answer.startswith('"')  # its prose leaves out keys and flags
    return digest(f"{entry.scope} {entry.answer if structured else text}")


def all_wordings(store: Store, entry: Entry, now: float) -> list[Entry]:
    """Reads the whole namespace, since stores index no text."""
    key = answer_key(entry)
    if key == entry.id:
        return [entry]
    return [each for each in store.scan() if each.scope == entry.scope and each.live(now) and answer_key(each) == key]


def near_wordings(store: Store, entry: Entry, now: float) -> list[Entry]:
    """Those that a vector search finds, which is quick enough for an application's thumbs-down."""
    if entry.embedding is None:
        return [entry]
    neighbours = store.nearest(entry.scope, entry.embedding.embedder, entry.embedding.vector, NEAR_WORDINGS, now)
    others, key = (store.get(each.id, now) for each in neighbours if each.id != entry.id), answer_key(entry)
    return [entry, *(other for other in others if other and answer_key(other) == key)]
