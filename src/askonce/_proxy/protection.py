"""Decides who may reach the admin API, the dashboard and the metrics."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Receive, Scope, Send

from askonce._protocols import RequestRejected
from askonce._proxy.keys import Keys
from askonce._proxy.wire import RequestHead, rejection, respond

_FORWARDED = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
_CHALLENGE = ("www-authenticate", 'Basic realm="askonce", charset="UTF-8"')


def is_loopback(host: str | None) -> bool:
    try:
        address = ip_address(host or "")
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def authorized_tenant(scope: Scope, keys: Keys) -> str | None:
    """The one tenant that this caller may act for, or None for all of them. Raises `RequestRejected`."""
    head = RequestHead.of(scope)
    # Even with a token, since a browser adds a remembered password to any page's requests.
    if _cross_origin(head):
        raise rejection(403, "a page from another origin may not call this")
    if keys.is_admin(head.headers):
        return None
    if key := keys.find(head.headers):
        return key.tenant
    if keys.admin is not None:
        raise rejection(401, "this needs admin_token, as a bearer token or a browser's password", _CHALLENGE)
    # With keys, a tenant on this machine could otherwise gain every tenant's rights by leaving its key out.
    if keys or not _local(scope, head.headers):
        raise rejection(403, "set admin_token to reach this from beyond loopback, or on a proxy with keys")
    return None


class AdminAuthMiddleware:
    """ASGI middleware. A tenant's key opens only paths under `tenant_prefix`, with `request.state.tenant` set."""

    def __init__(self, app: ASGIApp, keys: Keys, tenant_prefix: str | None = None) -> None:
        self._app, self._keys, self._tenant_prefix = app, keys, tenant_prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            try:
                tenant = authorized_tenant(scope, self._keys)
                if tenant is not None and not (self._tenant_prefix and scope["path"].startswith(self._tenant_prefix)):
                    raise rejection(403, "this shows every tenant, so it needs admin_token")
            except RequestRejected as refused:
                return await respond(send, refused.response)
            scope.setdefault("state", {})["tenant"] = tenant
        return await self._app(scope, receive, send)


def _cross_origin(head: RequestHead) -> bool:
    headers = head.headers
    # Sec-Fetch-Site comes first, since a reverse proxy may have rewritten Host.
    if "sec-fetch-site" not in headers:
        return not _origin_is_host(headers)
    followed_link = head.method == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers["sec-fetch-site"] not in ("same-origin", "none") and not followed_link


def _origin_is_host(headers: dict[str, str]) -> bool:
    return "origin" not in headers or headers["origin"].partition("://")[2] == headers.get("host")


def _local(scope: Scope, headers: dict[str, str]) -> bool:
    """Whether this machine made the request for itself. The Host header is checked against DNS rebinding."""
    try:
        host = urlsplit(f"//{headers.get('host', '')}").hostname
    except ValueError:
        return False
    peer = scope.get("client") or (None,)
    direct = _origin_is_host(headers) and not any(name in headers for name in _FORWARDED)
    return direct and is_loopback(peer[0]) and is_loopback(host)
