"""Matching within and across xSID's nine languages, from an empty cache that gets them all mixed.

    python benchmarks/languages.py DATA [--vectors FILE.npz]

Needs the sentence-transformers extra. xSID has no answers, so two of each intent's sentences are held back and stand
for its answer, in either order and in the asker's language. A hit is wrong if it was stored for another intent.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from askonce._match.normalize import normalize
from askonce._request.query import Query
from askonce._settings import Settings
from askonce._tools.rehearsal import Rehearsal
from askonce._types.reply import Answer
from askonce.embedders import SentenceTransformerEmbedder

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Saved(SentenceTransformerEmbedder):
    """Keeps its vectors between runs."""

    def __init__(self, path):
        super().__init__(MODEL)
        self.path, self.known = path, {}
        if path and path.exists():
            with np.load(path) as saved:
                self.known = dict(zip(saved["texts"].tolist(), saved["vectors"], strict=True))

    def embed(self, texts):
        if new := sorted(set(texts) - self.known.keys(), key=len):
            self.known.update(zip(new, super().embed(new), strict=True))
            if self.path and len(new) > 100:
                np.savez(self.path, texts=list(self.known), vectors=list(self.known.values()))
        return np.array([self.known[text] for text in texts])


def traffic(path, seed):
    groups = defaultdict(list)
    for row in map(json.loads, path.open(encoding="utf-8")):
        groups[row["lang"], row["intent"]].append(row)
    shuffler, log = random.Random(seed), []
    for group in groups.values():
        group.sort(key=lambda row: row["id"])
        facts = [row["text"].strip(" .?!。？") + "." for row in group[:2]]
        log += [row | {"answer": " ".join(shuffler.sample(facts, 2))} for row in group[2:]]
    shuffler.shuffle(log)
    return log


def run(engine, log):
    counts, stored = defaultdict(Counter), {}
    for row in log:
        reply = engine.begin(Query(row["text"]))
        events = ["requests", f"reason {reply.reason}"]
        if not reply.hit:
            engine.finish(reply, Answer(row["answer"]))
            stored[row["answer"]] = row
        elif reply.reason == "semantic":
            source = stored[reply.answer]
            events += ["wrong"] * (source["intent"] != row["intent"]) + ["foreign"] * (source["lang"] != row["lang"])
        engine.learning.drain()
        counts[row["lang"]].update(events)
        counts["all"].update(events)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--vectors", type=Path, help="a file to keep the questions' vectors in")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    log, embedder = traffic(args.data / "xsid.jsonl", args.seed), Saved(args.vectors)
    embedder.load()
    embedder.embed([normalize(row["text"]) for row in log])
    for cross_language in (False, True):
        with Rehearsal(Settings(screen=False, cross_language=cross_language), embedder) as rehearsal:
            counts = run(rehearsal.engine(lambda: 1_800_000_000.0), log)
        print(f"\ncross_language={cross_language}\nlanguage  requests  semantic hits  wrong  in another language")
        for language, count in sorted(counts.items(), key=lambda item: (item[0] == "all", item[0])):
            share = count["reason semantic"] / count["requests"]
            print(f"{language:8}{count['requests']:>10}{share:>15.1%}{count['wrong']:>7}{count['foreign']:>21}")
        print(", ".join(f"{name} {n}" for name, n in counts["all"].most_common() if " " in name), flush=True)


if __name__ == "__main__":
    main()
