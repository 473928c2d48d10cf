"""Reads the logs, their labels and the groups of rewordings."""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent.parent
HITS = HERE / "labels" / "hits"
SHARED = ("bank", "shop", "vaccine")
SWAPS = 1_500  # rows of PAWS-Wiki that are trained on
LABELS = {"g": "good", "o": "off", "w": "wrong"}


class Group(NamedTuple):
    question: str
    answer: str | None
    same: list[str]
    different: list[str]


@cache
def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def read_log(path, data):
    """A row that names a public log has only its answer here, and takes its question from there."""
    return [
        read_rows(data / f"{row['log']}.log.jsonl")[row["row"]] | row if "log" in row else row
        for row in read_rows(path)
    ]


def read_logs(data):
    paths = [*(data / "assistant" / f"{name}.log.jsonl" for name in SHARED), *sorted((HERE / "sites").glob("*.jsonl"))]
    return {path.name.partition(".")[0]: read_log(path, data) for path in paths}


def read_label_files(folder):
    """For each log in the folder, its labels."""
    return {path.stem: read_label_file(path) for path in sorted(folder.glob("*.txt"))}


def read_labels(data):
    """Labels of served hits, made beside the log's own answer, overrule the quicker ones made without it."""
    labels = read_label_files(HERE / "labels")
    for case in read_rows(data / "assistant" / "served.jsonl"):
        labels.setdefault(case["log"], {})[case["asked"], case["served"]] = case["label"]
    for name, checked in read_label_files(HITS).items():
        labels.setdefault(name, {}).update(checked)
    return labels


def read_label_file(path):
    """A line such as `12: 40g 97w` says that row 12's answer is good for row 40's question, and wrong for row 97's."""
    labels = {}
    for line in path.read_text().splitlines():
        served, _, cases = line.partition(":")
        for case in cases.split():
            labels.setdefault((int(case[:-1]), int(served)), LABELS[case[-1]])
    return labels


def read_swaps(data):
    """PAWS-Wiki's sentences have the same words in another order, which changes the meaning about half the time."""
    pairs = read_rows(data / "pairs" / "paws-wiki-dev.jsonl")[:SWAPS]
    return [Group(pair["a"], None, [pair["b"]] * pair["same"], [pair["b"]] * (not pair["same"])) for pair in pairs]


def read_groups(paths=None):
    groups = []
    for path in paths or sorted((HERE / "pairs").glob("*.txt")):
        for block in re.split(r"^Q: ", path.read_text(encoding="utf-8"), flags=re.M)[1:]:
            answer = re.search(r"^A: (.*?)\n[=!] ", block, re.M | re.S)
            same, different = (re.findall(rf"^{mark} (.*)", block, re.M) for mark in "=!")
            groups.append(Group(block.partition("\n")[0], answer and answer[1], same, different))
    return groups
