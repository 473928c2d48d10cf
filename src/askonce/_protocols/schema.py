"""Checks a value against a JSON Schema that came in a request, in bounded time and without fetching anything."""

import json
import time
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

MAX_SECONDS = 0.25  # of this thread's processor time: patterns can backtrack, and references can multiply

_Keyword = Callable[[Any, Any, Any, Any], Any]


def conforms(value: Any, schema: Any) -> bool:
    """True too for a schema that no validator could apply, and False where the check takes too long."""
    if not schema:
        return True
    import regex
    from jsonschema import Draft202012Validator, FormatChecker, ValidationError, validators
    from referencing import Registry

    last, spent = time.thread_time(), 0.0

    def timed(keyword: _Keyword) -> _Keyword:
        def check(*arguments: Any) -> Any:
            nonlocal last, spent
            # One step counts for half at most, since a garbage collection on this thread can outlast the whole limit.
            now = time.thread_time()
            last, spent = now, spent + min(now - last, MAX_SECONDS / 2)
            if spent > MAX_SECONDS:
                raise TimeoutError
            return keyword(*arguments)

        return check

    def pattern(_: Any, expression: str, instance: Any, __: Any) -> Iterator[ValidationError]:
        if isinstance(instance, str) and not regex.search(expression, instance, timeout=MAX_SECONDS, concurrent=True):
            yield ValidationError("no match")

    keywords = {**Draft202012Validator.VALIDATORS, "pattern": pattern}
    extend: Any = validators.extend
    validator = extend(Draft202012Validator, {name: timed(keyword) for name, keyword in keywords.items()})
    formats = FormatChecker(["date", "uuid", "ipv4", "ipv6"])
    formats.checks("date-time", ValueError)(_is_date_time)
    try:
        schema = _portable(json.loads(schema) if isinstance(schema, str) else schema)
        # An empty registry, since the default one downloads a `$ref` to an address.
        return bool(validator(schema, registry=Registry(), format_checker=formats).is_valid(value))
    except TimeoutError:
        return False
    except Exception:  # each way for a schema to be broken raises something else
        return True


def _is_date_time(value: object) -> bool:
    return not isinstance(value, str) or bool(datetime.fromisoformat(value.upper()))


def _portable(schema: Any) -> Any:
    """In the 2020-12 dialect, from older drafts' and OpenAPI's. `patternProperties` goes, as it has no time limit."""
    if isinstance(schema, list):
        return [_portable(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: each if key in ("const", "enum") else _portable(each) for key, each in schema.items()}
    kept.pop("$schema", None)
    if kept.pop("patternProperties", None):
        kept.pop("additionalProperties", None)
    if isinstance(kept.get("items"), list):
        kept["prefixItems"] = kept.pop("items")
    if isinstance(kept.get("type"), str):
        kept["type"] = [kept["type"].lower(), "null"] if kept.get("nullable") is True else kept["type"].lower()
    return kept
