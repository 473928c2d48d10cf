"""Names that an entry carries as tags.

A header can name a tenant, user or version within the one that its caller was given. A request's body can name an end
user, the asker, whose entries are shared all the same.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from askonce._stores.keys import digest
from askonce._types.records import OWNER_TAGS, Filter


def inner_tag(name: str, value: str) -> str:
    return f"askonce-{name.replace('_', '-')}={value}"


def asker_tag(name: str) -> str:
    """A digest, since the name is often an email address and serves only to erase by."""
    return inner_tag("asker", digest(name))


def is_asker_tag(tag: str) -> bool:
    return tag.startswith(inner_tag("asker", ""))


def owner_tags(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(tag for tag in tags if tag.startswith(OWNER_TAGS))


def readings(filter: Filter, *, confined: bool) -> Iterator[Filter]:
    """The filter itself, and then with its names as tags, in every combination.

    A `confined` caller acts for the filter's tenant alone, and not for its namesakes within others.
    """
    choices: dict[str, list[str | None]] = {}
    for name in ("user", "source_version") if confined else ("user", "source_version", "tenant"):
        if (value := getattr(filter, name)) is not None:
            choices[name] = [None, inner_tag(name, value), *([asker_tag(value)] if name == "user" else [])]
    for tags in product(*choices.values()):
        dropped: dict[str, Any] = {name: None for name, tag in zip(choices, tags, strict=True) if tag}
        yield replace(filter, **dropped, more_tags=(*filter.more_tags, *(tag for tag in tags if tag)))
