"""The ASGI application: the proxy's own pages go through Starlette, and all else straight to the gateway."""

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager

import orjson
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from askonce._dashboard import web
from askonce._engine.engine import Engine
from askonce._protocols import CachedResponse, RequestRejected
from askonce._proxy import admin
from askonce._proxy.gateway import Gateway
from askonce._proxy.limits import limited
from askonce._proxy.protection import AdminAuthMiddleware, authorized_tenant
from askonce._proxy.settings import ProxySettings
from askonce._proxy.wire import OWN_STATUS, encoded, respond

_OWN_PATHS = frozenset({"/healthz", "/metrics", "/dashboard", "/favicon.ico"})
_OWN_FOLDERS = (admin.PREFIX, "/dashboard/")


class App:
    """Loads the engine's models once it is serving, and closes the engine after the last request."""

    def __init__(self, engine: Engine, settings: ProxySettings) -> None:
        self.engine = engine
        self._gateway = Gateway(engine, settings)
        self._keys = self._gateway.admission.keys
        routes = [*admin.routes(engine), *web.routes(engine, proxy=True)]
        pages = Starlette(routes=routes, lifespan=self._lifespan, exception_handlers={RequestRejected: _refused})
        self._pages = AdminAuthMiddleware(pages, self._keys, admin.PREFIX)

    def __call__(self, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        if scope["type"] == "http":
            return limited(self._serve, scope, receive, send)
        return self._pages(scope, receive, send)

    def _serve(self, scope: Scope, receive: Receive, send: Send) -> Awaitable[None]:
        path = scope["path"]
        if path not in _OWN_PATHS and not path.startswith(_OWN_FOLDERS):
            return self._gateway.serve(scope, receive, send)
        if path == "/healthz":
            return respond(send, self._health(scope))
        return self._pages(scope, receive, _marking(send))

    def _health(self, scope: Scope) -> CachedResponse:
        """Open to all, for load balancers. A cause can name a path or a host, so only an operator sees it."""
        health = self.engine.health()
        try:
            operator = authorized_tenant(scope, self._keys) is None
        except RequestRejected:
            operator = False
        problems = health.problems if operator else dict.fromkeys(health.problems, "failing")
        headers = [("content-type", "application/json"), ("cache-control", "no-store"), OWN_STATUS]
        body = orjson.dumps({"status": health.status, "problems": problems})
        return CachedResponse(503 if health.status == "loading" else 200, headers, body)

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        threading.Thread(target=self.engine.load, name="askonce-load", daemon=True).start()
        async with self._gateway.relay:
            yield
        await asyncio.to_thread(self.engine.close)


async def _refused(_: Request, refused: Exception) -> Response:
    assert isinstance(refused, RequestRejected)
    return Response(refused.response.body, refused.response.status, dict(refused.response.headers))


def _marking(send: Send) -> Send:
    (mark,) = encoded([OWN_STATUS])

    async def marked(message: Message) -> None:
        if message["type"] == "http.response.start" and mark not in message["headers"]:
            message["headers"] = [*message["headers"], mark]
        await send(message)

    return marked
