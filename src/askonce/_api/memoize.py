"""Reads a memoized function's calls as a question and its scope."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from askonce._api.base import Options
from askonce._errors import ConfigError

_LABELS = ("tenant", "user", "role", "source_version")


class Calls:
    """The first parameter is the question. Every other argument, and the function itself, is scope."""

    def __init__(self, function: Callable[..., Any], options: Options) -> None:
        self._signature, self._options = inspect.signature(function), options
        first = next(iter(self._signature.parameters.values()), None)
        if first is None or first.name in ("self", "cls") or first.kind in (first.VAR_POSITIONAL, first.VAR_KEYWORD):
            raise ConfigError("memoize needs a function whose first parameter is the question; in a method, call ask")
        self._question = first.name
        self._identity = _identity(function)

    def split(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[str, Options]:
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        rest = dict(bound.arguments)
        question = rest.pop(self._question)
        labels: Any = {name: rest.pop(name) for name in _LABELS if name in rest and name not in self._options}
        context = {"function": self._identity, "arguments": rest, "context": self._options.get("context")}
        options: Options = self._options | labels
        return question, options | {"context": context}


def _identity(function: Callable[..., Any]) -> list[Any]:
    """Tells apart functions of one name: an edited prompt, or closures made by one factory."""
    function = inspect.unwrap(function)
    if not inspect.isfunction(function):
        raise ConfigError(f"memoize needs a plain function, not {type(function).__name__}; call ask instead")
    values = list(function.__code__.co_consts)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not assigned yet
            values.append(cell.cell_contents)
    return [function.__module__, function.__qualname__, [v for v in values if isinstance(v, str | int | float)]]
