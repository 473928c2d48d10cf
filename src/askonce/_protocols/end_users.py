"""Whether an upstream could tailor its answer to an end user, from data that the request does not show."""

import re
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from askonce._protocols.headers import KEY_HEADERS, is_ours

# These take a user's name for abuse reports and billing, and keep it from the model.
_PROVIDER = re.compile(
    r"([a-z]+\.)?api\.(openai\.com|anthropic\.com|mistral\.ai|groq\.com|deepseek\.com|x\.ai|together\.xyz|fireworks\.ai)"
    r"|openrouter\.ai|generativelanguage\.googleapis\.com|[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com"
    r"|bedrock-(runtime(-fips)?|mantle)\.[\w-]+\.(amazonaws\.com|api\.aws)"
)
_NAMES_USER = re.compile(r"user(?!-agent)|customer|member|e-?mail|session|conversation|thread|chat-id|jwt|cookie|auth")


def may_personalise(upstream: str, users: Iterable[Any], headers: Iterable[str], scoped: Container[str]) -> bool:
    """Whether a request names an end user, outside its scope, to something other than a model provider.

    `users` are the values of its protocol's end-user fields, and `scoped` are the headers that are scope.
    """
    if _is_provider(upstream):
        return False
    return any(users) or any(name not in scoped for name in filter(_names_user, headers))


@lru_cache(256)
def _is_provider(upstream: str) -> bool:
    return _PROVIDER.fullmatch(urlsplit(upstream).hostname or "") is not None


@lru_cache(1024)
def _names_user(header: str) -> bool:
    return header not in KEY_HEADERS and not is_ours(header) and _NAMES_USER.search(header) is not None
