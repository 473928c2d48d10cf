"""The entry to the decision: a question, its neighbours and what has been learned go in, and a decision comes out."""

from collections import deque
from collections.abc import Sequence

from askonce._decide.budget import ScopeRisk
from askonce._decide.decide import Cascade, Refusal, decide_by_threshold
from askonce._decide.entailment import Verify
from askonce._decide.fingerprint import QUESTION, is_outdated, read_fingerprint
from askonce._decide.outcome import Decision
from askonce._decide.reader import Reader
from askonce._match.language import language, listed_language
from askonce._match.lexicon import ENGLISH
from askonce._match.question import Question
from askonce._types.policy import Policy
from askonce._types.reasons import Reason
from askonce._types.records import Neighbour, Vector


class Matcher:
    """Any thread may call it. It reads no store."""

    def __init__(self, reader: Reader, *, multilingual: bool) -> None:
        self.reader, self._multilingual = reader, multilingual
        self.outdated = deque[str](maxlen=1_000)
        """Entries met with a fingerprint of an earlier release, which should be made again."""

    def decide(
        self,
        text: str,
        wording: str,
        embedded: Vector,
        neighbours: Sequence[Neighbour],
        policy: Policy,
        risk: ScopeRisk,
        verify: Verify | None,
        refusal: Refusal | None = None,
    ) -> Decision:
        """`text` is the normalized question, and `wording` is the question as typed."""
        if not neighbours:
            return Decision(Reason.NO_NEIGHBOUR)
        question = self.reader.question(text, wording)
        if policy.threshold is not None:
            allowed = [
                each for each in neighbours if each.similarity < policy.threshold or not (refusal and refusal(each))
            ]
            if refusal and neighbours[0].similarity >= policy.threshold > (allowed[0].similarity if allowed else 0):
                return Decision(Reason.GUARD, neighbours[0], refusal(neighbours[0]))
            return self._by_threshold(text, question, allowed, policy, verify)
        if (vector := self.reader.vector(text, embedded)) is None:
            return Decision(Reason.UNREADABLE)
        stored = []
        for neighbour in neighbours:
            if fingerprint := read_fingerprint(neighbour.fingerprint):
                if _comparable(question, fingerprint.question, policy):
                    stored.append((neighbour, fingerprint))
            elif is_outdated(neighbour.fingerprint):
                self.outdated.append(neighbour.id)
        if vector is not embedded:
            stored.sort(key=lambda each: -(each[1].vectors[QUESTION] @ vector))
        verify = verify if question.lexicon.code == ENGLISH else None
        return Cascade(self.reader.model(question).before, risk, policy, verify, refusal).decide(
            question, vector, stored
        )

    def _by_threshold(
        self, text: str, question: Question, neighbours: Sequence[Neighbour], policy: Policy, verify: Verify | None
    ) -> Decision:
        """Under a multilingual embedder, another language is tried only on request, and after the asker's own."""
        nearest, spoken = list(neighbours[:1]), None
        identify = language if self._multilingual else listed_language
        if self._multilingual or question.lexicon.code != ENGLISH:
            spoken = identify(text)
            nearest = [each for each in neighbours if identify(each.question) == spoken][:1]
            nearest += neighbours[:1] if policy.cross_language else []
        decision = Decision(Reason.NO_NEIGHBOUR)
        for neighbour in nearest:
            fingerprint = read_fingerprint(neighbour.fingerprint)
            stored = fingerprint.question if fingerprint else self.reader.question(neighbour.question, None)
            english = spoken is None or spoken == identify(neighbour.question) == ENGLISH
            decision = decide_by_threshold(question, neighbour, stored, policy, verify if english else None)
            if decision.serves:
                break
        return decision


def _comparable(asked: Question, stored: Question, policy: Policy) -> bool:
    """English has an encoder of its own, so its fingerprints are never compared with another language's."""
    languages = {asked.lexicon.code, stored.lexicon.code}
    return len(languages) == 1 or (policy.cross_language and ENGLISH not in languages)
