"""The routes of the dashboard and /metrics. They check no rights: mount them behind the admin protection.

Pages differ only by their query and link to each other relatively, so they work under any path prefix.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from jinja2 import Environment
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from askonce._api.base import make_filter
from askonce._dashboard import pages
from askonce._dashboard.entries import entries
from askonce._dashboard.overview import overview
from askonce._dashboard.queue import give_verdict, queue
from askonce._dashboard.visit import Visit
from askonce._doctor import diagnose
from askonce._engine.engine import Engine
from askonce._engine.feedback import Judgement
from askonce._errors import ConfigError, StoreError
from askonce._observe import prometheus, review
from askonce._observe.stats import Reading, take_reading
from askonce._settings import Settings
from askonce._stores.interface import MAX_EVENTS

_VIEWS: dict[str, Callable[[Visit], dict[str, object]]] = {
    "overview": overview,
    "review": queue,
    "entries": entries,
    "diagnosis": lambda visit: {"findings": diagnose(visit.store, visit.reading, visit.settings, visit.now)},
}
_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "frame-ancestors 'none'",  # the rest of the policy is in the page
    "x-content-type-options": "nosniff",
}


def routes(engine: Engine) -> list[Route]:
    def route(path: str, method: str, handler: Callable[[Engine, dict[str, str]], Response]) -> Route:
        def handle(request: Request) -> Response:
            try:
                response = handler(engine, dict(request.query_params))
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
    ]


def _read(engine: Engine) -> tuple[Reading, Settings]:
    """A process that takes no requests goes by what those that do have published."""
    with suppress(StoreError):  # the reading reports it
        engine.recorder.flush()
    learner, serving = engine.models.learner, engine.recorder.serving
    reading = take_reading(engine.store, engine.recorder, learner.report() if learner and serving else None)
    return reading, engine.settings if serving else reading.status.applied(engine.settings)


def _metrics(engine: Engine, _: dict[str, str]) -> Response:
    body = prometheus.exposition(*_read(engine), engine.health())
    return Response(body, media_type=prometheus.CONTENT_TYPE)


def _page(engine: Engine, query: dict[str, str]) -> Response:
    view = query.setdefault("view", "overview")
    if view not in _VIEWS:
        raise ConfigError(f"view must be one of {', '.join(_VIEWS)}")
    visit = Visit(engine.store, *_read(engine), engine.clock(), query)
    failure, values = visit.reading.failure, {}
    try:
        values = {} if failure else _VIEWS[view](visit)
    except StoreError as error:
        failure = str(error)
    template = _templates().get_template("dashboard.html" if failure else f"{view}.html")
    page = template.render(values, visit=visit, views=_VIEWS, failure=failure, problems=engine.health().problems)
    return HTMLResponse(page.encode(errors="replace"), 503 if failure else 200)


def _pairs(engine: Engine, _: dict[str, str]) -> Response:
    pairs = review.pairs(engine.store, engine.store.events(MAX_EVENTS))
    body = "".join(json.dumps(pair) + "\n" for pair in pairs)
    return Response(body, 200, {"content-disposition": 'attachment; filename="pairs.jsonl"'}, "application/jsonl")


def _verdict(engine: Engine, query: dict[str, str]) -> Response:
    if query.get("verdict") not in [*Judgement]:
        raise ConfigError("verdict must be right, match (a wrong match) or answer (a wrong answer)")
    give_verdict(engine, query.get("id", ""), Judgement(query["verdict"]))
    return JSONResponse({"verdict": query["verdict"]})


def _purge(engine: Engine, query: dict[str, str]) -> Response:
    if not (query.get("tag") or query.get("id")) or not query.keys() <= {"tag", "id", "tenant"}:
        raise ConfigError("purge takes a tag or an id, and optionally a tenant")
    filter = make_filter(query.get("tag"), None, query.get("tenant"), None, query.get("id"))
    return JSONResponse({"deleted": engine.invalidate(filter)})


@cache
def _templates() -> Environment:
    templates = pages.environment()
    style, script = pages.asset("base.css") + pages.asset("dashboard.css"), pages.asset("dashboard.js")
    templates.globals.update(style=style, script=script, policy=pages.content_policy(style, script))
    return templates
