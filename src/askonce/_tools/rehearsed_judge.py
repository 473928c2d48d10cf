"""One judge for all the throwaway caches of a command. Its calls are real, and so is their cost."""

import time

from askonce._errors import ModelError
from askonce._judge.clients import ChatClient, Completion, choose_client
from askonce._judge.model import cost
from askonce._judge.prompt import INSTRUCTIONS, case, may_be_judged, read_fit
from askonce._settings import Settings
from askonce._types.opinion import Fit

_PAUSES = (0.5, 2)  # seconds before trying again, since one lost call would end a long run


def rehearsed_judge(spec: str | None, settings: Settings) -> "RehearsedJudge | None":
    return None if spec is None else RehearsedJudge(choose_client(spec), settings)


class RehearsedJudge:
    """Pays for each case once. The whole run gets one day's cap, however many days its log covers."""

    def __init__(self, client: ChatClient, settings: Settings) -> None:
        self.model, self.label, self.identity = client.model, client.label, client.identity
        self.billed_as, self.max_tokens = client.billed_as, client.max_tokens
        self._client, self._settings, self._spent = client, settings, 0.0
        self._replies: dict[str, Completion] = {}

    def fit(self, question: str, answer: str) -> Fit | None:
        if not may_be_judged(question, answer):
            return None
        return read_fit(self.complete(INSTRUCTIONS, case(question, answer)).text)

    def complete(self, system: str, user: str) -> Completion:
        if user not in self._replies:
            if self._spent >= (cap := self._settings.judge_daily_dollars):
                raise ModelError(f"this run has spent ${cap:g} on the judge: raise --judge-daily-dollars")
            self._replies[user] = reply = self._persist(system, user)
            self._spent += cost(self._client, reply.usage, self._settings.prices)
        return self._replies[user]

    def _persist(self, system: str, user: str) -> Completion:
        for pause in _PAUSES:
            try:
                return self._client.complete(system, user)
            except ModelError:
                time.sleep(pause)
        return self._client.complete(system, user)
