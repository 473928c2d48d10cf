"""The built-in judge: whether a fresh answer says the same as the stored ones that would have been served."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from askonce._decide.gist import MEANING, SUBJECT, Gist, contradictions, pooled, shared_subjects, unpack
from askonce._decide.yardstick import Yardstick
from askonce._stores.records import Neighbour

Judge = Callable[[str, str, str], bool | None]
"""Given a question, its fresh answer and a stored one, says whether they agree. None leaves it to the built-in."""

ASIDE = b"~"  # before a subject that answers mention only in passing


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
    details |= {ASIDE + subject: differs for subject, differs in _asides(fresh, stored).items() if subject in details}
    varying = yardstick.unsteady & details.keys()
    if any(ASIDE + subject not in varying for subject in contradicted - yardstick.unsteady):
        return Comparison(None, details, False)
    return Comparison(score * yardstick.same, details, score >= yardstick.bar)


def _asides(fresh: Gist, stored: Sequence[Gist]) -> dict[bytes, bool]:
    """The subjects of claims that most stored answers neither repeat nor contradict, and whether the rest differ.

    Generic advice comes and goes, with other figures each time. What most wordings of an answer state is no aside.
    """
    half = len(stored) / 2
    against = Counter(subject for gist in stored for subject in contradictions(fresh, gist, stored))
    alike = Counter[bytes]()
    for made in fresh.marked:
        if (times := sum(made in gist.claims for gist in stored)) <= half:
            alike[made[:SUBJECT]] += times
    return {subject: against[subject] >= alike[subject] for subject in against + alike if against[subject] <= half}


def matching(answer: Gist, neighbours: Sequence[Neighbour], yardstick: Yardstick) -> list[Neighbour]:
    """Those that hold this answer."""
    gists = [unpack(neighbour.gist) for neighbour in neighbours]
    rows = yardstick.place([answer, *gists])
    alike = (rows[1:] @ rows[0] >= yardstick.sure).nonzero()[0]
    return [neighbours[at] for at in alike if not yardstick.contradicts(answer, gists[at])]
