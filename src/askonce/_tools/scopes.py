"""The scope that a command puts its questions in: a program's, or the proxy's for requests like a sample."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

from askonce._protocols import CacheableCall, with_question
from askonce._proxy.sample import ask_upstream, sample_call
from askonce._proxy.settings import ProxySettings
from askonce._request.entry import prose
from askonce._request.options import make_query
from askonce._request.query import Query
from askonce._settings import Settings
from askonce._types.labels import ScopeLabels
from askonce._types.reply import Answer


@dataclass(frozen=True, slots=True)
class LibraryScope:
    labels: ScopeLabels
    context: Any

    def query(self, question: str, labels: ScopeLabels) -> Query:
        return make_query(question, {**self.labels, **labels, "context": self.context})

    def served(self, answer: Answer, question: str, labels: ScopeLabels) -> Answer:
        return answer


@dataclass(frozen=True, slots=True)
class ProxyScope:
    proxy: ProxySettings
    settings: Settings
    labels: ScopeLabels
    target: str
    body: dict[str, Any]
    headers: Mapping[str, str]

    def query(self, question: str, labels: ScopeLabels) -> Query:
        return self._call(question, labels).query

    def served(self, answer: Answer, question: str, labels: ScopeLabels) -> Answer:
        """The answer's prose, as a response in the sample's protocol."""
        return replace(self._call(question, labels).answer(prose(answer)), usage=answer.usage)

    def generate(self, question: str, labels: ScopeLabels) -> Answer | str:
        answer = ask_upstream(*self._request(question, labels))
        # A tool call, or an answer that quotes its question's data, must not be shared between wordings.
        return "exact_only" if isinstance(answer, Answer) and answer.exact_only else answer

    def _call(self, question: str, labels: ScopeLabels) -> CacheableCall:
        return sample_call(*self._request(question, labels))

    def _request(self, question: str, labels: ScopeLabels) -> tuple[ProxySettings, Settings, str, Any, dict[str, str]]:
        named = {f"askonce-{name.replace('_', '-')}": value for name, value in {**self.labels, **labels}.items()}
        return self.proxy, self.settings, self.target, with_question(self.body, question), {**self.headers, **named}


class Scope(Protocol):
    def query(self, question: str, labels: ScopeLabels) -> Query: ...

    def served(self, answer: Answer, question: str, labels: ScopeLabels) -> Answer:
        """The answer in the form that the scope's callers expect."""
        ...
