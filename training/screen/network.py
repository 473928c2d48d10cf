"""Fits a classifier by Adam, with a logistic loss on each label that an example is known to have or lack."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from askonce._screen.classifier import EDGE, UNKNOWN, Classifier, Vocabulary, pool

LEARNED_WORDS, LEARNED_WIDTH, HIDDEN = 1500, 16, 64
BATCH, RATE, DECAY = 64, 3e-3, 0.05
ADVERSARIAL = 0.6
WORD_DROPOUT, INPUT_DROPOUT, POOL_DROPOUT, SMOOTHING = 0.05, 0.15, 0.25, 0.005


@dataclass(frozen=True, slots=True)
class Example:
    tokens: list[str]
    labels: tuple[float, ...]  # NaN where it is not known
    weight: float = 1  # how often it is drawn, compared with others


def fit(vocabulary: Vocabulary, examples: Sequence[Example], *, filters: int, steps: int) -> Classifier:
    random = np.random.default_rng(0)
    labels = np.array([example.labels for example in examples], np.float32)
    encoded = [vocabulary.encode(example.tokens) for example in examples]
    chances = np.array([example.weight for example in examples], float)
    model = Classifier(vocabulary, _initial(random, vocabulary.vectors.shape[1], filters, labels.shape[1]))
    moments = {name: (np.zeros_like(layer), np.zeros_like(layer)) for name, layer in model.weights.items()}
    for step, batch in enumerate(random.choice(len(examples), (steps, BATCH), p=chances / chances.sum()), 1):
        rate = RATE * min(step / 100, 1 - step / steps)
        for name, gradient in _gradients(model, [encoded[at] for at in batch], labels[batch], random).items():
            layer, (mean, square) = model.weights[name], moments[name]
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-7) + DECAY * layer)
    return model


def _initial(random: np.random.Generator, width: int, filters: int, labels: int) -> dict[str, np.ndarray]:
    def layer(inputs: int, outputs: int) -> np.ndarray:
        return random.standard_normal((inputs, outputs), np.float32) * inputs**-0.5

    return {
        "learned": random.standard_normal((LEARNED_WORDS, LEARNED_WIDTH), np.float32) * 0.1,
        "filters": layer(3 * (width + LEARNED_WIDTH), filters),
        "hidden": layer(2 * filters, HIDDEN),
        "hidden_bias": np.zeros(HIDDEN, np.float32),
        "output": layer(HIDDEN, labels),
        "output_bias": np.zeros(labels, np.float32),
    }


def _gradients(
    model: Classifier, texts: list[list[int]], labels: np.ndarray, random: np.random.Generator
) -> dict[str, np.ndarray]:
    def dropout(shape: tuple[int, ...], share: float) -> np.ndarray:
        return (random.random(shape, np.float32) > share) * np.float32(1 / (1 - share))

    weights, lengths = model.weights, np.array([len(text) for text in texts])
    rows = np.fromiter(chain.from_iterable(texts), np.intp)
    rows[(random.random(len(rows)) < WORD_DROPOUT) & (rows != EDGE)] = UNKNOWN
    windows = model.windows(rows)
    windows *= dropout(windows.shape, INPUT_DROPOUT)
    kept = dropout((len(texts), len(weights["hidden"])), POOL_DROPOUT)
    # Adversarial training (Miyato et al., 2017): learn from each text as moved in its worst direction.
    slope = _backward(model, windows, lengths, labels, kept)[0] @ weights["filters"].T
    norms = np.sqrt(np.add.reduceat((slope * slope).sum(1), lengths.cumsum() - lengths)) + 1e-20
    windows += slope * (ADVERSARIAL / norms).repeat(lengths)[:, None]
    d_filters, gradients = _backward(model, windows, lengths, labels, kept)
    before, at, after = weights["filters"].reshape(3, -1, d_filters.shape[1])[:, -LEARNED_WIDTH:]
    d_words = d_filters @ at.T
    d_words[:-1] += d_filters[1:] @ before.T
    d_words[1:] += d_filters[:-1] @ after.T
    d_learned = np.zeros_like(weights["learned"])
    np.add.at(d_learned, rows.clip(max=LEARNED_WORDS - 1), d_words)
    return gradients | {"learned": d_learned, "filters": windows.T @ d_filters}


def _backward(
    model: Classifier, windows: np.ndarray, lengths: np.ndarray, labels: np.ndarray, kept: np.ndarray
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The loss's gradient at the filters' outputs, and for the layers above them."""
    weights = model.weights
    filters = np.maximum(windows @ weights["filters"], 0)  # as `convolve`, which is slow for a whole batch
    pooled = pool(filters, lengths)
    hidden = model.hidden(pooled * kept)
    chances = (1 + np.tanh(model.output(hidden) / 2)) / 2

    d_output = np.nan_to_num(chances - labels.clip(SMOOTHING, 1 - SMOOTHING)) / len(labels)
    d_hidden = d_output @ weights["output"].T * (hidden > 0)
    d_max, d_mean = np.split(d_hidden @ weights["hidden"].T * kept, 2, axis=1)
    d_filters = d_max.repeat(lengths, 0) * (filters == pooled[:, : filters.shape[1]].repeat(lengths, 0))
    d_filters += (d_mean / lengths[:, None].astype(np.float32)).repeat(lengths, 0)
    d_filters *= filters > 0
    return d_filters, {
        "hidden": (pooled * kept).T @ d_hidden,
        "hidden_bias": d_hidden.sum(0),
        "output": hidden.T @ d_output,
        "output_bias": d_output.sum(0),
    }
