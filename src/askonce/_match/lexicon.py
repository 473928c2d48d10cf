"""A language's word lists, read from its file in `languages`."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from Stemmer import Stemmer

_SETS = "function_words negations prepositions conjunctions auxiliaries past first_person second_person".split()
_CONTRASTS = {"opposites": "antonym", "dates": "date", "units": "unit", "names": "name"}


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
    past: frozenset[str]
    first_person: frozenset[str]
    second_person: frozenset[str]
    roles: dict[str, str]  # prepositions that mark an agent, a source or a destination
    verdicts: dict[str, bool]
    spellings: dict[str, list[str]]
    asks: dict[str, str]
    modals: dict[str, str]
    contrasts: dict[str, list[tuple[Contrast, int]]]  # by stem, each with its side
    irregular: dict[str, str]
    aliases: dict[str, str]  # for the stem of a unit or name, that of its first spelling
    stemmer: str

    def stem(self, word: str) -> str:
        stem = _stem(self.stemmer, self.irregular.get(word, word))
        return self.aliases.get(stem, stem)


@lru_cache(32_768)
def _stem(algorithm: str, word: str) -> str:
    stem: str = Stemmer(algorithm, 0).stemWord(word)  # a stemmer is not thread-safe
    return stem


@cache
def lexicon(code: str) -> Lexicon:
    lists = tomllib.loads((files("askonce._match") / "languages" / f"{code}.toml").read_text(encoding="utf-8"))

    def by_word(groups: dict[str, str]) -> dict[str, str]:
        return {word: name for name, words in groups.items() for word in words.split()}

    def pairs(name: str) -> dict[str, str]:
        return dict(pair.split("=") for pair in lists[name].split())

    contrasts, aliases = defaultdict(list), {}
    for name, kind in _CONTRASTS.items():
        for line, sides in enumerate(lists[name].replace("|\n", "|").strip().splitlines()):
            for side, words in enumerate(sides.split("|")):
                for word in words.split():
                    stem = "_".join(_stem(lists["stemmer"], part) for part in word.split("_"))
                    contrasts[stem].append((Contrast(kind, line), side))
                    if kind != "antonym":
                        aliases[stem] = _stem(lists["stemmer"], words.split()[0])
    return Lexicon(
        code=code,
        **{name: frozenset(lists[name].split()) for name in _SETS},
        roles=by_word({name: lists[name] for name in ("passive", "source", "destination")}),
        verdicts={word: name == "yes" for name in ("yes", "no") for word in lists[name].split()},
        spellings={word: meant.split("_") for word, meant in pairs("spellings").items()},
        asks=by_word(lists["asks"]),
        modals=by_word(lists["modals"]),
        contrasts=dict(contrasts),
        irregular=pairs("irregular"),
        aliases=aliases,
        stemmer=lists["stemmer"],
    )
