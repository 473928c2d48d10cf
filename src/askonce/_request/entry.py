"""Turns an answer into the entry to store, or says why there is none."""

import json
import math
import re
from collections.abc import Container
from typing import Any

from askonce._errors import ConfigError
from askonce._match.invisible import has_stacked_marks
from askonce._request.json_leaves import json_leaves
from askonce._request.material import Material, material
from askonce._request.query import Query
from askonce._request.scope import Request, model_label
from askonce._request.screening import labelled, repeats_context
from askonce._request.usage import Usage, estimate_tokens, read_usage
from askonce._screen import non_answer, screen_answer
from askonce._settings import Settings, check_seconds
from askonce._shapes.grounding import Encode, Grounding, ground
from askonce._types.labels import UNSTORABLE, tag_list
from askonce._types.reasons import NotStored
from askonce._types.records import Entry
from askonce._types.reply import Answer

_CITATION_FIELD = re.compile(r'"(?:document|search_?result)_?index"', re.I)
_PROMPT_FIELDS = ("text", "content", "system", "instructions", "description", "enum")
_NOT_TEXT = ("model", "url", "image_url", "data", "file_data", "bytes", "signature", "encrypted_content")
_MAX_INSTRUCTIONS = 50_000  # characters searched for a label


def make_entry(
    request: Request, answer: Answer, settings: Settings, now: float, kind: Material | None
) -> Entry | NotStored:
    """The entry, as yet without an embedding, or the reason not to store one. Raises ConfigError for a bad answer."""
    query = request.query
    if request.kept_out is not None and not proves_material(kind):
        return NotStored(request.kept_out.reason)
    if not (answer.store and query.store):
        return NotStored.NO_STORE
    tags = tag_list((*query.entry_tags, *tag_list(answer.tags)))
    if answer.ttl is not None:
        check_seconds("Answer's ttl", answer.ttl)
    ttls = [ttl for ttl in (query.ttl, answer.ttl, *map(settings.tag_ttl.get, tags)) if ttl is not None]
    ttl = min(ttls, default=math.inf if settings.ttl is None else settings.ttl)
    if ttl == 0:
        return NotStored.NO_STORE

    body = encode_answer(answer.value)
    if len(body.encode()) > settings.max_entry_bytes or has_stacked_marks(body):
        return NotStored.TOO_LARGE
    text = prose(answer)
    if non_answer(text) and not (answer.exact_only and not text.strip()):  # a tool call need not say anything
        return NotStored.NON_ANSWER
    # "Your order has shipped", as a translation, tells no reader of their own affairs.
    harmless = (None, "asker") if query.transparent and kind is Material.RESTATEMENT else (None,)
    parts = filter(None, _screened(answer, text)) if settings.screen else ()
    if any(screen_answer(part, query.question) not in harmless for part in parts):
        return NotStored.SCREEN
    if settings.screen and repeats_context(query, f"{text}\n{answer.aside}"):
        return NotStored.SCREEN
    usage = answer_usage(query, answer).repeated()
    return Entry(
        id=request.literal_id if request.kept_out else request.id,
        scope=request.scope,
        question=request.question,
        answer=body,
        created=now,
        expires=None if math.isinf(ttl) else now + ttl,
        text=None if answer.text is None else UNSTORABLE.sub("\ufffd", answer.text),
        tenant=query.tenant,
        user=query.user,
        source_version=query.source_version,
        tags=tags,
        model=model_label(answer.model) or query.model,
        input_tokens=usage.input,
        output_tokens=usage.output,
        cached_tokens=usage.cache_read,
        tokens_estimated=usage.estimated,
        exact_only=answer.exact_only or request.exact_only or kind is not None,
        wording=request.wording or None,
        literal_id=request.literal_id,
        needs=grounding(request, answer, None, exact_only=answer.exact_only or kind is not None).needs,
        saw=request.inputs.seen,
    )


