"""The cache for asyncio programs."""

import asyncio
import functools
import inspect
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Literal, ParamSpec, Self, Unpack, overload

from askonce._api.base import BaseCache
from askonce._api.memoize import Calls
from askonce._engine.explanation import Explanation, explanation
from askonce._engine.feedback import Judgement
from askonce._metrics.stats import Stats
from askonce._request.options import AskOptions, Options, as_answer, ask_query, make_filter
from askonce._types.labels import Label, label
from askonce._types.records import Filter
from askonce._types.reply import Reply

P = ParamSpec("P")
Memoized = Callable[P, Coroutine[Any, Any, Any]]


class AsyncCache(BaseCache):
    """`Cache` with its methods awaited. None of them blocks the event loop; the constructor does, so call it early."""

    async def ask(self, question: str, generate: Callable[[str], Any], **options: Unpack[AskOptions]) -> Reply:
        """As `Cache.ask`. A `generate` that is not async runs on a thread."""
        reply = await self._engine.abegin(ask_query(question, options))
        if reply.hit:
            return reply
        try:
            return await self.save(reply, await _call(generate, question))
        finally:
            self._engine.abandon(reply)

    async def lookup(self, question: str, **options: Unpack[AskOptions]) -> Reply:
        return await self._engine.abegin(ask_query(question, options), coalesce=False)

    async def save(self, miss: Reply, answer: Any) -> Reply:
        return await self._engine.afinish(miss, as_answer(answer))

    @overload
    def memoize(self, function: Callable[P, Awaitable[Any]], /) -> Memoized[P]: ...
    @overload
    def memoize(self, /, **options: Unpack[Options]) -> Callable[[Callable[P, Awaitable[Any]]], Memoized[P]]: ...
    def memoize(self, function: Callable[..., Any] | None = None, /, **options: Unpack[Options]) -> Any:
        def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
            calls = Calls(function, options)

            @functools.wraps(function)
            async def memoized(*args: Any, **kwargs: Any) -> Any:
                async def generate(_: str) -> Any:
                    return await _call(functools.partial(function, *args, **kwargs))

                question, scoped = calls.split(args, kwargs)
                return (await self.ask(question, generate, **scoped)).answer

            return memoized

        return decorate if function is None else decorate(function)

    async def explain(self, question: str, **options: Unpack[AskOptions]) -> Explanation:
        return explanation(await asyncio.to_thread(self._engine.explain, ask_query(question, options)))

    async def report_wrong(self, id: str, *, cause: Literal["match", "answer"] = "match") -> None:
        await asyncio.to_thread(self._engine.feedback.give, id, Judgement.wrong(cause))

    async def report_right(self, id: str) -> None:
        await asyncio.to_thread(self._engine.feedback.give, id, Judgement.RIGHT)

    async def correct(self, id: str, answer: Any, *, ttl: float | None = None) -> int:
        return await asyncio.to_thread(self._engine.corrections.correct, id, answer, ttl)

    async def invalidate(
        self,
        *,
        tag: Label | None = None,
        source_version: Label | None = None,
        tenant: Label | None = None,
        user: Label | None = None,
        id: str | None = None,
    ) -> int:
        return await asyncio.to_thread(self._engine.invalidate, make_filter(tag, source_version, tenant, user, id))

    async def clear(self) -> int:
        return await asyncio.to_thread(self._engine.invalidate, Filter())

    async def stats(self, *, tenant: Label | None = None, model: str | None = None) -> Stats:
        return await asyncio.to_thread(self._engine.stats, label("tenant", tenant), model)

    async def close(self) -> None:
        await asyncio.to_thread(self._engine.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


async def _call(function: Callable[..., Any], *args: Any) -> Any:
    result = function(*args) if inspect.iscoroutinefunction(function) else await asyncio.to_thread(function, *args)
    return await result if inspect.isawaitable(result) else result
