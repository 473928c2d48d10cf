"""What a request's headers say to the cache, and what the cache says in a response's."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from askonce._errors import ConfigError
from askonce._protocols.base import Headers
from askonce._request.inner import inner_tag
from askonce._request.query import Query
from askonce._request.scope import digest
from askonce._settings import check_budget, check_seconds
from askonce._types.reply import Reply

MAX_NAME = 256
MAX_TAGS = 256

_NAMES = {
    "askonce-tenant": "tenant",
    "askonce-user": "user",
    "askonce-role": "role",
    "askonce-source-version": "source_version",
}
_KNOWN = (*_NAMES, "askonce-tags", "askonce-ttl", "askonce-max-wrong")

KEY_HEADERS = ("authorization", "x-api-key", "api-key")
# Gateways invent their own headers, so these go by the words in a name.
_CREDENTIAL = re.compile(r"auth|key|token|secret|passw|jwt|cookie")
_ACCOUNT = re.compile(r"organi[sz]ation|project|workspace|account|tenant|profile|(?:user|customer)(?:-?(?:id|name))?$")
_BEHAVIOUR = re.compile(r"model|deployment|provider|config|guardrail|beta|^anthropic-|^openai-|bedrock-trace")
_NEUTRAL = re.compile(r"^x-stainless-|idempotency|request-id|csrf|xsrf|^x-amz-security-token$|performanceconfig")
_SIGNER = re.compile(r"AWS4-\S+ Credential=([^/]+)/")
_BALANCER_COOKIES = ("__cf", "_cf", "AWSALB", "ARRAffinity")
_DIRECTIVE = re.compile(r'([^\s,="]+)(?:=("[^"]*"|[^\s,]*))?')
# Groq's header, which says nothing about any one answer.
_ON_EVERY_RESPONSE = {"private", "max-age=0", "no-store", "no-cache", "must-revalidate"}
# In Vary. Web frameworks list others, such as Origin and Accept-Encoding, whatever the answer.
_SHAPES_ANSWER = re.compile(r"\*|accept-language|x-(?!origin$|requested-with$|forwarded-).*")

_FORWARDED = {"screen": "bypass", "refresh": "request", "stale": "stale"}


@dataclass(frozen=True, slots=True, kw_only=True)
class CallerIdentity:
    """The caller's identity as the proxy or hook established it. Request headers can only narrow it."""

    context: Any = None
    tenant: str | None = None
    user: str | None = None
    role: str | None = None
    source_version: str | None = None
    tags: tuple[str, ...] = ()
    ttl: float | None = None
    max_wrong: float | None = None
    scope_by_user: bool = False
    identity: str | None = None
    """Stands for the request's credential, where the driver authenticated the caller."""


def collect(pairs: Iterable[tuple[bytes, bytes]]) -> dict[str, str]:
    """Headers as this layer takes them: lower-case names, and the values of a repeated one joined."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in pairs:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("utf-8", "surrogateescape")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def is_ours(name: str) -> bool:
    """Whether a lower-case request header is for this cache alone. Cache-Control is for any upstream too."""
    return name.startswith("askonce-")


@lru_cache(256)
def _kinds(names: tuple[str, ...]) -> list[tuple[str, str]]:
    """The headers that matter. A client sends the same names each time."""
    return [(name, kind) for name in names if (kind := _kind(name))]


def _kind(name: str) -> str | None:
    if is_ours(name) or name == "cache-control":
        return "ours"
    if name in KEY_HEADERS or _NEUTRAL.search(name):
        return None
    if _CREDENTIAL.search(name):
        return "credential"
    return "scope" if _ACCOUNT.search(name) or _BEHAVIOUR.search(name) else None


def read_headers(headers: Mapping[str, str], caller: CallerIdentity) -> tuple[Query, dict[str, str]]:
    """A query that still lacks its question and context, and the headers that belong to its scope."""
    query = Query(
        "",
        None,
        caller.tenant,
        caller.user,
        caller.role,
        caller.source_version,
        caller.tags,
        caller.ttl,
        caller.max_wrong,
    )
    scope = {"key": api_key(headers)} if caller.identity is None else {"": caller.identity}
    for name, kind in _kinds(tuple(headers)):
        value = headers[name]
        if kind == "ours":
            _apply(name, value.strip(), query, caller, scope)
        elif kind == "scope":
            scope[name] = value
        elif caller.identity is None and (credential := _sessions(value) if name == "cookie" else value):
            scope[name] = credential
    return query, scope


def api_key(headers: Mapping[str, str]) -> str:
    """The caller's key, whichever header carries it. Of an AWS signature, only the signer is the same each time."""
    keys = set()
    for name in KEY_HEADERS:
        if (value := headers.get(name)) is not None:
            signer = value.startswith("AWS4-") and _SIGNER.match(value)
            keys.add(signer[0] if signer else value.removeprefix("Bearer "))
    return keys.pop() if len(keys) == 1 else "\n".join(sorted(keys))


