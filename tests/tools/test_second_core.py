import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._models.verifier import Verifier
from askonce._tools import rehearsal
from askonce._tools.shared_models import AHEAD, SpeculativeVerifier, prefetched

SITE = Path(__file__).parents[2] / "benchmarks/sites/university.jsonl"


def test_working_ahead_changes_no_result(run, write, monkeypatch):
    rows = sorted(map(json.loads, SITE.read_text().splitlines()), key=lambda row: row["intent"])[:60]
    command = "replay", write("log.jsonl", rows), "--no-report", "--json", "--budgets", "0.05"
    embed, threads = OnnxEmbedder.embed, Counter()

    def counting(self, texts):
        threads[threading.current_thread().name.partition("-")[0]] += 1
        return embed(self, texts)

    monkeypatch.setattr(OnnxEmbedder, "embed", counting)
    ahead = run(*command)
    assert ahead["semantic_hits"]
    assert threads["ThreadPoolExecutor"]
    monkeypatch.setattr(rehearsal, "prefetched", lambda items, work, executor: items)
    monkeypatch.setattr(rehearsal, "SpeculativeVerifier", lambda models, executor: Verifier(models))
    monkeypatch.setattr(rehearsal, "without_workers", nullcontext)
    assert run(*command) == ahead


def test_each_direction_gets_its_own_reading():
    one, other, third = "how do i freeze my card?", "how do i freeze my debit card?", "how do i cancel my card?"
    pairs = [(one, other), (other, one), (other, one), (one, third), (other, third), (third, other), (third, one)]
    with ThreadPoolExecutor(1) as executor:
        plain, speculative = Verifier(), SpeculativeVerifier(None, executor)
        plain.load()
        speculative.load()
        assert [speculative.logits(*pair) for pair in pairs] == [plain.logits(*pair) for pair in pairs]


def test_work_that_is_stuck_holds_up_no_row_and_is_not_made_up_for():
    release, begun = threading.Event(), []

    def work(item):
        begun.append(item)
        release.wait()
        raise ValueError(item)

    with ThreadPoolExecutor(1) as executor:
        items = list(prefetched(range(500), work, executor))
        release.set()
    assert items == list(range(500))
    assert len(begun) <= AHEAD + 2
