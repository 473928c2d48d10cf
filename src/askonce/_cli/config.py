"""Gathers the settings: a flag beats an ASKONCE_* variable, which beats askonce.toml, which beats the default."""

import json
import logging
import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import Field, dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Any, get_args, get_origin

from askonce._errors import ConfigError, StoreError
from askonce._proxy.settings import Key, ProxySettings, RequestPolicy, check_known
from askonce._settings import Settings

if TYPE_CHECKING:
    from askonce._engine.engine import Engine

FILE = "askonce.toml"


def default_store() -> str:
    from platformdirs import user_data_path

    return str(user_data_path("askonce", appauthor=False) / "cache.db")


@dataclass(frozen=True, slots=True)
class Config:
    store: str = field(
        default_factory=default_store,
        repr=False,  # its URL may hold a password
        metadata={"help": "A file, memory:// or a database URL. By default, a file in your data folder."},
    )
    embedder: str | None = field(
        default=None,
        metadata={
            "help": "In place of the default: bedrock:MODEL, openai:MODEL[?url=URL], sentence-transformers:MODEL "
            "or python:MODULE:NAME."
        },
    )
    judge: str | None = field(
        default=None,
        metadata={"help": "A small model that checks hits: openai:MODEL[?url=URL], anthropic:MODEL or bedrock:MODEL."},
    )
    settings: Settings = field(default_factory=Settings)
    proxy: ProxySettings = field(default_factory=ProxySettings)

    def open(self, **overrides: Any) -> "closing[Engine]":
        """The engine that this describes. `overrides` are settings, and `judge` for a command that needs one."""
        from askonce._engine.engine import open_engine

        judge = overrides.pop("judge", None)
        settings = replace(self.settings, judge_borderline=bool(judge) and self.settings.judge_borderline, **overrides)
        return closing(open_engine(self.store, settings, self.embedder, judge))

    def open_existing(self, **overrides: Any) -> "closing[Engine]":
        """As `open`, for a command that would mislead if a mistyped path gave it a new, empty cache."""
        if "://" not in self.store and not Path(self.store).expanduser().exists():
            raise StoreError(f"there is no cache at {self.store}: name yours with --store")
        return self.open(**overrides)


SETTINGS: dict[str, Field[Any]] = {
    each.name: each for group in (Config, Settings, ProxySettings) for each in fields(group) if "help" in each.metadata
}
_TABLES: dict[str, Any] = {"keys": Key, "policy": RequestPolicy}
_CONTAINERS: dict[Any, type] = {Mapping: dict, Sequence: list}
_SWITCHES = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False, "off": False}
_WANTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list (in a variable, one item or a JSON list)",
    dict: "a table (in a flag or variable, NAME=NUMBER,... or a JSON object)",
}


def kind(name: str) -> type:
    """Which of bool, int, float, str, list and dict a setting takes."""
    annotation: Any = SETTINGS[name].type
    if isinstance(annotation, UnionType):
        annotation = get_args(annotation)[0]
    plain: type = _CONTAINERS.get(get_origin(annotation), annotation)
    return plain


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def variable(name: str) -> str:
    return f"ASKONCE_{name.upper()}"


def load(path: str | None = None, flags: Mapping[str, Any] | None = None) -> Config:
    """`path` names the file in place of ASKONCE_CONFIG or ./askonce.toml. `flags` holds what was typed, or None."""
    _warn_of_misspelt_variables()
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for origin, name, value in (*_from_file(path), *_from_text(flags or {})):
        if isinstance(value, list) and origins.get(name) == origin:  # a flag that is given again
            value = values[name] + value
        values[name] = values.get(name, {}) | value if isinstance(value, dict) else value
        origins[name] = origin

    def given(group: Any) -> dict[str, Any]:
        return {each.name: values[each.name] for each in fields(group) if each.name in values}

    try:
        return Config(
            **given(Config), settings=Settings(**given(Settings)), proxy=ProxySettings(**given(ProxySettings))
        )
    except ConfigError as error:
        name = str(error).split()[0].partition(".")[0]
        raise ConfigError(f"{origins[name]}: {error}" if name in origins else str(error)) from None


def _warn_of_misspelt_variables() -> None:
    """No error, since users keep their keys under such names, and Kubernetes adds some for a service."""
    known = [*SETTINGS, "config"]
    for given in os.environ:
        name = given.removeprefix("ASKONCE_").lower()
        if given.startswith("ASKONCE_") and name not in known and (close := get_close_matches(name, known, 1, 0.85)):
            logging.getLogger("askonce").warning("%s is not a setting; did you mean %s?", given, variable(close[0]))


def _from_file(named: str | None) -> Iterator[tuple[str, str, Any]]:
    named = named or os.environ.get("ASKONCE_CONFIG")
    path = Path(named or FILE).expanduser()
    if not named and not os.path.lexists(path):
        return
    try:
        for name, value in tomllib.loads(path.read_text("utf-8-sig")).items():
            check_known(name, [*SETTINGS, *_TABLES])
            if name in _TABLES:
                value = tuple(_rows(name, value))
            elif type(value) is not kind(name) and (type(value), kind(name)) != (int, float):
                raise ConfigError(f"{name} must be {_WANTED[kind(name)]}")
            elif name in ("store", "models") and value and "://" not in value:
                value = str(path.absolute().parent / Path(value).expanduser())
            yield str(path), name, value
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:  # ours, the TOML parser's and the decoder's
        raise ConfigError(f"{path}: {error}") from None


def _rows(name: str, tables: object) -> Iterator[Key | RequestPolicy]:
    """An error names the table, counting from 1, and the key."""
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ConfigError(f"{name} must be an array of tables, each headed [[{name}]]")
    known = [each.name for each in fields(_TABLES[name])]
    for number, table in enumerate(tables, 1):
        try:
            for key in table:
                if key in SETTINGS and key not in known:
                    raise ConfigError(f"{key} is a setting: move it above the first table")
                check_known(key, known)
            yield _TABLES[name](**table)
        except ConfigError as error:
            raise ConfigError(f"{name}[{number}].{error}") from None


def _from_text(flags: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
    for name in SETTINGS:
        if value := os.environ.get(variable(name)):
            yield variable(name), name, _parse(variable(name), name, value)
        typed = flags.get(name)
        for text in typed if isinstance(typed, tuple) else () if typed is None else (str(typed),):
            yield flag(name), name, _parse(flag(name), name, text)


def _parse(origin: str, name: str, text: str) -> Any:
    wanted = kind(name)
    try:
        if wanted is bool:
            return _SWITCHES[text.lower()]
        if wanted is list:
            return json.loads(text) if "".join(text.split()).startswith(('["', "[]")) else [text]
        if wanted is dict and text.lstrip().startswith("{"):
            return json.loads(text)
        if wanted is dict:
            return {key.strip(): float(number) for key, number in (pair.rsplit("=", 1) for pair in text.split(","))}
        if text.lower() == "none" and wanted is not str and isinstance(SETTINGS[name].type, UnionType):
            return None
        return wanted(text)
    except (KeyError, ValueError, RecursionError):
        raise ConfigError(f"{origin}: {name} must be {_WANTED[wanted]}, not {text!r}") from None
