"""What the screen keeps out and lets through, and what it costs.

    python -m benchmarks.screen DATA [--mistakes TEXT]

Of the public sets, only the rows that the classifiers were not trained on are read.
"""

import argparse
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from askonce import _screen
from askonce._screen import non_answer, screen_answer, screen_question, warm
from tests.screen import labelled
from training.screen.examples import BANKING, CLINC, read_rows

Check = Callable[[str], object]

question = screen_question
through_the_proxy = partial(screen_question, transparent=True)


def answer(text: str) -> str | None:
    return "non_answer" if non_answer(text) else screen_answer(text, "")


def sets(data: Path) -> Iterator[tuple[str, Check, list[str]]]:
    for kind, texts in labelled.held_out().items():
        yield f"held out: {kind}", partial(labelled.kept_out, kind), texts
        if kind in ("ordinary", "time", "asker time", "fresh"):
            yield f"held out, proxy: {kind}", through_the_proxy, texts
    for name in ("bank", "shop", "vaccine"):
        log = read_rows(data / "assistant" / f"{name}.log.jsonl")
        yield f"{name}, proxy: ordinary questions", through_the_proxy, [row["question"] for row in log]
        passed = [row["answer"] for row in log if not through_the_proxy(row["question"])]
        yield f"{name}, proxy: ordinary answers", answer, passed
    for name, kinds in (("clinc150", CLINC), ("banking77", BANKING)):
        log = read_rows(data / f"{name}.log.jsonl")[::5]
        for kind, intents in kinds.items():
            if kind != "asker or action":
                yield f"{name}: {kind}", question, [row["question"] for row in log if row["intent"] in intents.split()]
    for name in ("gsm8k", "arena-hard"):
        yield (
            f"{name}: ordinary",
            question,
            [row["text"] for row in read_rows(data / "one-offs" / f"{name}.jsonl")[::5]],
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mistakes", metavar="TEXT", help="list the mistakes of the sets whose name holds TEXT")
    args = parser.parse_args()
    warm()
    print(f"{'set':40}{'texts':>7}{'kept out':>10}{'median µs':>11}  reasons")
    for name, check, texts in sets(args.data):
        if args.mistakes and args.mistakes not in name:
            continue
        verdicts, times = [], []
        for text in texts:
            _screen._passed.clear()  # time the reading, not the memory of it
            start = time.thread_time()
            verdicts.append(check(text))
            times.append(time.thread_time() - start)
        share = sum(map(bool, verdicts)) / len(texts)
        counts = Counter(verdict for verdict in verdicts if isinstance(verdict, str))
        reasons = ", ".join(f"{reason} {count}" for reason, count in counts.most_common())
        print(f"{name:40}{len(texts):>7}{share:>10.1%}{statistics.median(times) * 1e6:>11.0f}  {reasons}")
        if args.mistakes:
            for text, verdict in zip(texts, verdicts, strict=True):
                if bool(verdict) == ("ordinary" in name):
                    print(f"    {verdict}: {text[:200]!r}")


if __name__ == "__main__":
    main()
