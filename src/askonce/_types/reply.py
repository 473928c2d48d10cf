"""What goes into the cache and what comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from askonce._types.reasons import NotStored, Reason


@dataclass(frozen=True, slots=True)
class Answer:
    """An answer with what is known only after generating it."""

    value: Any
    """Text, or any JSON value."""
    _: KW_ONLY
    tags: Sequence[str] = ()
    """Added to the request's tags."""
    ttl: float | None = None
    """Seconds. Where the request sets one too, the shorter holds."""
    store: bool = True
    model: str | None = None
    usage: Mapping[str, Any] | None = None
    """The provider's usage as it came, or `input_tokens` and `output_tokens`, for savings."""
    text: str | None = None
    """The prose within `value`, for the judge and the screen. By default, all of its strings and numbers."""
    aside: str = ""
    """More text within `value`, such as reasoning: the screen reads it, and the judge does not."""
    exact_only: bool = False
    """Serve it to this very question only, as a tool call must be."""


@dataclass
class Reply:
    """The outcome of a request, and why."""

    answer: Any
    """None for a miss from `lookup`."""
    hit: bool
    reason: Reason
    """`exact` or `semantic` for a hit; otherwise the cause of the miss."""
    id: str
    """Names the entry and the question it was served to."""
    similarity: float | None = None
    """Cosine to the entry served, or to the nearest one on a miss; None where nothing was compared."""
    detail: str | None = None
    """Narrows the reason, such as `negation` for `guard`; never holds the user's text."""
    matched: str | None = None
    """The stored question, normalized, whose answer a hit serves."""
    age: float | None = None
    """Seconds since a hit's answer was stored."""
    ttl: float | None = None
    """Seconds until a hit's answer expires."""
    stored: bool = False
    """Whether a miss's answer was kept."""
    not_stored: NotStored | None = None
    """Why it was not."""

    def __post_init__(self) -> None:
        self._origin: Any = None  # the engine's ticket, for `save`; not a field, so that a reply stays plain data

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_origin": None}
