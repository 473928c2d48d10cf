"""Prometheus metrics. Counters come from the store, so every worker and replica reports the same totals."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from askonce._metrics.counters import LATENCY_BOUNDS, Tally, by_day
from askonce._metrics.savings import tokens
from askonce._metrics.stats import Reading, summarise
from askonce._metrics.wording import estimates
from askonce._settings import Settings
from askonce._types.health import Health
from askonce._types.records import ALL_TIME, CountKey

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_USES = ("hit", "miss", "shadow", "audit", "embedding", "judge")
_OWNER = ("tenant", "model")
# A metric, its help, the first parts of the counters that feed it, and a label for each part of their names.
_COUNTERS = (
    ("requests", "Decisions. An audit is a miss.", ("hit", "miss"), ("outcome", "reason")),
    ("answers", "What became of the answers to misses.", ("stored", "not_stored"), ("outcome", "reason")),
    ("judged", "Would-be hits compared with a fresh answer.", ("audit", "shadow"), ("source", "match", "verdict")),
    ("verdicts", "What the model judge said of hits and near misses.", ("verdict",), (None, "verdict")),
    ("reports", "Hits that a person or an application marked.", ("reported",), (None, "verdict")),
    ("outdated", "Entries deleted because their answer had changed.", ("outdated",), ()),
    ("errors", "Failures of a part.", ("error",), (None, "part")),
    (
        "tokens",
        "Tokens of hits, misses, shadow hits, audits, embedding and the judge.",
        ("tokens",),
        (None, "use", "direction"),
    ),
)


def exposition(reading: Reading, settings: Settings, health: Health) -> bytes:
    class Once(Collector):
        def collect(self) -> Iterator[Metric]:
            yield GaugeMetricFamily("askonce_degraded", "1 while a part of this process fails.", bool(health.problems))
            yield GaugeMetricFamily("askonce_store_up", "1 if the store could be read.", reading.failure is None)
            yield GaugeMetricFamily("askonce_max_wrong_ratio", "The budget for wrong hits.", settings.max_wrong)
            if reading.failure is None:  # a gap, since zeros would read as a restart and then as a burst of traffic
                yield from _totals(reading, settings)

    registry = CollectorRegistry()
    registry.register(Once())
    return generate_latest(registry)


def _totals(reading: Reading, settings: Settings) -> Iterator[Metric]:
    # Without this process's pending counts, or a counter would fall when the next scrape met another worker.
    tally = by_day(reading.stored)[ALL_TIME]
    for name, help, groups, labels in _COUNTERS:
        sums = defaultdict[tuple[str, ...], float](float)
        for key, amount in tally.rows:
            parts = [*key.name.split("."), ""]
            if parts[0] in groups:
                named = (part for part, label in zip(parts, labels, strict=False) if label)
                sums[key.tenant, key.model, *named] += amount
        counter = CounterMetricFamily(f"askonce_{name}", help, labels=[*_OWNER, *filter(None, labels)])
        for values, amount in sorted(sums.items()):
            counter.add_metric(values, amount)
        yield counter
    yield _dollars(tally, settings)
    yield _latency(tally)

    stats = summarise(reading, settings)
    wrong = GaugeMetricFamily("askonce_wrong_ratio", "Wrong hits, with a 95% interval.", labels=["source", "bound"])
    for estimate in estimates(stats):
        for bound, value in (("low", estimate.low), ("estimate", estimate.rate), ("high", estimate.high)):
            wrong.add_metric([estimate.source.split()[0], bound], value)
    yield wrong
    yield GaugeMetricFamily("askonce_entries", "Entries stored.", stats.entries)
    yield GaugeMetricFamily("askonce_size_bytes", "Size of the stored questions and answers.", stats.bytes)


def _dollars(tally: Tally, settings: Settings) -> Metric:
    owned = defaultdict[tuple[str, str], list[tuple[CountKey, float]]](list)
    for key, amount in tally.rows:
        owned[key.tenant, key.model].append((key, amount))
    counter = CounterMetricFamily("askonce_dollars", "The price of those tokens, where known.", labels=[*_OWNER, "use"])
    for owner, rows in sorted(owned.items()):
        for use in _USES:
            if dollars := tokens(Tally(rows), use, settings.prices).dollars:
                counter.add_metric([*owner, use], dollars)
    return counter


def _latency(tally: Tally) -> Metric:
    help = "Time to a hit, or to a miss's answer."
    histogram = HistogramMetricFamily("askonce_request_duration_seconds", help, labels=["outcome"])
    for outcome in ("hit", "miss"):
        *within, total = accumulate(tally[f"seconds.{outcome}.{bucket}"] for bucket in range(len(LATENCY_BOUNDS) + 1))
        buckets = [(f"{bound:.10g}", count) for bound, count in zip(LATENCY_BOUNDS, within, strict=True)][::2]
        histogram.add_metric([outcome], [*buckets, ("+Inf", total)], tally[f"elapsed.{outcome}"])
    return histogram
