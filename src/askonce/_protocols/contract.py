"""What a request demands of its answer: JSON, a schema, a tool call. An answer that breaks it is never stored.

An application retries when it cannot use an answer, and the retry must reach the model. Gateways and LangChain mix the
providers' spellings, so all of them are read in every request.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from askonce._protocols.base import ParsedResponse
from askonce._protocols.jsonvalue import Json, Uncacheable, dig, parse
from askonce._protocols.schema import conforms

_FORMATS = ("response_format", "text.format", "output_format", "output_config.format", "outputConfig.textFormat")
_SCHEMA_IN_FORMAT = ("json_schema.schema", "schema", "structure.jsonSchema.schema")
_SCHEMAS = ("guided_json", "structured_outputs.json", "json_schema", "format")  # vLLM, llama.cpp and Ollama
_CHOICES = ("guided_choice", "structured_outputs.choice")
_TOOLS = ("tools", "functions", "toolConfig.tools")
_TOOL_SCHEMA = ("parameters", "input_schema", "inputSchema.json")
_TOOL_CHOICE = ("tool_choice", "function_call", "toolConfig.toolChoice")
_OPENS_JSON = re.compile(r"""\s*(?:```json\s*)?(?=(?:\[\s*)?\{\s*["'])""")
# A server whose parser missed a tool call hands on the model's own markup for it.
_UNPARSED_CALL = re.compile(r"<tool_call>|<function=|<function_calls>|\[TOOL_CALLS\]|<\|python_tag\|>|<｜tool▁call")


def check_usable(body: Json, reading: ParsedResponse) -> None:
    """Raises `Uncacheable`."""
    text = "".join(reading.texts)
    if not (_calls_fit(body, reading, text) and (reading.tool_calls or _text_fits(body, text))):
        raise Uncacheable("unusable")


def has_schema(body: Json) -> bool:
    """Whether `check_usable` may take a while."""
    return any(_found(body, (*_FORMATS, *_SCHEMAS, *_TOOLS)))


def _text_fits(body: Json, text: str) -> bool:
    if any(text.strip() not in choices for choices in _found(body, _CHOICES)):
        return False
    schemas = list(_schemas(body))
    try:
        if schemas:
            value = parse(text)
            return all(conforms(value, schema) for schema in schemas)
        if opening := _OPENS_JSON.match(text):  # the prompt alone asked for JSON
            json.JSONDecoder().raw_decode(text, opening.end())
    except ValueError:
        return False
    return True


def _schemas(body: Json) -> Iterator[Any]:
    for format in _found(body, _FORMATS):
        if dig(format, "type") in ("json_object", "json_schema"):
            yield next(_found(format, _SCHEMA_IN_FORMAT), {})
    for schema in _found(body, _SCHEMAS):
        if schema == "json":
            yield {}
        elif isinstance(schema, dict) or str(schema).startswith("{"):
            yield schema


def _calls_fit(body: Json, reading: ParsedResponse, text: str) -> bool:
    tools = [tool for listed in _found(body, _TOOLS) for tool in _flattened(listed)]
    if not tools:
        return True
    choice = next(_found(body, _TOOL_CHOICE), None)
    mode = dig(choice, "mode") or dig(choice, "allowed_tools.mode") or dig(choice, "type") or choice
    forced = next(_found(choice, ("name", "function.name", "custom.name", "tool.name")), None)
    if not reading.tool_calls:
        return not (forced or mode in ("required", "any", {"any": {}}) or _UNPARSED_CALL.search(text))
    if mode == "none" or any(forced not in (None, name) for name in reading.tool_names):
        return False
    return all(_call_fits(tools, *call) for call in zip(reading.tool_names, reading.tool_calls, strict=False))


def _call_fits(tools: list[Json], name: str, arguments: Any) -> bool:
    named = [tool for tool in tools if tool.get("name") == name]
    if not named:
        return any("name" not in tool for tool in tools)  # a provider's own tool set does not list its members
    return any(conforms(arguments, next(_found(tool, _TOOL_SCHEMA), {})) for tool in named)


def _flattened(tools: list[Json]) -> Iterator[Json]:
    for tool in tools:
        if tool.get("type") == "namespace":
            yield from _flattened(tool.get("tools") or [])
        elif "cachePoint" not in tool:
            yield next(_found(tool, ("function", "custom", "toolSpec")), tool)


def _found(document: Any, paths: tuple[str, ...]) -> Iterator[Any]:
    return (value for path in paths if (value := dig(document, path)))
