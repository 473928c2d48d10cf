"""Near misses and the screen in other languages than English. `benchmarks.traffic` has the hit rates.

    python -m benchmarks.languages DATA

Nothing in `other_languages` was trained on. Requests come as through the proxy.
"""

import argparse
from collections import Counter
from pathlib import Path

from askonce._models.multilingual_encoder import MultilingualEncoder
from askonce._request.query import Query
from askonce._screen import non_answer, screen_answer, screen_question
from askonce._settings import Settings
from askonce._tools.rehearsal import Rehearsal
from askonce._types.reply import Answer
from benchmarks.traffic import NOT_ENGLISH, read_logs
from training.risk.data import read_groups
from training.screen.examples import read_sections

HERE = Path(__file__).parent / "other_languages"
NOW = 1_800_000_000.0


def pairs(rehearsal, path):
    """Each group's question is alone in its cache, which is when the risk model has least to go by."""
    served, asked = Counter(), Counter()
    for group in read_groups([path]):
        engine = rehearsal.engine(lambda: NOW)
        engine.finish(engine.begin(Query(group.question, transparent=True)), Answer(group.answer))
        for text in (*group.same, *group.different):
            same, hit = text in group.same, engine.explain(Query(text, transparent=True)).hit
            asked[same] += 1
            served[same] += hit
            if hit and not same:
                print(f"  {text} / {group.question}")
    print(f"{path.stem}: {served[False]} of {asked[False]} near misses hit, {served[True]} of {asked[True]} rewordings")


def screen(data):
    MultilingualEncoder().load()
    for kind, texts in read_sections(HERE / "screen.md").items():
        check = {"state": lambda text: screen_answer(text, ""), "non-answer": non_answer}.get(kind, screen_question)
        print(f"{kind}: {sum(map(bool, map(check, texts)))} of {len(texts)} kept out")
    logs = read_logs(data)
    for name in NOT_ENGLISH:
        log = logs[name]
        questions = sum(bool(screen_question(row["question"], transparent=True)) for row in log)
        answers = sum(bool(non_answer(row["answer"]) or screen_answer(row["answer"], "")) for row in log)
        print(f"{name}: {questions / len(log):.1%} of questions and {answers / len(log):.1%} of answers kept out")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()
    with Rehearsal(Settings()) as rehearsal:
        for path in sorted(HERE.glob("*.txt")):
            pairs(rehearsal, path)
    screen(options.data)


if __name__ == "__main__":
    main()
