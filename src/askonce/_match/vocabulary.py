"""Whether a word belongs to a language. `python -m training.vocabulary` writes the table."""

from functools import cache
from hashlib import blake2b
from importlib.resources import files

from askonce._match.lexicon import Lexicon

TABLE = files("askonce._match") / "languages" / "stems.bin"
BITS = 1 << 23

_HALF, _LONGEST = 4, 40  # letters


def is_known(word: str, lexicon: Lexicon) -> bool:
    """Whether it is a word of the language, or a compound of two."""
    if _has(word, lexicon) or lexicon.stem(word) in lexicon.contrasts:
        return True
    cuts = range(_HALF, len(word) - _HALF + 1) if lexicon.joints and len(word) <= _LONGEST else ()
    return any(
        _has(word[cut:], lexicon) and any(_has(word[:cut].removesuffix(joint), lexicon) for joint in lexicon.joints)
        for cut in cuts
    )


def _has(word: str, lexicon: Lexicon) -> bool:
    """By a Bloom filter of stems, which takes a few in a thousand other strings for words."""
    table = _table()
    return all(table[bit >> 3] >> (bit & 7) & 1 for bit in bits(word, lexicon))


def bits(word: str, lexicon: Lexicon) -> list[int]:
    digest = blake2b(f"{lexicon.code} {lexicon.stem(word)}".encode(errors="replace"), digest_size=12).digest()
    return [int.from_bytes(digest[at : at + 3]) % BITS for at in range(0, 12, 3)]


@cache
def _table() -> bytes:
    return TABLE.read_bytes()
