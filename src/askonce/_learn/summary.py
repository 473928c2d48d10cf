"""Makes the gist that is stored with an answer."""

import re
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from askonce._decide.gist import MEANING, WORDING, pack
from askonce._decide.objection import traits
from askonce._errors import ModelError
from askonce._learn.advice import Advice
from askonce._learn.boilerplate import Boilerplate
from askonce._learn.claims import claims
from askonce._learn.prose import FUNCTION_WORDS, WORD, sentences
from askonce._match.language import language
from askonce._match.reading import read
from askonce._match.words import sense, stem
from askonce._models.interface import Embedder
from askonce._stores.records import Vector

_MAX_PIECES = 8  # texts embedded for one answer
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]")

# They have nothing in common, so they show where an embedder puts any text, and how far apart it puts unrelated ones.
# Stored gists are measured from their mean: a change here needs a new version of the gist.
_UNRELATED = (
    "How long should lentils soak before cooking?",
    "The committee postponed its vote until spring.",
    "My bicycle chain keeps slipping on hills",
    "Which planets have rings?",
    "Violins are usually tuned in fifths.",
    "Sort the rows by date, newest first",
    "Heavy fog closed the mountain pass overnight.",
    "Why do cats purr?",
)


class Summariser:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._boilerplate, self._advice = Boilerplate(), Advice()
        self._origin: Vector | None = None
        self.spread: float | None = None  # known after the first gist

    def gist(self, question: str, answer: str, *, remember: bool = True) -> bytes:
        said = sentences(question, answer)
        if remember:
            self._boilerplate.add(said)
        own = self._boilerplate.strip(said)
        vector = self._vector(own, remember) if own else None
        words = [[sense(word) for word in WORD.findall(each.lower()) if word not in FUNCTION_WORDS] for each in own]
        asked = {term.sense for term in read(question).terms if term.kind != "light"}
        spoken = language(question) if self._embedder.multilingual else None
        return pack(spoken, vector, traits(question), words, asked, claims(said))

    def _vector(self, said: Sequence[str], remember: bool) -> Vector:
        size = -(-len(said) // _MAX_PIECES)
        pieces = [" ".join(said[at : at + size]) for at in range(0, len(said), size)]
        meaning = np.zeros(MEANING, np.float32)
        if (rows := self._embed(pieces)) is not None:
            kept = self._advice.particular(np.array([_unit(row) for row in rows]), remember=remember)
            pieces = [pieces[at] for at in kept]
            meaning = _unit(np.array([len(piece) for piece in pieces], np.float32) @ rows[kept])
        # An embedder takes answers on neighbouring topics for one; their words tell them apart.
        return _unit(np.append(meaning, _wording(pieces)))

    def _embed(self, pieces: Sequence[str]) -> NDArray[np.float32] | None:
        """None for an answer that the embedder cannot read, such as code or another script."""
        if not self._embedder.reads(" ".join(pieces)[:400]):
            return None
        try:
            vectors = self._embedder.embed([*pieces, *(_UNRELATED if self._origin is None else ())])
        except ModelError:
            return None  # the question's vector is enough to serve the entry
        if self._origin is None:
            probes = vectors[len(pieces) :]
            self.spread = max(1 - float(np.mean((probes @ probes.T)[np.triu_indices(len(probes), 1)])), 0.01)
            # Only the part of their mean that they share, not the part that is chance.
            mean = probes.mean(axis=0)
            self._origin = mean * max(1 - self.spread, 0) / float(mean @ mean + 1e-9)
        return _narrowed(vectors[: len(pieces)] - self._origin)


def _wording(said: Sequence[str]) -> Vector:
    """The words that occur, each hashed to a place and a sign. A script without spaces gives pairs of characters."""
    words = set(WORD.findall(" ".join(said).lower()))
    keys = set()
    for word in words - FUNCTION_WORDS or words:
        keys |= {word[at : at + 2] for at in range(len(word))} if _UNSPACED.match(word) else {stem(word)}
    hashes = np.array([zlib.crc32(key.encode(errors="replace")) for key in keys], np.int64)
    return _unit(np.bincount(hashes % WORDING, (hashes >> 20 & 1) * 2 - 1, WORDING).astype(np.float32))


def _narrowed(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """Folding a wider vector onto itself roughly keeps its angles."""
    padded = np.pad(rows, ((0, 0), (0, -rows.shape[1] % MEANING)))
    folded: NDArray[np.float32] = padded.reshape(len(rows), -1, MEANING).sum(axis=1)
    return folded


def _unit(vector: Vector) -> Vector:
    return vector / np.float32(max(float(np.linalg.norm(vector)), 1e-6))
