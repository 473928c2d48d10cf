"""What an answer takes from its request, as far as its characters show: a value, a position, an incidental word."""

import re
import unicodedata
from collections.abc import Collection

from rapidfuzz.distance import Indel

from askonce._match.language import dictionary
from askonce._match.lexicon import lexicon
from askonce._match.tokens import TokenKind, scripts_apart, tokenize
from askonce._shapes.inputs import Inputs
from askonce._shapes.words import LISTS, mentions, phrases, words

_RARE = 300  # occurrences in the dictionary's corpus, below which a word may be a name
_ROUNDED = 0.1  # the share by which "about 1,200" may differ from a figure
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_NUMBER = re.compile(r"\d[\d,]{0,15}(?:\.\d{1,6})?")
_CLOCK = re.compile(r"\b\d{1,2}(?::\d\d|\s?[ap]\.?m\b)|\b\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\b1\d{9}\b", re.I)
_SPOKEN_TIME = re.compile(
    r"\b(?:half|quarter|minutes) (?:past|to)\b|\d(?:st|nd|rd|th)\b|\d May\b|\bMay \d"
    r"|\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|Mon|Tues?|Wed|Thu|Thurs|Fri|Sat|Sun)\b"
)
_SPOKEN_NUMBER = re.compile(r"\b(?:hundred|thousand|million|grand)\b|\dk\b", re.I)
_VOCATIVE = re.compile(
    r"(?:\b(?i:hi|hello|hey|thanks|thank you|welcome|morning|afternoon|evening|sorry|sure)\b,? |, )"
    r"([A-Z][^\W\d_]*)(?=\.?(?: [A-Z][^\W\d_]*)?\s?(?:[,.!?:;—–]|$))|^([A-Z][^\W\d_]*)[,!:] ",
    re.M,
)
_SOURCE = r"(?:document|doc|passage|source|chunk|excerpt|snippet|article|result|reference|context|citation|extract)s?"
_CITED = re.compile(
    rf"[\[【]\^?(?:[^\W\d]{{1,12}}[ _:#-]{{0,2}})?(\d{{1,3}}(?:\s?[,;–-]\s?\d{{1,3}}){{0,20}})"
    rf"(?:[†:][^\]】]{{0,40}})?[\]】]|\((\d{{1,2}}(?:, ?\d{{1,2}}){{0,20}})\)"
    rf"|\b{_SOURCE}(?:[ _-]?(?:id|number|no|index)s?)?[\"'*:#.\s\[(=_-]{{0,6}}"
    r"(\d{1,3}(?:(?:\s?[,&–-]\s?|,? and )\d{1,3}){0,20})\b",
    re.I,
)
_POINTS = re.compile(
    rf"\b(?:first|second|third|fourth|fifth|last|final|top|1st|2nd|3rd|\dth|former|latter)\s(?:\w+\s)?{_SOURCE}\b"
    rf"|\b{_SOURCE} (?:one|two|three|four|five|(?-i:[A-F]))\b|[¹²³⁴⁵⁶⁷⁸⁹①-⑨]|<sup>|(?-i:\[[A-F]\])",
    re.I,
)


def terms(text: str) -> set[str]:
    """The stems of its words with a topic, and its numbers. Identifiers count whole and by their parts."""
    english, found = lexicon("en"), set()
    for word, kind, _ in tokenize(scripts_apart(_plain(text)), english):
        if kind is TokenKind.NUMBER:
            found.add(word)
        elif kind is not TokenKind.STOP:
            pieces = [word] if kind is TokenKind.WORD else [word, *_PIECE.findall(word)]
            found |= {english.stem(piece) for piece in pieces if piece not in english.function_words}
    return found


def is_rare(term: str) -> bool:
    """Whether a stem is a number, a name or a code, and no ordinary word's."""
    counts = dictionary()
    endings = ("", "e", "y", "ed", "ate", "ion", "al", "ent", "ity", "ly", "ence", "ous", "ive")
    forms = (stem + ending for stem in {term, term.removesuffix("i")} for ending in endings)
    return not term.isalpha() or all(counts.get(form, 0) < _RARE for form in forms)


