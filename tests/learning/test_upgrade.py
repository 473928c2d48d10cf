"""What the first release learned is carried over, and its entries come to serve rewordings again."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import askonce
from tests.learning.site import FACTS, FRAMES, TOPICS
from tests.support.waiting import until

WRITE = """
import json, sys
import askonce

store, questions, answers = json.loads(sys.argv[1])
with askonce.Cache(store, verifier=False, screen=False, deadline=30) as cache:
    for question, answer in zip(questions, answers):
        cache.ask(question, lambda _: answer)
    wrong = cache.stats().wrong
print(json.dumps([wrong.audits, wrong.wrong]))
"""


def test_audits_and_entries_are_carried_over(tmp_path):
    archive = subprocess.run(["git", "archive", "061c214", "src"], cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip("needs a clone with its history")
    subprocess.run(["tar", "-x", "-C", tmp_path], input=archive.stdout, check=True)
    asked = [(frame.format(topic), " ".join(FACTS[topic])) for frame in FRAMES for topic in TOPICS] * 2
    command = [sys.executable, "-c", WRITE, json.dumps([str(tmp_path / "c.db"), *zip(*asked, strict=True)])]
    audits, wrong = json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(tmp_path / "src")}))
    assert audits > 0

    for _ in range(2):  # it is carried over once
        with askonce.Cache(tmp_path / "c.db", screen=False, deadline=30) as cache:
            rate = cache.stats().wrong
            assert (rate.audits, rate.wrong) == (audits, wrong)
            assert cache.explain(asked[0][0]).reason == "exact"
            until(lambda cache=cache: cache.lookup("Tell me how to close my account").hit)
