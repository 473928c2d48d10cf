"""The resident memory of `askonce serve`, with the default models and rules, over requests with long answers.

    python -m benchmarks.memory DATA [--requests 3000] [--callers 16] [--multilingual]

Needs Linux. One question in fifty nearly fills the embedder's window.
"""

import argparse
import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.chat_provider import provider
from tests.support.proxy import served_proxy

PARAGRAPHS = 12


def show(moment, pid):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    now, peak = (int(status[name].split()[0]) * 1024 / 1e6 for name in ("VmRSS", "VmHWM"))
    print(f"{moment:>14}: {now:.0f} MB resident, {peak:.0f} MB at the peak", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder with banking77.log.jsonl")
    parser.add_argument("--requests", type=int, default=3000)
    parser.add_argument("--callers", type=int, default=16)
    parser.add_argument("--multilingual", action="store_true", help="ask every fifth question in German")
    options = parser.parse_args()
    rows = [json.loads(line) for line in (options.data / "banking77.log.jsonl").read_text().splitlines()]
    rng, questions, answers, outcomes = random.Random(0), [], {}, Counter()
    for number, row in enumerate(rows[: options.requests]):
        others = rng.sample(rows, 14 if number % 50 == 49 else 0)
        questions.append(" ".join(one["question"] for one in (row, *others)))
        alike = [one["answer"] for one in rows if one["intent"] == row["intent"]]
        answers[questions[-1]] = "\n\n".join(rng.choices(alike, k=PARAGRAPHS))
    if options.multilingual:
        german = [json.loads(line) for line in (options.data / "assistant/bank-de.log.jsonl").read_text().splitlines()]
        for number, row in zip(range(0, len(questions), 5), german, strict=False):
            questions[number], answers[row["question"]] = row["question"], row["answer"]
    with (
        provider(answers) as upstream,
        served_proxy("--openai", upstream.url) as proxy,
        ThreadPoolExecutor(options.callers) as callers,
    ):
        show("started", proxy.process.pid)
        for number, response in enumerate(callers.map(proxy.ask, questions), 1):
            outcomes[response.status, "hit" if response.hit else "miss"] += 1
            if number % 500 == 0:
                show(f"{number} requests", proxy.process.pid)
    print(dict(outcomes), f"with answers of {sum(map(len, answers.values())) // len(answers)} characters")


if __name__ == "__main__":
    main()
