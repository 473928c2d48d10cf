"""Fits a monotone network by projected Adam.

Monotonicity is what makes a few thousand labels carry over to a new site: more agreement can never raise the risk.
Sites have no intercepts of their own. With them, the network never learns what makes one site riskier than another.
"""

import numpy as np

from askonce._decide.network import Network

HIDDEN, SEEDS, EPOCHS, BATCH = 32, 3, 20, 256
RATE, DECAY = 0.01, 2e-4


def fit(sample, directions, targets, weights):
    """`sample(rng)` gives an epoch's inputs, and fixed log odds that the network adds to."""
    inputs, _ = sample(np.random.default_rng(0))
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.05

    def standardised(rng):
        inputs, fixed = sample(rng)
        return (inputs - mean) / spread, fixed

    runs = [_descend(standardised, directions, targets, weights / weights.mean(), seed) for seed in range(SEEDS)]
    hidden, hidden_bias, output, linear, bias = zip(*runs, strict=True)
    # The mean of several networks' log odds is one wider network.
    hidden, linear = np.hstack(hidden) / spread[:, None], np.mean(linear, axis=0) / spread[:, None]
    arrays = (
        np.median(inputs[targets[:, -1] == 0], axis=0),
        hidden,
        np.concatenate(hidden_bias) - mean @ hidden,
        np.vstack(output) / SEEDS,
        linear,
        np.mean(bias, axis=0) - mean @ linear,
    )
    return Network(*(array.astype(np.float32) for array in arrays))


def _descend(sample, directions, targets, weights, seed):
    rng = np.random.default_rng(seed)
    width, outputs, signs = len(directions), targets.shape[1], np.array(directions)[:, None]
    parameters = hidden, hidden_bias, output, linear, bias = (
        rng.normal(0, width**-0.5, (width, HIDDEN)),
        np.zeros(HIDDEN),
        rng.normal(0, 0.05, (HIDDEN, outputs)),
        np.zeros((width, outputs)),
        np.zeros(outputs),
    )
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in parameters]
    step, steps = 0, EPOCHS * -(-len(targets) // BATCH)
    for _ in range(EPOCHS):
        inputs, fixed = sample(rng)
        for batch in np.array_split(rng.permutation(len(targets)), steps // EPOCHS):
            rows = inputs[batch]
            active = np.tanh(rows @ hidden + hidden_bias)
            odds = active @ output + rows @ linear + bias + fixed[batch]
            error = (1 / (1 + np.exp(-odds)) - targets[batch]) * weights[batch, None] / BATCH
            inner = error @ output.T * (1 - active**2)
            gradients = (
                rows.T @ inner + DECAY * hidden,
                inner.sum(axis=0),
                active.T @ error + DECAY * output,
                rows.T @ error + DECAY * linear,
                error.sum(axis=0),
            )
            step += 1
            for parameter, gradient, (first, second) in zip(parameters, gradients, moments, strict=True):
                first += 0.1 * (gradient - first)
                second += 0.01 * (gradient**2 - second)
                parameter -= RATE * (1 - step / steps) * first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)
            hidden[hidden * signs < 0] = linear[linear * signs < 0] = output[output < 0] = 0
    return parameters
