"""Turns counted tokens into dollars."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from askonce._metrics.counters import Tally
from askonce._metrics.prices import Overrides, dollars
from askonce._request.usage import Usage


@dataclass(frozen=True, slots=True)
class Tokens:
    input: int
    output: int
    dollars: float | None
    """For the models that have a price; None if there are tokens and none has."""
    unpriced: dict[str, int]
    """Tokens left out of `dollars`, by model; "" is an answer that named none."""
    cached: int = 0
    """Of `input`, those priced as reads of the provider's prompt cache."""
    estimated: int = 0
    """Tokens that no provider reported, which are estimated from the length of the text."""


@dataclass(frozen=True, slots=True)
class Savings:
    dollars: float | None
    """What the hits would have cost, less embedding and judging. None where no hit's model has a price."""
    hits: Tokens
    """Of the answers served."""
    audits: Tokens
    """Of would-be hits that went to the model. They saved nothing, so they are no part of `hits` or `dollars`."""
    embedding: Tokens
    """Sent to a paid embedder, estimated from the length of the text."""
    spent: float | None = None
    """What the misses cost. One whose usage was not seen counts as an average one."""
    share: float | None = None
    """`dollars` as a share of what all requests would have cost without the cache."""
    judge: Tokens = field(default_factory=lambda: Tokens(0, 0, 0.0, {}))
    """Of a paid model judge's calls, its quiz included."""


def savings(tally: Tally, prices: Overrides) -> Savings:
    hits, audits, embedding, judge = (tokens(tally, use, prices) for use in ("hit", "audit", "embedding", "judge"))
    net = None if hits.dollars is None else hits.dollars - (embedding.dollars or 0) - (judge.dollars or 0)
    cost = spent(tally, prices)
    share = net / (cost + (hits.dollars or 0)) if net is not None and cost else None
    return Savings(net, hits, audits, embedding, cost, share, judge)


def spent(tally: Tally, prices: Overrides) -> float | None:
    cost, metered = tokens(tally, "miss", prices).dollars, tally["metered"]
    return cost * max(tally["misses"] / metered, 1) if cost is not None and metered else None


def tokens(tally: Tally, use: str, prices: Overrides) -> Tokens:
    by_model, sums = defaultdict[str, Counter[str]](Counter), Counter[str]()
    for key, amount in tally.rows:
        if key.name.startswith((f"tokens.{use}.", f"of_tokens.{use}.")):
            _, _, part, paid = key.name.split(".", 3)
            # A provider answers under a dated name, while the user has priced the name that they ask for.
            by_model[key.model if key.model in prices and paid not in prices else paid][part] += round(amount)
            sums[part] += round(amount)
    costs, unpriced = [], {}
    for model, parts in by_model.items():
        usage = Usage(parts["input"], parts["output"], parts["cache_read"], parts["cache_write"])
        if (cost := dollars(model, usage, prices)) is None:
            unpriced[model] = usage.total
        else:
            costs.append(cost)
    total = None if unpriced and not costs else sum(costs, 0.0)
    return Tokens(sums["input"], sums["output"], total, unpriced, sums["cache_read"], sums["estimated"])
