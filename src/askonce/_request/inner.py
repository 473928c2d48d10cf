"""A header can name a tenant, user or version within the one that its caller was given. Entries keep that as a tag."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from askonce._stores.records import Filter


def inner_tag(name: str, value: str) -> str:
    return f"askonce-{name.replace('_', '-')}={value}"


def inner_filters(filter: Filter, *, confined: bool) -> Iterator[Filter]:
    """What else a filter covers. Each holds one tag, so it goes by the narrowest inner name and may cover more."""
    names = ("user", "source_version") if confined else ("user", "source_version", "tenant")
    for at, name in enumerate(names):
        if (value := getattr(filter, name)) is not None:
            dropped: dict[str, Any] = dict.fromkeys(names[at:])
            yield replace(filter, **dropped, tag=inner_tag(name, value))
