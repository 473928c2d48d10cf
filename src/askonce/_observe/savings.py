"""Turns counted tokens into dollars."""

from collections import Counter
from dataclasses import dataclass

from askonce._observe.counters import Tally
from askonce._observe.prices import Overrides, dollars


@dataclass(frozen=True, slots=True)
class Tokens:
    input: int
    output: int
    dollars: float | None
    """For the models that have a price; None if there are tokens and none has."""
    unpriced: dict[str, int]
    """Tokens left out of `dollars`, by model; "" is an answer that named none."""


@dataclass(frozen=True, slots=True)
class Savings:
    dollars: float | None
    """What the hits would have cost, less embedding. None where no hit's model has a price."""
    hits: Tokens
    """Of the answers served."""
    audits: Tokens
    """Of would-be hits that went to the model. They saved nothing, so they are no part of `hits` or `dollars`."""
    embedding: Tokens
    """Sent to a paid embedder, estimated from the length of the text."""


def savings(tally: Tally, prices: Overrides) -> Savings:
    hits, audits, embedding = (tokens(tally, use, prices) for use in ("hit", "audit", "embedding"))
    return Savings(None if hits.dollars is None else hits.dollars - (embedding.dollars or 0), hits, audits, embedding)


def tokens(tally: Tally, use: str, prices: Overrides) -> Tokens:
    sides, unpriced, costs = Counter[str](), Counter[str](), []
    for key, amount in tally.rows:
        if key.name.startswith(f"tokens.{use}."):
            _, _, side, paid = key.name.split(".", 3)
            # A provider answers under a dated name, while the user has priced the name that they ask for.
            model = key.model if key.model in prices and paid not in prices else paid
            cost = dollars(model, amount * (side == "input"), amount * (side == "output"), prices)
            sides[side] += round(amount)
            if cost is None:
                unpriced[model] += round(amount)
            else:
                costs.append(cost)
    return Tokens(sides["input"], sides["output"], None if unpriced and not costs else sum(costs, 0.0), dict(unpriced))
