"""A request as the cache sees it, whichever API or protocol brought it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from askonce._request.inner import asker_tag, inner_tag
from askonce._shapes.shape import Conversation

MAX_WAIT = 60  # seconds, after which a waiting request calls the model itself

_INNER = inner_tag("tenant", "")


class DigestedContext(NamedTuple):
    """The context of a request to a provider."""

    given: Any  # by the caller
    digest: str  # of all in the request that is scope


@dataclass(slots=True)
class Query:
    question: str
    # These five and any passages in the question make the scope.
    context: Any = None
    tenant: str | None = None
    user: str | None = None
    role: str | None = None
    source_version: str | None = None

    tags: tuple[str, ...] = ()
    ttl: float | None = None  # None: the cache's own
    max_wrong: float | None = None  # can only tighten the cache's budget
    model: str | None = None  # labels statistics; put it in `context` too
    exact_only: bool = False
    transparent: bool = False  # the scope and question are all that the model sees, so "my order" is no one's
    max_age: float | None = None  # serve nothing older
    min_fresh: float = 0  # serve nothing that expires sooner
    refresh: bool = False  # serve nothing, and store the fresh answer
    store: bool = True
    only_if_cached: bool = False  # no model call will follow a miss, so do not audit or wait for one
    patience: float = MAX_WAIT  # for the answer to an identical miss
    prompt: Any = None  # the JSON sent to the model with the question, where `context` is only its digest
    typed_alike: Callable[[str], bool] | None = None  # whether a stored answer, as JSON, was for this very text
    askers: tuple[str, ...] = ()  # end users that the request names outside its scope; erasing one deletes the entry
    scope: str | None = None  # a stored entry's, in place of the one that the fields above would make
    conversation: Conversation | None = None  # what `context` stands for, if parts of it need not be scope
    size: int = 0  # roughly, of the conversation and passages, in characters
    caller: Any = None  # the credential in `context`, for diagnosis
    route: Any = None  # the rest of `context` that is not in the body, likewise
    passages: Sequence[Any] = ()  # given apart from the prompt
    prompt_variables: tuple[str, ...] = ()  # besides the cache's own
    later_turns: bool | None = None  # None: the cache's own

    @property
    def entry_tags(self) -> tuple[str, ...]:
        return (*self.tags, *map(asker_tag, self.askers))

    def tenants(self) -> list[str]:
        """Its own, and any that a header named within that."""
        parts = [tag.removeprefix(_INNER) for tag in self.tags if tag.startswith(_INNER)]
        return parts if self.tenant is None else [self.tenant, *parts]
