"""Plans how a request is cached, whatever its protocol."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import orjson

from askonce._errors import ConfigError
from askonce._protocols.base import CachedResponse, Headers, Protocol, ProviderRequest, RequestRejected
from askonce._protocols.conversation import read_conversation
from askonce._protocols.end_users import may_personalise
from askonce._protocols.headers import MAX_NAME, CallerIdentity, bypass_status, read_headers, reply_headers
from askonce._protocols.jsonvalue import MALFORMED, Json, Uncacheable, load
from askonce._protocols.passthrough import check_repeatable
from askonce._protocols.recorder import ResponseRecorder, for_replay, read_answer
from askonce._protocols.stored import FORMAT, from_hit, typed_alike
from askonce._request.query import DigestedContext, Query
from askonce._types.reply import Answer, Reply

Turns = list[Json]


@dataclass(slots=True)
class Bypass:
    """A request that goes upstream without a lookup."""

    reason: str
    body: bytes | None = None
    """To send in place of the caller's, where that names a response which only the cache knows."""


@dataclass(slots=True)
class CacheableCall:
    """A request that can be cached."""

    protocol: Protocol
    request: ProviderRequest
    query: Query
    stream: bool
    body: bytes | None
    """As `Bypass.body`."""

    def replay(self, hit: Reply) -> CachedResponse:
        protocol, request = self.protocol, self.request
        kept, verbatim = from_hit(hit, self.query.question)
        response = protocol.restore(for_replay(kept, request.body, verbatim), request, verbatim)
        body = protocol.encode(protocol.events(response, request)) if self.stream else orjson.dumps(response)
        return CachedResponse(200, protocol.replay_headers(response, request, self.stream) + reply_headers(hit), body)

    def headers(self, miss: Reply) -> Headers:
        """The cache's headers, to add to upstream's response."""
        return reply_headers(miss)

    def not_cached(self, miss: Reply) -> CachedResponse:
        """The response to a miss where `query.only_if_cached` forbids going upstream."""
        return _not_cached(self.protocol, miss.reason)

    def recorder(self, status: int, headers: Mapping[str, str]) -> ResponseRecorder:
        """Takes upstream's response, with lower-case header names."""
        return ResponseRecorder(self.protocol, self.request, self.query.question, status, headers)

    def answer(self, text: str) -> Answer:
        """Plain text, as an answer that replays in this call's protocol."""
        response = self.protocol.compose(text, self.query.model or "askonce")
        try:
            return read_answer(self.protocol, self.request, self.query.question, response)
        except (Uncacheable, *MALFORMED):
            raise ConfigError(
                "an answer must be text that is not blank, has no lone surrogates and fits the request's format"
            ) from None


def plan(
    protocol: Protocol, upstream: str, target: str, headers: Mapping[str, str], body: bytes, caller: CallerIdentity
) -> CacheableCall | Bypass:
    """Decide what to do with a request. `target` is its raw path and query. Raises only `RequestRejected`."""
    path, _, parameters = target.partition("?")
    rewritten = None
    try:
        query, by_headers = read_headers(headers, caller)
        request = ProviderRequest(path, headers, load(body), query.tenant)
        protocol = protocol.dialect(request)
        if (expanded := protocol.rewrite(request)) is not None:
            request.sent, request.body, rewritten = request.body, expanded, json.dumps(expanded).encode()
        split = protocol.split(request)
        check_repeatable(request.body, split.question, split.model)
        scope = [FORMAT, protocol.name, upstream, protocol.place(path), parameters, by_headers, split.rest]
        users, names = _end_users(protocol, request)
        if caller.scope_by_user:
            scope.append(users)
            query.user = query.user or next(iter(names), None)
        if names:
            query.askers = tuple(name for name in names if name != query.user)
        query.transparent = query.user is not None or not may_personalise(upstream, users, headers, by_headers)
        query.question, query.exact_only = split.question, split.exact_only
        query.prompt, query.typed_alike = split.rest, partial(typed_alike, split.question)
        query.context = DigestedContext(caller.context, _digest(scope))
        query.caller = caller.identity or by_headers.get("key")
        query.route = [caller.context, protocol.name, upstream, parameters, by_headers]

        def context(system: Any, turns: Turns) -> Any:
            rest = split.rest | {split.turns_field: turns} | ({split.prompt_field: system} if system else {})
            return [caller.context, _digest([rest if part is split.rest else part for part in scope])]

        if not split.exact_only:
            system, turns = split.rest.get(split.prompt_field), split.rest[split.turns_field]
            query.conversation = read_conversation(system, turns, context)
            query.size = len(body)
        query.model = split.model if _is_name(split.model) else None
        return CacheableCall(protocol, request, query, split.stream, rewritten)
    except ConfigError as error:
        raise rejection(protocol, 400, str(error)) from None
    except Uncacheable as skip:
        reason = str(skip)
    except MALFORMED:
        reason = "malformed"
    if query.only_if_cached:
        raise RequestRejected(_not_cached(protocol, reason))
    return Bypass(reason, rewritten)


def rejection(protocol: Protocol, status: int, message: str, reason: str = "refused") -> RequestRejected:
    response = protocol.error(status, message)
    response.headers.append(bypass_status(reason))
    return RequestRejected(response)


def _end_users(protocol: Protocol, request: ProviderRequest) -> tuple[list[Any], list[str]]:
    """The request's end-user fields, and those of their values that are plain user ids."""
    users, names = [], []
    for field in protocol.user_fields:
        users.append(user := request.body.get(field) or request.headers.get(field))
        name = user.get("user_id") if isinstance(user, dict) else user
        if name is not None and (_is_name(name) or type(name) is int):
            names.append(str(name))
    return users, names


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and 0 < len(value) <= MAX_NAME and value.isprintable()


def _digest(value: Any) -> str:
    """Refuses lone surrogates, integers beyond 64 bits and more than 255 levels, with a TypeError."""
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _not_cached(protocol: Protocol, reason: str) -> CachedResponse:
    message = f"no stored answer ({reason}), and Cache-Control is only-if-cached"
    return rejection(protocol, 504, message, "only_if_cached").response
