"""What a lookup costs, as multiples of one bare call to the default embedder's model. Run it on a quiet machine.

python benchmarks/latency.py DATA [--gptcache PYTHON]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import askonce
from askonce._models import hub
from askonce._models.runtime import open_session, open_tokenizer


def bare_embedder():
    """Tokenises beforehand, and returns a function that times the model alone."""
    tokens, session = hub.load(
        hub.EMBEDDER, None, lambda words, weights: (open_tokenizer(words), open_session(weights))
    )

    def seconds(question):
        ids = np.array([tokens(question)], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return timed(session.run, None, inputs)[0]

    return seconds


def timed(function, *arguments, **keywords):
    started = time.perf_counter()
    result = function(*arguments, **keywords)
    return time.perf_counter() - started, result


def lookups(warm, measured, path):
    """Default settings but for the deadline. The screen turns some questions away, and those are not timed."""
    bare, times = bare_embedder(), defaultdict(list)
    with askonce.Cache(path, deadline=30) as cache:
        stored = [row for row in warm if cache.ask(row["question"], lambda _, row=row: row["answer"]).stored]
        cache.stats()
        for row, repeat in zip(measured, stored, strict=False):
            for question in (row["question"], repeat["question"]):
                seconds, reply = timed(cache.lookup, question)
                if reply.reason not in ("screen", "audit"):
                    times[reply.reason if reply.hit else "miss"].append((seconds, bare(question)))
    return times


def start_up(*arguments):
    return timed(subprocess.run, [sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--warm", type=int, default=11_000, help="rows that fill the cache")
    parser.add_argument("--measured", type=int, default=2_000)
    options = parser.parse_args()
    rows = [json.loads(line) for line in (options.data / "banking77.log.jsonl").open(encoding="utf-8")]
    warm, measured = rows[: options.warm], rows[options.warm :][: options.measured]

    with tempfile.TemporaryDirectory() as folder:
        times = lookups(warm, measured, Path(folder) / "cache.db")
    for kind, pairs in sorted(times.items()):
        ours, bare = np.array(pairs).T
        p50, p99, unit = *np.percentile(ours, [50, 99]), np.median(bare)
        print(
            f"{kind:9} n={len(ours):5}  p50 {p50 * 1e3:6.3f} ms = {p50 / unit:5.2f} x bare embed "
            f"({unit * 1e3:.2f} ms)  p99 {p99 * 1e3:6.2f} ms = {p99 / unit:5.1f} x"
        )

    commands = {"import askonce": ("-c", "import askonce"), "askonce --help": ("-m", "askonce", "--help")}
    for name, arguments in commands.items():
        ours, numpy = zip(*[(start_up(*arguments), start_up("-c", "import numpy")) for _ in range(15)], strict=True)
        print(f"{name}: {statistics.median(ours) / statistics.median(numpy):.2f} x import numpy")


if __name__ == "__main__":
    main()
