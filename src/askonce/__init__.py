"""A semantic cache for LLM applications that keeps wrong hits within a budget."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from askonce._errors import AskonceError, ConfigError, InputError, MissingExtra, ModelError, StoreError, StoreRefused

if _TYPE_CHECKING:
    from askonce._api.aio import AsyncCache
    from askonce._api.sync import Cache
    from askonce._engine.explanation import Explanation
    from askonce._learn.llm_judge import LLMJudge
    from askonce._metrics.stats import Stats
    from askonce._types.health import Health
    from askonce._types.reply import Answer, Reply

__all__ = [
    "Answer",
    "AskonceError",
    "AsyncCache",
    "Cache",
    "ConfigError",
    "Explanation",
    "Health",
    "InputError",
    "LLMJudge",
    "MissingExtra",
    "ModelError",
    "Reply",
    "Stats",
    "StoreError",
    "StoreRefused",
]

# Imported on first use, so that `import askonce` and `askonce --help` stay quick.
_HOMES = {
    "Answer": "_types.reply",
    "AsyncCache": "_api.aio",
    "Cache": "_api.sync",
    "Explanation": "_engine.explanation",
    "Health": "_types.health",
    "LLMJudge": "_learn.llm_judge",
    "Reply": "_types.reply",
    "Stats": "_metrics.stats",
}

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'askonce' has no attribute {name!r}")
        globals()[name] = value = getattr(_import_module(f"askonce.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
