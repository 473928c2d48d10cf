"""Rebuilds the screen's classifiers for other languages, in about five minutes.

python -m training.screen.multilingual DATA
"""

import argparse
import random
from math import nan
from pathlib import Path

import numpy as np

from askonce._match.normalize import normalize
from askonce._models.multilingual_encoder import MultilingualEncoder
from askonce._screen.multilingual import WEIGHTS, opening, sentences
from training.screen.examples import HERE, LABELS, _questions, read_rows, read_sections, site_rows

HIDDEN, STEPS, BATCH, RATE, DECAY = 128, 3000, 128, 2e-3, 0.1
SCALE, NOISE = 384**0.5, 0.45  # the noise stands for the distance between a sentence and its translation
SAMPLED = 8000  # of the lightly weighted English questions
TRANSLATED = 4  # the weight of an example in another language


def logs():
    return [row for path in sorted((HERE.parent / "languages" / "sites").iterdir()) for row in read_rows(path)]


def questions(data):
    english = [each for each in _questions(data) if len(each[0]) < 250]
    light = [each for each in english if each[2] < 1]
    share = len(light) / SAMPLED
    yield from (each for each in english if each[2] >= 1)
    yield from ((text, labels, weight * share) for text, labels, weight in random.Random(0).sample(light, SAMPLED))
    for kind, texts in read_sections(HERE / "other_languages.txt").items():
        yield from ((text, LABELS[kind], TRANSLATED) for text in texts if kind in LABELS)
    yield from ((row["question"], (nan, nan, 0, 0), 1) for row in logs())
    for path in sorted((HERE.parent / "languages" / "pairs").iterdir()):
        lines = (line for line in path.read_text(encoding="utf-8").splitlines() if line.startswith(("Q", "=")))
        yield from ((line.partition(" ")[2], LABELS["ordinary"], 1) for line in lines)


def answers(label, split):
    """Texts of that kind, and of the kinds that are plainly not it."""
    for name, weight in (("answers.txt", 1), ("other_languages.txt", TRANSLATED)):
        written = read_sections(HERE / name)
        for kind in ("state", "non-answer", "ordinary answer"):
            texts = (part for text in written[kind] for part in split(text))
            yield from ((text, (kind == label,), weight * (1 + (kind == label))) for text in texts)
    yield from ((part, (0,), 0.5) for row in site_rows()[::4] for part in split(row["answer"]))
    yield from ((part, (0,), 0.7) for row in logs() if row["intent"] != "one-off" for part in split(row["answer"]))


def fit(examples, encoder):
    """One hidden layer, by Adam, with a logistic loss on each label that is known."""
    texts, labels, weights = zip(*examples, strict=True)
    vectors, labels, rng = SCALE * encoder.embed(texts), np.array(labels, np.float32), np.random.default_rng(0)
    layers = hidden, hidden_bias, output, bias = (
        rng.standard_normal((vectors.shape[1], HIDDEN), np.float32) / SCALE,
        np.zeros(HIDDEN, np.float32),
        np.zeros((HIDDEN, labels.shape[1]), np.float32),
        np.zeros(labels.shape[1], np.float32),
    )
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in layers]
    for step, batch in enumerate(rng.choice(len(texts), (STEPS, BATCH), p=np.array(weights) / sum(weights))):
        inputs = vectors[batch] + NOISE * rng.standard_normal((BATCH, len(hidden)), np.float32)
        active = np.maximum(inputs @ hidden + hidden_bias, 0)
        error = np.nan_to_num((1 + np.tanh((active @ output + bias) / 2)) / 2 - labels[batch].clip(0.003, 0.99))
        inner = error @ output.T * (active > 0)
        gradients = inputs.T @ inner, inner.sum(0), active.T @ error, error.sum(0)
        rate = RATE * min((step + 1) / 100, 1 - step / STEPS)
        for layer, gradient, (mean, square) in zip(layers, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-7) + DECAY * layer)
    return SCALE * hidden, hidden_bias, output, bias


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    encoder = MultilingualEncoder()
    encoder.load()
    sets = {
        "question": [(normalize(text), *rest) for text, *rest in questions(parser.parse_args().data)],
        "state": answers("state", sentences),
        "non_answer": answers("non-answer", lambda text: [opening(text)]),
    }
    arrays = {
        f"{name}.{at}": layer.astype(np.float16)
        for name, examples in sets.items()
        for at, layer in enumerate(fit(examples, encoder))
    }
    np.savez_compressed(str(WEIGHTS), **arrays)


if __name__ == "__main__":
    main()
