"""The scopes that a store's entries are in, so that a command can name one without its prompt or its caller's key."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from askonce._errors import ConfigError
from askonce._protocols.correcting import is_response, with_text
from askonce._request.entry import answer_text, prose
from askonce._request.inner import is_asker_tag, owner_tags
from askonce._request.query import Query
from askonce._request.scope import digest
from askonce._types.labels import ScopeLabels
from askonce._types.records import Entry
from askonce._types.reply import Answer

SHORT_ID = 12  # digits that commands show of a scope


@dataclass(slots=True)
class SeenScope:
    sample: Entry
    """Lends new entries its owner, and the form in which the scope's callers expect an answer."""
    entries: int = 0
    hits: int = 0

    @property
    def id(self) -> str:
        return self.sample.scope[:SHORT_ID]

    @property
    def proxied(self) -> bool:
        """Whether its requests came through the proxy, a wrapped SDK or LangChain."""
        return is_response(json.loads(self.sample.answer))

    def query(self, question: str, labels: ScopeLabels) -> Query:
        if labels:
            raise ConfigError(f"scope {self.id} has its own {next(iter(labels))}, so the file cannot name one")
        sample = self.sample
        owners = [tag for tag in sample.tags if tag.startswith("askonce-source-version=")] + [*owner_tags(sample.tags)]
        return Query(
            question,
            tenant=sample.tenant,
            user=sample.user,
            source_version=sample.source_version,
            tags=tuple(tag for tag in owners if not is_asker_tag(tag)),
            model=sample.model,
            transparent=self.proxied,
            scope=sample.scope,
        )

    def served(self, answer: Answer, question: str, labels: ScopeLabels) -> Answer:
        stored, text = json.loads(self.sample.answer), prose(answer)
        if _calls_a_tool(self.sample):
            raise ConfigError(f"scope {self.id} holds only tool calls: name it with --request instead")
        if not self.proxied:
            if isinstance(stored, str) != isinstance(answer.value, str):
                form = "text" if isinstance(stored, str) else "JSON"
                raise ConfigError(f"the answers in scope {self.id} are {form}, unlike the file's")
            return answer
        if _is_json(answer_text(self.sample)) and not _is_json(text):
            raise ConfigError(f"the answers in scope {self.id} are JSON, unlike the file's")
        return Answer(with_text(stored, text) | {"wording": digest(question)}, text=text, usage=answer.usage)


def seen_scopes(entries: Iterable[Entry]) -> list[SeenScope]:
    """The busiest first."""
    scopes: dict[str, SeenScope] = {}
    for entry in entries:
        scope = scopes.setdefault(entry.scope, SeenScope(entry))
        scope.entries, scope.hits = scope.entries + 1, scope.hits + entry.hits
        if scope.sample.exact_only and not _calls_a_tool(entry):
            scope.sample = entry
    return sorted(scopes.values(), key=lambda scope: -scope.entries - scope.hits)


def find_scope(entries: Iterable[Entry], id: str) -> SeenScope:
    found = seen_scopes(entry for entry in entries if entry.scope.startswith(id.lower()))
    if len(found) != 1 or len(id) < SHORT_ID:
        raise ConfigError(f"this store and namespace have no scope {id[:40]!r}: `askonce scopes` lists them")
    return found[0]


def _calls_a_tool(entry: Entry) -> bool:
    return is_response(value := json.loads(entry.answer)) and bool(value["calls"])


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except ValueError:
        return False
