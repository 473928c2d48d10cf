"""Tells an answer that has changed from a hit that was simply wrong."""

from collections.abc import Sequence
from typing import Literal

from askonce._decide.outcome import Decision
from askonce._stores.records import Neighbour

_SURPRISING = 0.2  # a risk below which a different answer may mean that the answer has changed
_STRIKES = 3


def standing(
    decision: Decision, agreed: bool, matches: Sequence[Neighbour], doubts: Sequence[Sequence[str]]
) -> Literal["unchanged", "cleared", "doubted", "outdated"]:
    """What a fresh answer, which `matches` also hold, means for the candidate's.

    A new answer in the place of an old one puts that in doubt, which sends its questions to the model. The old one is
    cleared if it is given once more, and outdated if it is passed over three times running.
    """
    ids = {supporter.id for supporter in decision.supporters}
    strikes = sum(not ids.isdisjoint(doubt) for doubt in doubts)
    if agreed:
        return "cleared" if strikes else "unchanged"
    newest = max(supporter.created for supporter in decision.supporters)
    expected = decision.risk is not None and decision.risk < _SURPRISING
    if not (expected or strikes) or any(match.created < newest for match in matches):
        return "unchanged"
    return "doubted" if strikes + 1 < _STRIKES else "outdated"
