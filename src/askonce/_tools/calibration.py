"""Finds the threshold that labelled pairs support, if there is one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, log
from typing import Literal

from askonce._engine.attempt import Attempt
from askonce._engine.engine import Engine
from askonce._files.pairs import Pair
from askonce._learn.interval import binomial_interval
from askonce._models.choose import EmbedderSpec
from askonce._observe.formats import UNKNOWN, percent
from askonce._request.query import Query
from askonce._request.reply import Answer
from askonce._settings import Settings
from askonce._tools.rehearsal import Rehearsal, require_health

THRESHOLDS = [step / 200 for step in range(60, 200)]
CONFIDENCE = 0.95
USEFUL = 0.05  # of the should-hit pairs; a threshold that serves fewer does not work


@dataclass(frozen=True, slots=True)
class Scored:
    pair: Pair
    similarity: float | None  # None where the embedder cannot read the pair
    exact: bool
    allowed: bool  # by the guard and the verifier, whatever the threshold
    served: bool  # by the cache as it is configured, with no traffic behind it


@dataclass(frozen=True, slots=True)
class Rates:
    threshold: float | None
    hits: float
    """The share of should-hit pairs that are served."""
    wrong: float
    """The share of should-miss pairs that are served."""
    wrong_at_most: float
    """Its upper bound, at CONFIDENCE."""


@dataclass(frozen=True, slots=True)
class Sweep:
    verdict: Literal["recommended", "too_few_pairs", "no_threshold"]
    recommended: Rates | None
    curve: list[Rates]


@dataclass(frozen=True, slots=True)
class Calibration:
    embedder: str
    cosine: Sweep
    checked: Sweep
    """A threshold with the guard and the verifier, as far as the settings have them on."""
    configured: Rates
    mistakes: list[Scored]
    """Should-miss pairs that the configured cache serves."""
    unreadable: int


def pairs_needed(tolerance: float) -> int:
    """How many should-miss pairs, none of them served, it takes to bound their rate."""

    return ceil(log(1 - CONFIDENCE) / log(1 - tolerance))


def score(pairs: Iterable[Pair], settings: Settings, embedder: EmbedderSpec) -> tuple[str, list[Scored]]:
    """The embedder's name, and each pair as real caches decide it."""
    with Rehearsal(settings, embedder) as rehearsal:
        configured = rehearsal.engine(_still, screen=False, ttl=None)
        lenient = rehearsal.engine(_still, screen=False, ttl=None, threshold=THRESHOLDS[0], max_wrong=0.01)
        scored = []
        for number, pair in enumerate(pairs):
            loose, real = (_decide(engine, pair, number) for engine in (lenient, configured))
            scored.append(Scored(pair, loose.similarity, loose.reason == "exact", loose.hit, real.hit))
        return lenient.models.embedder.name, scored


def _decide(engine: Engine, pair: Pair, scope: int) -> Attempt:
    engine.preload(engine.explain(Query(pair.stored, scope)), lambda: Answer("Stored."))
    attempt = engine.explain(Query(pair.asked, scope))
    require_health(engine)
    return attempt


def _still() -> float:
    return 0


def calibrate(embedder: str, scored: Sequence[Scored], threshold: float | None, tolerance: float) -> Calibration:
    return Calibration(
        embedder,
        cosine=_sweep(scored, [True] * len(scored), tolerance),
        checked=_sweep(scored, [each.allowed for each in scored], tolerance),
        configured=_rates(threshold, scored, [each.served for each in scored]),
        mistakes=[each for each in scored if each.served and not each.pair.same],
        unreadable=sum(each.similarity is None for each in scored),
    )


def _sweep(scored: Sequence[Scored], allowed: Sequence[bool], tolerance: float) -> Sweep:
    similarities = [each.similarity or 0 if passes else 0 for each, passes in zip(scored, allowed, strict=True)]
    curve = [_rates(at, scored, [similarity >= at for similarity in similarities]) for at in THRESHOLDS]
    # Wrong hits only grow as the threshold falls, so trying every threshold does not weaken the bound.
    exact = _rates(None, scored, [each.exact for each in scored]).hits
    useful = [rates for rates in curve if rates.hits >= exact + USEFUL]
    if safe := [rates for rates in useful if rates.wrong_at_most <= tolerance]:
        return Sweep("recommended", max(safe, key=lambda rates: (rates.hits, rates.threshold)), curve)
    promising = any(rates.wrong < tolerance for rates in useful)
    return Sweep("too_few_pairs" if promising else "no_threshold", None, curve)


def _rates(threshold: float | None, scored: Sequence[Scored], served: Sequence[bool]) -> Rates:
    same = [hit for each, hit in zip(scored, served, strict=True) if each.pair.same]
    other = [hit for each, hit in zip(scored, served, strict=True) if not each.pair.same]
    return Rates(threshold, sum(same) / len(same), sum(other) / len(other), _at_most(sum(other), len(other)))


@lru_cache(1024)  # most steps of a sweep change no count
def _at_most(served: int, pairs: int) -> float:
    return binomial_interval(served, pairs, 2 * CONFIDENCE - 1)[1]


def comparison(result: Calibration) -> list[list[str]]:
    """A table, with its header."""

    def swept(name: str, sweep: Sweep) -> list[str]:
        why = "too few pairs" if sweep.verdict == "too_few_pairs" else "none can work"
        return row(name, sweep.recommended) if sweep.recommended else [name, why, *[UNKNOWN] * 3]

    def row(name: str, rates: Rates) -> list[str]:
        threshold = "learned" if rates.threshold is None else f"{rates.threshold:g}"
        return [name, threshold, percent(rates.hits), percent(rates.wrong), percent(rates.wrong_at_most)]

    return [
        ["Rule", "Threshold", "Should-hit served", "Should-miss served", "At most (95%)"],
        swept("Plain cosine", result.cosine),
        swept("Threshold, guard and verifier", result.checked),
        row("As configured, before any traffic", result.configured),
    ]


def advice(result: Calibration, should_miss: int, tolerance: float) -> str:
    sweep, limit, needed = result.checked, percent(tolerance), pairs_needed(tolerance)
    if sweep.recommended is not None:
        text = (
            f"For a fixed threshold, use {sweep.recommended.threshold:g}, and leave the guard and verifier as "
            "they are. With 95% confidence it serves at most "
            f"{percent(sweep.recommended.wrong_at_most)} of should-miss pairs like these."
        )
    elif sweep.verdict == "too_few_pairs":
        text = (
            f"Too few pairs: {should_miss:,} should-miss pairs cannot show a rate under {limit}. That takes "
            f"{needed:,} if none is served, and more if some are. Add pairs, or raise --tolerance."
        )
    else:
        text = (
            f"No threshold can work: each one that serves a useful share of the should-hit pairs also serves {limit} "
            "or more of the should-miss pairs. Keep the learned rule, try another embedder, or serve exact hits only."
        )
        if should_miss < needed:
            text += f" There are also too few pairs: a bound of {limit} takes {needed:,} should-miss pairs."
    unread = f" The embedder cannot read {result.unreadable:,} of the pairs, which count as misses."
    return text + (unread if result.unreadable else "")
