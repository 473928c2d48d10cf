"""Follows answers that may have changed: puts them in doubt, and then clears them or finds them outdated."""

from collections.abc import Callable

from askonce._decide.fingerprint import Fingerprint, fingerprint_of, read_fingerprint
from askonce._decide.outcome import Decision
from askonce._decide.reader import Reader
from askonce._learn.drift import Outdated, change, confirms, same_answer
from askonce._learn.ledger import Ledger
from askonce._learn.record import Doubt
from askonce._stores.interface import Store
from askonce._types.records import Entry, Neighbour, Vector

_SURPRISING = 0.06  # a risk below which a different answer may mean that the answer has changed
_STRIKES = 3
_UNCLEAR = 0.5  # strikes that an answer takes off when it neither breaks with the old one nor confirms it
_MAX_DOUBTED, _MAX_OUTDATED = 16, 200


class ChangeTracker:
    def __init__(
        self,
        store: Store,
        reader: Reader,
        ledger: Ledger,
        set_doubt: Callable[[str, Doubt], None],
        clock: Callable[[], float],
    ) -> None:
        self._store, self._reader, self._ledger = store, reader, ledger
        self._set_doubt, self._clock = set_doubt, clock

    def after_repeat(self, served: Entry, fresh: Fingerprint, verdict: bool | None) -> tuple[bool | None, list[str]]:
        """Whether an audit of an exact hit agreed, and the outdated entries. One different answer is enough here."""
        embedding, old = served.embedding, fingerprint_of(served)
        if embedding is None or old is None or embedding.embedder != self._embedder_of(old):
            return verdict, []
        outdated = _outdated(fresh, old, [old], verdict)
        if doubt := self._ledger.record(served.scope).doubt_about({served.id}):
            self._set_doubt(served.scope, doubt | {"strikes": 0})
        return outdated is None, self._entries(served.scope, old, embedding.vector, outdated)

    def after_miss(self, scope: str, decision: Decision, fresh: Fingerprint, verdict: bool | None) -> list[str]:
        """Returns the entries that have turned out to be outdated."""
        if decision.assessment is None or decision.risk is None:
            return []
        supporters = decision.supporters
        doubt = self._ledger.record(scope).doubt_about({each.id for each in supporters})
        suspect = next(each for each in supporters if doubt is None or each.id in doubt["entries"])
        old = read_fingerprint(suspect.fingerprint)
        assert old is not None
        if doubt is None and (decision.risk > _SURPRISING or verdict or not change(fresh, old, [old])):
            return []
        # Answers since the change are no evidence that the model has always said both.
        since = doubt["since"] if doubt else max(each.created for each in supporters)
        earlier = [each for neighbour, each in self._around(scope, old, suspect.vector) if neighbour.created <= since]
        if doubt is None:
            if change(fresh, old, earlier):
                self._set_doubt(
                    scope, Doubt(entries=[each.id for each in supporters[:_MAX_DOUBTED]], since=since, strikes=1)
                )
            return []
        outdated = _outdated(fresh, old, earlier, verdict)
        step = 1 if outdated else -_STRIKES if verdict or confirms(fresh, old) else -_UNCLEAR
        strikes = doubt["strikes"] + step
        self._set_doubt(scope, doubt | {"strikes": strikes if strikes < _STRIKES else 0})
        return self._entries(scope, old, suspect.vector, outdated) if strikes >= _STRIKES else []

    def _around(self, scope: str, old: Fingerprint, vector: Vector) -> list[tuple[Neighbour, Fingerprint]]:
        nearest = self._store.nearest(scope, self._embedder_of(old), vector, _MAX_OUTDATED, self._clock())
        read = ((neighbour, read_fingerprint(neighbour.fingerprint)) for neighbour in nearest)
        return [(neighbour, each) for neighbour, each in read if each and each.question.lexicon is old.question.lexicon]

    def _embedder_of(self, entry: Fingerprint) -> str:
        embedder = self._reader.embedder(entry.question.text)
        return embedder.name if embedder else ""

    def _entries(self, scope: str, old: Fingerprint, vector: Vector, outdated: Outdated | None) -> list[str]:
        return (
            [neighbour.id for neighbour, each in self._around(scope, old, vector) if outdated(each)] if outdated else []
        )


def _outdated(
    fresh: Fingerprint, old: Fingerprint, earlier: list[Fingerprint], verdict: bool | None
) -> Outdated | None:
    found = None if verdict else change(fresh, old, earlier)
    return found or (same_answer(old) if verdict is False else None)
