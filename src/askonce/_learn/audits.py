"""Which hits go to the model after all, and what they show."""

from dataclasses import dataclass

from askonce._learn.interval import binomial_interval

FREE_HITS = 20  # of a new store, never audited
ENOUGH = 300  # audits, to bound a rate of 1%
_EARLY_SHARE, _SHARE, _EXACT_SHARE = 0.045, 0.03, 0.01
_MEMORY = 2_000  # audits
_GOLDEN = 0.6180339887498949


@dataclass(frozen=True, slots=True)
class WrongRate:
    """The share of audited semantic hits whose answer the judge found wrong, with its 95% interval."""

    audits: int = 0
    wrong: int = 0
    rate: float | None = None
    low: float = 0.0
    high: float = 1.0
    enough: bool = False
    """Whether there are enough audits for the interval to say much."""
    tightened: bool = False
    """Whether some scope is held to less than its budget, because audits showed it over."""


@dataclass(slots=True)
class Tally:
    """Recent audits."""

    audits: float = 0.0
    wrong: float = 0.0

    def add(self, agreed: bool) -> None:
        self.audits, self.wrong = self.audits + 1, self.wrong + (not agreed)
        self.fade(min(_MEMORY / self.audits, 1))

    def fade(self, kept: float) -> None:
        self.audits, self.wrong = kept * self.audits, kept * self.wrong

    def least(self) -> float:
        """The lower end of the rate's interval."""
        return binomial_interval(round(self.wrong), round(self.audits))[0] if self.wrong >= 1.5 else 0.0

    def report(self, tightened: bool) -> WrongRate:
        audits, wrong = round(self.audits), round(self.wrong)
        if not audits:
            return WrongRate(tightened=tightened)
        return WrongRate(audits, wrong, wrong / audits, *binomial_interval(wrong, audits), audits >= ENOUGH, tightened)


def is_due(turn: int, exact: bool, audits: float) -> bool:
    """Multiples of the golden ratio spread evenly, and never fall in step with traffic that has a period."""
    share = _EXACT_SHARE if exact else _EARLY_SHARE if audits < ENOUGH else _SHARE
    return turn * _GOLDEN % 1 < share
