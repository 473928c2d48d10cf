"""What embedders and judges share in naming and reaching a hosted model. `setting` is "embedder" or "judge".

No error here repeats what was typed, in which someone may have put a key.
"""

import inspect
import os
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, get_args
from urllib.parse import unquote, urlsplit

from askonce._errors import ConfigError

if TYPE_CHECKING:
    import httpx2

TIMEOUT = 10  # seconds that a call to a service may hang; its caller has missed long before
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_CONNECTIONS = 64


def key_variable(setting: str) -> str:
    return f"ASKONCE_{setting.upper()}_API_KEY"


def read_options(setting: str, kind: str, make: Callable[..., Any], query: str) -> dict[str, Any]:
    """From OPTION=VALUE&OPTION=VALUE. The options are the keywords of `make`, but for the key."""
    keywords = {
        name: get_args(parameter.annotation) or (parameter.annotation,)
        for name, parameter in inspect.signature(make).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY and name != "api_key"
    }
    options: dict[str, Any] = {}
    for pair in filter(None, query.split("&")):
        name, _, text = map(unquote, pair.partition("="))
        name = name.replace("-", "_")
        if name not in keywords:
            hint = f"; a key goes in {key_variable(setting)}" if kind in ("openai", "anthropic") else ""
            raise ConfigError(f"{setting}: the options of {kind} are {', '.join(keywords)}{hint}")
        # A value of the wrong type stays text, and the class refuses it.
        if int in keywords[name] and text.isdecimal() and len(text) < 10:
            options[name] = int(text)
        elif bool in keywords[name] and text.lower() in ("true", "false"):
            options[name] = text.lower() == "true"
        else:
            options[name] = text
    return options


def host_of(setting: str, url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and "@" not in url and not parts.query:
            return parts.hostname
    except ValueError:
        pass
    raise ConfigError(f"{setting}: url must look like http://HOST:PORT/v1; a key goes in {key_variable(setting)}")


def http_client(owner: object) -> "httpx2.Client":
    """It is closed when its `owner` is collected."""
    import httpx2

    client = httpx2.Client(timeout=TIMEOUT)
    weakref.finalize(owner, client.close)
    return client


def bedrock_client(region: str | None, url: str | None) -> Any:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import NoCredentialsError

    session = boto3.Session()
    # A client that is made without credentials never looks for them again.
    if not os.environ.get("AWS_BEARER_TOKEN_BEDROCK") and session.get_credentials() is None:
        raise NoCredentialsError
    config = Config(
        retries={"total_max_attempts": 1, "mode": "standard"},
        connect_timeout=TIMEOUT,
        read_timeout=TIMEOUT,
        max_pool_connections=_CONNECTIONS,
    )
    return session.client("bedrock-runtime", region, endpoint_url=url, config=config)
