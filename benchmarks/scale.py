"""Lookups in the embedded store at a million entries, against the same at ten thousand.

    python benchmarks/scale.py DATA [--entries N] [--keep FOLDER]

Half the entries belong to one tenant, and the rest to a thousand others. A million real questions are not to be had,
so each stored vector is a blend of two real questions' embeddings, with noise: clustered as traffic is. Answers and
gists are those of the first question. The questions asked are real ones that no blend uses.

Lookups go through `Cache.lookup` with the default embedder and a plain threshold, so that the verifier's time does not
hide the store's. Start-up and memory are measured in a new process with every model loaded. Filling takes about eight
minutes and 5.6 GB of disk; with --keep, a later run only measures. The exit code is 1 if a target is missed.
"""

import argparse
import json
import multiprocessing
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np

import askonce
from askonce._match.normalize import normalize
from askonce._request.scope import digest
from askonce._stores.embedded.rows import insert
from askonce._stores.embedded.scope_index import SCAN_LIMIT
from askonce._types.records import Embedding, Entry

BASELINE = 10_000
TENANTS = 1000
SEEDS = 10_000
QUESTIONS = TENANTS  # each small tenant is asked one
PLAIN = {"threshold": 0.8, "guard": False, "verifier": False, "screen": False, "deadline": 30}
ROUNDS = {"large tenant": "large", "small tenants, first lookup": "small", "small tenants": "small"}


def tenant_of(kind, number):
    return "large" if kind == "large" else f"tenant {number % TENANTS}"


def read_sample(data):
    """Rows to blend with their vectors, and other questions to ask with theirs."""
    rows = [
        json.loads(line)
        for name in ("banking77", "clinc150")
        for line in (data / f"{name}.log.jsonl").read_text().splitlines()
    ]
    rows = list({row["question"].lower(): row for row in rows}.values())
    np.random.default_rng(0).shuffle(rows)
    with askonce.Cache("memory://", **PLAIN) as cache:
        embedder, reader = cache._engine.models.embedder, cache._engine.models.matcher.reader
        rows = list(islice((row for row in rows if embedder.reads(normalize(row["question"]))), SEEDS + QUESTIONS))
        vectors = embedder.embed([normalize(row["question"]) for row in rows])
        for row in rows[:SEEDS]:
            question = reader.question(normalize(row["question"]), row["question"])
            row["gist"] = reader.fingerprint(question, None, row["answer"], "")
    return rows[:SEEDS], vectors[:SEEDS], [row["question"] for row in rows[SEEDS:]], vectors[SEEDS:]


def blend(seeds, count, rng):
    main, other = rng.integers(len(seeds), size=(2, count))
    noise = rng.standard_normal((count, seeds.shape[1]), np.float32) / seeds.shape[1] ** 0.5
    vectors = seeds[main] + 0.4 * seeds[other] + 0.25 * noise
    return main, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def fill(path, entries, sample):
    """Write entries straight to the store, and note the true nearest similarity of each question on the way."""
    rows, seeds, questions, asked = sample
    rng = np.random.default_rng(1)
    best = {"large": np.full(QUESTIONS, -1.0), "small": np.full(QUESTIONS, -1.0)}
    with askonce.Cache(path, **PLAIN, max_entries=entries) as cache:
        store, embedder = cache._engine.store, cache._engine.models.embedder.name
        tenants = {tenant_of(kind, i) for kind in best for i in range(TENANTS)}
        scopes = {tenant: cache.explain("scope", tenant=tenant).scope for tenant in tenants}
        started = time.process_time()
        for turn in range(entries // TENANTS):
            kind = ("large", "small")[turn % 2]
            picks, vectors = blend(seeds, TENANTS, rng)
            reached = (vectors @ asked.T).max(axis=0) if kind == "large" else (vectors * asked).sum(axis=1)
            best[kind] = np.maximum(best[kind], reached)
            with store._database.write() as connection:  # as `put` does, but a thousand to a commit
                connection.execute("PRAGMA cache_size = -300000")
                for i, (pick, vector) in enumerate(zip(picks, vectors, strict=True)):
                    tenant, row = tenant_of(kind, i), rows[pick]
                    embedding = Embedding(embedder, vector, row["gist"])
                    fields = (digest(f"{turn} {i}"), scopes[tenant], row["question"], json.dumps(row["answer"]))
                    insert(connection, "default", Entry(*fields, time.time(), None, tenant=tenant, embedding=embedding))
        written = time.process_time()
        while entries // 2 > SCAN_LIMIT and not list(path.parent.glob(f"{path.name}-index/*.hnsw")):
            cache.explain(questions[0], tenant="large")
            time.sleep(2)
    return {
        "questions": questions,
        "gist_bytes": statistics.median(len(row["gist"]) for row in rows),
        "best": {kind: values.tolist() for kind, values in best.items()},
        "write_cpu_s": round(written - started, 1),
        "index_cpu_s": round(time.process_time() - written, 1),
    }


def restart(path, entries, facts, started):
    """In a new process with default settings: the time until the large tenant is searched, and the peak of memory."""
    with askonce.Cache(path, screen=False, deadline=30, max_entries=entries) as cache:
        while not cache.explain(facts["questions"][0], tenant="large").neighbours:
            if time.time() - started > 120:
                raise SystemExit(f"{path} has no vectors for this scope and embedder: delete it, and run again")
        ready = time.time() - started
        for kind in ("large", "small"):
            for i, question in enumerate(facts["questions"]):
                cache.lookup(question, tenant=tenant_of(kind, i))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"ready_s": round(ready, 2), "peak_resident_mb": round(peak / 1e6)}


