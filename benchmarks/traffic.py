"""Hits against wrong hits, from an empty cache, on logs whose intents the cache never sees.

python benchmarks/traffic.py DATA [--gptcache PYTHON] [--chart docs/tradeoff.svg] [--keep FOLDER] [--only NAME ...]
"""

import argparse
import json
import pickle
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import traffic_logs

import askonce
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._request.query import Query
from askonce._tools.rehearsal import stepwise

DAY = 86_400
THRESHOLDS = (0.8, 0.85, 0.9, 0.95)
GPTCACHE_COSINES = (0.6, 0.85)  # the first is its default
PAIR_FILES = ("fowcache", "checklist-qqp")
NEAR_MISSES = 600  # pairs from each file


@dataclass(frozen=True)
class Case:
    name: str
    log: str
    max_wrong: float = 0.01
    shuffles: int = 1
    screen: bool = False
    per_day: int | None = None  # requests; None lets no entry expire
    after: str | None = None  # a log that the same scope has seen first
    near_misses: bool = False
    paced: bool = True  # whether learning keeps in step with the requests, so that a run repeats exactly


CASES = (
    Case("banking77", "banking77", shuffles=3, near_misses=True),
    Case("banking77-0.02", "banking77", 0.02, shuffles=3),
    Case("clinc150", "clinc150", shuffles=3, near_misses=True),
    Case("hint3", "hint3", shuffles=3),
    Case("banking77-0.005", "banking77", 0.005, shuffles=3),
    Case("small-site", "banking77", per_day=500),
    Case("banking77-unpaced", "banking77", paced=False),
    *(Case(name, name) for name in traffic_logs.DERIVED),
    Case("hint3-after-clinc150", "hint3", after="clinc150"),
    *(Case(f"{log}-screened", log, screen=True) for log in traffic_logs.FILES),
)


class Remembered(OnnxEmbedder):
    """The default embedder, which reads each text once."""

    def __init__(self, vectors):
        super().__init__()
        self.vectors = vectors

    def embed(self, texts):
        for text in texts:
            if text not in self.vectors:
                self.vectors[text] = super().embed([text])[0]
        return np.array([self.vectors[text] for text in texts])


class Kept:
    """Finished runs and embeddings, so that a stopped benchmark can go on. Empty the folder when the code changes."""

    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.memo = folder, folder / "embeddings.pickle"
        self.embedder = Remembered(pickle.loads(self.memo.read_bytes()) if self.memo.exists() else {})
        self.embedder.load()

    def run(self, name, work):
        path = self.folder / f"{name}.json"
        if not path.exists():
            known = len(self.embedder.vectors)
            path.write_text(json.dumps(work()))
            if len(self.embedder.vectors) > known + 1_000:
                draft = self.folder / f"{name}.draft"
                draft.write_bytes(pickle.dumps(self.embedder.vectors))
                draft.replace(self.memo)
        return Counter(json.loads(path.read_text()))


def score(tally, asked, origin, semantic):
    typed = [re.sub(r"\s+", "", row["question"]).casefold().rstrip(".?!") for row in (asked, origin)]
    tally["hits"] += 1
    tally["semantic"] += semantic
    tally["wrong"] += asked["intent"] != origin["intent"] and typed[0] != typed[1]
    tally["stale"] += asked["intent"] == origin["intent"] and "changed" in asked and "changed" not in origin


def play(case, seed, data, embedder):
    earlier = traffic_logs.load(data, case.after, seed)[:5_000] if case.after else []
    rows, tally, now = earlier + traffic_logs.load(data, case.log, seed), Counter(), 1_800_000_000.0
    settings = {"max_wrong": case.max_wrong, "screen": case.screen, "deadline": 120, "clock": lambda: now}
    cache = askonce.Cache("memory://", embedder=embedder, **settings)
    with cache, stepwise(cache._engine) if case.paced else nullcontext():
        for at, row in enumerate(rows):
            now += DAY / case.per_day if case.per_day else 1
            reply = cache.ask(row["question"], lambda _, at=at, row=row: askonce.Answer(at, text=row["answer"]))
            if case.paced:
                cache._engine.learning.drain()
            if case.paced and at % 200 == 0:
                cache._engine.flush()
            if at + 1 == len(earlier):
                before = cache.stats().wrong
                tally.update(audits=-before.audits, alarms=-before.wrong)
            if at >= len(earlier) and reply.hit:
                score(tally, row, rows[reply.answer], reply.reason == "semantic")
        audited = cache.stats().wrong
        tally.update(requests=len(rows) - len(earlier), audits=audited.audits, alarms=audited.wrong)
        if cache.health().status != "ok":
            sys.exit(f"{case.name}: {cache.health().problems}")
        if case.near_misses and seed == 1:
            tally.update(near_misses(cache, data))
    return tally


