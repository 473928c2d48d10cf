"""`askonce reembed`."""

import itertools
import json
import shutil
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import askonce
from tests.support.fakes import ScriptedEmbedder

GOODS = ("tables", "chairs", "lamps", "rugs", "desks", "beds", "sofas", "mirrors")
TOPICS = [f"{aspect} of {goods}" for aspect in ("price", "weight", "size", "colour", "origin") for goods in GOODS]


def open_cache(embedder, **settings):
    plain = {"threshold": 0.9, "guard": False, "verifier": False, "screen": False, "deadline": 30}
    return askonce.Cache("live.db", embedder=embedder, **plain | settings)


def answer(question):
    return f"Open the catalogue, and look under {question}."


def reworded(name):
    embedder = ScriptedEmbedder(name)
    for topic in TOPICS:
        embedder.relate(topic, f"reworded {topic}", 0.95)
    return embedder


def served(cache, prefix=""):
    return sum(cache.lookup(prefix + topic).answer == answer(topic) for topic in TOPICS)


@pytest.fixture
def new(monkeypatch):
    """The embedder that the command is given, beside a cache that another has filled."""
    with open_cache(ScriptedEmbedder("old")) as cache:
        for topic in TOPICS:
            cache.ask(topic, answer)
    embedder, sleep = reworded("new"), time.sleep
    monkeypatch.setitem(sys.modules, "our_models", SimpleNamespace(new=embedder))
    monkeypatch.setenv("ASKONCE_EMBEDDER", "python:our_models:new")
    monkeypatch.setattr(time, "sleep", lambda seconds: sleep(min(seconds, 0.001)))  # the pauses add up to minutes
    return embedder


def before_embedding(embedder, action):
    """Calls `action` with each text, before it is embedded."""
    embed = embedder.embed
    embedder.embed = lambda texts: ([action(text) for text in texts], embed(texts))[1]


def test_a_live_cache_serves_exact_hits_throughout_and_rewordings_afterwards(run, new):
    with open_cache(reworded("new")) as cache:
        assert (served(cache, "reworded "), cache.health().status) == (0, "degraded")
        meanwhile = []
        before_embedding(new, lambda text: text in TOPICS[::8] and meanwhile.append(served(cache)))
        assert run("reembed", "--json")["moved"] == 40
        assert set(meanwhile) == {40}
        assert served(cache, "reworded ") == 40
    with open_cache(reworded("new")) as cache:
        assert cache.health().status == "ok"


def test_the_default_embedder_takes_over_entries_that_had_no_vectors(run):
    with open_cache(None, max_wrong=0) as cache:
        cache.ask("How do I reset my password?", answer)
        cache.ask("ฉันจะรีเซ็ตรหัสผ่านได้อย่างไร", answer)
    assert "1 entries moved 1 serve exact hits only" in run("reembed")
    with open_cache(None) as cache:
        assert cache.lookup("How can I reset my password?").reason == "semantic"


@pytest.mark.parametrize("stop", [KeyboardInterrupt, RuntimeError("key sk-secret was refused")])
def test_an_interrupted_run_is_resumed(run, new, stop):
    seen = set()

    def stop_half_way(text):
        seen.update({text} & set(TOPICS))
        if 20 < len(seen) < 99:
            raise stop

    before_embedding(new, stop_half_way)
    assert "sk-secret" not in run("reembed", status=1)
    seen.update(range(99))
    result = run("reembed", "--json")
    assert (result["already"], result["moved"]) == (20, 20)


def test_a_throttled_embedder_is_waited_for_and_costs_nothing(run, new):
    calls = itertools.count()
    shutil.copy("live.db", "unhindered.db")
    run("reembed", "--store", "unhindered.db")

    def throttle():
        if next(calls) in (9, 10, 11, 40, 41, 60):
            raise askonce.ModelError("429")

    new.before, new.local = throttle, False
    assert run("reembed", "--json")["moved"] == 40
    for name in ("live", "unhindered"):
        run("export", f"{name}.jsonl", "--store", f"{name}.db")
    throttled, unhindered = (
        [line for line in Path(f"{name}.jsonl").read_text().splitlines() if "question" in json.loads(line)]
        for name in ("live", "unhindered")
    )
    assert len(throttled) == 40
    assert throttled == unhindered  # with their vectors and fingerprints


def test_one_refused_entry_holds_up_no_other_and_fails_the_command(run, new):
    before_embedding(new, lambda text: 1 / (text != TOPICS[3]))
    result = run("reembed", "--json", status=1)
    assert (result["moved"], result["failed"]) == (39, 1)


def test_what_is_invalidated_meanwhile_stays_gone_and_what_is_stored_is_moved(run, new):
    with open_cache(ScriptedEmbedder("old")) as cache:
        last = max(TOPICS, key=lambda topic: cache.lookup(topic).id)

        def interfere(text):
            if text == last:
                cache.invalidate(id=cache.lookup(last).id)
                cache.ask("a late question", answer)

        before_embedding(new, interfere)
        assert "still stores with another embedder" in run("reembed")
    with open_cache(reworded("new").relate("a late question", "a tardy question", 0.95)) as cache:
        assert (served(cache), served(cache, "reworded ")) == (39, 39)
        assert cache.lookup("a tardy question").hit
