"""The counters that a store keeps, and how to read them. A name is a path:

hit.<exact|semantic>, miss.<reason>.<detail>, misses      decisions
stored, not_stored.<why>, outdated                        what became of answers
<audit|shadow>.<exact|semantic>.<right|wrong>             the judge's verdicts on would-be hits
verdict.<good|off|wrong>                                  a model judge's, on hits and near misses
<reported|withdrawn>.<right|wrong>                        people's verdicts, and those since reversed
error.<part>
seconds.<hit|miss>.<bucket>, elapsed.<hit|miss>           a histogram and its sum
similarity.<hit|miss>.<bin>
tokens.<hit|miss|audit|shadow|embedding|judge>.<input|output>.<the model that is paid>
of_tokens.<use>.<cache_read|cache_write|estimated>.<model>   parts of those
metered                                                   misses whose tokens are counted
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from askonce._request.usage import Usage
from askonce._types.records import ALL_TIME, CountKey

DAY = 86400
SIMILARITY_BINS = 50

Counts = Mapping[CountKey, float]

# Only these keep their tenant and model day by day. Every counter times every label times 90 days is too much to read.
_CHARTED = ("hit.", "misses", "miss.shadow.", "tokens.", "of_tokens.", "metered")


def bucket_end(bucket: float) -> float:
    """In seconds."""
    return 0.000025 * math.pow(2, bucket / 2)


LATENCY_BOUNDS = tuple(map(bucket_end, range(47)))  # 25 µs to 210 s


def latency_bucket(seconds: float) -> int:
    return bisect_left(LATENCY_BOUNDS, seconds)


def similarity_bin(similarity: float) -> int:
    return min(max(int(similarity * SIMILARITY_BINS), 0), SIMILARITY_BINS - 1)


def paid_model(name: str) -> str | None:
    """The model within the name of a token counter."""
    return name.split(".", 3)[3] if name.startswith(("tokens.", "of_tokens.")) else None


def token_counts(use: str, model: str | None, usage: Usage, calls: float = 1) -> dict[str, float]:
    amounts = {
        f"tokens.{use}.input": usage.input,
        f"tokens.{use}.output": usage.output,
        f"of_tokens.{use}.cache_read": usage.cache_read,
        f"of_tokens.{use}.cache_write": usage.cache_write,
        f"of_tokens.{use}.estimated": usage.total * usage.estimated,
    }
    return {f"{name}.{model or ''}": amount * calls for name, amount in amounts.items() if amount}


def as_stored(counts: Iterable[tuple[CountKey, float]]) -> dict[CountKey, float]:
    """Each amount twice: for its day, and for all time."""
    rows = defaultdict[CountKey, float](float)
    for key, amount in counts:
        rows[key._replace(day=ALL_TIME)] += amount
        rows[key if key.name.startswith(_CHARTED) else key._replace(tenant="", model="")] += amount
    return rows


class Tally:
    """Some counters, added up by name."""

    def __init__(self, rows: Iterable[tuple[CountKey, float]] = ()) -> None:
        self.rows = list(rows)
        self._sums = defaultdict[str, float](float)
        for key, amount in self.rows:
            self._sums[key.name] += amount

    def __getitem__(self, name: str) -> float:
        return self._sums.get(name, 0)

    def under(self, prefix: str, depth: int = 1) -> Counter[str]:
        """Sums by the next `depth` parts of the name, largest first."""
        sums = Counter[str]()
        for name, amount in sorted(self._sums.items()):
            if name.startswith(f"{prefix}."):
                sums[".".join(name[len(prefix) + 1 :].split(".")[:depth]).rstrip(".")] += round(amount)
        return Counter(dict(sums.most_common()))

    def total(self, prefix: str) -> int:
        return self.under(prefix).total()

    @property
    def requests(self) -> int:
        return self.total("hit") + round(self["misses"])

    def quantile(self, outcome: str, share: float) -> float | None:
        """The seconds within which this share of hits, or of answered misses, took place."""
        buckets = sorted((int(bucket), count) for bucket, count in self.under(f"seconds.{outcome}").items())
        rank = share * sum(count for _, count in buckets)
        for bucket, count in buckets:
            if rank <= count:
                return bucket_end(bucket - 1 + rank / count)
            rank -= count
        return None


def by_day(counts: Counts, tenant: str | None = None, model: str | None = None) -> dict[int, Tally]:
    """A tally for each day with a count, in order, and one for ALL_TIME."""
    days: dict[int, list[tuple[CountKey, float]]] = {ALL_TIME: []}
    for key, amount in counts.items():
        if tenant in (None, key.tenant) and model in (None, key.model):
            days.setdefault(key.day, []).append((key, amount))
    return {day: Tally(days[day]) for day in sorted(days)}
