"""What an entry keeps for the risk model: vectors and terms of its question and answer."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from sys import intern

import numpy as np
from numpy.typing import NDArray

from askonce._match.lexicon import Lexicon
from askonce._match.question import Question, parse
from askonce._match.tokens import Token, TokenKind, scripts_apart, tokenize
from askonce._types.records import Entry, Vector

Encode = Callable[[str], Vector]
"""The local encoder: a unit vector for a text."""

WIDTH = 384
QUESTION, ANSWER, OPENING = range(3)  # the rows of `Fingerprint.vectors`

_VERSION = b"\x02"  # a fingerprint of another version is made again from its entry
_BODY = 1 + 3 * WIDTH
_MAX_READ = 4_000  # characters of an answer; links are looked for in all of it
_MAX_PIECES = 8  # texts that are encoded for one answer
_MAX_CONTACTS = 50
_SHORT = 25  # characters; so short a sentence, such as "Sure!", is read with the next
_UNRELATED = 0.17  # a cosine that texts on different subjects reach by chance
_SETS = ("terms", "opening", "figures", "particulars", "contacts")
_NOTHING = frozenset[str]()
_DIGITS = re.compile(r"\d{2,}")
_MARKUP = re.compile(r"^[ \t]*(?:[-*•#>]+|\d{1,2}[.)])[ \t]+|```\w*|[*`]+", re.MULTILINE)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)|^\s*(?:SELECT|WITH|UPDATE|INSERT|DELETE)\s.*", re.DOTALL | re.MULTILINE)
_CONTACT = re.compile(
    r"(?<![\w.@/-])(?:https?://|[\w.+-]{1,64}@)?(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}(?![\w(])(?:/[\w./%?=&#-]*[\w/])?"
    r"|(?<![\w.,$€£])\+?\d(?:[ ().-]{0,2}\d){8,14}(?!\d)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True, eq=False)
class Fingerprint:
    question: Question
    vectors: NDArray[np.float32]
    terms: frozenset[str]  # of the answer
    opening: frozenset[str]  # the terms of its first sentence
    figures: frozenset[str]  # its numbers, each with what it counts
    particulars: frozenset[str]  # the numbers, names and code of the question that the answer repeats
    contacts: frozenset[str]  # its links, addresses and phone numbers that the operator did not supply
    verdict: bool | None  # whether it opens with yes or with no
    code: float  # the share of it that is code
    relevance: float  # the cosine of the answer and its own question
    opening_relevance: float
    relevant: float  # from 0, for an answer that has nothing to do with its question, to 1
    first_figures: frozenset[str]  # those of its first sentence

    @property
    def terseness(self) -> float:
        """Near 1 for an answer of a few words, which one changed word of the question is likely to change."""
        return 10 / (len(self.terms) + 5) * self.relevant


def make_fingerprint(question: Question, asked: Vector, answer: str, encode: Encode, supplied: str | None) -> bytes:
    """`asked` is the encoded question. `supplied` is its scope's text, or None if the operator wrote the answer."""
    read = answer[:_MAX_READ]
    sentences = _sentences(read)
    pieces = np.array([encode(piece) for piece in _pieces(sentences)])
    # Attention pooling: a disclaimer or a greeting, which says little about the question, counts for little.
    meaning = (np.maximum(pieces @ asked, 0) ** 2 + 0.01) @ pieces
    vectors = np.array([asked, meaning, pieces[0]])
    steps = np.round(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)

    words = question.lexicon
    tokens = [tokenize(sentence, words) for sentence in sentences]
    every = [token for sentence in tokens for token in sentence]
    terms = _terms(every, words)
    capitalised = _terms((t for sentence in tokens for t in sentence[1:] if t.typed[0].isupper()), words)
    named = question.names | (question.rare & capitalised)
    glued = _DIGITS.findall(" ".join(question.code))  # as in "a refund of299"
    code = sum(map(len, _CODE_BLOCK.findall(read))) / max(len(read), 1)
    unvouched = [] if supplied is None else [each for each in contacts(answer) if each not in supplied.lower()]
    body = {
        "question": question.text,
        "capitals": sorted(question.capitals),
        "language": words.code,
        "terms": sorted(terms),
        "opening": sorted(_terms(tokens[0], words)),
        "figures": sorted(_figures(every, words)),
        "particulars": sorted(terms & {*question.numbers, *question.code, *glued, *named}),
        "contacts": sorted(unvouched)[:_MAX_CONTACTS],
        "verdict": _verdict(tokens[0], words),
        "code": round(code, 2),
    }
    return b"".join((_VERSION, steps.tobytes(), json.dumps(body, separators=(",", ":")).encode()))


