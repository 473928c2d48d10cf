"""askonce as a LangChain cache."""

import asyncio
import json
import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Unpack

from askonce._api.base import BaseCache, engine_of
from askonce._errors import ConfigError, MissingExtra
from askonce._hooks.hook import note_failure
from askonce._metrics import documents
from askonce._protocols.base import ParsedResponse
from askonce._protocols.conversation import read_conversation, split_turns
from askonce._protocols.jsonvalue import MALFORMED, Json, Uncacheable, dig, parse, without
from askonce._protocols.passthrough import check_repeatable
from askonce._protocols.reasoning import visible
from askonce._protocols.recorder import for_replay, usable_answer
from askonce._protocols.stored import FORMAT, from_answer, from_hit, typed_alike
from askonce._request.options import Options, make_query
from askonce._request.query import Query
from askonce._request.scope import digest, prepare
from askonce._request.usage import read_usage
from askonce._shapes.shape import ASKING
from askonce._types.records import Filter
from askonce._types.reply import Answer, Reply

try:
    from langchain_core import caches
    from langchain_core.messages import message_to_dict, messages_from_dict
    from langchain_core.outputs import ChatGeneration, Generation

    from askonce._hooks.langchain_model import ModelCall, check_described, describe
except ImportError:
    raise MissingExtra("askonce.langchain", "langchain") from None

__all__ = ["LangChainCache"]

_TAG = "langchain"
_MAX_PENDING = 1_000  # misses whose answer has yet to come; a call that fails never brings one
_STOP_FIELDS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
_COMPLETE = ("stop", "end_turn", "stop_sequence", "completed", "complete", "eos", "eos_token")
_CALLING = ("tool_calls", "tool_call", "function_call", "tool_use")
_REASONING = ("thinking", "redacted_thinking", "reasoning", "reasoning_content", "reasoning_details")
_ROLES = {"human": "user", "ai": "assistant"}
# LangChain shows a call's parameters only as text, part of it JSON and part of it a repr.
_AT_THE_PROVIDER = re.compile(
    r"""["'](?:(?P<continued>(?:conversation|previous_response_id)["'][:,] (?:\{["']id["']: )?["'](?:conv|resp)_)"""
    r"|(?P<stored_prompt>pmpt_\w)"
    r"""|(?P<hosted_tool>web_search_options["'][:,] \{|(?:google_search|url_context)["']: \{|type["']: ["']"""
    r"(?:web_search|web_fetch|file_search|code_interpreter|code_execution|image_generation|mcp)))"
)
log = logging.getLogger("askonce")


class _CacheCall(NamedTuple):
    asked: str
    thread: int
    task: int | None


