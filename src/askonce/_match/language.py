"""Which language a question is in. English is told by its words, since statistics fail on a short question."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from string import ascii_lowercase
from typing import Any

from askonce._match.lexicon import ENGLISH, Lexicon, lexicon, listed_languages
from askonce._match.vocabulary import is_known
from askonce._match.wordlists import word_lists
from askonce._word_table import WordTable

_SAMPLE = 1000  # characters read from each end of a long text
_COMMON = 200  # uses in the dictionary's count
_TYPOS = 6  # more unknown words than this are not tried as typos
# Not `tokenize`, which needs to know the language already. Paths, calls and file names are skipped.
_WORD = re.compile(r"(?<![\w./\\$-])[^\W\d_]{2,}(?![\w(/\\]|\.\w)")
_LATIN = re.compile(r"[a-zµ\u00df-\u024f\u1e00-\u1eff]+")
_TITLE = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?:(?: (?:of|the|to|in|on|and|for|a)){0,2} [A-Z][a-z]+)+")
_INITIALS = re.compile(r"[^aeiouy]{3,5}|[^aeiouy][^aeiouyhjlrw][aeiou]")  # sms, mfa: too few vowels for a word
_SYMBOL = re.compile(r"[α-ω\U0001d400-\U0001d7ff][a-z\U0001d400-\U0001d7ff]{0,2}")  # μg, and letters in formulas
_LETTERS = re.compile(r"[^\W\d_]+")
_KANA, _HAN = re.compile("[ぁ-ゟァ-ヺ]"), re.compile("[㐀-鿿]")
_VOTERS = 40  # words that tell the language
_KEYWORDS = 3  # a longer text has a function word
_STRANGE = 3  # fewer unknown words may be jargon
_LEAD = 2  # votes by which another language must beat English, where the words could be English
_KNOWN_SHARE = 0.74  # of a text's words, for it to be in a language and not in a cousin that has no word lists

_LISTS = word_lists("askonce._match", "language.toml")
_ENGLISH, _FOREIGN = _LISTS["english"], _LISTS["foreign"]
_LANGUAGES = sorted(_LISTS["languages"])


@cache
def dictionary() -> Mapping[str, int]:
    """English words in lower case, and how often each occurs in about two billion."""
    from spellchecker import SpellChecker

    counts = SpellChecker().word_frequency.dictionary
    return WordTable(counts, counts.values())


@cache
def _classifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    classifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    classifier.set_languages(_LANGUAGES)
    return classifier


def load(multilingual: bool) -> None:
    """Read now what the first question would otherwise wait for."""
    dictionary()
    if multilingual:
        _classifier()


def is_english(text: str) -> bool:
    """Whether the words are English, allowing for names, jargon and typos. Text without words is not."""
    return _is_english(_sample(text))


def foreign_words(text: str) -> int:
    """How many of its words are common ones of other languages."""
    return sum(word in _FOREIGN for word in _WORD.findall(text.lower()))


def is_other_language(text: str) -> bool:
    """Whether it is plainly in another language, and not just jargon, a name or a slip of the fingers."""
    sample = _sample(text)
    if (code := _listed_language(sample)) is not None:
        return code != ENGLISH
    words = _WORD.findall(sample.lower())
    if not _ENGLISH.isdisjoint(words):
        return False
    return foreign_words(sample) > 0 or sum(len(word) for word in words if not word.isascii()) > 3


def is_strange(text: str) -> bool:
    """Whether it has several words and most are not English, as in a language that nothing here recognises."""
    words = set(_WORD.findall(_sample(text).lower()))
    unknown = sum(word not in dictionary() for word in words)
    return unknown >= _STRANGE and 2 * unknown > len(words) and not is_english(text)


def listed_language(text: str) -> str | None:
    """The code of its language, if that has word lists. None too where it could as well be in either of two."""
    return _listed_language(_sample(text))


@lru_cache(1024)
def _listed_language(text: str) -> str | None:
    words = _LETTERS.findall(text.lower())
    english = _is_english(text)
    if not _ENGLISH.isdisjoint(words) and (english or _quotes_another_script(words)):
        return ENGLISH if english else None
    if _KANA.search(text):
        return "ja"
    if han := "".join(_HAN.findall(text)):
        # GB 2312 has the simplified characters only.
        return "zh" if b"?" not in han.encode("gb2312", errors="replace") else None
    words = words[:_VOTERS]
    lexicons = (each for each in map(lexicon, listed_languages()) if each.letters)
    (best, code), (second, _), *_ = sorted(((_fit(words, each), each.code) for each in lexicons), reverse=True)
    # "Comment modifier son billet" is all English words, but for the grammar.
    if english and best < _english_fit(words) + _LEAD:
        return ENGLISH
    return code if best > second else None


def _quotes_another_script(words: list[str]) -> bool:
    """As "What does 你好 mean?" does."""
    other = sum(len(word) for word in words if not _LATIN.fullmatch(word))
    return 0 < 2 * other < sum(map(len, words))


def _english_fit(words: list[str]) -> int:
    english = lexicon(ENGLISH)
    listed = english.function_words | english.prepositions | english.negations
    return sum(2 if word in listed or word in english.spellings else word in dictionary() for word in words)


def _fit(words: list[str], language: Lexicon) -> int:
    """A vote in which a function word counts double. English words, such as "app", are at home in any language."""
    listed = known = strange = 0
    for word in words:
        if word in language.function_words or word in language.spellings:
            listed += 1
        elif not all(letter.isascii() or letter in language.letters for letter in word):
            strange += 2
        elif len(word) > 2 and is_known(word, language):
            known += 1
        elif len(word) <= 2 or word not in dictionary():
            strange += 1
    if not listed and len(words) > _KEYWORDS:
        return 0
    return 2 * listed + known - strange if listed + known >= _KNOWN_SHARE * (listed + known + strange) else 0


def language(text: str) -> str | None:
    """An ISO 639-1 code, or None when the text is too short to tell."""
    sample = _sample(text)
    if listed := _listed_language(sample):
        return listed
    words = _WORD.findall(sample)
    if not words or (len(words) < 3 and sample.isascii()):
        return None
    code: str = _classifier().classify(sample.lower().encode(errors="replace").decode())[0]
    return code


def _sample(text: str) -> str:
    return text if len(text) <= 2 * _SAMPLE else f"{text[:_SAMPLE]} {text[-_SAMPLE:]}"


@lru_cache(1024)
def _is_english(text: str) -> bool:
    # A name or a title is in any language, so it counts only where little else is there.
    written = _WORD.findall(_TITLE.sub("", text))
    if len(written) < 3:
        written = _WORD.findall(text)
    counts = dictionary()
    english = foreign = known = unknown = 0
    strange = []
    for spelt in written:
        word = spelt.lower()
        if word in _ENGLISH:
            english += 1
        elif word in _FOREIGN:
            foreign += 1
        elif not word.isascii():
            if not (_LATIN.fullmatch(word) or _SYMBOL.fullmatch(word)):
                return False
            unknown += 2
        elif word in counts:
            known += 1
        elif spelt[1:].islower() and not _INITIALS.fullmatch(word):  # an acronym or identifier belongs to no language
            unknown += 1
            strange.append(word)
    if not foreign and len(strange) <= _TYPOS and 3 * english + known < unknown and all(map(_is_typo, strange)):
        known, unknown = known + len(strange), unknown - len(strange)
    if foreign and foreign >= english:
        return (foreign == english and known > unknown + 1) or known >= 3 * (foreign + unknown) + 1
    return english + known > 0 and 3 * english + known >= unknown


def _is_typo(word: str) -> bool:
    """Whether one edit makes a common English word of it. A short one would be found for a word of any language."""
    if not 4 <= len(word) <= 20:
        return False
    known = dictionary()
    for at in range(1, len(word) + 1):  # the first letter is seldom mistyped
        head, tail = word[:at], word[at:]
        edits = [head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]]
        edits += [head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])]
        if any(known.get(edit, 0) >= _COMMON for edit in edits if len(edit) > 4):
            return True
    return False
