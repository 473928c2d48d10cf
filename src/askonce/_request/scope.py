"""Splits a query into the question to match and the scope to match it in."""

import json
from collections.abc import Hashable
from dataclasses import fields, replace
from functools import lru_cache
from hashlib import blake2b
from operator import attrgetter
from typing import Any, NamedTuple

from askonce._errors import ConfigError
from askonce._request.query import DigestedContext, Query
from askonce._request.reading import read_message
from askonce._request.screening import screen_retrieved
from askonce._request.shaping import share
from askonce._settings import Settings, check_budget, check_seconds
from askonce._shapes.inputs import Inputs
from askonce._shapes.shape import Shape
from askonce._types.frozen import frozen
from askonce._types.labels import SCOPE_LABELS, label, reply_id, tag_list
from askonce._types.policy import Policy
from askonce._types.reasons import Reason

# A classifier or a translator treats such a message like any other text, so its answer holds for the same text.
_HARMLESS_AS_MATERIAL = ("asker", "action", "time")

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode
_NO_INPUTS, _NO_LABELS = Inputs(), (None,) * len(SCOPE_LABELS)
_fields_of = attrgetter(*(field.name for field in fields(Query)))
_shared_policy = lru_cache(64, typed=True)(Policy)


class KeptOut(NamedTuple):
    """Why a request is neither served nor stored."""

    reason: Reason  # SCREEN or BYPASS
    detail: str


@frozen
class Request:
    """A checked query, with all that follows from it and the settings alone."""

    query: Query
    scope: str
    id: str
    question: str  # normalized; empty where it is not kept
    policy: Policy
    max_age: float | None
    kept_out: KeptOut | None = None
    wording: str = ""  # the question as typed, without passages; empty where `question` is
    literal_id: str = ""  # as `id`, but of the question as typed; empty if it is kept out whatever the answer
    verbatim: bool = False  # answers are shared only with the very same text
    inputs: Inputs = _NO_INPUTS  # what the model sees outside the scope
    first_turn: str | None = None  # for a later question that stands alone: the scope that it may also read
    word_for_word: "Request | None" = None  # the same request with nothing taken out of its scope
    shape: Shape | None = None  # what is left of its conversation, if anything was taken out

    @property
    def exact_only(self) -> bool:
        return self.verbatim or not self.question

    @property
    def question_id(self) -> str:
        """As `id`, but the same whatever the passages and values, so that a report covers them all."""
        return digest(f"{self.scope} {self.question}") if self.inputs.identity else self.id

    def reply_id(self, entry_id: str) -> str:
        return reply_id(entry_id, self.id if entry_id == self.id else self.question_id)


def digest(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()


def prepare(query: Query, settings: Settings) -> Request:
    query = _checked(query)
    policy = _policy(query, settings)
    max_age = query.max_age
    if query.ttl is not None or query.tags:
        # A caller who wants answers to last a minute does not want one from an hour ago.
        ages = (max_age, query.ttl, *map(settings.tag_ttl.get, query.tags))
        max_age = min((age for age in ages if age is not None), default=None)
    message = read_message(query.question, screen=settings.screen, transparent=query.transparent)
    if message is None:
        return Request(query, digest(""), digest(""), "", policy, max_age, KeptOut(Reason.BYPASS, "too_large"))

    asked, template, categories, normalized = message.asked, message.template, message.categories, message.normalized
    scope = query.scope or _whole_scope(query, template)
    literal_id = digest(f"{scope}={asked}")
    if settings.screen and query.scope is None and (category := screen_retrieved(query, settings, scope)):
        categories = (*categories, category)
    if categories:
        if not (query.transparent and all(category in _HARMLESS_AS_MATERIAL for category in categories)):
            literal_id = ""
        # The id must not be a digest of the text: a short secret could be guessed from it.
        kept_out = KeptOut(Reason.SCREEN, categories[0])
        return Request(query, scope, digest(scope), "", policy, max_age, kept_out, "", literal_id)
    question, wording = (normalized, asked) if message.storable else ("", "")
    verbatim = query.exact_only or not message.storable or message.invisible
    id = digest(f"{scope} {normalized}")
    request = Request(query, scope, id, question, policy, max_age, None, wording, literal_id, verbatim)
    if (shared := share(query, settings, scope, asked, template)) is None:
        return request
    wider = _scope(query, shared.scope)
    exact = wider + shared.inputs.identity  # an exact hit needs the same passages and values
    return replace(
        request,
        scope=wider,
        id=digest(f"{exact} {normalized}"),
        literal_id=digest(f"{exact}={asked}"),
        verbatim=verbatim or shared.shape.exact_only,
        shape=shared.shape,
        inputs=shared.inputs,
        first_turn=None if shared.first_turn is None else _scope(query, shared.first_turn),
        word_for_word=None if wider == scope else request,
    )


def _whole_scope(query: Query, template: str) -> str:
    if type(context := query.context) is DigestedContext and context.given is None and not (template or query.passages):
        return _recent_scope(query.tenant, query.user, query.role, query.source_version, context)
    return _scope(query, [context, template, *([query.passages] if query.passages else [])])


@lru_cache(1_024)  # an application sends the same few prompts
def _recent_scope(*labels_and_context: Hashable) -> str:
    return digest(_canonical([*labels_and_context, ""]))


def _scope(query: Query, parts: list[Any]) -> str:
    try:
        return digest(_canonical([query.tenant, query.user, query.role, query.source_version, *parts]))
    except (TypeError, ValueError, RecursionError) as error:
        raise ConfigError(f"context must be a JSON value, as must passages and history: {error}") from error


def _checked(query: Query) -> Query:
    if not isinstance(query.question, str):
        raise ConfigError(f"question must be text, not {type(query.question).__name__}; put the rest in context")
    if query.ttl is not None:
        check_seconds("ttl", query.ttl)
    if query.max_wrong is not None:
        check_budget("max_wrong", query.max_wrong)
    given = query.tenant, query.user, query.role, query.source_version
    if given == _NO_LABELS and query.tags == () and query.model is model_label(query.model):
        return query
    checked = Query(*_fields_of(query))  # a fifth of the time of `replace`
    checked.tenant, checked.user, checked.role, checked.source_version = map(label, SCOPE_LABELS, given)
    checked.tags, checked.model = tag_list(query.tags) if query.tags != () else (), model_label(query.model)
    return checked


def model_label(model: object) -> str | None:
    """A model's name only labels statistics, so an odd one is dropped instead of refused."""
    return model if isinstance(model, str) and len(model) <= 256 and model.isprintable() else None


def _policy(query: Query, settings: Settings) -> Policy:
    budget = settings.max_wrong if query.max_wrong is None else min(settings.max_wrong, query.max_wrong)
    for tenant in query.tenants() if settings.tenant_max_wrong else ():
        budget = min(budget, settings.tenant_max_wrong.get(tenant, budget))
    # A fixed threshold cannot honour a stricter budget, so the learned rule then decides above it.
    threshold = settings.threshold if budget == settings.max_wrong else None
    return _shared_policy(budget, threshold, settings.guard, settings.cross_language)
