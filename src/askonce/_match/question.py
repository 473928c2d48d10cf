"""A question as the vetoes and the risk model read it: its terms, its literals and its form."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from askonce._match.language import dictionary
from askonce._match.lexicon import ENGLISH, Contrast, Lexicon, lexicon
from askonce._match.normalize import TECHNOLOGIES, text_task
from askonce._match.tokens import Token, TokenKind, tokenize
from askonce._match.vocabulary import is_known

_RARE = 300  # occurrences in the dictionary's corpus, below which a word may be a name or a term of art
_REACH = 4  # words from a verb to its particle, as in "turn the alerts off"
_CAPITALISED = re.compile(r"(?<=[\w,] )[a-z]?[A-Z][^\W\d_]*|(?<=[\w,] )[a-z]+[A-Z]+\b")
_LOWER = re.compile(r"(?<!\S)[a-z]")


class Term(NamedTuple):
    """A word with a topic, where it first occurs."""

    word: str
    place: int  # among the tokens
    clause: int
    preposition: str  # the one that governs it, or ""
    negated: bool


@dataclass(frozen=True, slots=True, eq=False)
class Question:
    text: str
    capitals: frozenset[str]
    lexicon: Lexicon
    stems: tuple[str, ...]  # of all its tokens, in order
    terms: dict[str, Term]  # by stem
    term_set: frozenset[str]
    function_words: frozenset[str]
    numbers: tuple[str, ...]  # sorted
    code: frozenset[str]
    rare: frozenset[str]  # terms that few people use, or that are no words at all
    names: frozenset[str]  # terms with a capital that the grammar does not call for
    cased: dict[str, str]  # how terms in mixed or upper case were typed
    contrasts: dict[Contrast, frozenset[int]]  # the sides that it takes
    asks: frozenset[str]  # the kinds of answer that its question words call for
    modals: frozenset[str]
    subject: int  # 1 or 2 if its first personal subject is "I" or "you"
    negations: int
    yes_or_no: bool
    past: bool
    clauses: int
    parts: int  # how many things it asks
    about_wording: bool  # it asks for a translation or the like, so no synonym will do


def capitalised(wording: str) -> frozenset[str]:
    """The words with a capital inside a sentence, which normalising hides. In Title Case a capital says nothing."""
    return frozenset(map(str.lower, _CAPITALISED.findall(wording))) if _LOWER.search(wording) else frozenset()


@lru_cache(1024)
def parse(text: str, capitals: frozenset[str] = frozenset(), language: str = ENGLISH) -> Question:
    """`text` is normalised, and `capitals` are from its wording as typed."""
    words = lexicon(language)
    tokens = tokenize(text, words)
    spoken = [token.text for token in tokens]
    stems = [words.stem(token.text) if token.kind is TokenKind.WORD else token.text for token in tokens]
    terms, clauses = _terms(tokens, stems, words)
    rare = frozenset(stem for stem, term in terms.items() if _is_rare(term.word, stem, words))
    names = frozenset(stem for stem, term in terms.items() if term.word in capitals)
    phrases = [f"{word}_{following}" for word, following in pairwise(spoken)]
    asks = [words.asks.get(pair) or words.asks.get(word) for word, pair in zip(spoken, [*phrases, ""], strict=False)]
    # The second word of a phrase asks nothing by itself: "por qué" is why, and not what.
    asks = [ask for ask, before in zip(asks, ["", *phrases], strict=False) if before not in words.asks]
    openers = [word for word, before in zip(spoken, [None, *tokens], strict=False) if _opens(before)]
    subject = next((word for word in spoken if word in words.first_person or word in words.second_person), None)
    return Question(
        text=text,
        capitals=capitals,
        lexicon=words,
        stems=tuple(stem for stem, token in zip(stems, tokens, strict=True) if token.kind is not TokenKind.STOP),
        terms=terms,
        term_set=frozenset(terms),
        function_words=words.function_words.intersection(spoken),
        numbers=tuple(sorted({token.text for token in tokens if token.kind is TokenKind.NUMBER})),
        code=frozenset(token.text for token in tokens if token.kind is TokenKind.CODE),
        rare=rare,
        names=names & rare if words.capital_nouns else names,
        cased={stem: typed for stem, term in terms.items() if not (typed := tokens[term.place].typed).islower()},
        contrasts=_contrasts(stems, words),
        asks=frozenset(filter(None, asks)),
        modals=frozenset(filter(None, map(words.modals.get, (*spoken, *phrases)))),
        subject=0 if subject is None else 1 if subject in words.first_person else 2,
        negations=sum(word in words.negations for word in spoken),
        yes_or_no=not words.auxiliaries.isdisjoint(openers) or not words.interrogatives.isdisjoint(spoken),
        past=not words.past.isdisjoint(spoken),
        clauses=clauses,
        parts=_parts(spoken, words),
        about_wording=(
            text_task(text.lower(), set(spoken)) is not None or not words.wording.isdisjoint((*spoken, *phrases))
        )
        and (":" in text or TECHNOLOGIES.isdisjoint(spoken)),
    )


def is_word(word: str, words: Lexicon) -> bool:
    return word in dictionary() if words.code == ENGLISH else is_known(word, words)


def _is_rare(word: str, stem: str, words: Lexicon) -> bool:
    if not word.isalpha():
        return False
    if words.code == ENGLISH:
        return max(dictionary().get(word, 0), dictionary().get(stem, 0)) < _RARE
    # Amid Chinese or Japanese, a word in Latin letters is mostly a name.
    return word.isascii() if words.segmenter else not is_known(word, words)


def _parts(spoken: list[str], words: Lexicon) -> int:
    """A further question begins with a question word or an auxiliary, after a question mark or an "and"."""
    begins = (before for before, word in pairwise(spoken) if word in words.asks or word in words.auxiliaries)
    return 1 + sum(before == "?" or before in words.conjunctions for before in begins)


def _opens(before: Token | None) -> bool:
    return before is None or before.kind is TokenKind.STOP


def _terms(tokens: list[Token], stems: list[str], words: Lexicon) -> tuple[dict[str, Term], int]:
    terms: dict[str, Term] = {}
    clause, preposition, negated = 0, "", False
    for place, (word, kind, typed) in enumerate(tokens):
        if kind is TokenKind.STOP:
            clause, preposition, negated = clause + 1, "", False
        elif word in words.negations:
            negated = True
        elif word in words.prepositions:
            preposition = word
        elif place and f"{tokens[place - 1].text}_{word}" in words.asks:
            continue
        elif word not in words.function_words or (typed.isupper() and _stands_out(tokens, place)):
            terms.setdefault(stems[place], Term(word, place, clause, preposition, negated))
        elif word in words.auxiliaries or word in words.conjunctions:
            preposition = ""
    return terms, len({term.clause for term in terms.values()})


def _stands_out(tokens: list[Token], place: int) -> bool:
    """Whether a function word in capitals is a name, as in "vitamin A" or "ship to the US"."""
    return place > 0 and not _opens(tokens[place - 1]) and not all(token.typed.isupper() for token in tokens[:place])


def _contrasts(stems: list[str], words: Lexicon) -> dict[Contrast, frozenset[int]]:
    taken: dict[Contrast, frozenset[int]] = {}
    for place, stem in enumerate(stems):
        following = stems[place + 1 : place + 1 + _REACH]
        particles = following[:1] + [word for word in following[1:] if word in words.particles]
        phrase = next((key for word in particles if (key := f"{stem}_{word}") in words.contrasts), stem)
        for contrast, side in words.contrasts.get(phrase, ()):
            taken[contrast] = taken.get(contrast, frozenset()) | {side}
    return taken
