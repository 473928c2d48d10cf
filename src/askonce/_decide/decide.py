"""Whether to serve a stored answer to a question that nobody has asked in these very words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from askonce._decide.evidence import WIDEST_MARGIN, Evidence, weigh
from askonce._decide.gist import Gist, alike_by_boilerplate, term_key, unpack
from askonce._decide.objection import hidden_objection, mistranslated, objection
from askonce._decide.outcome import Decision, Entails, Policy
from askonce._decide.rule import PRESUMED_RISK, Rule
from askonce._match.guard import conflict
from askonce._match.language import language
from askonce._match.prior import vouch
from askonce._match.reading import read
from askonce._stores.records import Neighbour

FAR = 0.6  # of the distance between unrelated texts
_AMPLE = 2
_CROWD = 3  # supporters
_CLEAR_MARGIN = 0.15
_FAINT_MARGIN = -0.05


@dataclass(frozen=True, slots=True)
class Bearings:
    """What holds for every scope under one embedder."""

    default: bool  # whether similarities are on the scale that the prior was made for
    multilingual: bool
    spread: float = 1.0  # 1 less the similarity of unrelated texts
    presumed: float = PRESUMED_RISK


def decide(
    question: str,
    neighbours: Sequence[Neighbour],
    policy: Policy,
    rule: Rule,
    bearings: Bearings,
    entails: Entails | None,
) -> Decision:
    """Under a multilingual embedder, another language is tried only on request, and only after the asker's own."""
    if not (neighbours and bearings.multilingual):
        return _among(question, neighbours, policy, rule, bearings, entails)
    spoken = (language(question) or "").encode()
    by_language: dict[bytes, list[Neighbour]] = {}
    for neighbour in neighbours:
        by_language.setdefault(unpack(neighbour.gist).language if neighbour.id else spoken, []).append(neighbour)
    own = _among(question, by_language.pop(spoken, []), policy, rule, bearings, entails)
    if own.serves or not (policy.cross_language and by_language):
        return own
    foreign = _translated(question, next(iter(by_language.values())), policy, rule, bearings)
    return foreign if foreign.serves else own


def _translated(
    question: str, neighbours: Sequence[Neighbour], policy: Policy, rule: Rule, bearings: Bearings
) -> Decision:
    """Words cannot be compared between languages, so it takes the threshold, or several answers that agree."""
    if policy.threshold is not None:
        decision = _by_threshold(question, neighbours[0], policy.threshold, guard=False, entails=None)
    else:
        gists = [unpack(neighbour.gist) for neighbour in neighbours]
        evidence = weigh(None, neighbours, gists, rule.yardstick, bearings.spread)
        supporters = [neighbours[at] for at in evidence.supporters]
        risk, crowd_risk, _ = rule.risks(evidence.signals, bearings.presumed)
        outcome = partial(Decision, candidate=supporters[0], signals=evidence.signals._asdict(), supporters=supporters)
        if len(supporters) < 2 or any(supporter.id in rule.doubted for supporter in supporters):
            return outcome("risky", risk=risk)
        if risk <= rule.limit(policy.max_wrong):
            decision = outcome("semantic", detail="learned", risk=risk)
        elif crowd_risk <= rule.allowance(policy.max_wrong) and _amid_crowd(evidence, gists):
            decision = outcome("semantic", detail="crowd", risk=crowd_risk)
        else:
            return outcome("risky", risk=risk)
    assert decision.candidate is not None
    return Decision("guard") if policy.guard and mistranslated(question, decision.candidate.question) else decision


