"""A language's word lists, read from its file in `languages`."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from Stemmer import Stemmer

ENGLISH = "en"

_FILES = files("askonce._match") / "languages"
_SETS = """function_words negations prepositions conjunctions auxiliaries interrogatives past first_person second_person
    particles negating_prefixes wording joints""".split()
_GRAMMAR = "negations prepositions conjunctions auxiliaries interrogatives past first_person second_person".split()
_CONTRASTS = {"opposites": "antonym", "dates": "date", "units": "unit", "names": "name"}
_HIRAGANA_WORD = "(?<![^はがをのとに])(?:(?![はがをのとにで])[ぁ-ゟ]){2,}"  # between particles
_ACCENT = re.compile("[\u0300-\u036f]")


class Contrast(NamedTuple):
    """A line of words whose sides exclude each other."""

    kind: str
    line: int


@dataclass(frozen=True, slots=True, eq=False)
class Lexicon:
    code: str
    function_words: frozenset[str]
    negations: frozenset[str]
    prepositions: frozenset[str]
    conjunctions: frozenset[str]
    auxiliaries: frozenset[str]
    interrogatives: frozenset[str]
    past: frozenset[str]
    first_person: frozenset[str]
    second_person: frozenset[str]
    particles: frozenset[str]
    negating_prefixes: frozenset[str]
    wording: frozenset[str]
    joints: frozenset[str]
    roles: dict[str, str]  # prepositions that mark an agent, a source or a destination
    verdicts: dict[str, bool]
    spellings: dict[str, list[str]]
    asks: dict[str, str]
    modals: dict[str, str]
    contrasts: dict[str, list[tuple[Contrast, int]]]  # by stem, each with its side
    irregular: dict[str, str]
    endings: dict[str, str]
    aliases: dict[str, str]  # for the stem of a unit or name, that of its first spelling
    stemmer: str
    letters: str
    decimal_mark: str
    capital_nouns: bool
    segmenter: re.Pattern[str] | None  # finds the listed words in a script without spaces

    def stem(self, word: str) -> str:
        if self.endings and len(word) > 5 and (ending := self.endings.get(unaccented(word[-3:]))):
            word = word[:-3] + ending
        stem = _stem(self.stemmer, self.irregular.get(word, word))
        return self.aliases.get(stem, stem)


def unaccented(word: str) -> str:
    return word if word.isascii() else unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))


@lru_cache(32_768)
def _stem(algorithm: str, word: str) -> str:
    if not algorithm:
        return word
    if algorithm == "english":
        return str(Stemmer(algorithm, 0).stemWord(word))  # a stemmer is not thread-safe
    # People often leave accents out, so a word must have one stem with them and without.
    return str(Stemmer(algorithm, 0).stemWord(unaccented(word)))


@cache
def listed_languages() -> tuple[str, ...]:
    return tuple(sorted(file.name.removesuffix(".toml") for file in _FILES.iterdir() if file.name.endswith(".toml")))


@cache
def lexicon(code: str) -> Lexicon:
    lists = tomllib.loads((_FILES / f"{code}.toml").read_text(encoding="utf-8"))
    stemmer, conjunctions = lists.get("stemmer", ""), lists["conjunctions"].split()

    def spelled(words: str) -> list[str]:
        """Also without accents, unless that is another word: "où" is where, and "ou" is or."""
        return [*words.split(), *(bare for bare in map(unaccented, words.split()) if bare not in conjunctions)]

    def by_word(groups: dict[str, str]) -> dict[str, str]:
        return {word: name for name, words in groups.items() for word in spelled(words)}

    def pairs(name: str) -> dict[str, str]:
        listed = (pair.split("=") for pair in lists.get(name, "").split())
        return {word: meant for typed, meant in listed for word in spelled(typed)}

    contrasts, aliases = defaultdict(list), {}
    for name, kind in _CONTRASTS.items():
        for line, sides in enumerate(lists[name].replace("|\n", "|").strip().splitlines()):
            for side, words in enumerate(sides.split("|")):
                for word in words.split():
                    stem = "_".join(_stem(stemmer, part) for part in word.split("_"))
                    contrasts[stem].append((Contrast(kind, line), side))
                    if kind != "antonym":
                        aliases[stem] = _stem(stemmer, words.split()[0])
    sets = {name: frozenset(spelled(lists.get(name, ""))) for name in _SETS}
    asks, modals = by_word(lists["asks"]), by_word(lists["modals"])
    if code != ENGLISH:  # whose list is complete as written
        sets["function_words"] = sets["function_words"].union(asks, modals, *map(sets.__getitem__, _GRAMMAR))
    whole = {*sets["function_words"], *sets["wording"], *contrasts, *lists.get("compounds", "").split()}
    verdicts = {word: name == "yes" for name in ("yes", "no") for word in spelled(lists[name])}
    return Lexicon(
        code=code,
        **sets,
        roles=by_word({name: lists.get(name, "") for name in ("passive", "source", "destination")}),
        verdicts=verdicts,
        spellings={word: meant.split("_") for word, meant in pairs("spellings").items()},
        asks=asks,
        modals=modals,
        contrasts=dict(contrasts),
        irregular=pairs("irregular"),
        endings=pairs("endings"),
        aliases=aliases,
        stemmer=stemmer,
        letters=lists.get("letters", ""),
        decimal_mark=lists.get("decimal_mark", "."),
        capital_nouns=lists.get("capital_nouns", False),
        segmenter=_segmenter({*whole, *verdicts}, lists["numerals"]) if "numerals" in lists else None,
    )


def _segmenter(words: set[str], numerals: str) -> re.Pattern[str]:
    """Forward maximum matching. What is not listed is a number, a run of kana, or a word of one character."""
    listed = "|".join(sorted((word for word in words if word.isalpha()), key=lambda word: (-len(word), word)))
    return re.compile(rf"(?P<number>[{numerals}]{{2,}})|{listed}|[ァ-ー]+|{_HIRAGANA_WORD}|[^ぁ-ゟ]")
