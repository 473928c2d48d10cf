"""The verifier: a small entailment model that reads two questions together."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from askonce._errors import ModelError
from askonce._models import hub
from askonce._models.runtime import open_session, open_tokenizer

_REMEMBERED = 2048
_MAX_CHARS = 2000  # both texts; more cannot fit the window
_UNKNOWN = 3  # the id of [UNK]

Logits = tuple[float, float, float]
"""Of contradiction, entailment and neutral."""


class _Network:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        from safetensors import safe_open

        from askonce._models import verifier_graph

        # Both are memory-mapped. The first map goes at once, so that the weights are not resident twice.
        self.session = open_session(verifier_graph.build(safe_open(weights, "np").get_tensor))
        tensors: Any = safe_open(weights, "np")
        self.words = tensors.get_slice("deberta.embeddings.word_embeddings.weight")
        self.tokens = open_tokenizer(tokenizer)
        self.window = verifier_graph.WINDOW
        self.positions = verifier_graph.positions

    def logits(self, premise: str, hypothesis: str) -> Logits | None:
        ids = self.tokens(premise, hypothesis)
        if len(ids) > self.window or _UNKNOWN in ids:
            return None
        words = np.concatenate([self.words[token : token + 1] for token in ids])
        row = self.session.run(None, {"words": words, **self.positions(len(ids))})[0][0]
        return float(row[0]), float(row[1]), float(row[2])


class Verifier:
    """English only. Safe across threads; the constructor does no I/O."""

    def __init__(self, models: str | None = None) -> None:
        self._models = models
        self._logits: Callable[[str, str], Logits | None] | None = None

    def load(self) -> None:
        network = hub.load(hub.VERIFIER, self._models, _Network)
        self._logits = lru_cache(_REMEMBERED)(network.logits)

    def logits(self, premise: str, hypothesis: str) -> Logits | None:
        """None for a pair that the model cannot read whole."""
        if self._logits is None:
            raise ModelError(f"{hub.VERIFIER.repo} is not loaded")
        if len(premise) + len(hypothesis) > _MAX_CHARS:
            return None
        return self._logits(premise, hypothesis)

    def __call__(self, premise: str, hypothesis: str) -> float:
        """The probability that `premise` entails `hypothesis`; 0 for a pair that the model cannot read whole."""
        logits = self.logits(premise, hypothesis)
        if logits is None:
            return 0.0
        odds = np.exp(np.array(logits) - max(logits))
        return float(odds[1] / odds.sum())
