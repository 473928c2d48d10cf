"""What an entry keeps for the judge and the rule: its answer's meaning and claims, and its question's terms."""

import struct
import zlib
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askonce._stores.records import Vector

MEANING, WORDING = 384, 256  # the two halves of an answer's vector
WIDTH = MEANING + WORDING
MAX_TERMS = 40
MAX_CLAIMS = 200

_VERSION = 1
_HEAD = struct.Struct("<B2sfHH")  # version, language, the vector's step, bytes of terms, bytes of marked claims
_BODY = _HEAD.size + WIDTH
_SUBJECT, _CLAIM = 4, 6  # bytes: a claim is a kind, a digest of what it is about, and a digest of what it says


class Kind(IntEnum):
    NUMBER = 0
    NAME = 1
    NEGATION = 2


class Gist(NamedTuple):
    language: bytes  # of the question; empty where it is not known or does not matter
    step: float  # 0 for an answer that says nothing of its own
    steps: bytes
    terms: bytes
    marked: tuple[bytes, ...]  # numbers, names and denials
    claims: bytes  # those, and then all that is affirmed

    @property
    def blank(self) -> bool:
        return not self.step


_BLANK = Gist(b"", 0.0, bytes(WIDTH), b"", (), b"")


def term_key(sense: str) -> bytes:
    return zlib.crc32(sense.encode(errors="replace")).to_bytes(4)


def claim(kind: Kind, about: str, value: str) -> bytes:
    return bytes([kind]) + term_key(about)[1:] + term_key(value)[2:]


def pack(
    language: str | None,
    vector: Vector | None,
    terms: Sequence[str],
    marked: Sequence[bytes],
    affirmed: Sequence[bytes],
) -> bytes:
    step = 0.0 if vector is None else float(np.abs(vector).max()) / 127
    steps = np.round(vector / step).astype(np.int8).tobytes() if vector is not None and step else bytes(WIDTH)
    keys = b"".join(map(term_key, terms[:MAX_TERMS]))
    marked = marked[: MAX_CLAIMS // 4]
    head = _HEAD.pack(_VERSION, (language or "").encode(), step, len(keys), len(marked) * _CLAIM)
    return b"".join([head, steps, keys, *marked, *affirmed[: MAX_CLAIMS - len(marked)]])


@lru_cache(4096)
def unpack(data: bytes) -> Gist:
    """A gist of another version reads as blank: its entry is still served, but is no evidence."""
    if len(data) < _BODY or data[0] != _VERSION:
        return _BLANK
    _, language, step, terms, marked = _HEAD.unpack_from(data)
    claims = data[_BODY + terms :]
    return Gist(
        language.rstrip(b"\0"),
        step,
        data[_HEAD.size : _BODY],
        data[_BODY : _BODY + terms],
        tuple([claims[at : at + _CLAIM] for at in range(0, marked, _CLAIM)]),
        claims,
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
        claims = theirs.claims
        for made in mine.marked:
            if (at := claims.find(made[:_SUBJECT])) < 0 or _says(claims, made):
                continue
            opposed = claims[at : at + _CLAIM]
            if not _says(mine.claims, opposed) and not any(made in g.claims and opposed in g.claims for g in crowd):
                subjects.add(made[:_SUBJECT])
    return subjects


def shared_subjects(one: Gist, other: Gist) -> set[bytes]:
    """Those on which the first has a number, name or denial, and the other says anything. All have a context."""
    return {made[:_SUBJECT] for made in one.marked if any(made[1:_SUBJECT]) and made[:_SUBJECT] in other.claims}


def _says(claims: bytes, made: bytes) -> bool:
    """A number or name also has a claim about nothing in particular, so it counts wherever it stands."""
    return made in claims or (made[0] != Kind.NEGATION and made[:1] + bytes(_SUBJECT - 1) + made[_SUBJECT:] in claims)


def pooled(gists: Sequence[Gist]) -> Gist:
    """All that any of these answers claims."""
    marked = tuple(dict.fromkeys(made for gist in gists for made in gist.marked))
    return gists[0]._replace(marked=marked, claims=b"".join(gist.claims for gist in gists))
