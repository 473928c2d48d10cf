"""Stand-ins that make a test's world exact: a clock, a model that counts its calls, and a scripted embedder."""

import zlib

import numpy as np

from askonce._engine.ticket import attempt_of


class Clock:
    def __init__(self, now=1_800_000_000.0):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += seconds


class Model:
    """A `generate` whose every answer is different, so that a test can tell whose answer it got."""

    def __init__(self):
        self.calls = []

    def __call__(self, question):
        self.calls.append(question)
        return f"This is answer {len(self.calls)}."


class ScriptedEmbedder:
    """Texts are unrelated, except where `relate` gives two of them a similarity."""

    multilingual = False
    local = True

    def __init__(self, name="scripted", width=256):
        self.name, self.width = name, width
        self.calls = []
        self.before = lambda: None  # runs in every call: make it raise, sleep or block
        self._vectors = {}

    def relate(self, text, other, similarity):
        base, noise = self.vector(text), self.vector("beside " + other)
        noise = noise - (noise @ base) * base
        vector = similarity * base + np.sqrt(1 - similarity**2) * noise / np.linalg.norm(noise)
        self._vectors[_key(other)] = vector.astype(np.float32)
        return self

    def vector(self, text):
        if _key(text) in self._vectors:
            return self._vectors[_key(text)]
        vector = np.random.default_rng(zlib.crc32(_key(text).encode())).standard_normal(self.width)
        return (vector / np.linalg.norm(vector)).astype(np.float32)

    def load(self):
        self.before()

    def reads(self, text):
        return len(text) <= 1000

    def embed(self, texts):
        self.before()
        self.calls.extend(texts)
        return np.array([self.vector(text) for text in texts])


def _key(text):
    return text.lower().strip(" ?.!")


def never_audit(cache):
    """For a cache that many tests share: after its first 20 hits, some would go to the model as audits."""
    cache._engine.models.learner.audits = lambda decision: False
    return cache


def backdate(reply, seconds):
    """Make the request seem to have begun earlier, in place of waiting."""
    attempt = attempt_of(reply)
    object.__setattr__(attempt, "started", attempt.started - seconds)
