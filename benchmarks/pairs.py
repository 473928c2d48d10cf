"""What an empty cache serves: each pair of questions in a scope of its own, and one-off questions in one scope.

python -m benchmarks.pairs DATA [--sample N] [--only TEXT] [--mistakes]
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

import askonce
from tests.matching.pairs import careless, outcome, own_pairs


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def sets(data: Path, sample: int) -> Iterator[tuple[str, list[dict]]]:
    for path in sorted((data / "pairs").glob("*.jsonl")):
        pairs = rows(path)
        yield path.stem, pairs if len(pairs) <= sample else random.Random(0).sample(pairs, sample)
    held_out = own_pairs("held-out")
    for kind in dict.fromkeys(pair["kind"] for pair in held_out):
        yield f"held out: {kind}", [pair for pair in held_out if pair["kind"] == kind]
    yield "held out, retyped carelessly", careless(held_out)


def empty_cache() -> askonce.Cache:
    return askonce.Cache("memory://", screen=False, deadline=30)


def share(hits: list[bool]) -> str:
    return f"{sum(hits) / len(hits):.1%} of {len(hits):,}" if hits else ""


def measure_pairs(name: str, pairs: list[dict], mistakes: bool) -> None:
    hits: dict[bool, list[bool]] = {True: [], False: []}
    for pair in pairs:
        with empty_cache() as cache:  # so that no pair learns from another
            reply = outcome(cache, pair)
        hits[pair["same"]].append(reply.hit)
        if mistakes and reply.hit != pair["same"]:
            print(f"  {reply.reason}: {pair['a']} | {pair['b']}")
    print(f"| {name} | {share(hits[True])} | {share(hits[False])} |", flush=True)


def measure_one_offs(path: Path) -> None:
    """Each problem is answered with its own text, so that a hit shows where it came from."""
    problems = rows(path)
    with empty_cache() as cache:
        replies = [cache.ask(row["text"], lambda text: text) for row in problems]
    intents = {row["text"]: row["intent"] for row in problems}
    wrong = [intents[reply.answer] != row["intent"] for row, reply in zip(problems, replies, strict=True)]
    print(f"| one-offs: {path.stem} | | {share(wrong)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=int, default=2000, help="pairs drawn from a larger file")
    parser.add_argument("--only", default="", help="measure the sets with this in their name")
    parser.add_argument("--mistakes", action="store_true", help="print the pairs that went wrong")
    options = parser.parse_args()

    print("| Set | Rewordings served | Near misses served |\n| --- | ---: | ---: |")
    for name, pairs in sets(options.data, options.sample):
        if options.only in name:
            measure_pairs(name, pairs, options.mistakes)
    for path in sorted((options.data / "one-offs").glob("*.jsonl")):
        if options.only in f"one-offs: {path.stem}":
            measure_one_offs(path)


if __name__ == "__main__":
    main()
