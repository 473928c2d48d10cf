"""Reads questions and answers for the risk model.

Each risk model was trained on one local encoder's vectors, so that encoder reads for it whichever embedder finds the
neighbours. Where they are the same model, as by default, a question is encoded once.
"""

from functools import lru_cache

from askonce._decide.fingerprint import make_fingerprint
from askonce._decide.network import RiskModel, shipped_model
from askonce._match.language import listed_language
from askonce._match.lexicon import ENGLISH
from askonce._match.question import Question, capitalised, parse
from askonce._models.interface import Embedder
from askonce._models.multilingual_encoder import loaded_encoder
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._types.records import Vector


class Reader:
    def __init__(self, encoder: Embedder, embedder: Embedder) -> None:
        self._english, self._embedder = encoder, embedder
        self.encode = lru_cache(4_096)(lambda text: encoder.embed([text])[0])  # for passages, which come back

    def question(self, text: str, wording: str | None) -> Question:
        return read_question(text, wording)

    def model(self, question: Question) -> RiskModel:
        return shipped_model(ENGLISH if question.lexicon.code == ENGLISH else "multilingual")

    def encoder(self, text: str) -> Embedder | None:
        """None while the encoder of another language has not loaded."""
        return self._english if listed_language(text) in (ENGLISH, None) else loaded_encoder()

    def embedder(self, text: str) -> Embedder | None:
        """What finds this text's neighbours. The multilingual encoder stands in for one that reads only English."""
        own = self._embedder.multilingual or listed_language(text) in (ENGLISH, None)
        return self._embedder if own else loaded_encoder()

    def vector(self, text: str, embedded: Vector | None) -> Vector | None:
        """The encoder's vector, given the embedder's if there is one. None for text that the encoder cannot read."""
        if (encoder := self.encoder(text)) is None:
            return None
        if embedded is not None and (embedder := self.embedder(text)) and embedder.name == encoder.name:
            return embedded
        return encoder.embed([text])[0] if encoder.reads(text) else None

    def fingerprint(self, question: Question, embedded: Vector | None, answer: str, supplied: str | None) -> bytes:
        encoder, vector = self.encoder(question.text), self.vector(question.text, embedded)
        if encoder is None or vector is None:
            return b""
        return make_fingerprint(question, vector, answer, lambda text: encoder.embed([text])[0], supplied)


def read_question(text: str, wording: str | None) -> Question:
    return parse(text, capitalised(wording or text), listed_language(text) or ENGLISH)


def load_reader(embedder: Embedder, models: str | None, encoder: Embedder | None = None) -> Reader:
    encoder = encoder or OnnxEmbedder(models)
    encoder.load()
    return Reader(encoder, embedder)
