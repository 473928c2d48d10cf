"""Whether a cache works."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Health:
    status: Literal["loading", "ok", "degraded"]
    problems: dict[str, str]
    """What is wrong, by part."""
