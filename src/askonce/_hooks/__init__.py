"""Caching inside the caller's process: `wrap` puts the protocols between an SDK and its connection."""

from typing import Any, TypeVar, Unpack, cast

from askonce._engine.engine import Engine
from askonce._errors import ConfigError
from askonce._request.options import Options

Client = TypeVar("Client")


def wrap(engine: Engine, client: Client, **options: Unpack[Options]) -> Client:
    """A copy that shares the client's connections. No SDK is imported unless the client comes from it."""
    sdks = {kind.__module__.partition(".")[0] for kind in type(client).__mro__}
    given: Any = client
    if sdks & {"openai", "anthropic"} and hasattr(client, "with_options"):
        from askonce._hooks.over_httpx import wrap_httpx

        return cast(Client, wrap_httpx(engine, given, options))
    if "botocore" in sdks and type(client).__name__ == "BedrockRuntime":
        from askonce._hooks.over_botocore import wrap_botocore

        return cast(Client, wrap_botocore(engine, given, options))
    raise ConfigError(f"wrap takes an openai, anthropic or boto3 bedrock-runtime client, not {type(client).__name__}")
