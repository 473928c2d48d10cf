"""Turns labelled pairs into examples, by putting each into caches such as it might meet."""

import random
import re
from functools import cache
from typing import NamedTuple

import numpy as np

from askonce._decide.comparison import compare
from askonce._decide.decide import CANDIDATES, FAR, objection
from askonce._decide.entailment import DIRECTIONS, entailment_inputs, read_direction
from askonce._decide.features import Neighbourhood
from askonce._decide.fingerprint import make_fingerprint, read_fingerprint
from askonce._decide.outcome import NEIGHBOURS
from askonce._match.normalize import normalize
from askonce._match.question import capitalised, parse

PAIRS = "pairs"
THRESHOLDS = (0.78, 0.85, 0.92)  # of the stand-in caches, which store what they would not serve
CHANGED = 0.04  # of the pairs also come with a fresh answer that has another figure, or another subject
# A stored answer may say nothing that the encoder can relate to its question.
OPAQUE_ANSWERS = (
    "Stored.",
    "This is answer 3.",
    "Here is what you need to know.",
    "Open Settings and follow the steps.",
)
FRAMES = ("How do I ", "How can I ", "How to ", "What's the way to ", "Is there a way to ", "Tell me how to ")
CHATTER = (
    "um {}",
    "ok so {}",
    "Sorry, silly question, but {}",
    "Just wondering {}",
    "{} Any help appreciated",
    "{} lol",
)


class Example(NamedTuple):
    source: str  # a log's name, or PAIRS
    rows: tuple | None  # of the asked question and the served answer, in that log
    label: str
    features: dict
    entailment: list
    comparison: dict | None  # with the fresh answer, where there is one

    @property
    def site(self):
        return PAIRS if self.comparison is None else self.source


class Examples:
    def __init__(self, encode, verify):
        self.encode, self.verify, self.fingerprint = cache(encode), cache(verify), cache(self._fingerprint)

    def question(self, text):
        return parse(normalize(text), capitalised(text))

    def vector(self, text):
        return self.encode(self.question(text).text)

    def _fingerprint(self, text, answer):
        return read_fingerprint(make_fingerprint(self.question(text), self.vector(text), answer, self.encode, None))

    def example(self, site, label, text, candidate, others, fresh=None, rows=None):
        """None where the model would not be asked: the candidate is far, vetoed or the very same question."""
        question, vector = self.question(text), self.vector(text)
        stored = [each for each in (candidate, *others) if each.question.text != question.text]
        stored = sorted(stored, key=lambda each: -(each.vectors[0] @ vector))[:NEIGHBOURS]
        if candidate not in stored[:CANDIDATES]:
            return None
        around, place = Neighbourhood(question, vector, stored), stored.index(candidate)
        if place >= len(around.stored) or around.near[place] < FAR or objection(around, place):
            return None
        readings = [read_direction(self.verify, question, candidate.question, way) for way in range(DIRECTIONS)]
        entailment = entailment_inputs(readings if all(readings) else [])
        return Example(
            site, rows, label, around.features(place), entailment, fresh and compare(fresh, candidate, around.stored)
        )

    def of_log(self, site, log, labels):
        rng = random.Random(site)
        vectors = np.array([self.vector(row["question"]) for row in log])
        caches = [_misses(vectors, threshold, rng) for threshold in THRESHOLDS]

        def entry(row):
            return self.fingerprint(log[row]["question"], log[row]["answer"])

        for (asked, served), label in sorted(labels.items()):
            text, nearest = log[asked]["question"], np.argsort(-(vectors @ vectors[asked]))[:400].tolist()
            for order in caches:
                age = len(log) * rng.random() * 1.3
                held = [row for row in nearest if order.get(row, np.inf) < age and row not in (asked, served)]
                yield self.example(
                    site, label, text, entry(served), map(entry, held[:NEIGHBOURS]), entry(asked), (asked, served)
                )
            if rng.random() < CHANGED:
                other = self.fingerprint(text, rng.choice(log)["answer"])
                if other.vectors[1] @ entry(served).vectors[1] < FAR:
                    yield self.example(site, "changed", text, entry(served), map(entry, held[:NEIGHBOURS]), other)
            if rng.random() < CHANGED and (figure := re.search(r"\d+(?![\d.)])", log[served]["answer"])):
                other = self.fingerprint(text, log[served]["answer"].replace(figure[0], str(int(figure[0]) + 4)))
                yield self.example(site, "changed", text, entry(served), map(entry, held[:NEIGHBOURS]), other)
            if label == "wrong":  # so the questions differ, whatever the answer says
                opaque = self.fingerprint(log[served]["question"], rng.choice(OPAQUE_ANSWERS))
                yield self.example(site, label, text, opaque, ())

    def of_groups(self, groups):
        rng = random.Random(0)
        answered = [group for group in groups if group.answer]
        vectors = np.array([self.vector(group.question) for group in answered])
        for group in groups:
            wordings = [group.question, *group.same]
            retyped = [_retyped(group.question, rng)]
            for text in (*wordings, *retyped, *group.different):
                label = "wrong" if text in group.different else "good"
                others = [wording for wording in wordings if wording != text]
                if not others:
                    continue
                opaque = rng.choice(OPAQUE_ANSWERS)
                near = np.argsort(-(vectors @ self.vector(text)))[: rng.choice((1, 4, NEIGHBOURS))]
                far = [self.fingerprint(*answered[at][:2]) for at in near if answered[at] is not group]
                yield self.example(PAIRS, label, text, self.fingerprint(others[0], opaque), rng.choice(((), far)))
                if label == "wrong":
                    yield self.example(PAIRS, label, others[0], self.fingerprint(text, opaque), ())
                if group.answer:
                    yield self.example(PAIRS, label, text, self.fingerprint(others[0], group.answer), far)
                    # An FAQ: several wordings with one answer.
                    faq = [
                        self.fingerprint(each, group.answer) for each in rng.sample(others, rng.randint(1, len(others)))
                    ]
                    faq.sort(key=lambda each: -(each.vectors[0] @ self.vector(text)))
                    yield self.example(PAIRS, label, text, faq[0], faq[1:] + far)


def _misses(vectors, threshold, rng):
    """The rows that a plain threshold would store, each with the time of its arrival."""
    stored = {}
    for time, row in enumerate(rng.sample(range(len(vectors)), len(vectors))):
        if not stored or (vectors[list(stored)] @ vectors[row]).max() < threshold:
            stored[row] = time
    return stored


def _retyped(text, rng):
    """The same question in another frame, with chatter, or with a typo."""
    if (frame := next((each for each in FRAMES if text.startswith(each)), None)) and rng.random() < 0.6:
        return rng.choice(FRAMES) + text.removeprefix(frame)
    words = text.split()
    long = [at for at, word in enumerate(words) if len(word) > 5 and word.isalpha()]
    if not long or rng.random() < 0.5:
        return rng.choice(CHATTER).format(text[0].lower() + text[1:])
    at = rng.choice(long)
    word, slip = words[at], rng.randrange(1, len(words[at]) - 2)
    words[at] = word[:slip] + rng.choice((word[slip + 1] + word[slip], word[slip + 1])) + word[slip + 2 :]
    return " ".join(words)
