"""A hit costs nothing, so it must not report the charge for the call that it repeats."""

from typing import Any

from askonce._protocols.jsonvalue import Json

_ACCOUNTS = ("usage", "token_usage", "usage_metadata", "response_metadata", "info", "message", "data")


def free_of_charge(document: Json) -> Json:
    """With zero in each cost, such as OpenRouter's `usage.cost` or xAI's `usage.cost_in_usd_ticks`."""
    changed = {}
    for key, value in document.items():
        if "cost" in key or "Cost" in key or key == "credits":
            changed[key] = _zero(value)
        elif key in _ACCOUNTS and isinstance(value, dict):
            changed[key] = free_of_charge(value)
    return document | changed if changed else document


def _zero(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _zero(item) for key, item in value.items()}
    if isinstance(value, str):
        return "0" if value.replace(".", "", 1).isdigit() else value
    return type(value)(0) if type(value) in (int, float) else value
