"""Where entries and shared state live."""

import importlib
import os
import re
from typing import TYPE_CHECKING

from askonce._errors import ConfigError, MissingExtra

if TYPE_CHECKING:
    from askonce._stores.interface import Store

# Each store's package and extra share a name.
_SERVERS = {
    "postgres": ("PostgresStore", "postgres(ql)?"),
    "redis": ("RedisStore", r"(redis|valkey)s?"),
    "opensearch": ("OpenSearchStore", r"opensearch(s|\+https?)?"),
}
_FORMS = "a file's path, memory://, postgresql://, redis://, valkey:// or opensearch://"


def make_store(url: str | os.PathLike[str], namespace: str) -> "Store":
    """The store that a path or URL names, not yet opened. Errors never quote a URL, which may hold a password."""
    location = os.fspath(url) if isinstance(url, os.PathLike) else url
    if not isinstance(location, str):
        raise ConfigError(f"store must be {_FORMS}, not {type(url).__name__}")
    if not location.strip() or "\0" in location:
        raise ConfigError(f"store must be {_FORMS}, and is empty or holds a NUL")
    if location == ":memory:":
        raise ConfigError("for a store in memory, write memory://")
    # One slash counts too: Path() makes that of a URL, and the result must not become a folder named for a password.
    named = re.match(r"\s*([A-Za-z][A-Za-z0-9+.-]+):/", location)
    if named is None or location == "memory://":
        from askonce._stores.embedded.store import EmbeddedStore

        return EmbeddedStore(None if named else location, namespace)
    scheme = named[1].lower()
    for extra, (name, schemes) in _SERVERS.items():
        if re.fullmatch(schemes, scheme) and location.lower().startswith(f"{scheme}://"):
            try:
                package = importlib.import_module(f"askonce._stores.{extra}")
                store: Store = getattr(package, name)(location, namespace)
            except ImportError as error:
                raise MissingExtra(f"A {scheme}:// store", extra) from error
            return store
    raise ConfigError(f"store must be {_FORMS}; this one starts with '{scheme}:' and is none of them")
