"""Reads word lists from a TOML file beside the module that uses them."""

import tomllib
from importlib.resources import files


def word_lists(package: str, name: str) -> dict[str, frozenset[str]]:
    lists = tomllib.loads(files(package).joinpath(name).read_text(encoding="utf-8"))
    return {key: frozenset(words.split()) for key, words in lists.items()}
