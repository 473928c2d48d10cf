"""What the stored neighbours say about a question: the best-supported answer, and how strong its case is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askonce._decide.gist import Gist
from askonce._decide.outcome import NEIGHBOURS
from askonce._decide.yardstick import Yardstick
from askonce._stores.records import Neighbour

# Distances are in units of the distance between unrelated texts, which makes them alike for every embedder.
_VOTE_WIDTH = 0.05
_KERNEL_WIDTH = 0.5
_KERNEL_NOISE = 0.12
WIDEST_MARGIN = 0.25
_BEYOND = 0.03  # how much further than the last neighbour a rival that the search did not reach may be
_ALIKE = 0.2
_SOFTNESS = 0.33  # of the step from answers that disagree to answers that agree


class Signals(NamedTuple):
    """The rule's inputs. Each is 0 in a middling case, and higher where a hit is safer."""

    nearness: float
    margin: float  # over the nearest neighbour whose answer disagrees
    vote: float
    support: float
    fit: float  # what a regression over the neighbours predicts for this answer
    lead: float  # the same, against the strongest other answer
    familiarity: float  # falls with each term of the question that no supporter has
    loyalty: float  # falls with each of those that a rival has
    coverage: float  # falls with each term that every supporter has and the answer repeats, but the question lacks


@dataclass(frozen=True, slots=True)
class Evidence:
    supporters: list[int]  # places among the neighbours, nearest first; the first is the candidate
    signals: Signals
    distance: float
    margin: float
    strange: int  # terms of the question that no supporter has
    spacing: float  # how far the other supporters are from the candidate, on average


def weigh(
    terms: set[bytes] | None,
    neighbours: Sequence[Neighbour],
    gists: Sequence[Gist],
    yardstick: Yardstick,
    spread: float,
) -> Evidence:
    """`terms` are the question's, or None if it is in another language than the neighbours."""
    count = len(neighbours)
    distances = [max(1 - neighbour.similarity, 0) / spread for neighbour in neighbours]
    questions = np.array([neighbour.vector for neighbour in neighbours])
    alike = questions @ questions.T
    kernel = np.exp((alike - 1) / (spread * _KERNEL_WIDTH))
    kernel.flat[:: count + 1] += _KERNEL_NOISE
    away = np.array(distances, np.float32)
    # Unlike a vote, these weights discount neighbours that merely repeat each other.
    weights = np.linalg.solve(kernel, np.exp(away / -_KERNEL_WIDTH))
    votes = np.exp((distances[0] - away) / _VOTE_WIDTH)

    agrees = _agreement(yardstick.place(gists), yardstick)
    backs = agrees[(agrees @ weights * (1 + 0.3 * votes)).argmax()] > 0.5
    group = backs.nonzero()[0].tolist()
    crowd = [gists[at] for at in group]
    for at in group[1:]:
        if yardstick.contradicts(crowd[0], gists[at], crowd):
            backs[at] = False
    against = ~backs
    supporters, rivals = backs.nonzero()[0].tolist(), against.nonzero()[0].tolist()

    first = supporters[0]
    unseen = distances[-1] + _BEYOND if 2 * count > NEIGHBOURS else math.inf
    margin = min((distances[rivals[0]] if rivals else unseen) - distances[first], WIDEST_MARGIN)
    ours = b"".join([gists[at].terms for at in supporters])
    strange = [term for term in terms or () if term not in ours]
    theirs = b"".join([gists[at].terms for at in rivals]) if strange else b""
    lacked = {word for word, _ in gists[first].echoes if terms is not None and word not in terms}
    omitted = sum(all(word in gists[at].terms for at in supporters) for word in lacked)
    signals = Signals(
        nearness=-math.log((distances[first] + 0.05) / 0.25),
        margin=10 * margin - 1,
        vote=-math.log(0.01 + float(votes @ against) / float(votes.sum())) / 2 - 1,
        support=math.log(len(supporters) / 4),
        fit=4 * float(weights @ backs) - 3,
        lead=-4 * max(float((agrees @ (weights * against)).max()), 0),
        familiarity=-math.log1p(1 if terms is None else len(strange)),
        loyalty=-math.log1p(sum(term in theirs for term in strange)),
        coverage=-2 * math.log1p(omitted),
    )
    spacing = (1 - float(alike[first] @ backs - 1) / max(len(supporters) - 1, 1)) / spread
    return Evidence(supporters, signals, distances[first], margin, len(strange), spacing)


def _agreement(answers: NDArray[np.float32], yardstick: Yardstick) -> NDArray[np.float32]:
    """How surely each answer agrees with each other, from 0 to 1.

    One wording of an answer is a noisy sample of it, so a row stands for the mean of the answers that are like it.
    """
    pairs = answers @ answers.T
    slack = 1 - yardstick.sure
    alike = 1.000001 + np.tanh((pairs - (1 - _ALIKE * slack)) / (_SOFTNESS * slack))
    alike /= alike.sum(axis=1, keepdims=True)
    scores = alike @ np.minimum(pairs, 1.1) @ alike.T
    agrees: NDArray[np.float32] = 0.5 + 0.5 * np.tanh((scores - yardstick.sure) / (_SOFTNESS * slack))
    agrees.flat[:: len(answers) + 1] = 1
    return agrees
