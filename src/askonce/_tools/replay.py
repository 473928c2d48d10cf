"""Runs a log through empty caches, one for each budget, and keeps what each did with every request."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from askonce._engine.engine import Engine
from askonce._engine.ticket import attempt_of
from askonce._files.log import Exchange
from askonce._learn.learner import WrongRate
from askonce._match.passages import split_passages
from askonce._metrics.stats import summarise, take_reading
from askonce._models.choose import EmbedderSpec
from askonce._request.attempt import Attempt
from askonce._request.entry import answer_text, prose
from askonce._request.scope import Request
from askonce._settings import Settings
from askonce._tools.rehearsal import Rehearsal, catch_up, require_health
from askonce._tools.rehearsed_judge import RehearsedJudge
from askonce._types.reasons import Reason
from askonce._types.reply import Reply

START = 1_800_000_000  # the clock of a log without times
UPKEEP_ROWS = 500

_Stored = dict[str, dict[str, bool]]
"""By scope, and by its passages and values, whether a question's answer was stored."""


class Obstacle(StrEnum):
    """Why a question that was asked before, word for word, missed."""

    EXPIRED = "expired"
    SCREENED = "screened"
    NOT_STORED = "not_stored"
    OTHER_SCOPE = "other_scope"
    OTHER_INPUTS = "other_inputs"


@dataclass(frozen=True, slots=True)
class Outcome:
    exchange: Exchange
    reason: Reason
    question: str = ""  # folded; empty where the screen kept it out
    origin: Exchange | None = None  # the row whose answer a hit served
    topic: str = ""  # the first stored wording among those that supported a hit
    similarity: float | None = None
    risk: float | None = None
    wrong: float | None = None  # the chance that the hit is wrong; None where there is nothing to tell by
    obstacle: Obstacle | None = None

    @property
    def typed(self) -> str:
        """The question as it was typed, without passages."""
        return split_passages(self.exchange.query.question)[1] if self.question and self.exchange.query else ""

    @property
    def hit(self) -> bool:
        return self.origin is not None


@dataclass(slots=True)
class Run:
    max_wrong: float
    threshold: float | None
    outcomes: list[Outcome] = field(default_factory=list)
    audited: WrongRate | None = None
    judge_dollars: float = 0.0  # what a live cache would have paid its judge
    opening: "Run | None" = None  # its first rows, where the other budgets played only those


def replay(
    exchanges: Iterable[Exchange],
    settings: Settings,
    embedder: EmbedderSpec,
    budgets: Sequence[float],
    judge: RehearsedJudge | None = None,
    compared: int | None = None,
) -> list[Run]:
    """A run for the settings as they are, then one for each of the other budgets, of the first `compared` rows."""
    now = float(START)
    variants = [(settings.max_wrong, settings.threshold)]
    variants += [(budget, None) for budget in sorted(set(budgets)) if (budget, None) not in variants]
    with Rehearsal(settings, embedder, judge) as rehearsal:
        players = [
            _Player(rehearsal.engine(lambda: now, max_wrong=budget, threshold=threshold), judge)
            for budget, threshold in variants
        ]
        finished: list[Run] = []
        if any(budget > 0 for budget, _ in variants):
            exchanges = rehearsal.encoding_ahead(exchanges)
        for number, exchange in enumerate(exchanges):
            if number == compared:  # before the clock moves on
                players[0].mark()
                players, finished = players[:1], [player.finish() for player in players[1:]]
            now = now + 0.001 if exchange.time is None else exchange.time
            for player in players:
                player.play(exchange)
        return [player.finish() for player in players] + finished


