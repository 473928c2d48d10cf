"""The details of an answer that a vector blurs: its numbers, its names, and what it affirms or denies."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from text_to_num import alpha2digit

from askonce._decide.gist import Kind, claim
from askonce._learn.prose import FUNCTION_WORDS, WORD
from askonce._match.language import dictionary
from askonce._match.words import stem

_SHORT = 10  # words of substance; so short an answer is about one thing, wherever its details stand
_NEGATIONS = frozenset("not no never cannot without neither nor unable avoid nicht kein keine pas non não niet".split())
_CONDITIONS = frozenset("if unless when whenever until once whether after before while should".split())
_MODIFIERS = frozenset("business working calendar full more extra additional".split())
_CURRENCIES = {"$": "dollar", "usd": "dollar", "€": "euro", "eur": "euro", "£": "pound", "gbp": "pound", "%": "percent"}
_CLAUSE = re.compile(r"[;:()]\s|,\s|\s(?=(?:but|if|unless|when|until|once|because|so)\s)")
_VERDICT = re.compile(r"(yes|no|true|false)\s*(?:[,.!:;–—-]|\Z)", re.IGNORECASE)
_FIGURE = re.compile(r"([$€£¥₹]?)(-?\d[\d.,:/]*)(%?)")
_NUMBER_WORD = re.compile(r"\b(?:two|three|four|fi[vf]|six|seven|eigh|nine|ten|eleven|twe|thir|forty|hundred)", re.I)


class _Word(NamedTuple):
    key: str
    kind: Kind | None  # None for an ordinary word
    unit: str  # a number's currency or percent sign
    denied: bool
    supposed: bool  # in a condition, which neither affirms nor denies


def claims(sentences: Sequence[str]) -> tuple[list[bytes], list[bytes]]:
    """The numbers, names and denials; and then what is affirmed. Each is tied to the words around it."""
    read = [list(_words(sentence)) for sentence in sentences]
    short = sum(map(len, read)) <= _SHORT
    marked, affirmed = list[bytes](), list[bytes]()
    if sentences and (verdict := _VERDICT.match(sentences[0])):
        marked.append(claim(Kind.NEGATION, "", str(verdict[1].lower() in ("yes", "true"))))
    for words in read:
        keys = ["", *(word.key for word in words), ""]
        for at, word in enumerate(words):
            before, after = keys[at], keys[at + 2]
            if word.kind is not None:
                unit = word.kind is Kind.NUMBER and (word.unit or _unit(words[at + 1 :]))
                if (place := unit or f"{before}|{after}") != "|":
                    marked.append(claim(word.kind, place, word.key))
                (marked if short else affirmed).append(claim(word.kind, "", word.key))
            if not word.supposed:
                places = [*([f"{before} {word.key}"] if at else []), *([word.key] if short else [])]
                if word.denied or (at == 1 and words[0].denied):
                    marked += [claim(Kind.NEGATION, place, "no") for place in places]
                else:
                    affirmed += [claim(Kind.NEGATION, place, "yes") for place in places]
    return list(dict.fromkeys(marked)), list(dict.fromkeys(affirmed))


def _unit(following: Sequence[_Word]) -> str:
    """What a number counts. Both ends of a range count the same."""
    unit = next((word.key for word in following[:2] if word.kind is not Kind.NUMBER), "")
    return _CURRENCIES.get(unit, unit)


def _words(sentence: str) -> Iterator[_Word]:
    if _NUMBER_WORD.search(sentence):
        sentence = alpha2digit(sentence, "en", threshold=2)
    opening = True
    for clause in _CLAUSE.split(_VERDICT.sub("", sentence, 1) if _VERDICT.match(sentence) else sentence):
        tokens = WORD.findall(re.sub(r"(?<=\w)-(?=\d)", " ", clause))
        supposed, denied = bool(tokens) and tokens[0].lower() in _CONDITIONS, False
        for token in tokens:
            lower = token.lower()
            if lower in _NEGATIONS or lower.endswith("n't"):
                denied = True
            elif figure := _FIGURE.fullmatch(token):
                sign = figure[1] or figure[3]
                yield _Word(_number(figure[2]), Kind.NUMBER, _CURRENCIES.get(sign, sign), denied, supposed)
                denied = False
            elif lower not in FUNCTION_WORDS and lower not in _MODIFIERS:
                named = token != lower and not (opening and lower in dictionary())
                yield _Word(stem(lower.removesuffix("'s")), Kind.NAME if named else None, "", denied, supposed)
                denied = False
            opening = False


def _number(written: str) -> str:
    return re.sub(r",(?=\d{3}\b)|[.:]0+\Z", "", written)
