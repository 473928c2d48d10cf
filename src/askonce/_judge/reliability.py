"""What a verdict is worth, given how often the judge errs. No I/O."""

from dataclasses import dataclass

from askonce._types.opinion import Fit, Opinion

_MISSES = 0.1  # the least share of wrong answers that a judge is taken to call good
_FALSE_ALARMS = 0.005  # the least share of right answers that it is taken to call wrong
_OFF = 0.1  # of any answers; the label says nothing about whether one is wrong
_MEMORY = 1_000  # controls
_RATE = 0.01  # of wrong hits, at which a verdict is compared with a sure label


@dataclass(frozen=True, slots=True)
class Reliability:
    """From controls: fresh answers, judged against their own questions, which should all be good.

    Without them, a judge that calls one right answer in twenty wrong would look like a cache far over its budget.
    """

    controls: float = 0
    off: float = 0
    wrong: float = 0

    def after(self, fit: Fit) -> "Reliability":
        kept = min(_MEMORY / (self.controls + 1), 1)
        counts = (self.controls + 1, self.off + (fit is Fit.OFF), self.wrong + (fit is Fit.WRONG))
        return Reliability(*(kept * count for count in counts))

    def opinion(self, fit: Fit) -> Opinion:
        # At the caps, a verdict of good or wrong says nothing.
        alarms = min(max((self.wrong + 0.2) / (self.controls + 10), _FALSE_ALARMS), 0.5)
        # Nothing shows how many wrong answers it passes, so it is taken to err that way at least as often.
        misses = min(max((self.off + self.wrong) / (self.controls + 1), _MISSES), 0.5)
        chances = {Fit.GOOD: (misses, 1 - alarms), Fit.OFF: (_OFF, _OFF), Fit.WRONG: (1 - misses, alarms)}
        # The efficiency of the Rogan-Gladen estimator: the variance with sure labels, over that with these.
        signal = 1 - misses - alarms
        flagged = alarms + _RATE * signal
        return Opinion(fit, *chances[fit], _RATE * (1 - _RATE) * signal**2 / (flagged * (1 - flagged)))
