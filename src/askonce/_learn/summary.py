"""Makes the gist that is stored with an answer."""

import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from askonce._decide.decide import question_terms
from askonce._decide.gist import WIDTH, pack
from askonce._errors import ModelError
from askonce._learn.claims import claims
from askonce._learn.prose import sentences
from askonce._match.language import language
from askonce._models.interface import Embedder
from askonce._stores.records import Vector

_MAX_PIECES = 8  # texts embedded for one answer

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
        self._origin: Vector | None = None
        self.spread: float | None = None  # known after the first gist

    def gist(self, question: str, answer: str) -> bytes:
        said = sentences(question, answer)
        spoken = language(question) if self._embedder.multilingual else None
        return pack(spoken, self._vector(said) if said else None, question_terms(question), *claims(said))

    def _vector(self, said: Sequence[str]) -> Vector | None:
        whole = " ".join(said)
        if not self._embedder.reads(whole[:400]):
            return _unit(_spelling(whole))
        size = -(-len(said) // _MAX_PIECES)
        pieces = [" ".join(said[at : at + size]) for at in range(0, len(said), size)]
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
        lengths = np.array([len(piece) for piece in pieces], np.float32)
        return _unit(_narrowed(lengths @ (vectors[: len(pieces)] - self._origin)))


def _spelling(text: str) -> Vector:
    """For an answer that the embedder cannot read, such as code or another script: its runs of four characters."""
    runs = {zlib.crc32(text[at : at + 4].encode(errors="replace")) for at in range(max(len(text) - 3, 1))}
    hashes = np.array(list(runs))
    return np.bincount(hashes % WIDTH, (hashes >> 30 & 1) * 2 - 1, WIDTH).astype(np.float32)


def _narrowed(vector: NDArray[np.float32]) -> Vector:
    """Folding a wider vector onto itself roughly keeps its angles."""
    folded: Vector = np.pad(vector, (0, -len(vector) % WIDTH)).reshape(-1, WIDTH).sum(axis=0)
    return folded


def _unit(vector: Vector) -> Vector | None:
    length = float(np.linalg.norm(vector))
    return vector / length if length > 1e-6 else None
