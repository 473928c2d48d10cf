"""The figures and charts of the first page."""

from collections.abc import Callable

from markupsafe import Markup

from askonce._dashboard import charts
from askonce._dashboard.charts import ReferenceLine, Series
from askonce._dashboard.visit import PageRequest
from askonce._metrics import formats, wording
from askonce._metrics.counters import DAY, SIMILARITY_BINS, Tally, bucket_end, by_day
from askonce._metrics.savings import savings, tokens
from askonce._metrics.stats import Stats, summarise
from askonce._metrics.status import read_growth
from askonce._metrics.summary import summary
from askonce._types.records import ALL_TIME

DAYS = 30
MAX_REASONS = 7


def overview(visit: PageRequest) -> dict[str, object]:
    stats = summarise(visit.reading, visit.settings, visit.tenant, visit.model)
    tallies = by_day(visit.reading.counts, visit.tenant, visit.model)
    total = tallies.pop(ALL_TIME)
    last = max(tallies, default=int(visit.now // DAY))
    first = max(min(tallies, default=last), last - DAYS + 1)
    days = {day: tallies.get(day, Tally()) for day in range(first, last + 1)}
    estimates = wording.estimates(stats)
    return {
        "stats": stats,
        "summary": summary(stats),
        "estimates": estimates,
        "headline": wording.headline(estimates),
        "traffic": _traffic(days, stats),
        "hit_rate": _hit_rate(days, stats),
        "saved": _saved(days, stats, visit),
        "similarity": _similarity(total, visit.settings.threshold),
        "reasons": _reasons(stats),
        "not_stored": charts.ranking([(wording.not_stored(name), n) for name, n in stats.not_stored.items()]),
        "times": _times(total),
        **_growth(visit, stats),
    }


def _date(day: float) -> str:
    return formats.day(day * DAY)


def _traffic(days: dict[int, Tally], stats: Stats) -> Markup:
    def each(figure: Callable[[Tally], float]) -> list[float]:
        return [figure(tally) for tally in days.values()]

    series = [
        Series("exact hits", each(lambda tally: tally["hit.exact"]), "teal"),
        Series("semantic hits", each(lambda tally: tally["hit.semantic"]), "blue"),
        Series("misses", each(lambda tally: tally["misses"] - tally.total("miss.shadow")), "grey"),
    ]
    if stats.shadow:
        series.insert(2, Series("shadow hits", each(lambda tally: tally.total("miss.shadow")), "amber"))
    return charts.bars("Requests per day", [*map(_date, days)], series)


def _hit_rate(days: dict[int, Tally], stats: Stats) -> Markup:
    def rates(prefix: str) -> list[float | None]:
        return [tally.total(prefix) / tally.requests if tally.requests else None for tally in days.values()]

    series = [Series("served", rates("hit"))]
    if stats.shadow:
        series.append(Series("in shadow mode", rates("miss.shadow"), "amber"))
    return charts.line("Hit rate per day", [*days], series, x_format=_date, y_format=formats.percent)


def _saved(days: dict[int, Tally], stats: Stats, visit: PageRequest) -> tuple[str, Markup]:
    """In dollars, or in tokens where no model has a price."""
    prices, labels = visit.settings.prices, [*map(_date, days)]
    priced = stats.savings.dollars is not None and (stats.shadow is None or stats.shadow.saved.dollars is not None)

    def worth(use: str) -> list[float]:
        used = [tokens(tally, use, prices) for tally in days.values()]
        return [(each.dollars or 0) if priced else each.input + each.output for each in used]

    net = [savings(tally, prices).dollars for tally in days.values()]
    series = [Series("saved", net if priced else worth("hit"), "teal")]
    if stats.shadow:
        series.append(Series("would save", worth("shadow"), "amber"))
    title = "Savings per day" if priced else "Tokens saved per day"
    return title, charts.bars(title, labels, series, y_format=formats.money if priced else formats.compact)


def _similarity(total: Tally, threshold: float | None) -> Markup:
    used = [int(bin) for outcome in ("hit", "miss") for bin in total.under(f"similarity.{outcome}")]
    bins = range(min([*used, SIMILARITY_BINS // 2]) // 5 * 5, SIMILARITY_BINS)
    series = [
        Series("hits", [total[f"similarity.hit.{bin}"] for bin in bins], "blue"),
        Series("misses", [total[f"similarity.miss.{bin}"] for bin in bins], "grey"),
    ]
    edges = [bin / SIMILARITY_BINS for bin in (*bins, SIMILARITY_BINS)]
    rule = None if threshold is None else ReferenceLine("threshold", threshold)
    return charts.histogram("Similarity to the nearest entry", edges, series, x_rule=rule)


def _times(total: Tally) -> Markup:
    used = [int(bucket) for outcome in ("hit", "miss") for bucket in total.under(f"seconds.{outcome}")]
    buckets = range(min(used, default=1) - 1, max(used, default=0) + 2)
    series = [
        Series("hits", [total[f"seconds.hit.{bucket}"] for bucket in buckets], "blue"),
        Series("misses", [total[f"seconds.miss.{bucket}"] for bucket in buckets], "grey"),
    ]
    edges = [buckets[0] - 1, *buckets]
    return charts.histogram("Response time", edges, series, x_format=lambda edge: formats.duration(bucket_end(edge)))


def _reasons(stats: Stats) -> Markup:
    rows = [(wording.reason(name), count) for name, count in stats.reasons.items()]
    if len(rows) > MAX_REASONS:
        rows[MAX_REASONS - 1 :] = [("other reasons", sum(count for _, count in rows[MAX_REASONS - 1 :]))]
    return charts.ranking(rows)


def _growth(visit: PageRequest, stats: Stats) -> dict[str, object]:
    today = int(visit.now // DAY)
    sizes = {day: size.entries for day, size in read_growth(visit.store).items() if today - DAYS < day < today}
    since = max(sizes, default=None)
    sizes[today] = stats.entries or 0
    chart = charts.line("Entries", [*sizes], [Series("entries", [*sizes.values()])], x_format=_date)
    return {"growth": chart, "grown": since and f"{sizes[today] - sizes[since]:+,} since {_date(since)}"}
