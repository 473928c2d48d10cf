"""Other languages than English, with default settings: hits from an empty cache, near misses, and the screen.

    python -m benchmarks.languages DATA [--hits FILE.jsonl] [--only logs|pairs|screen]

The shipped models were trained on the Spanish, French and Chinese logs. They never saw the German or Italian log, nor
anything in `other_languages`. Requests come as through the proxy. `--hits` writes the semantic hits, for labelling.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from askonce._models.multilingual_encoder import MultilingualEncoder
from askonce._request.query import Query
from askonce._screen import non_answer, screen_answer, screen_question
from askonce._settings import Settings
from askonce._tools.rehearsal import Rehearsal
from askonce._types.reply import Answer
from training.risk.data import read_groups, read_rows
from training.risk.multilingual import FOLDER
from training.screen.examples import read_sections

HERE = Path(__file__).parent / "other_languages"
NOW = 1_800_000_000.0


def logs(data):
    paths = {"bank-de": data / "assistant" / "bank-de.log.jsonl", "it": HERE / "it.jsonl"}
    paths |= {path.stem: path for path in sorted((FOLDER / "sites").iterdir())}
    return {name: read_rows(path) for name, path in paths.items()}


def play(rehearsal, name, log):
    """Prints the log's figures, and returns its semantic hits."""
    engine, reasons, hits = rehearsal.engine(lambda: NOW), Counter(), []
    intents = {row["answer"]: row["intent"] for row in log}
    for number, row in enumerate(log):
        reply = engine.begin(Query(row["question"], transparent=True))
        reasons[str(reply.reason)] += 1
        if not reply.hit:
            engine.finish(reply, Answer(row["answer"]))
        elif reply.reason == "semantic":
            reasons["of another intent"] += intents[reply.answer] != row["intent"]
            hits.append({"log": name, "question": row["question"], "reference": row["answer"], "served": reply.answer})
        engine.learning.drain()
        if number % 20 == 0:
            engine.flush()
    share = (reasons["semantic"] + reasons["exact"]) / len(log)
    print(f"{name}: {share:.1%} of {len(log)} hit;", ", ".join(f"{why} {n}" for why, n in reasons.most_common()))
    return hits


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
    for name, log in logs(data).items():
        questions = sum(bool(screen_question(row["question"], transparent=True)) for row in log)
        answers = sum(bool(non_answer(row["answer"]) or screen_answer(row["answer"], "")) for row in log)
        print(f"{name}: {questions / len(log):.1%} of questions and {answers / len(log):.1%} of answers kept out")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--hits", type=Path)
    parser.add_argument("--only", choices=("logs", "pairs", "screen"))
    options, hits = parser.parse_args(), []
    with Rehearsal(Settings()) as rehearsal:
        for name, log in logs(options.data).items() if options.only in (None, "logs") else ():
            hits += play(rehearsal, name, log)
        for path in sorted(HERE.glob("*.txt")) if options.only in (None, "pairs") else ():
            pairs(rehearsal, path)
    if options.only in (None, "screen"):
        screen(options.data)
    if options.hits:
        options.hits.write_text("".join(json.dumps(hit, ensure_ascii=False) + "\n" for hit in hits), encoding="utf-8")


if __name__ == "__main__":
    main()
