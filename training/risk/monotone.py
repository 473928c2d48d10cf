"""Fits a monotone network by projected Adam, with a random intercept for each site.

Monotonicity is what makes a few thousand labels carry over to a new site: more agreement can never raise the risk.
The intercepts take up how hard each training site is, and a cache learns its own from traffic.
"""

import numpy as np

from askonce._decide.network import Network

HIDDEN, SEEDS, EPOCHS, BATCH = 16, 3, 8, 256
RATE, DECAY = 0.01, 4e-4
SITE_SCALE, SITE_DECAY = 3, 0.02


def fit(sample, directions, targets, weights, sites):
    """`sample(rng)` gives an epoch's inputs and fixed log odds. `sites` are numbers from 1, or 0 for no intercept."""
    inputs, _ = sample(np.random.default_rng(0))
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.05

    def standardised(rng):
        inputs, fixed = sample(rng)
        return (inputs - mean) / spread, fixed

    runs = [_descend(standardised, directions, targets, weights / weights.mean(), sites, seed) for seed in range(SEEDS)]
    hidden, hidden_bias, output, linear, bias, intercepts = zip(*runs, strict=True)
    # A new site starts from the intercept of the typical safe example, since those are the ones that get served.
    intercepts = SITE_SCALE * np.mean(intercepts, axis=0)
    safe = sites[(sites > 0) & (targets[:, -1] == 0)]
    start = intercepts[safe].mean(axis=0) if len(safe) else 0
    # The mean of several networks' log odds is one wider network.
    hidden, linear = np.hstack(hidden) / spread[:, None], np.mean(linear, axis=0) / spread[:, None]
    arrays = (
        np.median(inputs[targets[:, -1] == 0], axis=0),
        hidden,
        np.concatenate(hidden_bias) - mean @ hidden,
        np.vstack(output) / SEEDS,
        linear,
        np.mean(bias, axis=0) - mean @ linear + start,
    )
    return Network(*(array.astype(np.float32) for array in arrays)), intercepts - start


def _descend(sample, directions, targets, weights, sites, seed):
    rng = np.random.default_rng(seed)
    width, outputs, signs = len(directions), targets.shape[1], np.array(directions)[:, None]
    parameters = hidden, hidden_bias, output, linear, bias, intercepts = (
        rng.normal(0, width**-0.5, (width, HIDDEN)),
        np.zeros(HIDDEN),
        rng.normal(0, 0.05, (HIDDEN, outputs)),
        np.zeros((width, outputs)),
        np.zeros(outputs),
        np.zeros((sites.max() + 1, outputs)),
    )
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in parameters]
    step, steps = 0, EPOCHS * -(-len(targets) // BATCH)
    for _ in range(EPOCHS):
        inputs, fixed = sample(rng)
        for batch in np.array_split(rng.permutation(len(targets)), steps // EPOCHS):
            rows = inputs[batch]
            active = np.tanh(rows @ hidden + hidden_bias)
            odds = active @ output + rows @ linear + bias + SITE_SCALE * intercepts[sites[batch]] + fixed[batch]
            error = (1 / (1 + np.exp(-odds)) - targets[batch]) * weights[batch, None] / BATCH
            inner = error @ output.T * (1 - active**2)
            by_site = SITE_DECAY * intercepts
            np.add.at(by_site, sites[batch], SITE_SCALE * error)
            by_site[0] = 0
            gradients = (
                rows.T @ inner + DECAY * hidden,
                inner.sum(axis=0),
                active.T @ error + DECAY * output,
                rows.T @ error + DECAY * linear,
                error.sum(axis=0),
                by_site,
            )
            step += 1
            for parameter, gradient, (first, second) in zip(parameters, gradients, moments, strict=True):
                first += 0.1 * (gradient - first)
                second += 0.01 * (gradient**2 - second)
                parameter -= RATE * (1 - step / steps) * first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)
            hidden[hidden * signs < 0] = linear[linear * signs < 0] = output[output < 0] = 0
    return parameters
