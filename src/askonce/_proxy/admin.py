"""The JSON API for invalidation, feedback, corrections and statistics."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict
from typing import Any

import orjson
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from askonce._engine.corrections import EntryNotFound
from askonce._engine.engine import Engine
from askonce._engine.feedback import Judgement
from askonce._errors import ConfigError, StoreError
from askonce._protocols.jsonvalue import MALFORMED, load
from askonce._proxy.settings import check_known
from askonce._proxy.wire import rejection
from askonce._request.options import make_filter
from askonce._types.labels import label, split_reply_id

PREFIX = "/askonce/"
MAX_BODY = 65_536

Fields = dict[str, Any]
Action = Callable[[Engine, Fields, str | None], Fields]
"""Takes the request's fields, and the one tenant that the caller may act for, if it is so confined."""


def routes(engine: Engine) -> list[Route]:
    def endpoint(action: Action, *known: str) -> Callable[[Request], Awaitable[Response]]:
        async def handle(request: Request) -> Response:
            try:
                fields = await _fields(request)
                for name in fields:
                    check_known(name, known)  # a misspelt filter would delete more than was meant
                result = await run_in_threadpool(action, engine, fields, request.state.tenant)
            except EntryNotFound as error:
                raise rejection(404, str(error)) from None
            except ConfigError as error:
                raise rejection(400, str(error)) from None
            except StoreError as error:
                raise rejection(503, str(error)) from None
            return Response(orjson.dumps(result), media_type="application/json")

        return handle

    filters = ("tag", "source_version", "tenant", "user", "id")
    return [
        Route(f"{PREFIX}invalidate", endpoint(_invalidate, *filters), methods=["POST"]),
        Route(f"{PREFIX}feedback", endpoint(_feedback, "id", "right", "cause"), methods=["POST"]),
        Route(f"{PREFIX}correct", endpoint(_correct, "id", "answer", "ttl"), methods=["POST"]),
        Route(f"{PREFIX}stats", endpoint(_stats, "tenant", "model")),
    ]


async def _fields(request: Request) -> Fields:
    if request.method != "POST":
        return dict(request.query_params)
    if request.query_params:
        raise ConfigError("fields go in the JSON body, not in the query")
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            raise rejection(413, f"the body may take {MAX_BODY} bytes")
    try:
        fields = load(body)
    except MALFORMED:
        raise ConfigError("the body must be a JSON object, with each key once") from None
    if None in fields.values():  # an unset variable in the caller must not widen a filter
        raise ConfigError("a field may be left out, but may not be null")
    return fields


def _tenant(fields: Fields, own: str | None) -> str | None:
    named = label("tenant", fields.get("tenant"))
    if own is not None and named not in (None, own):
        hint = "the entries of a tenant that a header named within it have the tag askonce-tenant=NAME"
        raise rejection(403, f"a tenant's key acts on its own tenant only; {hint}")
    return own or named


def _invalidate(engine: Engine, fields: Fields, own: str | None) -> Fields:
    if not fields:
        raise ConfigError("invalidate needs a tag, source_version, tenant, user or id")
    get = fields.get
    filter = make_filter(get("tag"), get("source_version"), _tenant(fields, own), get("user"), get("id"))
    return {"deleted": engine.invalidate(filter, confined=own is not None)}


def _feedback(engine: Engine, fields: Fields, own: str | None) -> Fields:
    id, right = fields.get("id", ""), fields.get("right")
    entry_id, asked_id = split_reply_id(id)
    if not isinstance(right, bool):
        raise ConfigError("right must be true or false")
    if right and "cause" in fields:
        raise ConfigError("cause goes only with right: false")
    judgement = Judgement.RIGHT if right else Judgement.wrong(fields.get("cause", "match"))
    if own is not None:
        engine.flush()
        # A semantic hit's id goes by its record, since its second half could name another tenant's question.
        entry = engine.store.get(entry_id, engine.clock()) if entry_id == asked_id else None
        owners = [entry.tenant] if entry else [event.tenant for event in engine.store.events(1, id)]
        if owners != [own]:
            raise rejection(404, "no recent reply to this tenant has that id")
    engine.feedback.give(id, judgement)
    return {"id": id, "right": right}


def _correct(engine: Engine, fields: Fields, own: str | None) -> Fields:
    if not fields.keys() >= {"id", "answer"}:
        raise ConfigError("correct needs an id and an answer")
    return {"corrected": engine.corrections.correct(fields["id"], fields["answer"], fields.get("ttl"), tenant=own)}


def _stats(engine: Engine, fields: Fields, own: str | None) -> Fields:
    stats = asdict(engine.stats(_tenant(fields, own), fields.get("model")))
    if own is not None:
        stats |= dict.fromkeys(("entries", "bytes", "wrong", "reviewed"))  # these cover every tenant
    return stats
