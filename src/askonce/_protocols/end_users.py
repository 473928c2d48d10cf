"""Whether an upstream could tailor its answer to an end user, from data that the request does not show."""

import re
from collections.abc import Container
from functools import lru_cache
from urllib.parse import urlsplit

from askonce._protocols.base import Protocol, ProviderRequest
from askonce._protocols.headers import KEY_HEADERS, is_ours

# These take a user's name for abuse reports and billing, and keep it from the model.
_PROVIDER = re.compile(
    r"([a-z]+\.)?api\.(openai\.com|anthropic\.com|mistral\.ai|groq\.com|deepseek\.com|x\.ai|together\.xyz|fireworks\.ai)"
    r"|openrouter\.ai|generativelanguage\.googleapis\.com|[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.com"
    r"|bedrock-(runtime(-fips)?|mantle)\.[\w-]+\.(amazonaws\.com|api\.aws)"
)
_NAMES_USER = re.compile(r"user(?!-agent)|customer|member|e-?mail|session|conversation|thread|chat-id|jwt|cookie|auth")


def may_personalise(
    protocol: Protocol, upstream: str, request: ProviderRequest, scoped_headers: Container[str]
) -> bool:
    """Whether the request names an end user, outside its scope, to something other than a model provider."""
    if _is_provider(upstream):
        return False
    in_body = any(request.body.get(field) or request.headers.get(field) for field in protocol.user_fields)
    return in_body or any(_names_user(name) and name not in scoped_headers for name in request.headers)


@lru_cache(256)
def _is_provider(upstream: str) -> bool:
    return _PROVIDER.fullmatch(urlsplit(upstream).hostname or "") is not None


@lru_cache(1024)
def _names_user(header: str) -> bool:
    return header not in KEY_HEADERS and not is_ours(header) and _NAMES_USER.search(header) is not None
