"""The judge as all replicas share it: its quiz, its spending, its record and its verdicts."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from hashlib import blake2b
from typing import Any

from askonce._judge.allowance import Allowance
from askonce._judge.clients import ChatClient, NoReply, estimated_usage
from askonce._judge.prompt import INSTRUCTIONS, case, read_fit
from askonce._judge.quiz import take_quiz
from askonce._judge.reliability import Reliability
from askonce._judge.verdicts import Verdicts
from askonce._metrics import documents
from askonce._metrics.prices import Overrides, dollars
from askonce._request.usage import Usage
from askonce._settings import Settings
from askonce._stores.interface import Store
from askonce._types.opinion import Fit, Opinion

_PASS_SECONDS, _FAIL_SECONDS = 86_400, 3_600  # until the next quiz, since another model can take over a name
_UNPRICED = {"input": 1.0, "output": 5.0}  # dollars per million tokens, so that the cap holds for any model


class OverCap(Exception):
    """Today's money is spent."""


@dataclass(frozen=True, slots=True)
class TrackRecord:
    quizzed: float | None = None
    failure: str | None = None
    reliability: Reliability = field(default_factory=Reliability)


def cost(client: ChatClient, usage: Usage, prices: Overrides) -> float:
    if (model := client.billed_as or (client.model if client.model in prices else None)) is None:
        return 0
    known = dollars(model, usage, prices)
    return (dollars(model, usage, {model: _UNPRICED}) or 0) if known is None else known


class ModelJudge:
    """Any thread may call it. Its methods wait for the model or the store, and its properties do not."""

    def __init__(
        self,
        client: ChatClient,
        store: Store,
        settings: Settings,
        clock: Callable[[], float],
        meter: Callable[[str, Usage], None],
    ) -> None:
        self.client, self._store, self._prices, self._clock, self._meter = client, store, settings.prices, clock, meter
        name = blake2b(f"{client.identity} {INSTRUCTIONS}".encode(errors="replace"), digest_size=8).hexdigest()
        self._document, self._record = f"judge/record/{name}", TrackRecord()
        self.verdicts = Verdicts(store, name)
        self.allowance = Allowance(store, settings.judge_daily_dollars, clock)

    @property
    def trusted(self) -> bool:
        return self._record.quizzed is not None and self._record.failure is None

    @property
    def failure(self) -> str | None:
        """Why it failed its quiz."""
        return self._record.failure

    @property
    def quiz_due(self) -> bool:
        quizzed, lasts = self._record.quizzed, _PASS_SECONDS if self.trusted else _FAIL_SECONDS
        return quizzed is None or abs(self._clock() - quizzed) >= lasts

    @property
    def controls(self) -> float:
        return self._record.reliability.controls

    def opinion(self, fit: Fit) -> Opinion:
        return self._record.reliability.opinion(fit)

    def qualify(self, ask: Callable[[str, str], Fit | None]) -> None:
        """Give it the quiz, unless a replica has lately done so."""
        self._edit(lambda record: record)  # reads it
        if self.quiz_due:
            failure = take_quiz(ask)
            self._edit(lambda record: replace(record, quizzed=self._clock(), failure=failure))

    def add_control(self, fit: Fit) -> None:
        self._edit(lambda record: replace(record, reliability=record.reliability.after(fit)))

    def ask(self, question: str, answer: str) -> Fit | None:
        """None for a reply that is no label. Raises `OverCap` or `ModelError`."""
        message = case(question, answer)
        # A token is never less than a byte, so this covers the call in any script.
        most = cost(self.client, Usage(len((INSTRUCTIONS + message).encode()), self.client.max_tokens), self._prices)
        if not self.allowance.take(most):
            raise OverCap
        usage = Usage()
        try:
            reply = self.client.complete(INSTRUCTIONS, message)
            usage = reply.usage
            return read_fit(reply.text)
        except NoReply:
            usage = estimated_usage(INSTRUCTIONS + message)  # the provider may have done the work, and will charge
            raise
        finally:
            spent = cost(self.client, usage, self._prices)
            self.allowance.refund(most - spent)
            if spent:
                self._meter(self.client.billed_as or self.client.model, usage)

    def _edit(self, change: Callable[[TrackRecord], TrackRecord]) -> None:
        def load(kept: dict[str, Any]) -> TrackRecord:
            return TrackRecord(kept["quizzed"], kept["failure"], Reliability(**kept["reliability"]))

        blank = asdict(TrackRecord())
        self._record = load(documents.edit(self._store, self._document, blank, lambda kept: asdict(change(load(kept)))))
