"""What a lookup costs, as multiples of one bare call to the default embedder's model. Run it on a quiet machine.

python -m benchmarks.latency DATA [--gptcache PYTHON]
"""

import argparse
import atexit
import json
import shutil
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
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._models.runtime import ModelSession, open_tokenizer

MISSED = "A fresh answer."


def bare_embedder():
    """Tokenises beforehand, and returns a function that times the model alone."""
    tokens, session = hub.load(
        hub.EMBEDDER, None, lambda words, weights: (open_tokenizer(words), ModelSession(weights))
    )

    def seconds(question):
        ids = np.array([tokens(question)], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return timed(session.run, inputs)[0]

    return seconds


def timed(function, *arguments, **keywords):
    started = time.perf_counter()
    result = function(*arguments, **keywords)
    return time.perf_counter() - started, result


def gptcache(python, folder, rows):
    """GPTCache over the same embedder and entries, from its own environment but in this process."""
    code = "import sysconfig; print(sysconfig.get_path('purelib'))"
    sys.path.append(subprocess.check_output([python, "-c", code], text=True).strip())
    from benchmarks import gptcache_peer

    embedder = OnnxEmbedder()
    embedder.load()
    peer = gptcache_peer.open_cache(folder, lambda text: embedder.embed([text])[0], 384, 0.85)
    peer.import_data([row["question"] for row in rows], [row["answer"] for row in rows])
    return lambda question: gptcache_peer.ask(peer, question, lambda _: MISSED)


def lookups(warm, measured, folder, peer_python):
    """Pairs of our time and a bare embed's, by outcome. What the screen turns away is not timed."""
    bare, times, served = bare_embedder(), defaultdict(list), []
    with askonce.Cache(Path(folder) / "cache.db", deadline=30) as cache:
        stored = [row for row in warm if cache.ask(row["question"], lambda _, row=row: row["answer"]).stored]
        print(f"{cache.stats().entries:,} entries")
        # New questions and then repeats, so that each lookup that embeds follows one bare embed, as GPTCache's do.
        for question in (row["question"] for row in (*measured, *stored[: len(measured)])):
            seconds, reply = timed(cache.lookup, question)
            if reply.reason not in ("screen", "audit"):
                kind = "miss" if not reply.hit else "verified" if reply.detail == "verified" else reply.reason
                times[kind].append((seconds, bare(question)))
            if reply.reason == "semantic":
                served.append(question)
    # In a pass of its own, so that neither cache clears the processor's caches for the other.
    peer = peer_python and gptcache(peer_python, folder, stored)
    for question in served if peer else ():
        seconds, answer = timed(peer, question)
        if answer != MISSED:
            times["GPTCache"].append((seconds, bare(question)))
    return times


def start_up(*arguments):
    return timed(subprocess.run, [sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--warm", type=int, default=1_600, help="rows that fill the cache")
    parser.add_argument("--measured", type=int, default=800)
    parser.add_argument("--gptcache", metavar="PYTHON", help="of an environment with gptcache and sqlalchemy")
    options = parser.parse_args()
    rows = [json.loads(line) for line in (options.data / "assistant" / "bank.log.jsonl").open(encoding="utf-8")]
    warm, measured = rows[: options.warm], rows[options.warm :][: options.measured]

    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)  # after GPTCache's own exit handler has written there
    times = lookups(warm, measured, folder, options.gptcache)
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
