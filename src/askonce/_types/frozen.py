"""Immutable records for a request's path, where the checks of `dataclass(frozen=True)` make one four times as dear."""

from dataclasses import dataclass
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False, frozen_default=True)
def frozen(cls: type[T]) -> type[T]:
    """A dataclass that is compared by identity. The type checker refuses any assignment to its fields."""
    return dataclass(slots=True, eq=False)(cls)