def near_misses(cache, data):
    """Pairs, in the scope that has just seen the log. Each first question is there for its own pair only."""
    answers = [row["answer"] for row in traffic_logs.read(data / "hint3-powerplay11.log.jsonl")]
    tally = Counter()
    for file in PAIR_FILES:
        pairs = random.Random(1).sample(traffic_logs.read(data / "pairs" / f"{file}.jsonl"), NEAR_MISSES)
        for pair, text in zip(pairs, answers, strict=False):
            attempt = cache._engine.explain(Query(pair["a"]))
            cache._engine.preload(attempt, lambda text=text: askonce.Answer("paired", text=text))
            tally[f"{file} {pair['same']}"] += 1
            tally[f"{file} {pair['same']} hit"] += cache.explain(pair["b"]).answer == "paired"
            cache.invalidate(id=attempt.request.id)
    return tally


def by_threshold(vectors, threshold):
    stored, origins, served = np.zeros_like(vectors), [], []
    for at, vector in enumerate(vectors):
        similarities = stored[: len(origins)] @ vector
        served.append(origins[similarities.argmax()] if similarities.max(initial=-1) >= threshold else None)
        if served[-1] is None:
            stored[len(origins)] = vector
            origins.append(at)
    return served


def by_gptcache(vectors, cosine, python):
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, vectors)
        command = [python, Path(__file__).with_name("gptcache_peer.py"), file.name, str(cosine)]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def play_peer(series, value, data, embedder, python):
    rows = traffic_logs.load(data, "banking77", 1)
    vectors = embedder.embed([row["question"] for row in rows])
    served = by_threshold(vectors, value) if series == "threshold" else by_gptcache(vectors, value, python)
    tally = Counter(requests=len(rows))
    for row, origin in zip(rows, served, strict=True):
        if origin is not None:
            score(tally, row, rows[origin], semantic=True)
    return tally


def rates(tally):
    return tally["hits"] / tally["requests"], tally["wrong"] / max(tally["semantic"], 1)


def show(name, tallies):
    total = Counter()
    for tally in tallies:
        total.update(tally)
    hits, wrong = rates(total)
    each = ", ".join(f"{tally['wrong']} ({rates(tally)[1]:.2%})" for tally in tallies)
    audited = f"{total['alarms']} of {total['audits']}" if total["audits"] else ""
    print(f"| {name} | {hits:.1%} | {wrong:.2%} | {each} | {audited} | {total['stale'] or ''} |", flush=True)
    for file in (file for file in PAIR_FILES if total[f"{file} True"]):
        near, same = (f"{total[f'{file} {same} hit']} of {total[f'{file} {same}']}" for same in (False, True))
        print(f"| then {file}: {near} near misses and {same} paraphrases hit |", flush=True)
    return total


def draw(points, path):
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "askonce", "font.size": 10})
    figure, axes = plt.subplots(figsize=(7, 4.2), layout="constrained")
    styles = {
        "askonce": ("askonce, by max_wrong", "o-", "#0b6e4f", (-8, 7)),
        "threshold": ("fixed cosine threshold", "s-", "#777777", (8, -11)),
        "GPTCache": ("GPTCache, at the same cosine", "x", "#c44900", (-10, 8)),
    }
    for series, (label, style, colour, offset) in styles.items():
        own = sorted((100 * rates(tally)[1], 100 * rates(tally)[0], value) for s, value, tally in points if s == series)
        if own:
            axes.plot([point[0] for point in own], [point[1] for point in own], style, color=colour, label=label)
        for wrong, hits, value in own:
            note = "default" if (series, value) == ("GPTCache", GPTCACHE_COSINES[0]) else f"{value:g}"
            axes.annotate(note, (wrong, hits), offset, textcoords="offset points", color=colour, fontsize=8)
    axes.set(xscale="log", ylim=(0, 103), xlabel="wrong hits, % of hits", ylabel="hits, % of requests")
    axes.set_title("Banking77 from an empty cache, all with the same embedder")
    axes.set_xticks([0.5, 1, 2, 5, 10, 20], ["0.5", "1", "2", "5", "10", "20"])
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--gptcache", metavar="PYTHON", help="of an environment that has GPTCache")
    parser.add_argument("--chart", type=Path, help="run the other caches too, and draw them all")
    parser.add_argument("--keep", type=Path, help="a folder of your own for finished runs and embeddings")
    parser.add_argument("--only", nargs="+", choices=[case.name for case in CASES])
    args = parser.parse_args()

    print("| Run | Hits | Wrong | In each shuffle | Audits found wrong | Stale hits |\n" + "| --- " * 6 + "|")
    points = []
    with tempfile.TemporaryDirectory() as scratch:
        kept = Kept(args.keep or Path(scratch))
        for case in (case for case in CASES if args.only is None or case.name in args.only):
            run = partial(play, case, data=args.data, embedder=kept.embedder)
            seeds = range(1, case.shuffles + 1)
            total = show(case.name, [kept.run(f"{case.name}.{seed}", partial(run, seed)) for seed in seeds])
            if case.log == "banking77" and case.paced and not (case.screen or case.per_day):
                points.append(("askonce", case.max_wrong, total))
        if args.chart:
            for series, values in (("threshold", THRESHOLDS), ("GPTCache", GPTCACHE_COSINES if args.gptcache else ())):
                for value in values:
                    run = partial(play_peer, series, value, args.data, kept.embedder, args.gptcache)
                    points.append((series, value, show(f"{series} {value}", [kept.run(f"{series}.{value}", run)])))
            draw(points, args.chart)


if __name__ == "__main__":
    main()