class LangChainCache(caches.BaseCache):
    """Pass it to `set_llm_cache`, or as one model's `cache`. `options` are those of `Cache.ask`."""

    def __init__(self, cache: BaseCache, **options: Unpack[Options]) -> None:
        if not isinstance(cache, BaseCache):
            raise ConfigError(f"LangChainCache takes an askonce.Cache or AsyncCache, not {type(cache).__name__}")
        self._engine = engine_of(cache)
        checked = prepare(make_query("", options), self._engine.settings).query
        self._options: Options = options | {"tags": (*checked.tags, _TAG)}
        self._own = Filter(_TAG, tenant=checked.tenant, user=checked.user)
        self._pending = _PendingLookup()
        self._by_key = checked.tenant is None and checked.user is None
        self._first_keys: dict[str, str] = {}

    def lookup(self, prompt: str, llm_string: str) -> list[Generation] | None:
        with self._failing_open(prompt, llm_string):
            if query := self._query(prompt, llm_string, model := describe(llm_string)):
                reply = self._engine.begin(query, coalesce=False)
                if _is_outdated(reply, query, model):
                    reply = self._engine.begin(replace(query, refresh=True), coalesce=False)
                return self._serve(query, model, reply, _call(prompt, llm_string))
        return None

    async def alookup(self, prompt: str, llm_string: str) -> list[Generation] | None:
        with self._failing_open(prompt, llm_string):
            if query := self._query(prompt, llm_string, model := describe(llm_string)):
                reply = await self._engine.abegin(query, coalesce=False)
                if _is_outdated(reply, query, model):
                    reply = await self._engine.abegin(replace(query, refresh=True), coalesce=False)
                return self._serve(query, model, reply, _call(prompt, llm_string))
        return None

    def update(self, prompt: str, llm_string: str, return_val: Sequence[Generation]) -> None:
        with _not_storing():
            self._save(_call(prompt, llm_string), prompt, llm_string, describe(llm_string), return_val)

    async def aupdate(self, prompt: str, llm_string: str, return_val: Sequence[Generation]) -> None:
        with _not_storing():
            call, model = _call(prompt, llm_string), describe(llm_string)
            await asyncio.to_thread(self._save, call, prompt, llm_string, model, return_val)

    def clear(self, **kwargs: Any) -> None:
        """Deletes what LangChain stored, for this tenant and user if there are any."""
        self._engine.invalidate(self._own)

    def _query(self, prompt: str, llm_string: str, model: ModelCall, *, counted: bool = True) -> Query | None:
        try:
            if held := _AT_THE_PROVIDER.search(llm_string):
                raise Uncacheable(held.lastgroup)
            question, turns, exact_only = _split(prompt)
            check_described(model, llm_string)
            check_repeatable(model.parameters, question, model.parameters.get("model_name"))
            model.parameters["messages"] = prompt  # which may ask for reasoning in tags
        except (Uncacheable, *MALFORMED) as cause:
            if counted:
                self._engine.recorder.bypassed(str(cause) if isinstance(cause, Uncacheable) else "malformed")
            return None
        query = make_query(question, self._options)
        query.transparent = True
        if self._by_key and model.key is not None and not self._is_first_key(*model.key):
            model.unreported.append(model.key)
        given = query.context

        def context(_: Any, turns: list[Json] | None) -> Any:
            return [_TAG, FORMAT, given, digest(json.dumps([llm_string, turns, *model.unreported], sort_keys=True))]

        query.context, query.size = context(None, turns), len(prompt)
        if not exact_only:
            query.conversation = read_conversation(None, turns or [ASKING], context)
        query.exact_only, query.prompt, query.typed_alike = exact_only, turns or [], partial(typed_alike, question)
        return query

    def _is_first_key(self, kind: str, key: str) -> bool:
        """A store's first key has the scope that names none, and with it the entries that were stored without one."""
        if kind not in self._first_keys:
            self._first_keys = documents.edit(self._engine.store, "langchain-keys", {}, lambda kept: {kind: key} | kept)
        return self._first_keys[kind] == key

    def _serve(self, query: Query, model: ModelCall, reply: Reply, call: _CacheCall) -> list[Generation] | None:
        if reply.hit:
            outcome = {"hit": True, "reason": reply.reason, "similarity": reply.similarity, "id": reply.id}
            kept, verbatim = from_hit(reply, query.question)
            return [_generation(_restore(kept, model, verbatim), model, outcome)]
        self._pending.add(call, reply)
        return None

    @contextmanager
    def _failing_open(self, prompt: str, llm_string: str) -> Iterator[None]:
        """A fault in the cache must not fail the chain."""
        try:
            yield
        except Exception as error:
            note_failure(self._engine, error)
            self._pending.add(_call(prompt, llm_string), None)

    def _save(
        self, call: _CacheCall, prompt: str, llm_string: str, model: ModelCall, generations: Sequence[Generation]
    ) -> None:
        looked_up, miss = self._pending.take(call)
        query = self._query(prompt, llm_string, model, counted=False)
        if query is None or (answer := _answer(generations, query.question, model)) is None:
            return
        if miss is not None:
            self._engine.finish(miss, answer)
        elif not looked_up and not self._engine.closed:  # an answer that the application loads itself
            self._engine.preload(self._engine.explain(query), lambda: answer)


@contextmanager
def _not_storing() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log.warning("the answer was not stored (%s)", type(error).__name__)


class _PendingLookup:
    """Pairs an update with its lookup, which alone knows of any invalidation in between."""

    def __init__(self) -> None:
        self._misses: list[tuple[_CacheCall, Reply | None]] = []  # oldest first; None for a lookup that failed
        self._lock, self._overflowed = threading.Lock(), False

    def add(self, call: _CacheCall, miss: Reply | None) -> None:
        with self._lock:
            self._misses.append((call, miss))
            if len(self._misses) > _MAX_PENDING:
                del self._misses[0]
                self._overflowed = True

    def take(self, call: _CacheCall) -> tuple[bool, Reply | None]:
        """Whether there may have been a lookup, and the miss to store under, if one is safe."""
        with self._lock:
            alike = [at for at, (other, _) in enumerate(self._misses) if other.asked == call.asked]
            if own := [at for at in alike if self._misses[at][0] == call]:
                return True, self._misses.pop(own[-1])[1]  # an earlier one is from a call that failed
            if self._overflowed:
                return True, None
            # Any of them may be this one's, on another thread, and the oldest has seen the most.
            return (True, self._misses[alike[0]][1]) if alike else (False, None)


