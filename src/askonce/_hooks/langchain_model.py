"""What LangChain's description of a call leaves out.

A cache is given one string. In it a schema class is only a name, the API key is missing, and a model's parameters are
those of its first call, even after `model_copy`. No callback says which lookup is whose, so the model is found among
the cache's callers.
"""

import inspect
import json
import re
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler, BaseRunManager
from langchain_core.language_models import BaseChatModel
from langchain_core.load import dumpd
from langchain_core.tracers.context import register_configure_hook
from langchain_core.utils.function_calling import convert_to_json_schema
from langchain_core.utils.json import parse_json_markdown
from pydantic import BaseModel, SecretStr

from askonce._protocols.jsonvalue import Json, Uncacheable, dig, parse
from askonce._protocols.reasoning import visible
from askonce._protocols.schema import conforms
from askonce._request.scope import digest

_MAX_RUNS = 10_000
_DEPTH = 8  # frames, which leave room for a cache that wraps this one
_SCHEMA_FIELDS = ("response_format", "tools", "format")
_TEMPERATURE = re.compile(r"""["']temperature["'][:,] (\d[\d.]*)""")


@dataclass(slots=True)
class ModelCall:
    parameters: Json
    """The model's and the call's, with a JSON Schema for each class."""
    unreported: list[Any] = field(default_factory=list)
    """What belongs in the scope, and is missing from LangChain's string."""
    output: type[BaseModel] | None = None
    """The class that the answer must parse into."""
    known: bool = True
    key: tuple[str, str] | None = None
    """The kind of model, and a digest of its secrets."""
    schema: Json | None = None
    """What the output parser expects."""

    def can_parse(self, text: str, calls: list[Json]) -> bool:
        """Whether the application's parser will take this answer."""
        try:
            if calls:
                return self.schema is None or any(conforms(call["args"], self.schema) for call in calls)
            if self.output is not None:
                self.output.model_validate_json(visible(text))  # by the class's own validators too
            return self.schema is None or conforms(parse_json_markdown(visible(text), parser=parse), self.schema)
        except ValueError:
            return False


class _OutputSchemas(BaseCallbackHandler):
    """Notes each run's schema. In JSON mode it goes to the output parser and to callbacks, but not to the model."""

    run_inline = ignore_chain = ignore_agent = ignore_retriever = True

    def __init__(self) -> None:
        self.by_run: dict[UUID, Json] = {}

    def on_chat_model_start(self, *_: Any, run_id: UUID, **details: Any) -> None:
        if schema := dig(details, "options.ls_structured_output_format.schema"):
            self.by_run[run_id] = schema
        for abandoned in list(self.by_run)[:-_MAX_RUNS] if len(self.by_run) > 2 * _MAX_RUNS else ():
            self.by_run.pop(abandoned, None)

    def on_llm_end(self, *_: Any, run_id: UUID, **__: Any) -> None:
        self.by_run.pop(run_id, None)

    on_llm_error = on_llm_end


_output_schemas = _OutputSchemas()
register_configure_hook(ContextVar("askonce.output_schemas", default=_output_schemas), inheritable=False)


def describe(llm_string: str) -> ModelCall:
    """Call it on the thread that LangChain called the cache on."""
    if (found := _caller(llm_string)) is None:
        temperature = _TEMPERATURE.findall(llm_string)
        return ModelCall({"temperature": temperature[-1]} if temperature else {}, known=False)
    model, arguments, run = found
    schemas: list[Json] = []
    given = {name: value for name, value in model if name in type(model).model_fields and value is not None}
    given = given | (given.get("model_kwargs") or {}) | arguments
    call = ModelCall({name: _with_schemas(value, schemas) for name, value in given.items() if name in _SCHEMA_FIELDS})
    call.parameters = given | call.parameters
    if isinstance(output := given.get("response_format"), type):
        call.parameters["response_format"] = {"type": "json_schema", "schema": call.parameters["response_format"]}
        call.output = output if issubclass(output, BaseModel) else None
    _with_schemas({name: value for name, value in arguments.items() if name not in _SCHEMA_FIELDS}, schemas)
    call.unreported += schemas
    call.schema = _output_schemas.by_run.get(run) if run else None
    if secrets := {name: each.get_secret_value() for name, each in given.items() if isinstance(each, SecretStr)}:
        call.key = type(model).__name__, digest(json.dumps(secrets, sort_keys=True))
    if model.is_lc_serializable():
        current, reported = dumpd(model), json.JSONDecoder().raw_decode(llm_string)[0]
        if (settings := _comparable(current.get("kwargs"))) != _comparable(reported.get("kwargs")):
            call.unreported.append(settings)
    return call


def check_described(call: ModelCall, llm_string: str) -> None:
    """Raises `Uncacheable` where a class is known by its name alone."""
    if not call.known and "<class '" in llm_string:
        raise Uncacheable("unknown_format")


def _caller(llm_string: str) -> tuple[BaseChatModel, Json, UUID | None] | None:
    """The chat model whose method holds this very string, with that method's keyword arguments and its run."""
    frame = inspect.currentframe()
    for _ in range(_DEPTH):
        if frame is None or (frame := frame.f_back) is None:
            break
        names, _, keywords, values = inspect.getargvalues(frame)
        model = values.get(names[0]) if names else None
        if isinstance(model, BaseChatModel) and keywords and any(each is llm_string for each in values.values()):
            runs = (each.run_id for each in values.values() if isinstance(each, BaseRunManager))
            return model, values[keywords], next(runs, None)
    return None


def _with_schemas(value: Any, schemas: list[Json]) -> Any:
    if isinstance(value, dict):
        return {key: _with_schemas(item, schemas) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_with_schemas(item, schemas) for item in value]
    if not isinstance(value, type):
        return value
    schemas.append(value.model_json_schema() if issubclass(value, BaseModel) else convert_to_json_schema(value))
    return schemas[-1]


def _comparable(value: Any) -> Any:
    """As LangChain's string has it: without the `repr` of objects that it cannot serialise."""
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items() if key not in ("repr", "graph")}
    return [_comparable(item) for item in value] if isinstance(value, list) else value
