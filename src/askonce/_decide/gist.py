"""What an entry keeps for the judge and the rule: its answer's meaning and claims, and its question's terms."""

import struct
import zlib
from collections.abc import Container, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askonce._stores.records import Vector

MEANING, WORDING = 384, 256  # the two halves of an answer's vector
WIDTH = MEANING + WORDING
MAX_TERMS = 40
MAX_CLAIMS = 150
MAX_WORDS = 120
MAX_ECHOES = 8
KEY = 4  # bytes that stand for a word
FULL_STOP = bytes(KEY)
ECHO = b"echo"  # the subject of a contradiction in a word that the answer took from its question

_SHARED = 0.5
_VERSION = 1
_HEAD = struct.Struct("<B2sfHHHH")  # version, language, the vector's step, and the lengths of the parts
_BODY = _HEAD.size + WIDTH
SUBJECT, _CLAIM = 4, 6  # bytes: a claim is a kind, a digest of what it is about, and a digest of what it says


class Kind(IntEnum):
    NUMBER = 0
    NAME = 1
    NEGATION = 2


class Echo(NamedTuple):
    """A word of the question in the answer, as when a template is filled in."""

    word: bytes
    frames: tuple[bytes, ...]  # the two words before it, and the two after


class Gist(NamedTuple):
    language: bytes  # of the question; empty where it is not known or does not matter
    step: float  # 0 for an answer that says nothing of its own
    steps: bytes
    terms: bytes
    words: bytes  # of the answer, in order, with its full stops
    echoes: tuple[Echo, ...]
    marked: frozenset[bytes]  # numbers, names and denials
    claims: bytes  # those, and then all that is affirmed

    @property
    def blank(self) -> bool:
        return not self.step


_BLANK = Gist(b"", 0.0, bytes(WIDTH), b"", b"", (), frozenset(), b"")


def term_key(sense: str) -> bytes:
    return zlib.crc32(sense.encode(errors="replace")).to_bytes(KEY)


def claim(kind: Kind, about: str, value: str) -> bytes:
    return bytes([kind]) + term_key(about)[1:] + term_key(value)[2:]


def pack(
    language: str | None,
    vector: Vector | None,
    terms: Sequence[str],
    sentences: Sequence[Sequence[str]],
    echoed: Container[str],
    claims: tuple[Sequence[bytes], Sequence[bytes]],
) -> bytes:
    step = 0.0 if vector is None else float(np.abs(vector).max()) / 127
    steps = np.round(vector / step).astype(np.int8).tobytes() if vector is not None and step else bytes(WIDTH)
    words = [word for sentence in sentences for word in (*sentence, "")][:MAX_WORDS]
    marked = claims[0][: MAX_CLAIMS // 4]
    parts = [
        b"".join(map(term_key, terms[:MAX_TERMS])),
        b"".join(map(term_key, words)),
        bytes([at for at, word in enumerate(words) if word in echoed][:MAX_ECHOES]),
        b"".join(marked),
    ]
    head = _HEAD.pack(_VERSION, (language or "").encode(), step, *map(len, parts))
    return b"".join([head, steps, *parts, *claims[1][: MAX_CLAIMS - len(marked)]])


@lru_cache(4096)
def unpack(data: bytes) -> Gist:
    """A gist of another version reads as blank: its entry is still served, but is no evidence."""
    if len(data) < _BODY or data[0] != _VERSION:
        return _BLANK
    _, language, step, *lengths, marked = _HEAD.unpack_from(data)
    ends = list(accumulate(lengths, initial=_BODY))
    terms, words, places = (data[start:end] for start, end in pairwise(ends))
    claims = data[ends[-1] :]
    return Gist(
        language.rstrip(b"\0"),
        step,
        data[_HEAD.size : _BODY],
        terms,
        words,
        tuple([_echo(words, place * KEY) for place in places]),
        frozenset([claims[at : at + _CLAIM] for at in range(0, marked, _CLAIM)]),
        claims,
    )


def _echo(words: bytes, at: int) -> Echo:
    frames = words[max(at - 2 * KEY, 0) : at], words[at + KEY : at + 3 * KEY]
    return Echo(
        words[at : at + KEY], tuple([each for each in frames if len(each) == 2 * KEY and FULL_STOP not in each])
    )


def vectors(gists: Sequence[Gist]) -> NDArray[np.float32]:
    rows = np.frombuffer(b"".join([gist.steps for gist in gists]), np.int8).reshape(-1, WIDTH).astype(np.float32)
    rows *= np.array([gist.step for gist in gists], np.float32)[:, None]
    return rows


def contradictions(one: Gist, other: Gist, crowd: Sequence[Gist] = ()) -> set[bytes]:
    """The subjects on which each answer says something that the other does not. Leaving a fact out is none.

    Where an answer in the crowd says both, they are two facts, such as 2 days by courier and 7 days by post.
    """
    subjects = set()
    for mine, theirs in ((one, other), (other, one)):
        for word, frames in mine.echoes:
            # The same frame around another word. In an answer whose question lacks it, it would be no echo.
            if (
                theirs.words.find(word) < 0  # several times quicker than `in`, which first tries for an integer
                and word not in theirs.terms
                and any(frame in theirs.words for frame in frames)
                and not any(word in gist.words and word not in gist.terms for gist in crowd)
            ):
                subjects.add(ECHO)
        claims = theirs.claims
        for made in mine.marked - theirs.marked:
            if (at := claims.find(made[:SUBJECT])) < 0 or _says(claims, made):
                continue
            opposed = claims[at : at + _CLAIM]
            if not _says(mine.claims, opposed) and not any(made in g.claims and opposed in g.claims for g in crowd):
                subjects.add(made[:SUBJECT])
    return subjects


def shared_subjects(one: Gist, other: Gist) -> set[bytes]:
    """Those on which the first has a number, name or denial, and the other says anything. All have a context."""
    return {made[:SUBJECT] for made in one.marked if any(made[1:SUBJECT]) and made[:SUBJECT] in other.claims}


def _says(claims: bytes, made: bytes) -> bool:
    """A number or name also has a claim about nothing in particular, so it counts wherever it stands."""
    return made in claims or (made[0] != Kind.NEGATION and made[:1] + bytes(SUBJECT - 1) + made[SUBJECT:] in claims)


def pooled(gists: Sequence[Gist]) -> Gist:
    """All that any of these answers claims."""
    return gists[0]._replace(
        terms=b"".join(gist.terms for gist in gists),
        words=FULL_STOP.join(gist.words for gist in gists),
        echoes=tuple(echo for echo in gists[0].echoes if all(echo.word in gist.terms for gist in gists)),
        marked=frozenset(made for gist in gists for made in gist.marked),
        claims=b"".join(gist.claims for gist in gists),
    )


def alike_by_boilerplate(gists: Sequence[Gist]) -> bool:
    """Whether some sentence is in all of these answers, and the rest of them has little in common."""
    said = [{tuple(run) for stop, run in groupby(_keys(gist.words), FULL_STOP.__eq__) if not stop} for gist in gists]
    common = set.intersection(*said)
    first, *others = ({word for sentence in each - common for word in sentence} for each in said)
    return bool(common) and any(len(first & other) < _SHARED * min(len(first), len(other)) for other in others)


def _keys(words: bytes) -> list[bytes]:
    return [words[at : at + KEY] for at in range(0, len(words), KEY)]
