"""Reads what Langfuse and LiteLLM export of each model call."""

from askonce._errors import InputError
from askonce._files import cells
from askonce._files.columns import Layout
from askonce._files.provider_logs import from_chat
from askonce._files.rows import Row
from askonce._request.query import Query
from askonce._request.shaping import narrow
from askonce._types.reply import Answer

# https://langfuse.com/docs/api-and-data-platform/features/blob-storage-export-fields
LANGFUSE = Layout(
    {
        "trace_id": (),
        "type": (),
        "time": ("start_time",),
        "input": (),
        "output": (),
        "model": ("provided_model_name",),
        "model_parameters": (),
        "usage": ("usage_details",),
        "level": (),
        **dict.fromkeys(("tenant", "user", "intent"), ()),
    },
    required=[("trace_id", "type", "input", "output", "level"), ("trace_id", "type", "input", "model_parameters")],
    name="Langfuse observations",
)

# https://docs.litellm.ai/docs/proxy/logging_spec
LITELLM = Layout(
    {
        "call_type": (),
        "time": ("start_time",),
        "messages": (),
        "response": (),
        "model": (),
        "model_parameters": (),
        "input_tokens": ("prompt_tokens",),
        "output_tokens": ("completion_tokens",),
        "status": (),
        "metadata": (),
        **dict.fromkeys(("tenant", "user", "intent"), ()),
    },
    required=[("call_type", "messages", "response")],
    name="LiteLLM's logging payloads",
)
_CHAT_CALLS = ("completion", "responses", "messages")  # how the names of their call types end


def is_generation(row: Row) -> bool:
    """Spans and events are steps of the application, and repeat the text of the calls within them."""
    return str(row.values.get("type")).upper() == "GENERATION"


def from_langfuse(row: Row) -> tuple[Query | None, Answer | None]:
    output = None if row.values.get("level") == "ERROR" else cells.structure(row, "output")
    return from_chat(cells.structure(row, "input"), output, _parameters(row), cells.usage(row))


def from_litellm(row: Row) -> tuple[Query | None, Answer | None]:
    if not cells.text(row, "call_type").endswith(_CHAT_CALLS):
        return None, None
    if "redacted-by-litellm" in str(row.values.get("messages")):
        raise InputError("LiteLLM has redacted the messages: log them with turn_off_message_logging off")
    response = None if row.values.get("status") == "failure" else cells.structure(row, "response")
    query, answer = from_chat(cells.structure(row, "messages"), response, _parameters(row), cells.usage(row))
    if query is not None and isinstance(metadata := cells.structure(row, "metadata"), dict):
        query.caller = metadata.get("user_api_key_hash")
        narrow(query, query.caller)  # the proxy keeps callers apart by key
    return query, answer


def _parameters(row: Row) -> dict[str, object]:
    given = cells.structure(row, "model_parameters")
    return (given if isinstance(given, dict) else {}) | {"model": cells.name(row, "model")}
