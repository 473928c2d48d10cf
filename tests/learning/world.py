"""Made-up traffic whose right answers are known, and an embedder that needs no model."""

import random
import re
import zlib
from collections import Counter
from functools import cache

import numpy as np

import askonce


class BagEmbedder:
    """A text is the sum of its words. `common` adds what all texts share, which crowds similarities towards 1."""

    multilingual = False
    local = True

    def __init__(self, common=0.0):
        self.name, self.common = f"bag-{common}", common

    def load(self):
        pass

    def reads(self, text):
        return True

    def embed(self, texts):
        rows = np.array([sum(map(_word, re.findall(r"\w+", text.lower()))) for text in texts])
        rows = _unit(_unit(rows) + self.common * _unit(_word("")))
        return rows.astype(np.float32)


@cache
def _word(word):
    return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(128)


def _unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


class World:
    """Topics with their own words. In a `fickle` share of requests, the answer has nothing to do with the wording."""

    def __init__(self, topics=8, fickle=0.0, seed=0):
        self.rng, self.fickle = random.Random(seed), fickle
        self.asking = [self.words(10) for _ in range(topics)]
        self.saying = [self.words(16) for _ in range(topics)]

    def words(self, count):
        return ["".join(self.rng.choices("bdfgklmprstvz", k=7)) for _ in range(count)]

    def question(self, topic):
        return " ".join(self.rng.sample(self.asking[topic], 6))

    def answer(self, topic):
        said = self.rng.sample(self.saying[topic], 13)
        return askonce.Answer([topic, self.saying[topic][0]], text=" ".join(said) + ".")

    def play(self, cache, requests, topics=None, answer=None, **options):
        """Counts hits, wrong hits, and each reason."""
        seen = Counter()
        with cache._engine.stepwise():
            for _ in range(requests):
                topic = self.rng.choice(topics or range(len(self.asking)))
                question = self.question(topic)
                if self.rng.random() < self.fickle:
                    topic = self.rng.randrange(len(self.asking))
                reply = cache.ask(question, lambda _, topic=topic: (answer or self.answer)(topic), **options)
                cache._engine.catch_up()
                seen.update({reply.reason: 1, "wrong": reply.hit and reply.answer != [topic, self.saying[topic][0]]})
            cache._engine.flush()
        return seen

    def share_served(self, cache, topics=None, **options):
        asked = [self.question(self.rng.choice(topics or range(len(self.asking)))) for _ in range(40)]
        return sum(cache.explain(question, **options).hit for question in asked) / len(asked)
