"""What the stored neighbours say about a question: the best-supported answer, and how strong its case is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askonce._decide.gist import Gist
from askonce._decide.yardstick import Yardstick
from askonce._stores.records import Neighbour

# Distances are in units of the distance between unrelated texts, which makes them alike for every embedder.
_VOTE_WIDTH = 0.05
_KERNEL_WIDTH = 0.5
_KERNEL_NOISE = 0.12
_WIDEST_MARGIN = 0.25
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
    unity: float  # how well the supporters' answers agree
    familiarity: float  # falls with each term of the question that no supporter has
    loyalty: float  # falls with each of those that a rival has


@dataclass(frozen=True, slots=True)
class Evidence:
    supporters: list[int]  # places among the neighbours, nearest first; the first is the candidate
    signals: Signals
    distance: float
    margin: float
    strange: int  # terms of the question that no supporter has
    spacing: float  # how far a supporter typically is from the others


def weigh(
    terms: set[bytes], neighbours: Sequence[Neighbour], gists: Sequence[Gist], yardstick: Yardstick, spread: float
) -> Evidence:
    count = len(neighbours)
    distances = np.array([max(1 - neighbour.similarity, 0) / spread for neighbour in neighbours], np.float32)
    questions = np.array([neighbour.vector for neighbour in neighbours])
    apart = (1 - questions @ questions.T) / spread
    kernel = np.exp(apart / -_KERNEL_WIDTH)
    kernel.flat[:: count + 1] += _KERNEL_NOISE
    # Unlike a vote, these weights discount neighbours that merely repeat each other.
    weights = np.linalg.solve(kernel, np.exp(distances / -_KERNEL_WIDTH))
    votes = np.exp((distances[0] - distances) / _VOTE_WIDTH)

    scores, agrees = _agreement(yardstick.place(gists), yardstick)
    fits = agrees @ weights
    pick = int(np.argmax(fits * (1 + 0.3 * votes)))
    backs = agrees[pick] > 0.5
    supporters = np.flatnonzero(backs).tolist()
    crowd = [gists[at] for at in supporters]
    for at in supporters[1:]:
        if yardstick.contradicts(crowd[0], gists[at], crowd):
            backs[at] = False
            supporters.remove(at)

    rivals = np.flatnonzero(~backs).tolist()
    distance = float(distances[supporters[0]])
    beyond = distances[-1] + 0.03 if count > 12 else math.inf
    margin = min(float(distances[rivals[0]] if rivals else beyond) - distance, _WIDEST_MARGIN)
    ours, theirs = (b"".join([gists[at].terms for at in side]) for side in (supporters, rivals))
    strange = [term for term in terms if term not in ours]
    fit = float(weights @ backs)
    against = max(float((agrees @ (weights * ~backs)).max()), 0)
    signals = Signals(
        nearness=-math.log((distance + 0.05) / 0.25),
        margin=10 * margin - 1,
        vote=-math.log(1.01 - float(votes @ backs / votes.sum())) / 2 - 1,
        support=math.log(len(supporters) / 4),
        fit=4 * fit - 3,
        lead=-4 * against,
        unity=5 * (min(float(scores[pick] @ (votes * backs) / (votes @ backs)), 1) - 1),
        familiarity=-math.log1p(len(strange)),
        loyalty=-math.log1p(sum(term in theirs for term in strange)),
    )
    spacing = float(np.median(apart[supporters[0], supporters[1:]])) if len(supporters) > 1 else 0.0
    return Evidence(supporters, signals, distance, margin, len(strange), spacing)


def _agreement(answers: NDArray[np.float32], yardstick: Yardstick) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Each answer's score against each other, and how surely they agree.

    One wording of an answer is a noisy sample of it, so a row stands for the mean of the answers that are like it.
    """
    pairs = answers @ answers.T
    slack = 1 - yardstick.sure
    alike = 1.000001 + np.tanh((pairs - (1 - _ALIKE * slack)) / (_SOFTNESS * slack))
    alike /= alike.sum(axis=1, keepdims=True)
    scores = alike @ np.minimum(pairs, 1.1) @ alike.T
    agrees = 0.5 + 0.5 * np.tanh((scores - yardstick.sure) / (_SOFTNESS * slack))
    agrees.flat[:: len(answers) + 1] = 1
    return scores, agrees
