"""Decides, without I/O, whether a request is looked up, in whose scope and under which policy."""

import math
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import unquote

from askonce._protocols import Bypass, CacheableCall, CallerIdentity, Protocol, plan
from askonce._proxy.admission import AuthenticatedCaller
from askonce._proxy.settings import ProxySettings, RequestPolicy
from askonce._proxy.wire import RequestHead
from askonce._request.query import Query
from askonce._settings import Settings

PATIENCE = 3  # seconds of waiting for an identical miss; the caller's own timeout is not known here


class Planner:
    def __init__(self, proxy: ProxySettings, settings: Settings) -> None:
        self._proxy = proxy
        self._ttl = math.inf if settings.ttl is None else settings.ttl
        self._matching = lru_cache(256)(self._find_policies)

    def plan(
        self, protocol: Protocol, admitted: AuthenticatedCaller, head: RequestHead, body: bytes | None
    ) -> CacheableCall | Bypass:
        """`body` is None where it was too large to hold. Raises `RequestRejected`."""
        upstream, tenant = admitted.upstream, admitted.key.tenant if admitted.key else None
        caller = _caller(tenant, admitted.identity, self._proxy.scope_by_user)
        rewritten = None
        if body is None:
            reason = "too_large"
        elif head.headers.get("content-encoding", "identity") != "identity":
            reason = "compressed"
        else:
            planned = plan(protocol, upstream.base, head.target, head.headers, body, caller)
            if isinstance(planned, Bypass):
                return planned
            rewritten, planned.query.patience = planned.body, PATIENCE
            # A hit would lack the provider's CORS headers, and any web page could read or seed a keyless scope.
            if "origin" in head.headers:
                reason = "browser"
            elif self._apply_policy(planned.query, head.path):
                return planned
            else:
                reason = "policy"
        # With no body this can only bypass, but it still refuses a bad header and honours only-if-cached.
        plan(protocol, upstream.base, head.target, head.headers, b"", caller)
        return Bypass(reason, rewritten)

    def _apply_policy(self, query: Query, path: str) -> bool:
        """Applies every policy that matches. False if one forbids caching."""
        matching = self._matching(query.model, query.tenant, path)
        if not (matching or query.tags) and query.ttl is None:
            return True
        ttls = [policy.ttl for policy in matching if policy.ttl is not None]
        query.prompt_variables = tuple(pattern for policy in matching for pattern in policy.prompt_variables)
        query.later_turns = any(policy.later_turns for policy in matching) or None
        # An inner tenant comes from a header, which is not trusted, so its policies can only shorten the ttl.
        for tenant in query.tenants()[1:]:
            inner = self._find_policies(query.model, tenant, path)
            ttls += [min(policy.ttl, *(ttls or [self._ttl])) for policy in inner if policy.ttl is not None]
            matching += inner
        if query.ttl is not None:  # from a header, which can only shorten
            query.ttl = min(query.ttl, *(ttls or [self._ttl]))
        elif ttls:
            query.ttl = min(ttls)
        budgets = [query.max_wrong, *(policy.max_wrong for policy in matching)]
        query.max_wrong = min((budget for budget in budgets if budget is not None), default=None)
        if any(policy.later_turns is False for policy in matching):
            query.later_turns = False
        query.exact_only |= any(policy.exact_only for policy in matching)
        return all(policy.cache for policy in matching)

    def _find_policies(self, model: str | None, tenant: str | None, path: str) -> tuple[RequestPolicy, ...]:
        return tuple(
            policy
            for policy in self._proxy.policy
            if _fits(model, policy.model) and _fits(tenant, policy.tenant) and _fits(unquote(path), policy.path)
        )


@lru_cache(1024)
def _caller(tenant: str | None, identity: str | None, scope_by_user: bool) -> CallerIdentity:
    return CallerIdentity(tenant=tenant, identity=identity, scope_by_user=scope_by_user)


def _fits(name: str | None, pattern: str | None) -> bool:
    return pattern is None or (name is not None and fnmatchcase(name, pattern))
