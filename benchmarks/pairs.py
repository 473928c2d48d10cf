"""What the first repeat of a question gets, with the stored answer saying nothing; and one-off questions.

python -m benchmarks.pairs DATA [--sample N] [--only TEXT] [--mistakes]

Each pair meets an empty scope, and then one that has served the first rows of the bank log.
"""

import argparse
import random
from pathlib import Path

import askonce
from tests.matching.pairs import careless, held_out_pairs
from training.risk.data import SWAPS, read_rows

CROWD = 1200  # rows of the bank log


def sets(data, sample):
    for path in sorted((data / "pairs").glob("*.jsonl")):
        pairs = read_rows(path)[SWAPS if path.stem == "paws-wiki-dev" else 0 :]
        yield path.stem, pairs if len(pairs) <= sample else random.Random(0).sample(pairs, sample)
    yield "held out", held_out_pairs()
    yield "held out, retyped carelessly", careless(held_out_pairs())


def open_cache():
    return askonce.Cache("memory://", screen=False, deadline=30)


def is_served(cache, pair):
    """`explain` decides as a lookup does, and neither audits nor learns."""
    cache.ask(pair["a"], lambda _: "The answer to the first question.", max_wrong=1e-9, tags=["pair"])
    found = cache.explain(pair["b"])
    cache.invalidate(tag="pair")
    return found.hit


def share(hits):
    return f"{sum(hits) / len(hits):.1%} of {len(hits):,}" if hits else ""


def measure_pairs(cache, pairs, mistakes):
    hits = {True: [], False: []}
    for pair in pairs:
        hits[pair["same"]].append(hit := is_served(cache, pair))
        if mistakes and hit != pair["same"]:
            print(f"  {'served' if hit else 'missed'}: {pair['a']} | {pair['b']}")
    return f"{share(hits[True])} | {share(hits[False])}"


def measure_one_offs(path):
    problems = read_rows(path)
    with open_cache() as cache:
        replies = [cache.ask(row["text"], lambda text: f"Here is how to go about it. {text}") for row in problems]
    assert any(reply.stored for reply in replies)
    print(f"| one-offs: {path.stem} | | {share([reply.hit for reply in replies])} | | |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=int, default=1000, help="pairs drawn from a larger file")
    parser.add_argument("--only", nargs="*", default=[""], help="measure the sets with one of these in their name")
    parser.add_argument("--mistakes", action="store_true", help="print the pairs that went wrong")
    options = parser.parse_args()

    print("| Set | Rewordings, empty | Near misses, empty | Rewordings, crowded | Near misses, crowded |")
    with open_cache() as empty, open_cache() as crowded:
        for row in read_rows(options.data / "assistant" / "bank.log.jsonl")[:CROWD]:
            crowded.ask(row["question"], lambda _, row=row: row["answer"])
        for name, pairs in sets(options.data, options.sample):
            if any(part in name for part in options.only):
                cells = [measure_pairs(cache, pairs, options.mistakes) for cache in (empty, crowded)]
                print(f"| {name} | {' | '.join(cells)} |", flush=True)
    for path in sorted((options.data / "one-offs").glob("*.jsonl")):
        if any(part in f"one-offs: {path.stem}" for part in options.only):
            measure_one_offs(path)


if __name__ == "__main__":
    main()
