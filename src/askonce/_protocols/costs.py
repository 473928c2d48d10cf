"""A hit costs nothing, so it must not report the charge for the call that it repeats."""

from functools import lru_cache
from typing import Any

from askonce._protocols.jsonvalue import Json

_ACCOUNTS = ("usage", "token_usage", "usage_metadata", "response_metadata", "info", "message", "data")


def free_of_charge(document: Json) -> Json:
    """With zero in each cost, such as OpenRouter's `usage.cost` or xAI's `usage.cost_in_usd_ticks`."""
    changed = {}
    for key in filter(_may_hold_cost, document):
        if key not in _ACCOUNTS:
            changed[key] = _zero(document[key])
        elif isinstance(account := document[key], dict) and (free := free_of_charge(account)) is not account:
            changed[key] = free
    return document | changed if changed else document


@lru_cache(1024)
def _may_hold_cost(key: str) -> bool:
    return "cost" in key or "Cost" in key or key == "credits" or key in _ACCOUNTS


def _zero(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _zero(item) for key, item in value.items()}
    if isinstance(value, str):
        return "0" if value.replace(".", "", 1).isdigit() else value
    return type(value)(0) if type(value) in (int, float) else value
