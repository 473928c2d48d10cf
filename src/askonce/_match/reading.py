"""A folded question as the guard sees it: what it asks, about which terms, in which roles."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from text_to_num import text2num

from askonce._match import grammar, lexicon, words
from askonce._match.frames import Frame, frame, reframe
from askonce._match.language import is_english
from askonce._match.normalize import TECHNOLOGIES, text_task
from askonce._match.tokens import QUANTITY, is_number_word, join_phrases, tokenize, without_filler

_REMEMBERED_CHARS = 1000

_PRONOUN_SENSES = {"he": "he", "him": "he", "his": "he", "she": "she", "her": "she", "hers": "she", "us": "usa"}
_GRAMMAR = {
    **{word: word for word in (*grammar.PREPOSITIONS, *grammar.CONJUNCTIONS)},
    **dict.fromkeys(grammar.PRO_FORMS, "it"),
    **grammar.QUESTION_WORDS,
    **grammar.PERSONS,
    **grammar.AUXILIARIES,
    "into": "to",
    "onto": "to",
    "using": "with",
}
_OWNERS = frozenset("my your their".split())
_BEFORE_INFINITIVE = frozenset(
    map(words.stem, "want need like try able have has had way take how safe ok okay possible best time not".split())
)
_NOUNS = frozenset("will can must mean offer let".split())
_COMMON = (grammar.FUNCTION_WORDS | lexicon.LIGHT | {"while"}) - {"it", "us", "ok", "a", "the"}


class Term(NamedTuple):
    word: str
    sense: str
    kind: str  # "word", "light", "number", "code", or "name" for the "fetch" of "git fetch"
    role: str  # the preposition that governs it, or ""
    negated: bool
    passive: bool  # "my card is blocked", "can I get paid"
    attributive: bool  # it follows an article or an owner: "an expired passport"
    infinitive: bool  # its "to" follows a word such as "want", so names no destination
    at: int  # its place in the skeleton


@dataclass(frozen=True, slots=True)
class Reading:
    terms: tuple[Term, ...]
    senses: frozenset[str]
    skeleton: tuple[str, ...]  # senses and function words in order, without articles and filler
    frame: Frame
    negations: int
    spelt: tuple[str, ...]  # every word in lower case, with shorthand written out and without filler
    cased: dict[str, str]  # how words with a capital were written
    respelt: bool  # a typo was put right
    english: bool
    technical: bool
    literal: bool  # the wording is the subject, so no synonym will do


def read(text: str) -> Reading:
    return _remembered(text) if len(text) <= _REMEMBERED_CHARS else _read(text)


def _read(text: str) -> Reading:
    english = is_english(text)
    tokens, literals, cased = tokenize(text, english)
    programming = not TECHNOLOGIES.isdisjoint(map(words.HEADS.get, tokens, tokens))
    technical = programming or bool(literals)
    meant = without_filler(tokens)
    framed = reframe(meant)
    # "How do I make a string lowercase in Python" is about programming, and not about its own letters.
    literal = text_task(text.lower(), set(tokens)) is not None and not (
        programming and not literals and ":" not in text
    )
    tokens = tokens if literal else meant
    spelt = tuple(literals.get(token, token) for token in tokens)
    terms, skeleton = _terms(tokens if literal else join_phrases(framed), literals, cased, literal)
    senses = frozenset(term.sense for term in terms)
    negations = skeleton.count("not")
    respelt = english and any(words.respell(word) != word for word in text.split())
    return Reading(
        terms, senses, skeleton, frame(framed), negations, spelt, cased, respelt, english, technical, literal
    )


_remembered = lru_cache(4096)(_read)


def _terms(
    tokens: list[str], literals: dict[str, str], cased: dict[str, str], literal: bool
) -> tuple[tuple[Term, ...], tuple[str, ...]]:
    terms: list[Term] = []
    skeleton: list[str] = []
    role = ""
    reach = 0
    infinitive = copula = False
    for previous, token, following in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        named = token in _COMMON and _is_named(previous, token, following, cased)
        if token in grammar.NEGATIONS:
            # Before the subject, as in "why isn't my card working", it could belong to any later word.
            reach = 9 if following in grammar.ARTICLES or following in _GRAMMAR else 2
            skeleton.append("not")
        elif (token in _GRAMMAR or token in grammar.ARTICLES) and not (
            named or _is_term(previous, cased.get(token, token), following)
        ):
            if token in grammar.ARTICLES:
                skeleton += [token] if literal else []
                continue
            skeleton.append(token if literal else _GRAMMAR[token])
            if skeleton[-1] in grammar.PREPOSITIONS:
                role = skeleton[-1]
                infinitive = token == "to" and words.stem(previous) in _BEFORE_INFINITIVE
            elif token not in grammar.PERSONS and token not in grammar.PRO_FORMS:
                role = ""
                copula = skeleton[-1] in ("be", "was")
        else:
            word = literals.get(token, token)
            sense, kind = (word, "code") if token in literals else _classify(token)
            if literal and kind != "code":
                sense, kind = word, "word"
            elif named or (previous in lexicon.COMMANDS and token in lexicon.SUBCOMMANDS):
                sense, kind = words.stem(token), "name"
            attributive = previous in grammar.ARTICLES or _GRAMMAR.get(previous) in _OWNERS
            participle = grammar.past(word) or following == "by"
            passive = participle and not attributive and (copula or previous in ("get", "got", "getting"))
            terms.append(Term(word, sense, kind, role, reach > 0, passive, attributive, infinitive, len(skeleton)))
            skeleton.append(sense)
            reach -= kind != "light"
    return tuple(terms), tuple(skeleton)


def _is_named(previous: str, token: str, following: str, cased: dict[str, str]) -> bool:
    """Whether a common word is what the question is about: what does with do, a for loop, a GET request."""
    if len(token) > 1 and cased.get(token, "").isupper():
        return True
    if previous == "how" and token in lexicon.LIGHT and token not in lexicon.IDLE:  # "how do I number the rows"
        return True
    if token in _NOUNS and previous in ("a", "the", "my"):  # write a will, the mean of a list
        return True
    if token == "right" and previous not in grammar.ARTICLES and following not in ("now", "away", "after", "before"):
        return True
    if following in lexicon.CONSTRUCTS:
        return previous in ("a", "the") or token in ("for", "while", "if")
    if following == "in" and token not in lexicon.IDLE:  # "how do I use with in Python"
        return previous in ("use", "using") or (previous == "is" and token != "there")
    return previous == "does" and following in ("do", "mean", "work")


def _is_term(previous: str, token: str, following: str) -> bool:
    """Whether what looks like a function word is a term: vitamin A, in May, US citizens, safe when pregnant."""
    if token in ("A", "I", "US", "May"):  # the exact layer has folded those that are ordinary
        return True
    if token in ("a", "i"):
        return previous in grammar.LABELLED
    if token == "may":
        return previous in grammar.PREPOSITIONS or previous[-1:].isdigit() or following[:1].isdigit()
    if token == "from":  # "where does it fly from", "what does yield from do"
        return not following or following in grammar.AUXILIARIES
    if token == "when":
        return bool(previous and following) and following not in grammar.AUXILIARIES
    if token == "us":
        return previous in grammar.AUXILIARIES or previous in ("a", "my", "in")
    return False


@lru_cache(16384)
def _classify(token: str) -> tuple[str, str]:
    if is_number_word(token):
        return str(text2num(token, "en")), "number"
    sense = _PRONOUN_SENSES.get(token) or words.sense(token)
    if sense.isalpha() or sense in words.CONTRASTS:
        return sense, "light" if words.light(token) else "word"
    return sense, "number" if QUANTITY.fullmatch(sense) else "code"