def time_lookups(stores):
    """The stores take turns at each question, so that a noisy moment falls on both."""
    caches = {entries: askonce.Cache(path, **PLAIN, max_entries=entries) for entries, (path, _) in stores.items()}
    results = {}
    for label, kind in ROUNDS.items():
        seconds, found = {entries: [] for entries in stores}, dict.fromkeys(stores, 0)
        for i in range(QUESTIONS):
            for entries in sorted(stores, reverse=bool(i % 2)):
                facts = stores[entries][1]
                started = time.perf_counter()
                reply = caches[entries].lookup(facts["questions"][i], tenant=tenant_of(kind, i))
                seconds[entries].append(time.perf_counter() - started)
                found[entries] += (reply.similarity or -1) >= facts["best"][kind][i] - 1e-5
        small, large = (statistics.median(seconds[entries]) for entries in sorted(stores))
        results[label] = {
            "baseline_p50_ms": round(small * 1e3, 3),
            "p50_ms": round(large * 1e3, 3),
            "ratio": round(large / small, 2),
            "p99_ms": round(statistics.quantiles(seconds[max(stores)], n=100)[-1] * 1e3, 3),
            "true_nearest": found[max(stores)] / QUESTIONS,
        }
    for cache in caches.values():
        cache.close()
    return results


def prepare(data, folder, sizes):
    stores, sample = {}, None
    folder.mkdir(parents=True, exist_ok=True)
    for entries in sizes:
        path, note = folder / f"{entries}.db", folder / f"{entries}.json"
        if not note.exists():
            if path.exists():
                raise SystemExit(f"{path} was not filled to the end: delete it, and run again")
            sample = sample or read_sample(data)
            note.write_text(json.dumps(fill(path, entries, sample)))
        stores[entries] = path, json.loads(note.read_text())
    return stores


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with banking77.log.jsonl and clinc150.log.jsonl")
    parser.add_argument("--entries", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="keep the stores in this folder, and reuse any that are there")
    options = parser.parse_args()
    if options.entries <= BASELINE or options.entries % TENANTS:
        parser.error(f"--entries must be a multiple of {TENANTS} above {BASELINE}")
    with tempfile.TemporaryDirectory() as scratch:
        stores = apart(prepare, options.data, options.keep or Path(scratch), (BASELINE, options.entries))
        path, facts = stores[options.entries]
        report = {
            "entries": options.entries,
            "disk_mb": round(sum(file.stat().st_size for file in (path, *path.parent.glob(f"{path.name}-*/*"))) / 1e6),
            **{name: facts[name] for name in ("gist_bytes", "write_cpu_s", "index_cpu_s")},
            **apart(restart, path, options.entries, facts, time.time()),
            **apart(time_lookups, stores),
        }
    met = {
        "p50 at most twice the baseline": all(report[label]["ratio"] <= 2 for label in ROUNDS),
        "true nearest at least 95%": all(report[label]["true_nearest"] >= 0.95 for label in ROUNDS),
        "under 2 GB resident": report["peak_resident_mb"] < 2000,
        "ready within 5 s": report["ready_s"] <= 5,
    }
    print(json.dumps(report | {"met": met}, indent=2))
    sys.exit(not all(met.values()))


if __name__ == "__main__":
    main()
