"""Paced, mixed traffic with expiry and eviction: do memory and disk level off?

    python benchmarks/soak.py DATA [--minutes 20] [--rate 20]

A cache with the default models and rules takes repeats, rewordings, conversations that never come back, personal
questions, invalidations and reports of wrong hits. Its clock covers 240 days, so that daily counters age out too, and
its history is filled to the cap early on with copies of its own events, which a low rate would take hours to do.
The exit code is 1 if the peak of the last quarter is above that of the third by more than ALLOWED.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import threading
import time
from collections import Counter, deque
from pathlib import Path

import askonce
from askonce._stores.interface import MAX_EVENTS

DAY = 86400
DAYS = 240
SAMPLES = 80
INTENTS = 20  # few enough for rewordings to hit
ALLOWED = {"resident_mb": 0.01, "database_mb": 0.05}
MAX_LOG_MB = 34  # the write-ahead log fills and empties, so it has a bound and no trend


class Traffic:
    def __init__(self, cache, rows):
        intents = sorted({row["intent"] for row in rows})[:INTENTS]
        rows = [row for row in rows if row["intent"] in intents]
        self.rows = [row for row in rows if cache.explain(row["question"], max_wrong=0).reason != "screen"]
        self.cache, self.rng = cache, random.Random(0)
        self.recent, self.outcomes = deque(maxlen=100), Counter()

    def step(self, number):
        rng, row = self.rng, self.rng.choice(self.rows)
        options = {"tenant": f"tenant {min(rng.randrange(20), rng.randrange(3))}", "tags": [row["intent"]]}
        kinds = {"repeat": 40, "new": 25, "short-lived": 6, "conversation": 25, "personal": 3.7, "invalidate": 0.3}
        (kind,) = rng.choices(list(kinds), list(kinds.values()))
        if kind == "invalidate":
            self.outcomes["invalidated"] += self.cache.invalidate(tag=row["intent"])
            return
        if kind == "repeat" and self.recent:
            row, options = rng.choice(self.recent)
        elif kind == "short-lived":
            options["tags"].append("prices")
        elif kind == "conversation":
            options |= {"user": f"user {number}", "context": {"turn": number}}
            self.ask(rng.choice(self.rows), options)
        elif kind == "personal":
            row = row | {"question": f"{row['question']} My address is ann{number}@example.com."}
        self.recent.append((row, options))
        self.ask(row, options)

    def ask(self, row, options):
        reply = self.cache.ask(row["question"], lambda _: row["answer"], **options)
        self.outcomes[reply.reason] += 1
        if reply.reason == "semantic" and self.rng.random() < 0.01:
            self.cache.report_wrong(reply.id)


def measure(cache, folder):
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return {
        "entries": cache.stats().entries,
        "resident_mb": round(resident / 1e6, 1),
        "database_mb": round((folder / "cache.db").stat().st_size / 1e6, 2),
        "log_mb": round((folder / "cache.db-wal").stat().st_size / 1e6, 2),
        "python_blocks": sys.getallocatedblocks(),
        "threads": threading.active_count(),
        "descriptors": len(os.listdir("/proc/self/fd")),
    }


def fill_history(store):
    events = store.events(MAX_EVENTS)
    store.add_events(events * (MAX_EVENTS // len(events)))


def soak(rows, folder, seconds, rate):
    started, epoch, samples, number = time.monotonic(), time.time(), [], 0

    def clock():
        return epoch + (time.monotonic() - started) / seconds * DAYS * DAY

    # The cap is below what would outlive the TTL, so that both eviction and expiry are at work.
    settings = {"ttl": 30 * DAY, "tag_ttl": {"prices": DAY}, "max_entries": max(10, round(seconds * rate / 40))}
    with askonce.Cache(folder / "cache.db", clock=clock, deadline=30, **settings) as cache:
        traffic = Traffic(cache, rows)
        while len(samples) < SAMPLES:
            traffic.step(number := number + 1)
            time.sleep(max(0, started + number / rate - time.monotonic()))
            if time.monotonic() - started >= seconds * (len(samples) + 1) / SAMPLES:
                samples.append(measure(cache, folder))
                print(f"{time.monotonic() - started:5.0f} s", json.dumps(samples[-1]), file=sys.stderr, flush=True)
                if len(samples) == SAMPLES // 8:
                    fill_history(cache._engine.store)
        return samples, {"steps": number, "outcomes": traffic.outcomes, "problems": cache.health().problems}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with banking77.log.jsonl")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--rate", type=float, default=20, help="steps a second")
    options = parser.parse_args()
    rows = [json.loads(line) for line in (options.data / "banking77.log.jsonl").read_text().splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        samples, report = soak(rows, Path(folder), options.minutes * 60, options.rate)
    quarters = [samples[start : start + SAMPLES // 4] for start in range(0, SAMPLES, SAMPLES // 4)]
    peaks = {name: [max(sample[name] for sample in quarter) for quarter in quarters] for name in samples[0]}
    growing = [name for name, allowed in ALLOWED.items() if peaks[name][3] > peaks[name][2] * (1 + allowed)]
    growing += ["log_mb"] * (max(peaks["log_mb"]) > MAX_LOG_MB)
    print(json.dumps(report | {"peak_by_quarter": peaks, "growing": growing}, indent=2))
    sys.exit(bool(growing or report["problems"]))


if __name__ == "__main__":
    main()
