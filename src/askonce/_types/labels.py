"""Checks the names that callers attach to requests: tenants, users, tags and reply ids."""

import re
from collections.abc import Iterable, Mapping
from uuid import UUID

from askonce._errors import ConfigError

MAX_LABEL = 512
MAX_TAGS = 1000
SCOPE_LABELS = ("tenant", "user", "role", "source_version")

Label = str | int | UUID
ScopeLabels = Mapping[str, str]
"""Any of tenant, user, role and source_version."""

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_REPLY_ID = re.compile(r"([0-9a-f]{32})(?:-([0-9a-f]{32}))?")


def label(name: str, value: Label | None) -> str | None:
    return None if value is None else _text(name, value)


def tag_list(tags: Label | Iterable[Label] | None) -> tuple[str, ...]:
    if tags is None:
        return ()
    if isinstance(tags, str) and "," in tags:
        raise ConfigError("tags is one text with a comma in it: give several tags as a list")
    many = tags if isinstance(tags, Iterable) and not isinstance(tags, str | bytes) else [tags]
    checked = tuple(dict.fromkeys(_text("a tag", tag) for tag in many))
    if len(checked) > MAX_TAGS:
        raise ConfigError(f"an answer takes at most {MAX_TAGS} tags, not {len(checked)}")
    return checked


def _text(name: str, value: object) -> str:
    if not isinstance(value, Label) or isinstance(value, bool):
        raise ConfigError(f"{name} must be text, a whole number or a UUID, not {type(value).__name__}")
    text = str.__str__(value) if isinstance(value, str) else str(value)  # a str enum counts by its value
    if len(text) > MAX_LABEL or UNSTORABLE.search(text):
        raise ConfigError(f"{name} must be at most {MAX_LABEL} characters, without NUL or lone surrogates")
    return text


def reply_id(entry: str, asked: str) -> str:
    return entry if entry == asked else f"{entry}-{asked}"


def split_reply_id(id: str) -> tuple[str, str]:
    """The entry that was served, and the question that it was served to."""
    match = _REPLY_ID.fullmatch(id) if isinstance(id, str) else None
    if match is None:
        raise ConfigError(f"id must be a reply's id, not {str(id)[:80]!r}")
    return match[1], match[2] or match[1]
