"""Failures, slow hits and bloat."""

from collections.abc import Iterator

from askonce._doctor.evidence import MIN_CASES, DiagnosticData, Finding, share
from askonce._metrics.formats import count, duration, percent, size

FAILING = 0.05  # of requests
BARELY_FASTER = 0.5  # a hit's time over a miss's
MANY_ENTRIES = 200
SETTLED = 3_600  # seconds that an entry has had to earn a hit
LARGE = 100_000  # bytes


def findings(evidence: DiagnosticData) -> Iterator[Finding]:
    for check in (_failing, _slow_hits, _no_ttl, _one_offs, _large_payloads):
        yield from check(evidence)


def _failing(evidence: DiagnosticData) -> Iterator[Finding]:
    week = evidence.week
    misses = week.under("miss", depth=2)
    failed = {name: n for name, n in misses.items() if name.split(".")[0] in ("error", "timeout", "overloaded")}
    if (part := share(sum(failed.values()), week.requests)) >= FAILING:
        named = ", ".join(
            f"{name.replace('.', ' in the ').replace('_', ' ')} ({count(n)})" for name, n in failed.items()
        )
        yield Finding(
            "failing",
            "waste",
            "Lookups fail or run out of time",
            f"{percent(part)} of requests missed for that reason: {named}.",
            "The `askonce` log and `/healthz` name the fault. For timeouts, give the process more CPU, move the store "
            f"or embedder nearer, or set `deadline={4 * evidence.settings.deadline:g}`.",
        )


def _slow_hits(evidence: DiagnosticData) -> Iterator[Finding]:
    week = evidence.week
    hit, miss = week.quantile("hit", 0.5), week.quantile("miss", 0.5)
    enough = min(week.total("seconds.hit"), week.total("seconds.miss")) >= MIN_CASES
    if enough and hit and miss and hit >= BARELY_FASTER * miss:
        yield Finding(
            "slow_hits",
            "waste",
            "Hits are barely faster than misses",
            f"The median hit takes {duration(hit)} and the median miss {duration(miss)}: the lookup costs about as "
            "much as the call that it saves.",
            "Use the local embedder, keep the store near the application, and time any `check`. If the model is "
            "itself this quick, the cache can save money but not time.",
        )


def _no_ttl(evidence: DiagnosticData) -> Iterator[Finding]:
    lasting = [entry for entry in evidence.entries if entry.expires is None]
    unused = sum(entry.hits == 0 for entry in lasting)
    if unused >= MANY_ENTRIES and (part := share(len(lasting), len(evidence.entries))) >= 0.5:
        yield Finding(
            "no_ttl",
            "waste",
            "Entries never expire",
            f"{percent(part)} of {count(evidence.stats.entries)} entries have no TTL, and "
            f"{percent(unused / len(lasting))} of those have served no hit. They pile up and go out of date.",
            "Set `ttl=86400`, and give what really lasts a longer one with `tag_ttl`. Delete the old entries with "
            "`askonce invalidate`.",
        )


def _one_offs(evidence: DiagnosticData) -> Iterator[Finding]:
    settled = [entry for entry in evidence.entries if evidence.now - entry.created >= SETTLED]
    unused = sum(entry.hits == 0 for entry in settled)
    # An entry without hits is still useful if it has neighbours, since decisions about them read it.
    if unused >= MANY_ENTRIES and unused >= 0.9 * len(settled) and evidence.unrelated >= 0.5:
        yield Finding(
            "one_offs",
            "waste",
            "One-off questions fill the cache",
            f"{percent(unused / len(settled))} of the entries older than an hour have served no hit, and "
            f"{percent(evidence.unrelated)} of misses were unlike anything stored.",
            f"Set `max_entries={(evidence.stats.entries or unused) // 2}`, which evicts unused entries first, or "
            "shorten `ttl`. Leave out routes that never "
            "repeat, with `Answer(store=False)` or `Cache-Control: no-store`.",
        )


def _large_payloads(evidence: DiagnosticData) -> Iterator[Finding]:
    large = [bytes for bytes in evidence.sizes if bytes >= LARGE]
    if sum(large) >= max(10 * LARGE, sum(evidence.sizes) / 2):
        yield Finding(
            "large_payloads",
            "waste",
            "Large answers take most of the space",
            f"Answers of {size(LARGE)} or more hold {percent(sum(large) / sum(evidence.sizes))} of the cache's "
            f"{size(evidence.stats.bytes)}; the largest sampled takes {size(max(large))}.",
            f"Set `max_entry_bytes={LARGE}`, or cache ids in place of whole documents.",
        )
