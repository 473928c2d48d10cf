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


class Assessment:
    """The risk model's view of one candidate. `wrong` and `flawed` (wrong or off) are log odds, before any shift."""

    def __init__(self, network: Network, around: Neighbourhood, place: int) -> None:
        self.network, self.around, self.place = network, around, place
        self.features = around.features(place)
        # A lone answer fits its own question, and so any look-alike too. It may raise the risk but never lower it.
        # Only the English model is trained on pairs without answers.
        lone = len(around.stored) == 1 and around.stored[0].relevant and around.question.lexicon.code == ENGLISH
        self._views = [self.features, *([around.answer_unread().features(place)] if lone else [])]
        self.readings: list[Logits] = []  # the verifier's, in as many directions as were needed
        self._score()

    def add_reading(self, logits: Logits) -> None:
        self.readings.append(logits)
        self._score()

    def _score(self) -> None:
        self.wrong: float
        self.flawed: float
        read = entailment_inputs(self.readings)
        self.wrong, self.flawed = max(self.network(flatten(view) + read).tolist() for view in self._views)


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
