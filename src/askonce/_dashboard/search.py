"""Finds stored answers by their text. Stores index none, so a search reads the whole namespace."""

import re
import unicodedata
from dataclasses import dataclass, field

from askonce._engine.answers import answer_key
from askonce._errors import ConfigError
from askonce._metrics.prices import Overrides, dollars
from askonce._request.entry import answer_text, entry_usage
from askonce._stores.interface import Store
from askonce._types.records import Entry, Filter

MAX_SEARCH = 4_000  # characters

_TERM = re.compile(r'"([^"]+)"|(\S+)')
_ID = re.compile(r"([0-9a-f]{32})(?:-[0-9a-f]{32})?")
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
_PUNCTUATION = "?!.,;:¿¡。؟\"'()"


@dataclass(frozen=True, slots=True)
class StoredQuestion:
    hits: int
    id: str
    question: str  # as it was typed


@dataclass(slots=True)
class StoredAnswer:
    """The wordings of one answer, without its text, so that those of a whole namespace fit in memory."""

    key: str
    wordings: list[StoredQuestion] = field(default_factory=list)
    tags: dict[str, None] = field(default_factory=dict)  # an ordered set
    hits: int = 0
    saved: float | None = None  # dollars
    oldest: float = float("inf")
    newest: float = 0
    found: bool = False

    def add(self, entry: Entry, prices: Overrides) -> None:
        self.wordings.append(StoredQuestion(entry.hits, entry.id, entry.wording or entry.question))
        self.tags |= dict.fromkeys(entry.tags)
        self.hits += entry.hits
        self.oldest, self.newest = min(self.oldest, entry.created), max(self.newest, entry.created)
        if entry.hits and (cost := dollars(entry.model, entry_usage(entry), prices)):
            self.saved = (self.saved or 0) + cost * entry.hits


class AnswerSearch:
    """Every word or "quoted phrase" must be in a question, its answer or its tags. A reply's id finds its answer."""

    def __init__(self, text: str = "", tag: str | None = None, tenant: str | None = None, scope: str | None = None):
        if len(text) > MAX_SEARCH:
            raise ConfigError(f"a search may have {MAX_SEARCH:,} characters")
        id = _ID.fullmatch(text.strip())
        self._within, self._scope = Filter(tag=tag, tenant=tenant, id=id and id[1]), scope
        terms = [] if id else _TERM.findall(_comparable(text))
        self._terms = [_pattern(phrase or word.strip(_PUNCTUATION) or word) for phrase, word in terms]

    @property
    def narrows(self) -> bool:
        return bool(self._terms or self._scope or self._within != Filter())

    def run(self, store: Store, now: float, prices: Overrides) -> list[StoredAnswer]:
        """The most used first. One wording that matches brings all the others of its answer."""
        answers: dict[str, StoredAnswer] = {}
        for entry in store.scan():
            if entry.live(now) and self._within.tenant in (None, entry.tenant) and self._scope in (None, entry.scope):
                key = answer_key(entry)
                answer = answers.setdefault(key, StoredAnswer(key))
                answer.add(entry, prices)
                answer.found = answer.found or self._matches(entry)
        found = (answer for answer in answers.values() if answer.found)
        return sorted(found, key=lambda answer: (-answer.hits, -answer.newest, answer.key))

    def _matches(self, entry: Entry) -> bool:
        if not self._terms or not self._within.covers(entry):
            return self._within.covers(entry)
        text = _comparable(" ".join((entry.wording or "", entry.question, answer_text(entry), *entry.tags)))
        return all(term.search(text) for term in self._terms)


def _comparable(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_QUOTES).casefold().split())


def _pattern(term: str) -> re.Pattern[str]:
    """A number matches only whole, so that a search for 4 days does not find 14."""
    before, after = r"(?<!\d)" * term[0].isdigit(), r"(?!\d)" * term[-1].isdigit()
    return re.compile(before + re.escape(term) + after)
