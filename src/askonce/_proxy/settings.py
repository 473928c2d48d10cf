"""What `askonce serve` can be told, beyond the cache's own settings."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any
from urllib.parse import urlsplit

from askonce._errors import ConfigError
from askonce._settings import check_budget, check_seconds
from askonce._shapes.variables import check_patterns

MIN_SECRET = 16


def _setting(default: Any, help: str, *, secret: bool = False) -> Any:
    return field(default=default, repr=not secret, metadata={"help": help})


@dataclass(frozen=True, slots=True, kw_only=True)
class Key:
    """A credential that the proxy accepts, and the tenant that it stands for."""

    tenant: str = ""
    key: str | None = field(default=None, repr=False)
    env: str | None = None
    sha256: str | None = None
    provider: str | None = None  # set for a provider's own key, which goes on to that provider alone

    def __post_init__(self) -> None:
        _check_text(self, "tenant", "key", "env", "sha256")
        if self.provider not in (None, "openai", "anthropic"):
            raise ConfigError('provider must be "openai" or "anthropic"')
        if not (self.tenant and self.tenant.isprintable() and len(self.tenant) <= 128):
            raise ConfigError("tenant must be 1 to 128 printable characters")
        if [self.key, self.env, self.sha256].count(None) != 2:
            raise ConfigError("key, env or sha256 must be given, and only one of them")
        if self.sha256 is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", self.sha256):
            raise ConfigError("sha256 must be 64 hexadecimal digits")

    def secret(self) -> str | None:
        """The key itself, unless only its digest is known. Read late, so that other commands run without it."""
        if self.env is not None and not os.environ.get(self.env):
            raise ConfigError(f"env names the variable {self.env}, which is not set")
        secret = self.key if self.env is None else os.environ[self.env]
        if secret is not None:
            _check_secret("key" if self.env is None else f"env ({self.env})", secret, MIN_SECRET)
        return secret


@dataclass(frozen=True, slots=True, kw_only=True)
class RequestPolicy:
    """Limits on the requests whose model, tenant and path all match. Patterns take `*` and `?`."""

    model: str | None = None
    tenant: str | None = None
    path: str | None = None
    cache: bool = True
    exact_only: bool = False
    max_wrong: float | None = None
    ttl: float | None = None
    prompt_variables: Sequence[str] = ()
    later_turns: bool | None = None

    def __post_init__(self) -> None:
        _check_text(self, "model", "tenant", "path")
        _check_switches(self, "cache", "exact_only", *([] if self.later_turns is None else ["later_turns"]))
        object.__setattr__(self, "prompt_variables", check_patterns(self.prompt_variables))
        if self.path is not None and not self.path.startswith(("/", "*")):
            raise ConfigError(f"path must begin with / or *, not {self.path!r}")
        if self.max_wrong is not None:
            check_budget("max_wrong", self.max_wrong)
        if self.ttl is not None:
            check_seconds("ttl", self.ttl)


@dataclass(frozen=True, slots=True, kw_only=True)
class ProxySettings:
    host: str = _setting("127.0.0.1", "The address to listen on.")
    port: int = _setting(8484, "The port to listen on; 0 picks a free one.")
    workers: int = _setting(1, "Processes; each loads the models.")
    openai: str | None = _setting(None, "The base URL that the openai SDK would use without the proxy.")
    anthropic: str | None = _setting(None, "The base URL that the anthropic SDK would use without the proxy.")
    bedrock: str | None = _setting(None, "A bedrock-runtime endpoint, called with this process's AWS credentials.")
    bedrock_region: str | None = _setting(None, "The region to sign for, where the endpoint does not name it.")
    openai_key: str | None = _setting(None, "An API key to lend to callers; best given as a variable.", secret=True)
    anthropic_key: str | None = _setting(None, "An API key to lend to callers; best given as a variable.", secret=True)
    admin_token: str | None = _setting(None, "Opens the admin API and pages; best given as a variable.", secret=True)
    scope_by_user: bool = _setting(False, "Keep answers apart by the end user that a request's body names.")
    max_body_bytes: int = _setting(8_388_608, "Larger requests pass through uncached.")
    client_timeout: float = _setting(75, "Seconds that a caller may idle, or stall while sending or reading.")
    upstream_timeout: float = _setting(600, "Seconds that the provider may stay silent.")
    shutdown_timeout: float = _setting(600, "Seconds that open streams get to finish at shutdown.")
    keys: Sequence[Key] = ()
    policy: Sequence[RequestPolicy] = ()

    def __post_init__(self) -> None:
        if not self.host:
            raise ConfigError("host must be a name or an address, such as 127.0.0.1")
        if not 0 <= self.port <= 65535:
            raise ConfigError(f"port must be from 0 to 65535, not {self.port}")
        if not 1 <= self.workers <= 256:
            raise ConfigError(f"workers must be from 1 to 256, not {self.workers}")
        for name in ("max_body_bytes", "client_timeout", "upstream_timeout", "shutdown_timeout"):
            if not 0 < getattr(self, name) <= 2**30:
                raise ConfigError(f"{name} must be above 0 and at most {2**30}, not {getattr(self, name)}")
        for name in ("openai", "anthropic", "bedrock"):
            if getattr(self, name) is not None:
                _check_url(name, getattr(self, name))
        for name, shortest in (("openai_key", 1), ("anthropic_key", 1), ("admin_token", MIN_SECRET)):
            if getattr(self, name) is not None:
                _check_secret(name, getattr(self, name), shortest)


def check_known(key: str, known: Sequence[str]) -> None:
    if key not in known:
        hint = "".join(f"; did you mean {name}?" for name in get_close_matches(key, known, 1))
        raise ConfigError(f"{key if key.isprintable() else repr(key)} is not a known key here{hint}")


def _check_text(row: object, *names: str) -> None:
    for name in names:
        if not isinstance(getattr(row, name), str | None):
            raise ConfigError(f"{name} must be text")


def _check_switches(row: object, *names: str) -> None:
    for name in names:
        if not isinstance(getattr(row, name), bool):
            raise ConfigError(f"{name} must be true or false")


def _check_secret(name: str, secret: str, shortest: int) -> None:
    if len(secret) < shortest or not re.fullmatch(r"[!-~]+", secret):
        raise ConfigError(f"{name} must be {shortest} or more ASCII characters, with no spaces or line breaks")


def _check_url(name: str, url: str) -> None:
    # The URL is not echoed, since a mistaken one may hold a password.
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not re.fullmatch(r"[!-~]+", url):
        raise ConfigError(f"{name} must be an http:// or https:// URL")
    if parts.query or parts.fragment or "@" in parts.netloc:
        raise ConfigError(f"{name} must be a base URL, with no query, fragment, user or password")
