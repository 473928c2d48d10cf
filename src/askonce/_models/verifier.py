"""The verifier: a small entailment model that reads two questions together."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from askonce._errors import ModelError
from askonce._models import hub
from askonce._models.runtime import open_session, open_tokenizer

_REMEMBERED = 8192
_MAX_CHARS = 2000  # both texts; more cannot fit the window
_UNKNOWN = 3  # the id of [UNK]
_ENTAILMENT = 1  # of contradiction, entailment, neutral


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

    def entailment(self, premise: str, hypothesis: str) -> float:
        ids = self.tokens(premise, hypothesis)
        if len(ids) > self.window or _UNKNOWN in ids:
            return 0.0
        words = np.concatenate([self.words[token : token + 1] for token in ids])
        logits = self.session.run(None, {"words": words, **self.positions(len(ids))})[0][0]
        odds = np.exp(logits - logits.max())
        return float(odds[_ENTAILMENT] / odds.sum())


class Verifier:
    """English only. Safe across threads; the constructor does no I/O."""

    def __init__(self, models: str | None = None) -> None:
        self._models = models
        self._entailment: Callable[[str, str], float] | None = None

    def load(self) -> None:
        network = hub.load(hub.VERIFIER, self._models, _Network)
        self._entailment = lru_cache(_REMEMBERED)(network.entailment)

    def __call__(self, premise: str, hypothesis: str) -> float:
        """The probability that `premise` entails `hypothesis`; 0 for a pair that the model cannot read whole."""
        if self._entailment is None:
            raise ModelError(f"{hub.VERIFIER.repo} is not loaded")
        if len(premise) + len(hypothesis) > _MAX_CHARS:
            return 0.0
        return self._entailment(premise, hypothesis)