def grounding(
    request: Request, answer: Answer, encode: Encode | None, common: Container[str] = (), *, exact_only: bool = False
) -> Grounding:
    """The inputs that the answer drew on, judging by all of it that can be replayed."""
    inputs = request.inputs
    if not inputs:
        return Grounding()
    body = encode_answer(answer.value)
    texts = [prose(answer), answer.aside]
    if request.query.prompt is None and not isinstance(answer.value, str):  # not in a protocol's envelope
        texts += [f"{key}: {leaf}" for key, leaf in json_leaves(answer.value) if leaf != answer.text]
    found = ground(inputs, request.wording, "\n".join(filter(None, texts)), encode, common)
    if exact_only or _CITATION_FIELD.search(body):
        return Grounding(tuple(sorted({*found.needs, *inputs.position_keys})))
    return found


def material_kind(request: Request, answer: Answer) -> Material | None:
    """What the answer is to the question, if it is no reply to it. Raises ConfigError for a bad answer."""
    if not request.literal_id:
        return None
    text, told = encode_answer(answer.value) if answer.text is None else answer.text, instructions(request)
    if answer.text is None and isinstance(answer.value, str):
        text = answer.value
    # Unless passages were recognised, the split from the question is a guess, and a translator is given both.
    asked = request.wording or request.query.question
    messages = dict.fromkeys((asked, asked if request.inputs.passages else request.query.question))
    return next(filter(None, (material(message, text, told) for message in messages)), None)


def instructions(request: Request) -> str:
    """The text that shaped the answer, apart from the question. A model's name and settings are none."""
    query = request.query
    if query.prompt is None:
        told = [str(leaf) for key, leaf in json_leaves(query.context) if key != "model" and isinstance(leaf, str)]
    else:
        told = [
            str(leaf) for key, leaf in json_leaves(query.prompt) if key in _PROMPT_FIELDS and leaf != query.question
        ]
    told += [str(leaf) for _, leaf in json_leaves(list(query.passages))]
    if request.wording:
        told.append(query.question.replace(request.wording, "", 1))
    return "\n".join(told)[:_MAX_INSTRUCTIONS]


def proves_material(kind: Material | None) -> bool:
    """Whether a screened request may be stored after all. "Sunny", for today's weather, only looks like a label."""
    return kind not in (None, Material.BARE)


def answer_text(entry: Entry) -> str:
    """What the judge and a reviewer read."""
    return UNSTORABLE.sub("\ufffd", prose(stored_answer(entry))) if entry.text is None else entry.text


def stored_answer(entry: Entry) -> Answer:
    usage = None if entry.tokens_estimated else entry_usage(entry).as_mapping()
    return Answer(json.loads(entry.answer), tags=entry.tags, model=entry.model, usage=usage, text=entry.text)


def prose(answer: Answer) -> str:
    return "\n".join(str(leaf) for _, leaf in json_leaves(answer.value)) if answer.text is None else answer.text


def answer_usage(query: Query, answer: Answer) -> Usage:
    """As reported, or else estimated from the text. An answer that names no model may have come from none."""
    usage = read_usage(answer.usage)
    return usage if usage.total or not (answer.model or query.model) else estimated_usage(query, answer)


def estimated_usage(query: Query, answer: Answer) -> Usage:
    prompt = json_leaves(query.context if query.prompt is None else query.prompt)
    # An image's bytes are not billed as text.
    texts = [leaf for key, leaf in prompt if isinstance(leaf, str) and key not in _NOT_TEXT and leaf != query.question]
    return Usage(estimate_tokens("".join([*texts, query.question])), estimate_tokens(prose(answer)), estimated=True)


def entry_usage(entry: Entry) -> Usage:
    return Usage(entry.input_tokens, entry.output_tokens, entry.cached_tokens, 0, entry.tokens_estimated)


def encode_answer(value: Any) -> str:
    try:
        body = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        same = json.loads(body) == value
    except (TypeError, ValueError, RecursionError) as error:
        raise ConfigError(f"an answer must be text or a JSON value: {error}") from error
    if not same:
        raise ConfigError("an answer must come back from JSON unchanged: use lists, not tuples, and text keys")
    return UNSTORABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", body)


def _screened(answer: Answer, text: str) -> tuple[str, ...]:
    """A field's name counts too, and can itself be an address."""
    leaves = json_leaves(answer.value) if answer.text is None else ()
    return text, answer.aside, "\n".join(labelled(key, leaf) for key, leaf in leaves if key)
