"""What `Cache` and `AsyncCache` share."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict, TypeVar, Unpack

from askonce._engine.checking import Check
from askonce._engine.engine import Engine
from askonce._engine.faults import Health
from askonce._errors import ConfigError
from askonce._learn.learner import Judge
from askonce._models.choose import EmbedderSpec
from askonce._request.labels import Label, label, split_reply_id
from askonce._request.query import Query
from askonce._request.reply import Answer
from askonce._settings import Settings
from askonce._stores.records import Filter

Client = TypeVar("Client")

_DEFAULT = Settings()


class Options(TypedDict, total=False):
    """What a call can say about its question. The first five make its scope: no answer leaves its scope."""

    context: Any
    """Any JSON value that shapes the answer, such as the model and the system prompt."""
    tenant: Label | None
    user: Label | None
    role: Label | None
    source_version: Label | None
    tags: Label | Iterable[Label] | None
    """Names by which the answer can be invalidated."""
    ttl: float | None
    """Seconds. The answer is kept this long, and none older is served."""
    max_wrong: float | None
    """A stricter budget than the cache's; 0 serves exact hits only."""


class BaseCache:
    def __init__(
        self,
        store: str | os.PathLike[str],
        *,
        namespace: str = _DEFAULT.namespace,
        max_wrong: float = _DEFAULT.max_wrong,
        threshold: float | None = _DEFAULT.threshold,
        ttl: float | None = _DEFAULT.ttl,
        screen: bool = _DEFAULT.screen,
        guard: bool = _DEFAULT.guard,
        verifier: bool = _DEFAULT.verifier,
        embedder: EmbedderSpec = None,
        deadline: float = _DEFAULT.deadline,
        judge: Judge | None = None,
        check: Check | None = None,
        clock: Callable[[], float] | None = None,
        **settings: Any,
    ) -> None:
        """Open `store`, a path or a URL, and return once the local models have loaded or failed.

        Times are in seconds. `docs/configuration.md` lists every setting. Raises `ConfigError` for a bad one, and
        `StoreRefused` for a store that is damaged or too new. A store that is merely down gives misses.
        """
        if unknown := sorted(settings.keys() - Settings.__dataclass_fields__.keys()):
            raise ConfigError(f"no such setting: {', '.join(unknown)}")
        checked = Settings(
            namespace=namespace,
            max_wrong=max_wrong,
            threshold=threshold,
            ttl=ttl,
            screen=screen,
            guard=guard,
            verifier=verifier,
            deadline=deadline,
            **settings,
        )
        self._engine = Engine(store, checked, embedder, judge, check, clock)
        self._engine.load()

    def health(self) -> Health:
        """Whether every part works, and what is wrong with any that does not."""
        return self._engine.health()

    def wrap(self, client: Client, **options: Unpack[Options]) -> Client:
        """A caching copy of an openai, anthropic or boto3 `bedrock-runtime` client."""
        from askonce._hooks import wrap

        return wrap(self._engine, client, **options)


def make_query(question: str, options: Mapping[str, Any]) -> Query:
    if not options.keys() <= Options.__optional_keys__:
        unknown = ", ".join(sorted(options.keys() - Options.__optional_keys__))
        raise ConfigError(f"no such option: {unknown}; what shapes the answer goes in context")
    context = options.get("context")
    return Query(question, model=context.get("model") if isinstance(context, dict) else None, **options)


def as_answer(value: Any) -> Answer:
    return value if isinstance(value, Answer) else Answer(value)


def make_filter(
    tag: Label | None, source_version: Label | None, tenant: Label | None, user: Label | None, id: str | None
) -> Filter:
    filter = Filter(
        label("tag", tag),
        label("source_version", source_version),
        label("tenant", tenant),
        label("user", user),
        None if id is None else split_reply_id(id)[0],
    )
    if filter == Filter():
        raise ConfigError("invalidate needs a tag, source_version, tenant, user or id; clear() removes everything")
    return filter
