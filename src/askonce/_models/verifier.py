"""The verifier: a small entailment model that reads two questions together."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from askonce._errors import ModelError
from askonce._models import hub, verifier_graph
from askonce._models.unigram import UnigramTokenizer
from askonce._models.weights import Weights

_REMEMBERED = 2048
_MAX_CHARS = 2000  # both texts; more cannot fit the window
_START, _END = 1, 2  # the ids of [CLS] and [SEP]

Logits = tuple[float, float, float]
"""Of contradiction, entailment and neutral."""


class _EntailmentModel:
    def __init__(self, tokenizer: Path, file: Path) -> None:
        self.tokens = UnigramTokenizer(tokenizer)
        weights = Weights(file)
        self.session = verifier_graph.build(weights)
        self.words = weights.rows("deberta.embeddings.word_embeddings.weight")

    def logits(self, premise: str, hypothesis: str) -> Logits | None:
        ids = [_START, *self.tokens(premise), _END, *self.tokens(hypothesis), _END]
        if len(ids) > verifier_graph.WINDOW or self.tokens.unknown in ids:
            return None
        row = self.session.run({"words": self.words(ids), **verifier_graph.positions(len(ids))})[0]
        return float(row[0]), float(row[1]), float(row[2])


class Verifier:
    """English only. Safe across threads; the constructor does no I/O."""

    def __init__(self, models: str | None = None) -> None:
        self._models = models
        self._logits: Callable[[str, str], Logits | None] | None = None

    def load(self) -> None:
        network = hub.load(hub.VERIFIER, self._models, _EntailmentModel)
        self._logits = lru_cache(_REMEMBERED)(network.logits)

    def logits(self, premise: str, hypothesis: str) -> Logits | None:
        """None for a pair that the model cannot read whole."""
        if self._logits is None:
            raise ModelError(f"{hub.VERIFIER.repo} is not loaded")
        if len(premise) + len(hypothesis) > _MAX_CHARS:
            return None
        return self._logits(premise, hypothesis)
