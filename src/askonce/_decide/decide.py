"""Whether to serve a stored answer to a question that nobody has asked in these very words.

neighbours -> hard vetoes -> features -> risk -> the safest candidate, if the budget allows
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from askonce._decide.budget import ScopeRisk, chance
from askonce._decide.entailment import DIRECTIONS, Verify, read_direction
from askonce._decide.features import Neighbourhood
from askonce._decide.fingerprint import Fingerprint
from askonce._decide.network import Network
from askonce._decide.outcome import Assessment, Decision
from askonce._decide.precision import imprecise
from askonce._decide.sharing import unshareable
from askonce._match.lexicon import ENGLISH
from askonce._match.question import Question
from askonce._match.vetoes import Veto, unshared, veto
from askonce._types.policy import Policy
from askonce._types.reasons import Reason
from askonce._types.records import Neighbour, Vector

Stored = Sequence[tuple[Neighbour, Fingerprint]]
Refusal = Callable[[Neighbour], str | None]
"""What rules a neighbour out as a candidate, whatever its question."""

CANDIDATES = 6
FAR = 0.5  # the cosine below which a stored question is no candidate

_SURE = 0.8  # of the budget: so low a risk needs no further reading
_REACH = 3  # times the budget, up to which the verifier also reads the runner-up
_HOPELESS = (0.12, 0.015)  # so far above that, its first or its second reading seldom helps
_OFF = 0.09  # the highest chance of an answer that is right but visibly meant for another wording
_OFF_COST = 0.15  # of a wrong hit's, in choosing among candidates


@dataclass(frozen=True, slots=True)
class Cascade:
    """Spends the verifier, which costs several embeds, only where the features alone leave a doubt."""

    network: Network
    scope: ScopeRisk
    policy: Policy
    verify: Verify | None
    refusal: Refusal | None = None

    def decide(self, question: Question, vector: Vector, stored: Stored) -> Decision:
        if not stored:
            return Decision(Reason.NO_NEIGHBOUR)
        neighbours = [neighbour for neighbour, _ in stored]
        around = Neighbourhood(question, vector, [fingerprint for _, fingerprint in stored])
        close = [at for at, near in enumerate(around.near) if near >= FAR]
        if not close:
            return Decision(Reason.DISSIMILAR)
        refusal = self.refusal or (lambda _: None)
        places = list(islice((at for at in close if refusal(neighbours[at]) is None), CANDIDATES))
        if not places:
            return Decision(Reason.GUARD, neighbours[close[0]], refusal(neighbours[close[0]]), around=around)
        vetoes: dict[int, Veto] = {}
        best = self._safest(self._assess(around, sorted(places, key=around.promise, reverse=True), vetoes))
        if best is None:
            return Decision(Reason.GUARD, neighbours[places[0]], vetoes[places[0]].kind, around=around)
        supporters = [neighbours[at] for at in (best.place, *around.supporters(best.place))]
        reason, detail = self._verdict(best, supporters)
        if reason != Reason.SEMANTIC and detail != "changed" and places[0] in vetoes:
            reason, detail = Reason.GUARD, vetoes[places[0]].kind
        return Decision(reason, supporters[0], detail, self.scope.risk(best.wrong), best, supporters, around)

    def _assess(self, around: Neighbourhood, places: list[int], vetoes: dict[int, Veto]) -> Iterator[Assessment]:
        for place in places:
            if found := objection(around, place, guard=self.policy.guard) or self._unvouched(around, place):
                vetoes[place] = found
            else:
                yield Assessment(self.network, around, place)

    def _unvouched(self, around: Neighbourhood, place: int) -> Veto | None:
        """Outside English no verifier can tell a synonym from another word, so stored answers have to."""
        words = around.question.lexicon
        if words.code == ENGLISH or words.segmenter or not self.policy.guard:
            return None
        _, theirs = unshared(around.question, around.stored[place].question)
        new = around.new_terms(place) - around.stored[place].opening
        return Veto("word", tuple(sorted(new)), tuple(sorted(theirs))) if new and theirs else None

    def _safest(self, assessments: Iterator[Assessment]) -> Assessment | None:
        seen = []
        for assessment in assessments:
            if self._is_sure(assessment):
                return assessment
            seen.append(assessment)
        seen.sort(key=self._cost)
        if self.verify is None:
            return seen[0] if seen else None
        seen[1:] = [each for each in seen[1:2] if self.scope.risk(each.wrong) <= _REACH * self.policy.max_wrong]
        for assessment in seen:
            self._read(assessment, self.verify)
            if self._fits(assessment):
                return assessment
        return min(seen, key=self._cost, default=None)

    def _read(self, assessment: Assessment, verify: Verify) -> None:
        asked, stored = assessment.around.question, assessment.around.stored[assessment.place].question
        for direction in range(DIRECTIONS):
            if (
                self._is_sure(assessment)
                or self.scope.risk(assessment.wrong) > _HOPELESS[direction] + _REACH * self.policy.max_wrong
            ):
                return
            if (logits := read_direction(verify, asked, stored, direction)) is None:
                return
            assessment.add_reading(logits)

    def _cost(self, assessment: Assessment) -> float:
        return self.scope.risk(assessment.wrong) + _OFF_COST * chance(assessment.flawed)

    def _is_sure(self, assessment: Assessment) -> bool:
        if not assessment.readings and _needs_reading(assessment.around, assessment.place):
            return False
        return self.scope.risk(assessment.wrong) <= _SURE * self.policy.max_wrong and self._fits(assessment)

    def _fits(self, assessment: Assessment) -> bool:
        return self.scope.risk(assessment.wrong) <= self.scope.limit(self.policy.max_wrong) and not _is_off(assessment)

    def _verdict(self, best: Assessment, supporters: list[Neighbour]) -> tuple[Reason, str | None]:
        if not self.scope.doubted.isdisjoint(each.id for each in supporters):
            return Reason.RISKY, "changed"
        if self._fits(best):
            return Reason.SEMANTIC, "verified" if best.readings else None
        return Reason.RISKY, "off" if self.scope.risk(best.wrong) <= self.scope.limit(self.policy.max_wrong) else None


def _needs_reading(around: Neighbourhood, place: int) -> bool:
    """However large the crowd, only the verifier can tell another way to say a thing from its opposite."""
    asked, stored = around.question, around.stored[place].question
    ours, theirs = (
        [stem for stem in one.terms if stem in other.terms] for one, other in ((asked, stored), (stored, asked))
    )
    return ours != theirs or asked.negations != stored.negations or bool(around.new_terms(place))


def _is_off(assessment: Assessment) -> bool:
    return chance(assessment.flawed) - chance(assessment.wrong) > _OFF


def objection(around: Neighbourhood, place: int, *, guard: bool = True) -> Veto | None:
    """Without the guard, only what keeps one asker's words from another still holds."""
    candidate = around.stored[place]
    if guard and (found := veto(around.question, candidate.question)):
        return found
    agreeing = [around.stored[at] for at in around.supporters(place)]
    found = unshareable(around.question, candidate, around.stored, agreeing)
    return found or (imprecise(around.question, candidate, agreeing) if guard else None)


def decide_by_threshold(
    question: Question, nearest: Neighbour, stored: Question, policy: Policy, verify: Verify | None
) -> Decision:
    assert policy.threshold is not None
    if nearest.similarity < policy.threshold:
        return Decision(Reason.DISSIMILAR, nearest)
    if policy.guard and (found := veto(question, stored)):
        return Decision(Reason.GUARD, nearest, found.kind)
    for direction in range(DIRECTIONS if verify and question.stems != stored.stems else 0):
        logits = verify and read_direction(verify, question, stored, direction)
        if logits is None or max(logits) != logits[1]:
            return Decision(Reason.VERIFIER, nearest)
    return Decision(Reason.SEMANTIC, nearest, supporters=[nearest])
