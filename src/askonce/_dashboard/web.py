"""The routes of the dashboard and /metrics. They check no rights: mount them behind the admin protection.

Pages differ only by their query and link to each other relatively, so they work under any path prefix.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from jinja2 import Environment
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from askonce._dashboard import answers, pages
from askonce._dashboard.overview import overview
from askonce._dashboard.queue import give_verdict, queue
from askonce._dashboard.visit import PageRequest
from askonce._doctor import diagnose
from askonce._engine.engine import Engine
from askonce._engine.feedback import Judgement
from askonce._errors import ConfigError, StoreError
from askonce._metrics import prometheus, review
from askonce._metrics.stats import Reading, summarise, take_reading
from askonce._metrics.summary import summary
from askonce._request.options import make_filter
from askonce._settings import Settings
from askonce._stores.interface import MAX_EVENTS


class _RouteContext(NamedTuple):
    query: dict[str, str]
    body: bytes
    proxy_url: str | None


def _diagnosis(visit: PageRequest) -> dict[str, object]:
    findings = diagnose(visit.store, visit.reading, visit.settings, visit.now)
    return {"findings": findings, "summary": summary(summarise(visit.reading, visit.settings))}


_VIEWS: dict[str, Callable[[PageRequest], dict[str, object]]] = {
    "overview": overview,
    "answers": answers.answers,
    "review": queue,
    "diagnosis": _diagnosis,
}
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "frame-ancestors 'none'",  # the rest of the policy is in the page
    "x-content-type-options": "nosniff",
}


def routes(engine: Engine, *, proxy: bool = False) -> list[Route]:
    def route(path: str, method: str, handler: Callable[[Engine, _RouteContext], Response]) -> Route:
        async def handle(request: Request) -> Response:
            try:
                body = await _body(request, engine.settings.max_entry_bytes)
                call = _RouteContext(
                    dict(request.query_params), body, str(request.base_url).rstrip("/") if proxy else None
                )
                response = await run_in_threadpool(handler, engine, call)
            except (ConfigError, StoreError) as error:
                response = JSONResponse({"error": str(error)}, 400 if isinstance(error, ConfigError) else 503)
            response.headers.update(_HEADERS)
            return response

        return Route(path, handle, methods=[method])

    return [
        route("/metrics", "GET", _metrics),
        route("/dashboard", "GET", _page),
        route("/dashboard/pairs.jsonl", "GET", _pairs),
        route("/dashboard/verdict", "POST", _verdict),
        route("/dashboard/purge", "POST", _purge),
        route("/dashboard/correct", "POST", _correct),
        route("/dashboard/delete", "POST", _delete),
    ]


async def _body(request: Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise ConfigError(f"the text is larger than max_entry_bytes, which is {limit:,}")
    return bytes(body)


def _read(engine: Engine) -> tuple[Reading, Settings]:
    """A process that serves no requests reports the status that the serving ones have published."""
    with suppress(StoreError):  # the reading reports it
        engine.recorder.flush()
    learner, serving = engine.models.learner, engine.recorder.serving
    reading = take_reading(engine.store, engine.recorder, learner.report() if learner and serving else None)
    return reading, engine.settings if serving else reading.status.applied(engine.settings)


def _metrics(engine: Engine, _: _RouteContext) -> Response:
    body = prometheus.exposition(*_read(engine), engine.health())
    return Response(body, media_type=prometheus.CONTENT_TYPE)


def _page(engine: Engine, call: _RouteContext) -> Response:
    query = call.query
    view = query.setdefault("view", "overview")
    if view not in _VIEWS:
        raise ConfigError(f"view must be one of {', '.join(_VIEWS)}")
    visit = PageRequest(engine.store, *_read(engine), engine.clock(), query, call.proxy_url)
    failure, values = visit.reading.failure, {}
    try:
        values = {} if failure else _VIEWS[view](visit)
    except StoreError as error:
        failure = str(error)
    template = _templates().get_template("dashboard.html" if failure else f"{view}.html")
    page = template.render(values, visit=visit, views=_VIEWS, failure=failure, problems=engine.health().problems)
    return HTMLResponse(page.encode(errors="replace"), 503 if failure else 200)


def _pairs(engine: Engine, _: _RouteContext) -> Response:
    pairs = review.pairs(engine.store, engine.store.events(MAX_EVENTS))
    body = "".join(json.dumps(pair) + "\n" for pair in pairs)
    return Response(body, 200, {"content-disposition": 'attachment; filename="pairs.jsonl"'}, "application/jsonl")


def _verdict(engine: Engine, call: _RouteContext) -> Response:
    query = call.query
    if query.get("verdict") not in [*Judgement]:
        raise ConfigError("verdict must be right, match (a wrong match) or answer (a wrong answer)")
    give_verdict(engine, query.get("id", ""), Judgement(query["verdict"]))
    return JSONResponse({"verdict": query["verdict"]})


def _purge(engine: Engine, call: _RouteContext) -> Response:
    query = call.query
    if not (query.get("tag") or query.get("id")) or not query.keys() <= {"tag", "id", "tenant"}:
        raise ConfigError("purge takes a tag or an id, and optionally a tenant")
    filter = make_filter(query.get("tag"), None, query.get("tenant"), None, query.get("id"))
    return JSONResponse({"deleted": engine.invalidate(filter)})


def _correct(engine: Engine, call: _RouteContext) -> Response:
    text = call.body.decode(errors="surrogateescape")  # so that a correction which is not UTF-8 is refused
    return JSONResponse({"corrected": answers.correct(engine, call.query, text)})


def _delete(engine: Engine, call: _RouteContext) -> Response:
    return JSONResponse({"deleted": answers.delete(engine, call.query)})


@cache
def _templates() -> Environment:
    templates = pages.environment()
    style, script = pages.asset("base.css") + pages.asset("dashboard.css"), pages.asset("dashboard.js")
    templates.globals.update(style=style, script=script, policy=pages.content_policy(style, script))
    return templates