def _among(
    question: str,
    neighbours: Sequence[Neighbour],
    policy: Policy,
    rule: Rule,
    bearings: Bearings,
    entails: Entails | None,
) -> Decision:
    if not neighbours:
        return Decision("no_neighbour")
    if policy.threshold is not None:
        return _by_threshold(question, neighbours[0], policy.threshold, policy.guard, entails)

    gists = [unpack(neighbour.gist) for neighbour in neighbours]
    terms = {term_key(term.sense) for term in read(question).terms if term.kind != "light"}
    evidence = weigh(terms, neighbours, gists, rule.yardstick, bearings.spread)
    supporters = [neighbours[at] for at in evidence.supporters]
    candidate, signals = supporters[0], evidence.signals._asdict()
    if not candidate.id:
        return Decision("risky", detail="unanswered")  # most like a question that the model could not answer
    risk, crowd_risk, vouched_risk = rule.risks(evidence.signals, bearings.presumed)
    outcome = partial(Decision, candidate=candidate, signals=signals, supporters=supporters)

    if evidence.distance > FAR:
        return outcome("dissimilar", risk=risk)
    questions, crowd = [supporter.question for supporter in supporters], [gists[at] for at in evidence.supporters]
    if policy.guard and (found := objection(question, questions, crowd)):
        return outcome("guard", detail=found.kind, risk=risk)
    if rule.doubted and any(supporter.id in rule.doubted for supporter in supporters):
        return outcome("risky", detail="changed", risk=risk)

    # One stored answer cannot show which differences matter, however good the scope's record is.
    backed = len(supporters) > 1
    unserved = None if backed else "unsupported"
    if backed and risk <= rule.limit(policy.max_wrong):
        if policy.guard and evidence.strange == 1 and (found := hidden_objection(question, questions, crowd)):
            return outcome("guard", detail=found.kind, risk=risk)
        return outcome("semantic", detail="learned", risk=risk)
    # A presumption is no measurement, so it has to fit the budget by itself.
    allowance = rule.allowance(policy.max_wrong)
    if crowd_risk <= allowance and _amid_crowd(evidence, gists):
        return outcome("semantic", detail="crowd", risk=crowd_risk)
    # Alike wording adds nothing where several answers have spoken, and proves nothing beside a rival.
    clear = evidence.margin >= _CLEAR_MARGIN and len(supporters) < _CROWD
    vouched_risk = vouched_risk if clear else crowd_risk
    if clear and evidence.margin >= WIDEST_MARGIN and rule.limit(policy.max_wrong) >= _AMPLE * allowance:
        # Where measured hits leave budget to spare, a topic with nothing near it starts as in an empty scope.
        vouched_risk = min(vouched_risk, bearings.presumed)
    if vouched_risk > allowance or evidence.margin < _FAINT_MARGIN:
        return outcome("risky", detail=unserved, risk=risk)
    similarity = candidate.similarity if bearings.default else None
    reason, _ = vouch(question, candidate.question, similarity, entails, policy.guard)
    if reason != "semantic":
        # Stored answers have already met the guard's objection, if it had one, so what is lacking is more of them.
        return outcome("verifier" if reason == "verifier" else "risky", detail=unserved, risk=risk)
    signals["vouched"] = float(clear)
    return outcome(reason, detail="prior", risk=vouched_risk)


def _amid_crowd(evidence: Evidence, gists: Sequence[Gist]) -> bool:
    """Whether the question is one more wording among several that have one answer, with no other answer near."""
    return (
        len(evidence.supporters) >= _CROWD
        and not (evidence.strange or evidence.signals.coverage)
        and evidence.margin >= _CLEAR_MARGIN
        and evidence.distance <= evidence.spacing
        and not alike_by_boilerplate([gists[at] for at in evidence.supporters])
    )


def _by_threshold(
    question: str, nearest: Neighbour, threshold: float, guard: bool, entails: Entails | None
) -> Decision:
    outcome = partial(Decision, candidate=nearest, supporters=[nearest])
    if nearest.similarity < threshold:
        return outcome("dissimilar")
    if guard and (found := conflict(question, nearest.question)):
        return outcome("guard", detail=found.kind)
    if entails is None or not read(question).english:  # the verifier reads nothing else
        return outcome("semantic")
    reason, detail = vouch(question, nearest.question, None, entails, False)
    return outcome(reason, detail=detail)
