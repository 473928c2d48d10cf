"""Which neighbours may serve a request whose passages, variables or earlier turns are not those of their own."""

from collections.abc import Callable, Sequence
from functools import cache

from askonce._decide.decide import CANDIDATES
from askonce._decide.entailment import Verify
from askonce._decide.fingerprint import read_fingerprint
from askonce._decide.outcome import Decision
from askonce._learn.drift import change
from askonce._learn.learner import Learner
from askonce._learn.sharing import Difference
from askonce._request.entry import answer_text
from askonce._request.scope import Request
from askonce._shapes.grounding import overrules
from askonce._types.reasons import Reason
from askonce._types.records import Entry, Neighbour

PASSAGES = "passages"


def differences(request: Request, entry: Entry) -> list[Difference]:
    found = []
    if request.inputs.values and not set(request.inputs.value_keys) <= set(entry.saw):
        found.append(Difference.VARIABLES)
    if entry.scope != request.scope:
        found.append(Difference.HISTORY)
    return found


class CandidateFilter:
    """For one search. Neighbours that it refuses still count as evidence about the others."""

    def __init__(
        self, request: Request, neighbours: Sequence[Neighbour], learner: Learner, get: Callable[[str], Entry | None]
    ) -> None:
        self._request, self._learner, self._get = request, learner, cache(get)
        self._nearest = [each.id for each in neighbours[:CANDIDATES]]
        self._twins = sorted(
            (each for each in neighbours if each.question == request.question), key=lambda each: -each.created
        )
        self._refusals: dict[str, str | None] = {}

    def refusal(self, neighbour: Neighbour) -> str | None:
        """The part of the request that rules it out, going by digests alone."""
        if neighbour.id not in self._refusals:
            entry = self._get(neighbour.id)
            self._refusals[neighbour.id] = None if entry is None else self._refusal(entry)
        return self._refusals[neighbour.id]

    def or_twin(self, decision: Decision) -> Decision:
        """The newest answer to this very question comes first, as an exact hit would."""
        if decision.detail == "changed":
            return decision
        twin = next((each for each in self._twins if self.refusal(each) is None), None)
        return (
            decision
            if twin is None or (decision.serves and twin is decision.candidate)
            else Decision(Reason.SEMANTIC, twin, supporters=[twin])
        )

    def is_overruled(self, entry: Entry, verify: Verify | None) -> bool:
        """Whether a passage that its answer never saw speaks against it. This costs more, so ask it last."""
        inputs, harmless = self._request.inputs, set(entry.saw)
        for other in filter(None, map(self._get, self._nearest)):
            if not set(other.needs).isdisjoint(entry.needs):  # the model has had them side by side, and passed it over
                harmless |= set(other.saw).difference(other.needs)
        pairs = list(zip(inputs.passage_keys, inputs.passages, strict=True))
        added = [each for key, each in pairs if key not in harmless and not each.fixed]
        if not added:
            return False
        kept = [each for key, each in pairs if key in entry.needs]
        if overrules(added, kept, self._request.wording, answer_text(entry), self._learner.reader.encode, verify):
            self._refusals[entry.id] = PASSAGES
        return self._refusals.get(entry.id) is not None

    def _refusal(self, entry: Entry) -> str | None:
        inputs, learner = self._request.inputs, self._learner
        if lacking := set(entry.needs) - inputs.keys:
            values = entry.saw[len(entry.saw) - len(inputs.values) :]
            return PASSAGES if lacking.isdisjoint(values) and inputs.passages else Difference.VARIABLES
        if not all(key in inputs.keys or key in learner.common for key in entry.may_need):
            return PASSAGES
        for difference in differences(self._request, entry):
            if learner.has_stopped(entry.scope, difference) or (not inputs.passages and self._twins_disagree()):
                return difference
        return None

    def _twins_disagree(self) -> bool:
        """Whether this very question has had different answers, so that what differs may matter to it."""
        answers = [each for twin in self._twins if (each := read_fingerprint(twin.fingerprint))]
        return any(change(other, answers[0], answers[:1]) for other in answers[1:])
