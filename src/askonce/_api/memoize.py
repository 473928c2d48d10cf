"""Reads a memoized function's calls as a question and its scope."""

import dis
import inspect
import json
import secrets
import weakref
from collections.abc import Callable
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from askonce._errors import ConfigError
from askonce._process.forks import lazy_property
from askonce._request.options import Options
from askonce._request.scope import digest
from askonce._types.labels import SCOPE_LABELS, tag_list

_tokens: dict[int, str] = {}


class Calls:
    """The first parameter is the question. Every other argument, and the function itself, is scope."""

    def __init__(self, function: Callable[..., Any], options: Options) -> None:
        self._signature, self._options = inspect.signature(function), options
        options["tags"] = tag_list(options.get("tags"))  # an iterator would tag only the first answer
        first = next(iter(self._signature.parameters.values()), None)
        if first is None or first.name in ("self", "cls") or first.kind in (first.VAR_POSITIONAL, first.VAR_KEYWORD):
            raise ConfigError("memoize needs a function whose first parameter is the question; in a method, call ask")
        if not inspect.isfunction(inner := inspect.unwrap(function)):
            raise ConfigError(f"memoize needs a plain function, not {type(function).__name__}; call ask instead")
        self._question = first.name
        self._identity, self._function = _identity(function), inner

    def split(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[str, Options]:
        bound = self._signature.bind(*args, **kwargs)
        bound.apply_defaults()
        rest = dict(bound.arguments)
        question = rest.pop(self._question)
        labels: Any = {name: rest.pop(name) for name in SCOPE_LABELS if name in rest and name not in self._options}
        given = self._options.get("context")
        model = rest.get("model") or (given.get("model") if isinstance(given, dict) else None)  # stats go by it
        context = {"function": self._identity, "arguments": rest, "context": given, "model": model}
        if module := self._module_state():
            context["module"] = module
        options: Options = self._options | labels
        return question, options | {"context": context}

    @lazy_property
    def _reach(self) -> tuple[set[str], list[str]]:
        """Found at the first call, since a helper may be defined below the function."""
        return _reach(self._function)

    def _module_state(self) -> list[Any]:
        """A prompt or a model's name is often a constant of the module, or stands in a helper."""
        names, helpers = self._reach
        values = ((name, self._function.__globals__.get(name)) for name in sorted(names))
        return [*helpers, *([name, repr(value)] for name, value in values if isinstance(value, str | int | float))]


def _reach(function: FunctionType) -> tuple[set[str], list[str]]:
    """The globals that it and the helpers in its module only read, and a digest of each helper's code."""
    read, written, helpers = set[str](), set[str](), set[CodeType]()
    pending = [function.__code__]
    while pending:
        code = pending.pop()
        pending += [each for each in code.co_consts if isinstance(each, CodeType)]
        for step in dis.get_instructions(code):
            if step.opname == "STORE_GLOBAL":  # a counter, say, which would give each call a scope of its own
                written.add(step.argval)
            elif step.opname == "LOAD_GLOBAL" and step.argval not in read:
                read.add(step.argval)
                helper = function.__globals__.get(step.argval)
                while isinstance(helper, FunctionType):
                    if helper.__globals__ is function.__globals__ and helper is not function:
                        helpers.add(helper.__code__)
                        pending.append(helper.__code__)
                    helper = getattr(helper, "__wrapped__", None)
    return read - written, sorted(map(_identity, helpers))


def _identity(function: Callable[..., Any] | CodeType) -> str:
    """Tells apart functions of one name: an edited prompt, or closures that one factory made for two customers."""
    seen: set[int] = set()

    def describe(value: Any) -> Any:
        if isinstance(value, CodeType):
            return [value.co_qualname, value.co_code.hex(), value.co_names, value.co_consts]
        if isinstance(value, FunctionType) and id(value) not in seen:
            seen.add(id(value))
            captured = [_contents(cell) for cell in value.__closure__ or ()]
            defaults = value is function or [value.__defaults__, value.__kwdefaults__]  # its own are arguments
            return [value.__module__, value.__code__, captured, defaults]
        if isinstance(value, FunctionType | ModuleType):
            return value.__name__
        if isinstance(value, frozenset):
            return sorted(map(repr, value))
        return repr(value) if value is ... or isinstance(value, bytes | complex) else _token(value)

    try:
        return digest(json.dumps(function, default=describe))
    except (TypeError, ValueError, RecursionError):  # odd keys, or a cycle
        return _token(function)


def _contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # not assigned yet
        return cell


def _token(value: object) -> str:
    """Stands for an object that cannot be read, for as long as it lives. Its address alone would be reused."""
    token = secrets.token_hex(16)
    if id(value) not in _tokens:
        try:
            weakref.finalize(value, _tokens.pop, id(value), None)
        except TypeError:
            return token
    return _tokens.setdefault(id(value), token)