@lru_cache(1024)
def read_fingerprint(data: bytes) -> Fingerprint | None:
    if not data.startswith(_VERSION):
        return None
    vectors = np.frombuffer(data, np.int8, 3 * WIDTH, 1).reshape(3, WIDTH).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    body = json.loads(data[_BODY:])
    question = parse(body["question"], frozenset(body["capitals"]), body["language"])
    sets = {name: _compact(body[name]) for name in _SETS}
    _, relevance, opening_relevance = (vectors @ vectors[QUESTION]).tolist()
    return Fingerprint(
        question=question,
        vectors=vectors,
        **sets,
        verdict=body["verdict"],
        code=body["code"],
        relevance=relevance,
        opening_relevance=opening_relevance,
        relevant=min(max(relevance / _UNRELATED - 1, 0), 1),
        first_figures=frozenset(each for each in sets["figures"] if each.partition(" ")[0] in sets["opening"]),
    )


def only_prompted(terms: frozenset[str], answers: Iterable[Fingerprint]) -> frozenset[str]:
    """Those of the terms that no answer uses unless its own question did."""
    unprompted = ((terms & each.terms) - each.question.term_set - each.particulars for each in answers)
    return terms.difference(*unprompted) if terms else terms


def fingerprint_of(entry: Entry) -> Fingerprint | None:
    return read_fingerprint(entry.embedding.fingerprint) if entry.embedding else None


def is_outdated(data: bytes) -> bool:
    return b"" < data[:1] < _VERSION


def contacts(text: str) -> set[str]:
    """Links, email addresses and phone numbers. In code, where `os.path` looks like a host, a link needs its scheme."""
    text = scripts_apart(text)
    prose = _CODE_BLOCK.sub(" ", text)
    found = {*_CONTACT.findall(prose), *(each for each in _CONTACT.findall(text) if "://" in each)}
    return {each.lower() for each in found}


def _compact(terms: list[str]) -> frozenset[str]:
    """A copy of a set is sized for its contents, whereas one that grew term by term can be four times as large."""
    return frozenset(set(map(intern, terms))) if terms else _NOTHING


def _sentences(answer: str) -> list[str]:
    sentences = [""]
    for part in _SENTENCE_BREAK.split(_MARKUP.sub("", answer)):
        if len(sentences[-1]) < _SHORT:
            sentences[-1] = f"{sentences[-1]} {part}".strip()
        elif part.strip():
            sentences.append(part.strip())
    return sentences


def _pieces(sentences: list[str]) -> list[str]:
    """The first sentence alone, and the others in a few runs."""
    size = max(-(-(len(sentences) - 1) // (_MAX_PIECES - 1)), 1)
    return [sentences[0], *(" ".join(sentences[at : at + size]) for at in range(1, len(sentences), size))]


def _terms(tokens: Iterable[Token], words: Lexicon) -> set[str]:
    return {
        words.stem(text) if kind is TokenKind.WORD else text
        for text, kind, _ in tokens
        if kind is not TokenKind.STOP and text not in words.function_words
    }


def _figures(tokens: list[Token], words: Lexicon) -> set[str]:
    figures = set()
    for at, token in enumerate(tokens):
        if token.kind is TokenKind.NUMBER:
            following = (t.text for t in tokens[at + 1 : at + 4] if t.kind is not TokenKind.NUMBER)
            unit = next((word for word in following if word not in words.function_words), "")
            figures.add(f"{token.text} {words.stem(unit)}")
    return figures


def _verdict(opening: list[Token], words: Lexicon) -> bool | None:
    phrases = ("_".join(token.text for token in opening[:length]) for length in (3, 2, 1))
    return next((words.verdicts[phrase] for phrase in phrases if phrase in words.verdicts), None)