def credential_digest(upstream: str, headers: Mapping[str, str]) -> str:
    """Names all the credentials in a request, and whom they are for."""
    others = sorted((name, headers[name]) for name, kind in _kinds(tuple(headers)) if kind == "credential")
    others = [(name, _sessions(value) if name == "cookie" else value) for name, value in others]
    return digest(repr([upstream, api_key(headers), [other for other in others if other[1]]]))


def forbids_storing(response: Mapping[str, str]) -> bool:
    """Whether a response's headers say not to keep it, or that it depends on a request header that is not scope."""
    directives = {found[0] for found in _DIRECTIVE.finditer(response.get("cache-control", "").lower())}
    if "no-store" in directives and directives != _ON_EVERY_RESPONSE:
        return True
    varied = (name.strip() for name in response.get("vary", "").lower().split(","))
    return any(_SHAPES_ANSWER.fullmatch(name) and name not in KEY_HEADERS and not _kind(name) for name in varied)


def _sessions(cookies: str) -> str:
    return ";".join(sorted(c for c in map(str.strip, cookies.split(";")) if not c.startswith(_BALANCER_COOKIES)))


def _apply(name: str, value: str, query: Query, caller: CallerIdentity, scope: dict[str, str]) -> None:
    if name in _NAMES:
        if getattr(caller, _NAMES[name]) not in (None, value):
            scope[name] = _name(name, value)  # a part of the caller's own scope, never another's
            query.tags = (*query.tags, inner_tag(_NAMES[name], value))
        else:
            setattr(query, _NAMES[name], _name(name, value))
    elif name == "askonce-tags":
        tags = [_name(name, tag) for tag in map(str.strip, value.split(",")) if tag]
        if len(tags) > MAX_TAGS:
            raise ConfigError(f"Askonce-Tags takes at most {MAX_TAGS} tags")
        query.tags = (*query.tags, *tags)
    elif name == "askonce-ttl":
        check_seconds("Askonce-TTL", ttl := _number(value))
        query.ttl = _least(float(ttl), caller.ttl)
    elif name == "askonce-max-wrong":
        check_budget("Askonce-Max-Wrong", budget := _number(value))
        query.max_wrong = _least(float(budget), caller.max_wrong)
    elif name == "cache-control":
        _apply_directives(value.lower(), query)
    else:  # a misspelt Askonce-Tenant would otherwise share one tenant's answers with all
        raise ConfigError(f"{name[:MAX_NAME]!a} is not one of the headers {', '.join(_KNOWN)}")


def _apply_directives(value: str, query: Query) -> None:
    for directive, argument in _DIRECTIVE.findall(value):
        if directive == "no-cache":
            query.refresh = True
        elif directive == "no-store":
            query.store = False
        elif directive == "only-if-cached":
            query.only_if_cached = True
        elif directive in ("max-age", "min-fresh"):
            digits = argument.strip('"')
            if not (digits.isascii() and digits.isdigit()):
                raise ConfigError(f"Cache-Control: {directive} takes a whole number of seconds")
            seconds = min(float(digits), 2**31)
            if directive == "max-age":
                query.max_age = _least(seconds, query.max_age)
            else:
                query.min_fresh = max(seconds, query.min_fresh)


def _name(header: str, value: str) -> str:
    if not (0 < len(value) <= MAX_NAME and value.isprintable()):
        raise ConfigError(f"{header.title()} takes 1 to {MAX_NAME} printable characters, in UTF-8")
    return value


def _number(value: str) -> float | str:
    try:
        return float(value)
    except ValueError:
        return ascii(value[:40])[1:-1]  # for the check to refuse by name


def _least(value: float, limit: float | None) -> float:
    return value if limit is None else min(value, limit)


def bypass_status(reason: str) -> tuple[str, str]:
    """The Cache-Status header of a request that was never looked up."""
    return "cache-status", f"askonce; fwd={'method' if reason == 'method' else 'bypass'}; detail={reason}"


def reply_headers(reply: Reply) -> Headers:
    """Cache-Status (RFC 9211) and its companions. They go after upstream's headers."""
    if not reply.hit:
        status = f"askonce; fwd={_FORWARDED.get(reply.reason, 'miss')}{'; stored' if reply.stored else ''}"
        return [("cache-status", f"{status}; detail={reply.reason}"), ("askonce-id", reply.id)]
    ttl = f"; ttl={int(min(reply.ttl, 2**31))}" if reply.ttl is not None and math.isfinite(reply.ttl) else ""
    return [
        ("cache-status", f"askonce; hit{ttl}; detail={reply.reason}"),
        ("age", str(max(0, int(reply.age or 0)))),
        ("askonce-similarity", "1.0000" if reply.similarity in (None, 1) else f"{reply.similarity:.4f}"),
        ("askonce-id", reply.id),
    ]