class _Player:
    def __init__(self, engine: Engine, judge: RehearsedJudge | None) -> None:
        self._engine, self._judge = engine, judge
        self._run = Run(engine.settings.max_wrong, engine.settings.threshold)
        self._origins: dict[str, Exchange] = {}
        self._asked: dict[str, _Stored] = {}  # by question

    def play(self, exchange: Exchange) -> None:
        self._run.outcomes.append(self._outcome(exchange))
        catch_up(self._engine)
        require_health(self._engine)
        if len(self._run.outcomes) % UPKEEP_ROWS == 0:
            self._engine.flush()

    def mark(self) -> None:
        """Keeps the run so far. Unlike `finish`, it flushes nothing, so the rest goes as it would have."""
        run, engine = self._run, self._engine
        paid = summarise(take_reading(engine.store, engine.recorder, None), engine.settings).savings.judge.dollars
        run.opening = Run(run.max_wrong, run.threshold, list(run.outcomes), judge_dollars=paid or 0)

    def finish(self) -> Run:
        stats = self._engine.stats()
        self._run.audited, self._run.judge_dollars = stats.wrong, stats.savings.judge.dollars or 0
        return self._run

    def _outcome(self, exchange: Exchange) -> Outcome:
        if exchange.query is None:
            return Outcome(exchange, Reason.BYPASS)
        timeless = exchange.time is None
        query = replace(exchange.query, ttl=math.inf) if timeless else exchange.query
        reply = self._engine.begin(query, coalesce=False)
        attempt = attempt_of(reply)
        catch_up(self._engine)  # as in life, the judge replies before the model does
        missed = Outcome(exchange, reply.reason, attempt.request.question)
        if reply.hit and attempt.entry is not None:
            origin, risk = self._origins[attempt.entry.id], attempt.decision.risk if attempt.decision else None
            wrong = self._is_wrong(exchange, origin, attempt, reply)
            supporters = attempt.decision.supporters if attempt.decision else ()
            topic = min(supporters, key=lambda each: each.created).question if supporters else attempt.entry.question
            return replace(missed, origin=origin, topic=topic, similarity=reply.similarity, risk=risk, wrong=wrong)
        scopes = self._asked.setdefault(attempt.request.wording or exchange.query.question, {})
        obstacle = _obstacle(reply.reason, scopes, attempt.request)
        saved = reply if exchange.answer is None else self._engine.finish(reply, exchange.answer)
        if saved.stored:
            self._origins[saved.id] = exchange
        scopes.setdefault(attempt.request.scope, {})[attempt.request.inputs.identity] = saved.stored
        return replace(missed, obstacle=obstacle)

    def _is_wrong(self, asked: Exchange, origin: Exchange, attempt: Attempt, reply: Reply) -> float | None:
        if asked.intent is not None and origin.intent is not None:
            return asked.intent.casefold() != origin.intent.casefold() and _typed(asked) != _typed(origin)
        learner = self._engine.models.learner
        if reply.reason == Reason.EXACT or learner is None or asked.answer is None or attempt.entry is None:
            return None
        assert attempt.decision is not None
        opinions, opinion = self._engine.opinions, None
        if self._judge and opinions and (fit := self._judge.fit(attempt.request.wording, answer_text(attempt.entry))):
            opinion = opinions.judge.opinion(fit)
        return learner.chance_wrong(attempt.request, attempt.decision, attempt.entry, prose(asked.answer), opinion)


def _obstacle(reason: Reason, scopes: _Stored, request: Request) -> Obstacle | None:
    if not scopes or reason == Reason.AUDIT:
        return None
    if reason == Reason.SCREEN:
        return Obstacle.SCREENED
    if (stored := scopes.get(request.scope)) is None:
        return Obstacle.OTHER_SCOPE
    if not any(stored.values()):
        return Obstacle.NOT_STORED
    if request.inputs.identity not in stored:
        return Obstacle.OTHER_INPUTS
    return Obstacle.EXPIRED if stored[request.inputs.identity] else Obstacle.NOT_STORED


def _typed(exchange: Exchange) -> str:
    """Questions that differ only in case, spacing and end punctuation are one question, whatever their labels."""
    return re.sub(r"\s+", "", exchange.query.question if exchange.query else "").casefold().rstrip(".?!")
