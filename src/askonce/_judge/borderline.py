"""How a verdict changes a decision. No I/O."""

from dataclasses import replace

from askonce._decide.budget import ScopeRisk, chance
from askonce._decide.outcome import Decision
from askonce._types.opinion import Fit, Opinion
from askonce._types.policy import Policy
from askonce._types.reasons import Reason

_RISKIEST = 4  # times the budget, if the mean leaves room. The usual cap is for near misses, which a judge sees
_NEAR = 0.5  # the highest risk, before the scope's shift, of a miss that is shown to the judge


def is_near_miss(decision: Decision, reason: Reason) -> bool:
    """Whether risk alone stopped a candidate. One that a veto stopped has no assessment, and is never judged."""
    if reason not in (Reason.RISKY, Reason.GUARD) or decision.assessment is None or decision.detail == "changed":
        return False
    return chance(decision.assessment.wrong) <= _NEAR


def is_borderline(decision: Decision, scope: ScopeRisk, policy: Policy, good: Opinion) -> bool:
    """The judge errs too, so its approval only lowers the risk, and what is left must fit the budget."""
    if decision.assessment is None or not is_near_miss(decision, decision.reason):
        return False
    return scope.risk(decision.assessment.wrong + good.log_ratio) <= scope.limit(policy.max_wrong, _RISKIEST)


def after_verdict(decision: Decision, scope: ScopeRisk, opinion: Opinion) -> Decision:
    """For a hit or a borderline miss."""
    risk = None if decision.assessment is None else scope.risk(decision.assessment.wrong + opinion.log_ratio)
    if opinion.fit is not Fit.GOOD:
        return replace(decision, reason=Reason.RISKY, detail="judged", risk=risk, judged=opinion.log_ratio)
    detail = decision.detail if decision.serves else "judged"
    return replace(decision, reason=Reason.SEMANTIC, detail=detail, risk=risk, judged=opinion.log_ratio)