def _call(prompt: str, llm_string: str) -> _CacheCall:
    task = None
    with suppress(RuntimeError):
        task = id(asyncio.current_task())
    return _CacheCall(digest(prompt) + digest(llm_string), threading.get_ident(), task)


def _split(prompt: str) -> tuple[str, list[Json] | None, bool]:
    """A chat model's prompt is its messages as JSON, and a completion model's is plain text."""
    if not prompt.startswith('[{"lc":'):
        return prompt, None, False
    turns = []
    for message in json.loads(prompt):
        fields = without(message["kwargs"], "id", "response_metadata", "usage_metadata")
        kind = fields.pop("type")
        turns.append({"role": _ROLES.get(kind, kind), **fields})
    return split_turns(turns)


def _answer(generations: Sequence[Generation], question: str, model: ModelCall) -> Answer | None:
    try:
        (generation,) = generations
        message = message_to_dict(generation.message) if isinstance(generation, ChatGeneration) else None
        data = message["data"] if message else {}
        reported = (generation.generation_info or {}) | data.get("response_metadata", {})
        stops = {str(reported[field]).lower() for field in _STOP_FIELDS if reported.get(field)}
        if stops - {*_COMPLETE, *_CALLING} or data.get("invalid_tool_calls") or not _is_plain(data):
            return None
        # A provider's id would continue the first asker's conversation, and its headers are that one call's.
        kept: Json = {"text": str(generation.text), "info": without(generation.generation_info or {}, "id", "headers")}
        if message:
            metadata = without(data["response_metadata"], "id", "headers", "ResponseMetadata")
            kept["message"] = {**message, "data": {**data, "id": None, "response_metadata": metadata}}
            if isinstance(data["additional_kwargs"].get("parsed"), dict):  # its dates and enums are no JSON
                kept["message"]["data"]["additional_kwargs"]["parsed"] = parse(visible(kept["text"]))
        kept = json.loads(json.dumps(kept, allow_nan=False))
        if not model.can_parse(kept["text"], data.get("tool_calls", [])):
            return None
        usage, raw = data.get("usage_metadata") or {}, data.get("additional_kwargs", {})
        calls = [call["args"] for call in data.get("tool_calls", ())] or [raw[key] for key in _CALLING if raw.get(key)]
        names = [call["name"] for call in data.get("tool_calls", ())]
        reading = ParsedResponse(kept, [kept["text"]], calls, reported.get("model_name"), read_usage(usage), names)
        return usable_answer(reading, _restore(kept, model, False), model.parameters, question)
    except (Uncacheable, *MALFORMED):  # nothing was said, there are several choices, or one is unusable
        return None


def _is_outdated(reply: Reply, query: Query, model: ModelCall) -> bool:
    """Whether a hit was stored for an output class that has changed in a way that the model does not see."""
    if not reply.hit:
        return False
    kept, _ = from_answer(reply.answer, query.question)
    return not model.can_parse(kept["text"], dig(kept, "message.data.tool_calls") or [])


def _is_plain(data: Json) -> bool:
    """Whether a message holds no refusal, and nothing from a tool that ran at the provider."""
    kinds = {block.get("type") for block in data.get("content", ()) if isinstance(block, dict)}
    return kinds <= {"text", *_REASONING, *_CALLING} and not data.get("additional_kwargs", {}).get("refusal")


def _restore(kept: Json, model: ModelCall, verbatim: bool) -> Json:
    kept = for_replay(kept, model.parameters, verbatim)
    if verbatim or "message" not in kept:
        return kept
    data = kept["message"]["data"]
    content = data["content"]
    if isinstance(content, list):
        # A block's id ties it to the reasoning before it.
        blocks = ({"type": "text", "text": block} if isinstance(block, str) else block for block in content)
        content = [without(block, "id") for block in blocks if block["type"] not in _REASONING]
    data = data | {"content": content, "additional_kwargs": without(data["additional_kwargs"], *_REASONING)}
    return kept | {"message": kept["message"] | {"data": data}}


def _generation(kept: Json, model: ModelCall, outcome: Json) -> Generation:
    info = kept["info"] | {"askonce": outcome}
    if "message" not in kept:
        return Generation(text=kept["text"], generation_info=info)
    (message,) = messages_from_dict([kept["message"]])
    message.response_metadata["askonce"] = outcome
    if model.output is not None and message.additional_kwargs.get("parsed") is not None:
        message.additional_kwargs["parsed"] = model.output.model_validate_json(visible(kept["text"]))
    return ChatGeneration(message=message, generation_info=info)
