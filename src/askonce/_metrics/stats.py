"""Sums the counters into the figures that users read."""

from collections import Counter
from dataclasses import dataclass, field, replace

from askonce._errors import StoreError
from askonce._learn.learner import WrongRate
from askonce._metrics.counters import Counts, Tally, by_day
from askonce._metrics.labels import MAX_MODELS, MAX_TENANTS, OTHER
from askonce._metrics.recorder import Recorder
from askonce._metrics.review import Rate, reviewed_rate
from askonce._metrics.savings import Savings, Tokens, savings, tokens
from askonce._metrics.status import Status, read_status
from askonce._settings import Settings
from askonce._stores.interface import Store
from askonce._types.records import ALL_TIME, Size


@dataclass(frozen=True, slots=True)
class Latency:
    """Seconds, to within a fifth. A miss runs until its answer arrives."""

    hit_p50: float | None
    hit_p95: float | None
    miss_p50: float | None
    miss_p95: float | None


@dataclass(frozen=True, slots=True)
class Shadow:
    """What shadow mode would have served."""

    on: bool
    """False once the cache has gone live, when the rest is history."""
    hits: int
    semantic_hits: int
    hit_rate: float
    saved: Tokens
    wrong: Rate
    """Of the semantic hits, as judged against the model's fresh answers."""


@dataclass(frozen=True, slots=True)
class Stats:
    """The namespace's record, over every process that shares the store.

    `entries`, `bytes`, `wrong` and `reviewed` are the whole namespace's, whatever tenant or model was asked for.
    """

    requests: int
    hits: int
    exact_hits: int
    semantic_hits: int
    misses: int
    hit_rate: float
    reasons: dict[str, int]
    """Misses by reason."""
    errors: dict[str, int]
    """Failures by part."""
    entries: int | None
    """None while the store is out of reach."""
    bytes: int | None
    max_wrong: float
    wrong: WrongRate | None
    """From audits."""
    reviewed: Rate | None
    """From the finished samples of the dashboard's review queue."""
    reported_wrong: int
    """Semantic hits marked as wrong matches, by a reviewer or an application."""
    reported_right: int
    stored: int
    not_stored: dict[str, int]
    """Answers that were not kept, by reason."""
    savings: Savings
    shadow: Shadow | None
    latency: Latency = field(compare=False)
    notes: list[str]
    """What to know before trusting these figures."""
    verdicts: dict[str, int] = field(default_factory=dict)
    """How many hits and near misses a model judge has called good, off and wrong."""


@dataclass(frozen=True, slots=True)
class Reading:
    """One look at a store."""

    stored: Counts
    pending: Counts
    """This process's, which the store does not have yet."""
    wrong: WrongRate | None
    status: Status = field(default_factory=Status)
    size: Size | None = None
    reviewed: Rate | None = None
    failure: str | None = None

    @property
    def counts(self) -> Counts:
        both = Counter(self.stored)
        both.update(self.pending)
        return both


def read_store(store: Store) -> Reading:
    """With the wrong-hit rate that a serving process has published."""
    status = read_status(store)
    return Reading(store.counts(), {}, status.wrong, status, store.size(), reviewed_rate(store))


def take_reading(store: Store, recorder: Recorder, wrong: WrongRate | None) -> Reading:
    """Adds what only this process knows, which is all that is left while the store is down."""
    with recorder.pending() as pending:
        try:
            reading = read_store(store)
        except StoreError as error:
            return Reading({}, pending, wrong, failure=str(error))
        return replace(reading, pending=pending, wrong=wrong or reading.wrong)


def summarise(reading: Reading, settings: Settings, tenant: str | None = None, model: str | None = None) -> Stats:
    counts = reading.counts
    tally = by_day(counts, tenant, model)[ALL_TIME]
    hits, saved = tally.total("hit"), savings(tally, settings.prices)
    notes = [f"The store is out of reach, so only this process's latest counts show: {reading.failure}"]
    return Stats(
        requests=tally.requests,
        hits=hits,
        exact_hits=round(tally["hit.exact"]),
        semantic_hits=round(tally["hit.semantic"]),
        misses=tally.requests - hits,
        hit_rate=hits / max(tally.requests, 1),
        reasons=dict(tally.under("miss")),
        errors=dict(tally.under("error")),
        entries=None if reading.size is None else reading.size.entries,
        bytes=None if reading.size is None else reading.size.bytes,
        max_wrong=settings.max_wrong,
        wrong=reading.wrong,
        reviewed=reading.reviewed,
        reported_wrong=round(tally["reported.wrong"] - tally["withdrawn.wrong"]),
        reported_right=round(tally["reported.right"] - tally["withdrawn.right"]),
        stored=round(tally["stored"]),
        not_stored=dict(tally.under("not_stored")),
        savings=saved,
        verdicts=dict(tally.under("verdict")),
        shadow=_shadow(tally, settings),
        latency=Latency(*(tally.quantile(outcome, share) for outcome in ("hit", "miss") for share in (0.5, 0.95))),
        notes=(notes if reading.failure else []) + _filter_notes(counts, tenant, model) + _price_notes(tally, settings),
    )


def _shadow(tally: Tally, settings: Settings) -> Shadow | None:
    hits = tally.under("miss.shadow")
    if not (hits or settings.shadow):
        return None
    return Shadow(
        on=settings.shadow,
        hits=hits.total(),
        semantic_hits=hits["semantic"],
        hit_rate=hits.total() / max(tally.requests, 1),
        saved=tokens(tally, "shadow", settings.prices),
        wrong=Rate.of(round(tally["shadow.semantic.wrong"]), tally.total("shadow.semantic")),
    )


def _filter_notes(counts: Counts, tenant: str | None, model: str | None) -> list[str]:
    notes = []
    tenants = {key.tenant for key in counts}
    if tenant is not None and tenant not in tenants and OTHER in tenants:
        notes.append(f"Only the first {MAX_TENANTS} tenants are counted by name; this one may be in {OTHER}.")
    if model not in (None, OTHER) and any(key.model == OTHER and tenant in (None, key.tenant) for key in counts):
        notes.append(f"At most {MAX_MODELS} models are counted by name; requests for this one may be in {OTHER}.")
    if (tenant, model) != (None, None) and any(key.name.startswith("tokens.embedding.") for key in counts):
        notes.append("Embedding is not counted by tenant or model, so these savings are before its cost.")
    if (tenant, model) != (None, None) and any(key.name.startswith("tokens.judge.") for key in counts):
        notes.append("The judge is not counted by tenant or model, so these savings are before its cost.")
    return notes


def _price_notes(tally: Tally, settings: Settings) -> list[str]:
    notes = []
    unpriced = Counter[str]()
    for use in ("hit", "shadow", "embedding", "judge"):
        unpriced.update(tokens(tally, use, settings.prices).unpriced)
    if unpriced:
        named = ", ".join(f"{model or 'answers that name no model'} ({n:,} tokens)" for model, n in unpriced.items())
        notes.append(f"No price is known for {named}. Dollars leave these out; the prices setting can give one.")
    if estimated := sum(tokens(tally, use, settings.prices).estimated for use in ("hit", "shadow")):
        notes.append(
            f"{estimated:,} of the tokens saved are estimated from the length of the text, since their answers came "
            "without usage. For an OpenAI stream, ask for it with stream_options={'include_usage': True}."
        )
    if tally.total("tokens.embedding"):
        notes.append("Embedding tokens are estimated from the length of the text.")
    if tally.total("hit") and not tally.total("tokens.hit"):
        notes.append("No hit had token counts. For savings, return Answer(text, model=..., usage=...) from generate.")
    return notes
