"""The cache's settings. Each has one name, as a keyword, a flag, an ASKONCE_* variable and an askonce.toml key."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from askonce._errors import ConfigError
from askonce._shapes.variables import check_patterns
from askonce._types.labels import label


def _setting(default: Any, help: str) -> Any:
    if isinstance(default, dict):
        return field(default_factory=dict, metadata={"help": help})
    return field(default=default, metadata={"help": help})


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    namespace: str = _setting("default", "Keeps applications on one store apart.")
    max_wrong: float = _setting(0.01, "Share of semantic hits that may be wrong; 0 serves exact hits only.")
    threshold: float | None = _setting(None, "A fixed cosine similarity in place of the learned rule.")
    ttl: float | None = _setting(86400, "Seconds that an answer is served for; inf for ever.")
    tag_ttl: Mapping[str, float] = _setting({}, "Seconds for answers with a tag, in place of ttl.")
    tenant_max_wrong: Mapping[str, float] = _setting({}, "A stricter budget for a tenant.")
    screen: bool = _setting(True, "Keep out personal, time-bound and action requests, and secrets.")
    guard: bool = _setting(True, "Veto matches that differ in a negation, number, name or the like.")
    verifier: bool = _setting(True, "Check matches with an entailment model.")
    any_language: bool = _setting(False, "Share answers freely in languages that the screen cannot read.")
    cross_language: bool = _setting(False, "Serve an answer stored for a question in another language.")
    prompt_variables: Sequence[str] = _setting(
        (), "Patterns in the system prompt whose groups are left out of the scope."
    )
    later_turns: bool = _setting(False, "Let a later question that stands alone get a first turn's answer.")
    shadow: bool = _setting(False, "Serve nothing, and record what would have been served.")
    deadline: float = _setting(0.5, "Seconds after which a lookup becomes a miss.")
    judge_borderline: bool = _setting(False, "Ask the judge about a hit that is just too risky, before the model.")
    judge_deadline: float = _setting(2.0, "Seconds that such a request waits for the judge.")
    judge_daily_dollars: float = _setting(1.0, "What the judge may cost in a day, for all replicas together.")
    max_entries: int = _setting(1_000_000, "Entries kept; those with the fewest hits go first.")
    max_bytes: int = _setting(
        2_147_483_648, "Bytes of questions and answers kept; those with the fewest hits go first."
    )
    max_entry_bytes: int = _setting(1_048_576, "The largest answer that is stored.")
    models: str | None = _setting(None, "A folder of models, as `askonce download --models` fills it.")
    prices: Mapping[str, Mapping[str, float]] = _setting({}, "A model's input and output dollars per million tokens.")
    emf: bool = _setting(False, "Print metrics as CloudWatch EMF lines.")
    log_decisions: bool = _setting(False, "Log one JSON line for each decision.")
    log_text: bool = _setting(False, "Put questions in the decision log.")

    def __post_init__(self) -> None:
        if not isinstance(self.namespace, str) or not re.fullmatch(r"[A-Za-z0-9_.-]{1,64}", self.namespace):
            raise ConfigError(f"namespace must be 1 to 64 letters, digits, '_', '.' or '-', not {self.namespace!r}")
        check_budget("max_wrong", self.max_wrong)
        object.__setattr__(self, "prompt_variables", check_patterns(self.prompt_variables))
        if self.threshold is not None and not (_is_number(self.threshold) and 0 < self.threshold <= 1):
            raise ConfigError(f"threshold is a cosine similarity above 0 and at most 1, not {self.threshold!r}")
        if self.ttl is not None:
            check_seconds("ttl", self.ttl)
        for name, seconds in (("deadline", self.deadline), ("judge_deadline", self.judge_deadline)):
            if not (_is_number(seconds) and 0 < seconds <= 3600):
                raise ConfigError(f"{name} must be a number of seconds above 0 and at most 3600, not {seconds!r}")
        if not (_is_number(self.judge_daily_dollars) and self.judge_daily_dollars > 0):
            raise ConfigError(f"judge_daily_dollars must be a number above 0, not {self.judge_daily_dollars!r}")
        for name, check in (("tag_ttl", check_seconds), ("tenant_max_wrong", check_budget), ("prices", _check_price)):
            table = getattr(self, name)
            if not isinstance(table, Mapping):
                raise ConfigError(f"{name} must be a table of names and values, not {table!r}")
            for key, value in table.items():
                check(f"{name}.{key}", value)
            # A request's tenant and tags become text, so a number or a UUID here would match nothing.
            object.__setattr__(self, name, {label(f"{name} key", key): value for key, value in table.items()})
        for name in (each.name for each in fields(self) if each.type is bool):
            if not isinstance(getattr(self, name), bool):
                raise ConfigError(f"{name} must be true or false, not {getattr(self, name)!r}")
        for name in ("max_entries", "max_bytes", "max_entry_bytes"):
            if type(getattr(self, name)) is not int or getattr(self, name) < 1:
                raise ConfigError(f"{name} must be a whole number above 0, not {getattr(self, name)!r}")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and not math.isnan(value)


def check_budget(name: str, value: Any) -> None:
    if not (_is_number(value) and 0 <= value < 1):
        raise ConfigError(f"{name} is a share from 0 to below 1 (0.01 is 1%), not {value!r}")


def check_seconds(name: str, value: Any) -> None:
    if not (_is_number(value) and value >= 0):
        raise ConfigError(f"{name} must be a number of seconds, 0 or more, not {value!r}")


_PRICES = {"input", "output", "cache_read", "cache_write"}


def _check_price(name: str, value: Any) -> None:
    named = isinstance(value, Mapping) and {"input", "output"} <= set(value) <= _PRICES
    if not (named and all(_is_number(price) and price >= 0 for price in value.values())):
        raise ConfigError(
            f"{name} must give 'input' and 'output' in dollars per million tokens, and may give 'cache_read' and "
            f"'cache_write', not {value!r}"
        )