def rewords(answer: str, unexplained: Collection[str], source: str) -> bool:
    """Whether the answer has a name or figure of the source in another form: shortened, spaced out or rounded."""
    odd, own = [term for term in unexplained if is_rare(term)], {term for term in terms(source) if is_rare(term)}
    names = [term for term in own if term.isalpha()]
    if any(_resembles(term, name) for term in odd if term.isalpha() for name in names):
        return True
    figures = [number for number in _numbers(source) if number >= 100]
    if figures and _SPOKEN_NUMBER.search(answer) and not _SPOKEN_NUMBER.search(source):
        return True
    if any(abs(said - number) <= _ROUNDED * number for said in _numbers(" ".join(odd)) for number in figures):
        return True
    joined, said = "".join(_PIECE.findall(_plain(answer))), terms(answer)
    return any(len(term) > 4 and term not in said and (term in joined or term[::-1] in joined) for term in own)


def uses_value(answer: str, value: str, given: set[str]) -> bool:
    """Whether an answer repeats a variable's value or seems to work from it. `given` are the question's terms."""
    if not value.strip():
        return False
    if _CLOCK.search(value) or (mentions(value, "times") and len(words(value)) <= 6):
        if _CLOCK.search(answer) or _SPOKEN_TIME.search(answer) or mentions(answer, "times"):
            return True
        # Its small numbers are no sign by themselves: any answer may say "3 days".
        value = re.sub(r"(?<!\d)\d{1,2}(?!\d)|\b[AP]M\b|\b[ap]m\b|(?<=\d)[TZ]", " ", _CLOCK.sub(_year, value))
    said, own = terms(answer), terms(value)
    # A name such as Will or May has no topic, so it is looked for as it is typed.
    typed = [word for word in _PIECE.findall(value) if len(word) > 1 and (not own or not word.islower())]
    if said & own or not set(typed).isdisjoint(_PIECE.findall(answer)):
        return True
    if not _plain(value).isascii() and (_plain(value).strip()[:1] in _plain(answer) or not _plain(answer).isascii()):
        return True
    initials = r"\.? ?".join(word[0] for word in typed if word.istitle())
    if "." in initials and re.search(rf"\b{initials}\b", answer):
        return True
    named = [word for word in re.findall(r"\b[A-Z][^\W\d_]{2,}", answer) if not terms(word) <= given]
    if any(_resembles(_plain(word), _plain(name)) for word in named if _is_name(word) for name in typed):
        return True
    return rewords(answer, said - given, value) or (any(map(str.isalpha, own)) and _addresses(answer, given))


def _year(clock: re.Match[str]) -> str:
    return " ".join(re.findall(r"\b\d{4}\b", clock[0]))


def _addresses(answer: str, given: set[str]) -> bool:
    """Whether it calls its reader by some name or title, which may be "Bob" for Robert."""
    names = (name for match in _VOCATIVE.finditer(answer) for name in match.groups() if name)
    called = any(_is_name(name) and not terms(name) <= given for name in names)
    return called or not LISTS["honorifics"].isdisjoint(phrases(words(answer)))


def _is_name(word: str) -> bool:
    return word.istitle() and word.lower() not in LISTS["openers"] and bool(terms(word))


def _resembles(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return len(short) >= 3 and (short in long or short[:4] == long[:4] or Indel.normalized_similarity(one, other) > 0.7)


def cited(answer: str, inputs: Inputs) -> set[int] | None:
    """The places of the passages that an answer refers to by position. None if it refers to none."""
    everything = set(range(len(inputs.passages)))
    if _POINTS.search(answer):
        return everything
    lists = [next(filter(None, match.groups())) for match in _CITED.finditer(answer)]
    if not lists:
        return None
    labels = [each.label or str(at + 1) for at, each in enumerate(inputs.passages)]
    numbers = {number for each in lists for number in re.findall(r"\d+", each)}
    if not numbers <= set(labels) or any(re.search("[–-]", each) for each in lists):
        return everything
    return {at for at, label in enumerate(labels) if label in numbers}


def _numbers(text: str) -> list[float]:
    return [float(number.replace(",", "")) for number in _NUMBER.findall(text)]


def _plain(text: str) -> str:
    """In lower case, without accents."""
    if text.isascii():
        return text.lower()
    return "".join(char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char))
