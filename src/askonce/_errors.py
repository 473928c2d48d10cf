"""Every error that askonce raises.

AskonceError
├── ConfigError     a setting or argument is wrong (also a ValueError)
├── InputError      a user's file cannot be read (also a ValueError)
├── MissingExtra    an optional dependency is absent (also an ImportError)
├── ModelError      an embedder or the verifier failed
└── StoreError      the store failed
    └── StoreRefused    it is damaged, foreign, too new or lacks vector search: retrying cannot help
"""


class AskonceError(Exception):
    """The root of askonce's errors."""


class ConfigError(AskonceError, ValueError):
    """A setting or argument is wrong. The message names it."""


class InputError(AskonceError, ValueError):
    """A file cannot be read. The message names the line and the cause."""


class MissingExtra(AskonceError, ImportError):
    """An optional dependency is absent. The message names the extra that brings it."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(f"{feature} needs the '{extra}' extra: in a clone of askonce, run pip install '.[{extra}]'")


class ModelError(AskonceError):
    """An embedder or the verifier could not load or answer."""


class StoreError(AskonceError):
    """The store could not be reached, read or written."""


class StoreRefused(StoreError):
    """The store cannot be used as it is, and was left untouched."""
