"""The cache for threaded programs."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Literal, ParamSpec, Self, Unpack, overload

from askonce._api.base import BaseCache
from askonce._api.memoize import Calls
from askonce._engine.explanation import Explanation, explanation
from askonce._engine.feedback import Judgement
from askonce._errors import ConfigError
from askonce._metrics.stats import Stats
from askonce._request.options import AskOptions, Options, as_answer, ask_query, make_filter
from askonce._types.labels import Label, label
from askonce._types.records import Filter
from askonce._types.reply import Reply

P = ParamSpec("P")


class Cache(BaseCache):
    """A semantic cache. One instance serves any number of threads, and survives a fork."""

    def ask(self, question: str, generate: Callable[[str], Any], **options: Unpack[AskOptions]) -> Reply:
        """Answer from the cache, or call `generate(question)` and store the text, JSON value or `Answer` it returns.

        Identical misses at the same time make one call. An error from `generate` reaches the caller unchanged.
        """
        reply = self._engine.begin(ask_query(question, options))
        if reply.hit:
            return reply
        try:
            answer = generate(question)
            if inspect.iscoroutine(answer):
                answer.close()
                raise ConfigError("generate is async: use AsyncCache")
            return self._engine.finish(reply, as_answer(answer))
        finally:
            self._engine.abandon(reply)

    def lookup(self, question: str, **options: Unpack[AskOptions]) -> Reply:
        """The first half of `ask`. Give a miss to `save` once you have its answer."""
        return self._engine.begin(ask_query(question, options), coalesce=False)

    def save(self, miss: Reply, answer: Any) -> Reply:
        """The second half of `ask`. Returns after the commit; `stored` and `not_stored` say how it went."""
        return self._engine.finish(miss, as_answer(answer))

    @overload
    def memoize(self, function: Callable[P, Any], /) -> Callable[P, Any]: ...
    @overload
    def memoize(self, /, **options: Unpack[Options]) -> Callable[[Callable[P, Any]], Callable[P, Any]]: ...
    def memoize(self, function: Callable[..., Any] | None = None, /, **options: Unpack[Options]) -> Any:
        """`ask` as a decorator. The first argument is the question, and all others are scope."""

        def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
            calls = Calls(function, options)

            @functools.wraps(function)
            def memoized(*args: Any, **kwargs: Any) -> Any:
                question, scoped = calls.split(args, kwargs)
                return self.ask(question, lambda _: function(*args, **kwargs), **scoped).answer

            return memoized

        return decorate if function is None else decorate(function)

    def explain(self, question: str, **options: Unpack[AskOptions]) -> Explanation:
        """The neighbours, the evidence and the decision that a lookup would give. Changes nothing."""
        return explanation(self._engine.explain(ask_query(question, options)))

    def report_wrong(self, id: str, *, cause: Literal["match", "answer"] = "match") -> None:
        """Stop serving this reply's answer to its question.

        After a wrong `match` the answer stays for its own question, and the cache learns from the mistake. A wrong
        `answer` is deleted with its other wordings. An exact hit can only be a wrong answer.
        """
        self._engine.feedback.give(id, Judgement.wrong(cause))

    def report_right(self, id: str) -> None:
        """Confirm a hit, and learn from it. This withdraws an earlier `report_wrong` of the same reply."""
        self._engine.feedback.give(id, Judgement.RIGHT)

    def correct(self, id: str, answer: Any, *, ttl: float | None = None) -> int:
        """Serve `answer` in place of this reply's, for every wording in its scope that holds it, and return how many.

        It lasts `ttl` seconds, or else until it is invalidated. No answer from the model replaces it. Raises
        `ConfigError` if the reply's answer is no longer stored.
        """
        return self._engine.corrections.correct(id, answer, ttl)

    def invalidate(
        self,
        *,
        tag: Label | None = None,
        source_version: Label | None = None,
        tenant: Label | None = None,
        user: Label | None = None,
        id: str | None = None,
    ) -> int:
        """Delete the entries that match every given filter, and return how many. Raises `StoreError` if it cannot."""
        return self._engine.invalidate(make_filter(tag, source_version, tenant, user, id))

    def clear(self) -> int:
        """Delete the namespace's entries and history. Counters, reports and the learned rule stay."""
        return self._engine.invalidate(Filter())

    def stats(self, *, tenant: Label | None = None, model: str | None = None) -> Stats:
        """Hits, misses and the live wrong-hit rate."""
        return self._engine.stats(label("tenant", tenant), model)

    def close(self) -> None:
        """Finish pending writes and learning, and let go of the store."""
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
