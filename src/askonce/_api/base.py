"""What `Cache` and `AsyncCache` share."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, Unpack

from askonce._engine.checking import Check
from askonce._engine.engine import Engine, open_engine
from askonce._errors import ConfigError
from askonce._hooks import wrap
from askonce._learn.learner import Judge
from askonce._models.choose import EmbedderSpec
from askonce._request.options import Options
from askonce._settings import Settings
from askonce._types.health import Health

Client = TypeVar("Client")

_DEFAULT = Settings()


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
        judge: str | Judge | None = None,
        check: Check | None = None,
        clock: Callable[[], float] | None = None,
        **settings: Any,
    ) -> None:
        """Open `store`, a path or a URL, and return once the local models have loaded or failed.

        Times are in seconds. `docs/reference.md` lists every setting. Raises `ConfigError` for a bad one, and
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
        self._engine = open_engine(store, checked, embedder, judge, check, clock)

    def health(self) -> Health:
        """Whether every part works, and what is wrong with any that does not."""
        return self._engine.health()

    def wrap(self, client: Client, **options: Unpack[Options]) -> Client:
        """A caching copy of an openai, anthropic or boto3 `bedrock-runtime` client."""
        return wrap(self._engine, client, **options)


def engine_of(cache: BaseCache) -> Engine:
    """For an integration that is handed the user's cache, and must share its engine."""
    return cache._engine
