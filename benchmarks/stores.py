"""Stores on servers beside the embedded one: hits on Banking77, then latency. Run the latter on a quiet machine.

python benchmarks/stores.py DATA URL [URL ...]
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
import time
import uuid
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import numpy as np

import askonce
from askonce._engine.engine import Engine
from askonce._engine.ticket import attempt_of
from askonce._models.choose import choose_embedder
from askonce._models.verifier import Verifier
from askonce._request.query import Query
from askonce._settings import Settings
from askonce._tools.rehearsal import require_health, stepwise
from askonce._types.records import Filter

MAX_GAP = 0.02
KINDS = ("exact", "semantic", "miss", "save")


def typed(row):
    return re.sub(r"\s+", "", row["question"]).casefold().rstrip(".?!")


def remembering_embedder():
    embedder = choose_embedder(None, None)
    embed = embedder.embed
    once = cache(lambda text: embed([text])[0])
    embedder.embed = lambda texts: np.array([once(text) for text in texts])
    return embedder


def replay(engines, rows):
    """Every store sees the same rows, and learns from each before the next."""
    tallies, origins = {name: Counter() for name in engines}, defaultdict(dict)
    for row in rows:
        reasons = {}
        for name, engine in engines.items():
            reply = engine.begin(Query(row["question"]), coalesce=False)
            attempt = attempt_of(reply)
            reasons[name] = reply.reason
            tallies[name]["otherwise"] += reply.reason != reasons["embedded"]
            if reply.hit:
                origin = origins[name][attempt.entry.id]
                wrong = origin["intent"] != row["intent"] and typed(origin) != typed(row)
                tallies[name].update({"hits": 1, reply.reason: 1, "wrong": wrong})
            elif engine.finish(reply, askonce.Answer(row["answer"])).stored:
                origins[name][attempt.request.id] = row
            engine.learning.drain()
            require_health(engine)
    return tallies


def latencies(caches, rows):
    """Whole calls, models included. The stores take turns, so that a slow moment falls on all of them."""
    seconds = defaultdict(list)

    def timed(name, call, *arguments):
        started = time.perf_counter()
        reply = call(*arguments)
        kind = "save" if reply.stored else reply.reason if reply.hit else "miss" if reply.similarity else "other"
        seconds[name, kind].append(time.perf_counter() - started)
        return reply

    for row in rows:
        for name, opened in caches.items():
            with stepwise(opened._engine):
                reply = timed(name, opened.lookup, row["question"])
                if not reply.hit and timed(name, opened.save, reply, row["answer"]).stored:
                    timed(name, opened.lookup, row["question"])
                opened._engine.learning.drain()
    return {key: statistics.median(values) for key, values in seconds.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("urls", nargs="+", metavar="URL", help="each gets a namespace of its own, emptied afterwards")
    parser.add_argument("--rows", type=int, default=4_000)
    parser.add_argument("--timed", type=int, default=300, help="further rows, on which latency is measured")
    options = parser.parse_args()
    rows = [json.loads(line) for line in (options.data / "banking77.log.jsonl").open(encoding="utf-8")]
    settings = Settings(namespace=f"benchmark-{uuid.uuid4().hex[:8]}", deadline=30)

    with ExitStack() as stack:
        stores = {"embedded": f"{stack.enter_context(tempfile.TemporaryDirectory())}/cache.db"}
        stores |= {f"{url.partition(':')[0]} ({number})": url for number, url in enumerate(options.urls, 1)}
        embedder, verifier, engines = remembering_embedder(), Verifier(None), {}
        for name, store in stores.items():
            engine = engines[name] = Engine(store, settings, embedder, verifier=verifier)
            stack.callback(engine.close)
            stack.callback(engine.invalidate, Filter())
            stack.enter_context(stepwise(engine))  # or when it learns would depend on the store's speed
            engine.load()

        tallies, passed = replay(engines, rows[: options.rows]), True
        for name, tally in tallies.items():
            gap = (tally["hits"] - tallies["embedded"]["hits"]) / options.rows
            wrong = tally["wrong"] / max(tally["semantic"], 1)
            passed &= abs(gap) <= MAX_GAP and wrong <= settings.max_wrong
            print(
                f"{name:16} hits {tally['hits'] / options.rows:6.1%} ({100 * gap:+.1f} points)  "
                f"wrong {tally['wrong']} of {tally['semantic']} semantic hits = {wrong:.2%}  "
                f"another outcome on {tally['otherwise']} rows",
                flush=True,
            )
        if options.timed:
            for engine in engines.values():
                engine.flush()
            caches = {
                name: stack.enter_context(askonce.Cache(store, namespace=settings.namespace, deadline=30))
                for name, store in stores.items()
            }
            medians = latencies(caches, rows[options.rows :][: options.timed])
            for name in stores:
                cells = (
                    f"{kind} {1e3 * median:6.2f} ms = {median / medians['embedded', kind]:5.2f} x"
                    for kind in KINDS
                    if (median := medians.get((name, kind))) and ("embedded", kind) in medians
                )
                print(f"{name:16}", *cells, sep="  ")
    sys.exit(0 if passed else f"a store is over budget, or more than {100 * MAX_GAP:g} points from the embedded one")


if __name__ == "__main__":
    main()
