"""A small multilayer perceptron, as `training` saves it."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Features = dict[str, float]
"""Inputs by name, in the order in which a network takes them."""


@dataclass(frozen=True, slots=True, eq=False)
class Network:
    """One hidden layer of tanh units beside a linear term. Its outputs are log odds."""

    typical: Floats  # the inputs of a typical good hit, against which `explain` measures each one's effect
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    linear: Floats
    output_bias: Floats

    def __call__(self, inputs: ArrayLike) -> Floats:
        row = np.asarray(inputs, np.float32)
        log_odds: Floats = np.tanh(row @ self.hidden + self.hidden_bias) @ self.output + row @ self.linear
        log_odds += self.output_bias
        return log_odds


@dataclass(frozen=True, slots=True, eq=False)
class RiskModel:
    before: Network
    """From a candidate's features: that it is wrong, and that it is wrong or off."""
    after: Network
    """From those log odds and a comparison with the fresh answer: how far that adds to the odds of a wrong hit."""


@cache
def shipped_model(name: str) -> RiskModel:
    with (files("askonce._decide") / "weights" / f"{name}.npz").open("rb") as file, np.load(file) as arrays:
        parts = (
            Network(*(arrays[f"{part}.{field}"] for field in Network.__dataclass_fields__))
            for part in ("before", "after")
        )
        return RiskModel(*parts)
