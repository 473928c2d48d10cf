"""Requests, in any protocol, whose point is that the model itself answers them this time."""

import re
from functools import lru_cache
from importlib.resources import files
from typing import Any

from askonce._match.tokens import split_words
from askonce._protocols.headers import MAX_NAME
from askonce._protocols.jsonvalue import Json, Uncacheable

MAX_TEMPERATURE = 1
"""Providers' default. Whoever asks for more wants a different answer each time."""

_PROBE_LENGTH = 40  # characters
_PROBE_TOKENS = 20
_PROBES = frozenset(files(__package__).joinpath("probes.txt").read_text().splitlines())
_FIRST_WORDS = frozenset(probe.removeprefix("~").partition(" ")[0] for probe in _PROBES)
_PUNCTUATION = re.compile(r"[^\w\s-]")
_NESTED = frozenset({"inferenceConfig", "additionalModelRequestFields", "options", "model_kwargs", "extra_body"})
_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "maxTokens", "max_new_tokens", "num_predict")
# Fields by which the answer depends on something that the provider holds or fetches.
_AT_THE_PROVIDER = {
    **dict.fromkeys(("thread", "thread_id", "conversation", "conversation_id", "previous_response_id"), "continued"),
    **dict.fromkeys(("prompt_id", "preset"), "stored_prompt"),
    **dict.fromkeys(("data_sources", "dataSources", "enable_search", "vector_store_ids"), "hosted_tool"),
    **dict.fromkeys(("mcp_servers", "container", "connectors"), "hosted_tool"),
    "background": "background",
}
_SEARCHING_MODEL = re.compile(r":online$|-search-(?:preview|api)|^(?:perplexity/)?sonar(?:$|-)|^(?:groq/)?compound")


def check_repeatable(body: Json, question: str, model: Any = None) -> None:
    """Raises `Uncacheable`."""
    fields = body
    for name in _NESTED.intersection(body):
        if isinstance(body[name], dict):
            fields = fields | {key: value for key, value in body[name].items() if value is not None}
    if _number(fields.get("temperature")) > MAX_TEMPERATURE:
        raise Uncacheable("sampled")
    check_self_contained(fields)
    if isinstance(model, str) and (cause := (_recent_cause if len(model) <= MAX_NAME else _cause_in_name)(model)):
        raise Uncacheable(cause)
    if _searches(fields):
        raise Uncacheable("hosted_tool")
    if len(question) <= _PROBE_LENGTH and _is_probe(question, fields):
        raise Uncacheable("probe")


def check_self_contained(fields: Json) -> None:
    """Raises `Uncacheable`."""
    for name in fields:
        if name in _AT_THE_PROVIDER and fields[name]:
            raise Uncacheable(_AT_THE_PROVIDER[name])


def _cause_in_name(model: str) -> str | None:
    if "@preset/" in model:
        return "stored_prompt"
    return "hosted_tool" if _SEARCHING_MODEL.search(model) else None


_recent_cause = lru_cache(256)(_cause_in_name)


def _searches(fields: Json) -> bool:
    """By xAI's field, or by OpenRouter's."""
    search, plugins = fields.get("search_parameters"), fields.get("plugins")
    if isinstance(search, dict) and search.get("mode") != "off":
        return True
    return isinstance(plugins, list) and any(isinstance(each, dict) and each.get("id") == "web" for each in plugins)


def _is_probe(question: str, fields: Json) -> bool:
    first = question.partition(" ")[0].lower()
    if first.isascii() and first.isalpha() and first not in _FIRST_WORDS:
        return False
    words = " ".join(split_words(_PUNCTUATION.sub("", question).replace("-", " ").replace("_", " ")))
    if words in _PROBES:
        return True
    common = not words or f"~{words}" in _PROBES
    return common and any(0 < _number(fields.get(name)) <= _PROBE_TOKENS for name in _LIMITS)


def _number(value: Any) -> float:
    """Some servers take a number in quotes."""
    try:
        return float(value or 0)
    except (TypeError, ValueError, OverflowError):
        return 0
