"""Reads questions and answers for the risk model.

The model was trained on one local encoder's vectors, so that encoder reads for it whichever embedder finds the
neighbours. Where they are the same model, as by default, a question is encoded once.
"""

from functools import lru_cache

from askonce._decide.fingerprint import make_fingerprint
from askonce._decide.network import shipped_model
from askonce._match.question import Question, capitalised, parse
from askonce._models.interface import Embedder
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._types.records import Vector


class Reader:
    def __init__(self, encoder: Embedder, embedder: Embedder) -> None:
        self._encoder, self._shared = encoder, encoder.name == embedder.name
        self.encode = lru_cache(4_096)(self._encode)  # for passages, which come back
        self.model = shipped_model("en")

    def question(self, text: str, wording: str | None) -> Question:
        return parse(text, capitalised(wording or text))

    def vector(self, text: str, embedded: Vector | None) -> Vector | None:
        """The encoder's vector, given the embedder's if there is one. None for text that the encoder cannot read."""
        if self._shared and embedded is not None:
            return embedded
        return self._encode(text) if self._encoder.reads(text) else None

    def fingerprint(self, question: Question, embedded: Vector | None, answer: str, supplied: str | None) -> bytes:
        vector = self.vector(question.text, embedded)
        return b"" if vector is None else make_fingerprint(question, vector, answer, self._encode, supplied)

    def _encode(self, text: str) -> Vector:
        vector: Vector = self._encoder.embed([text])[0]
        return vector


def load_reader(embedder: Embedder, models: str | None) -> Reader:
    encoder = OnnxEmbedder(models)
    encoder.load()
    return Reader(encoder, embedder)
