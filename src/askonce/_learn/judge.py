"""The built-in judge: whether a fresh answer says the same as the stored ones that would have been served."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from askonce._decide.gist import MEANING, Gist, contradictions, pooled, shared_subjects, unpack
from askonce._decide.yardstick import Yardstick
from askonce._stores.records import Neighbour

Judge = Callable[[str, str, str], bool | None]
"""Given a question, its fresh answer and a stored one, says whether they agree. None leaves it to the built-in."""


class Comparison(NamedTuple):
    score: float | None  # None where it says nothing of how the model words one answer
    details: dict[bytes, bool]  # for each subject that both sides speak of, whether they contradict each other
    agreed: bool


def compare(fresh: Gist, stored: Sequence[Gist], yardstick: Yardstick) -> Comparison | None:
    """None where either side says nothing that can be judged."""
    stored = [gist for gist in stored if not gist.blank]
    if fresh.blank or not stored:
        return None
    rows = yardstick.place([fresh, *stored])
    if not rows[1:].any():
        return None
    if fresh.language != stored[0].language:
        rows[:, MEANING:] = 0  # a translation shares no words
        score = 2 * float(rows[1:].mean(axis=0) @ rows[0])
        return Comparison(None, {}, score >= yardstick.sure)
    score = float(rows[1:].mean(axis=0) @ rows[0])
    said = pooled(stored)
    contradicted = contradictions(fresh, said, stored)
    details = {subject: subject in contradicted for subject in shared_subjects(fresh, said)}
    if not contradicted <= yardstick.unsteady:
        return Comparison(None, details, False)
    return Comparison(score * yardstick.same, details, score >= yardstick.bar)


def matching(answer: Gist, neighbours: Sequence[Neighbour], yardstick: Yardstick) -> list[Neighbour]:
    """Those that hold this answer."""
    gists = [unpack(neighbour.gist) for neighbour in neighbours]
    rows = yardstick.place([answer, *gists])
    alike = (rows[1:] @ rows[0] >= yardstick.sure).nonzero()[0]
    return [neighbours[at] for at in alike if not yardstick.contradicts(answer, gists[at])]
