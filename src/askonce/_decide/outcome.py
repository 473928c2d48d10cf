"""What a decision takes and what it yields."""

from collections.abc import Sequence
from dataclasses import dataclass

from askonce._decide.entailment import Logits, entailment_inputs
from askonce._decide.features import Neighbourhood, flatten
from askonce._decide.network import Network
from askonce._match.lexicon import ENGLISH
from askonce._types.reasons import Reason
from askonce._types.records import Neighbour

NEIGHBOURS = 16
_SAFEST = -6.5  # log odds. No labels vouch for a lower risk, and a scope's shift could not lift it enough


def _views(around: Neighbourhood) -> list[Neighbourhood]:
    """A lone answer fits its own question, and so any look-alike too. It may raise the risk but never lower it."""
    lone, *others = around.stored
    if others or not lone.relevant or around.question.lexicon.code != ENGLISH:
        return [around]
    # Unless it says yes or no, it can only be tailored to a term that one of the questions lacks.
    untailored = lone.verdict is None and around.question.term_set == lone.question.term_set
    return [around.answers_unread()] if untailored else [around, around.answers_unread()]


class Assessment:
    """The risk model's view of one candidate. `wrong` and `flawed` (wrong or off) are log odds, before any shift."""

    def __init__(self, network: Network, around: Neighbourhood, place: int) -> None:
        self.network, self.around, self.place = network, around, place
        self._views = [view.features(place) for view in _views(around)]
        self.readings: list[Logits] = []  # the verifier's, in as many directions as were needed
        self._score()

    def add_reading(self, logits: Logits) -> None:
        self.readings.append(logits)
        self._score()

    def _score(self) -> None:
        read = entailment_inputs(self.readings)
        scores: list[list[float]] = [self.network(flatten(view) + read).tolist() for view in self._views]
        self.wrong, self.flawed = (max(odds, _SAFEST) for odds in max(scores))
        self.features = self._views[scores.index(max(scores))]


@dataclass(frozen=True, slots=True)
class Decision:
    reason: Reason  # only SEMANTIC serves the candidate
    candidate: Neighbour | None = None
    detail: str | None = None  # from a small fixed set, never the user's text
    risk: float | None = None
    assessment: Assessment | None = None
    supporters: Sequence[Neighbour] = ()  # the candidate, and the neighbours whose answers agree with it
    around: Neighbourhood | None = None
    judged: float = 0.0  # what a model judge's verdict adds to the assessment's log odds

    @property
    def serves(self) -> bool:
        return self.reason == Reason.SEMANTIC

    @property
    def signals(self) -> dict[str, float] | None:
        """What history keeps of it, for feedback to learn from."""
        return {"log_odds": round(self.assessment.wrong + self.judged, 3)} if self.assessment else None
