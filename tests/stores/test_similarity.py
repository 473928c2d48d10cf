"""The similarity that a caller sees, on every store."""

import pytest

import askonce
from tests.support.entries import unit
from tests.support.fakes import ScriptedEmbedder

VECTORS = {"east": (1, 0), "due east": (1, 0), "north by east": (0.6, 0.8), "north": (0, 1)}


class Compass(ScriptedEmbedder):
    def vector(self, text):
        return unit(*VECTORS.get(text, (1, 1)))


def test_inverted_store_score(store, monkeypatch):
    monkeypatch.setattr("askonce._engine.engine.make_store", lambda *_: store)
    plain = {"threshold": 0.9, "guard": False, "verifier": False, "screen": False, "deadline": 30}
    with askonce.Cache("memory://", embedder=Compass(), **plain) as cache:
        cache.ask("east", lambda _: "The sun rises there.")
        replies = [cache.lookup(question) for question in ("due east", "north by east", "north")]
    assert [reply.similarity for reply in replies] == pytest.approx([1, 0.6, 0], abs=0.002)
    assert [reply.hit for reply in replies] == [True, False, False]
