"""Entries for tests that use a store directly."""

import hashlib
import json
from dataclasses import fields

import numpy as np

from askonce._stores.interface import Limits
from askonce._types.records import Embedding, Entry

NOW = 1_800_000_000.0
EMBEDDER = "test/embedder@1"


def digest(text):
    return hashlib.md5(str(text).encode()).hexdigest()


SCOPE = digest("scope")


def unit(*components):
    vector = np.array(components, np.float64)
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def scatter(count, width=16, seed=0):
    return [unit(*row) for row in np.random.default_rng(seed).normal(size=(count, width))]


def entry(name, vector=None, *, embedder=EMBEDDER, **changes):
    """An entry whose id, question, answer and gist all follow from `name`."""
    embedding = None if vector is None else Embedding(embedder, vector, f"gist {name}".encode())
    usual = {"id": digest(name), "scope": SCOPE, "question": str(name), "answer": json.dumps(f"answer to {name}")}
    return Entry(**{**usual, "created": NOW, "expires": None, "embedding": embedding, **changes})


def plain(stored):
    """An entry as a value that compares. Some stores keep vectors at half precision, so see `same`."""
    values = {field.name: getattr(stored, field.name) for field in fields(stored)}
    return {**values, "embedding": stored.embedding and (stored.embedding.embedder, stored.embedding.fingerprint)}


def same(found, expected):
    assert plain(found) == plain(expected)
    if expected.embedding:
        np.testing.assert_allclose(found.embedding.vector, expected.embedding.vector, atol=1e-3)
    return True


def near(store, vector, count=24, *, now=NOW, scope=SCOPE, embedder=EMBEDDER):
    return [neighbour.question for neighbour in store.nearest(scope, embedder, vector, count, now)]


def names(store):
    return {stored.question for stored in store.scan()}


def sweep(store, now=NOW, max_entries=1_000_000, **limits):
    total = 0
    while deleted := store.sweep(now, Limits(max_entries, **limits)):
        total += deleted
    return total
