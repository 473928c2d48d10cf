"""Takes a store's URL apart, so that its password is never part of anything that a client may quote."""

import re
from collections.abc import Collection
from urllib.parse import unquote

from askonce._errors import ConfigError

TIMEOUT = 5.0  # seconds

_URL = re.compile(r"([^:]+)://(?:([^/?#]*)@)?([^/?#@]*)(/[^?#@]*)?(?:\?((?:[^=&#@]+=[^&#]*(?:&|$))*))?")
_HOST = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.%-]*)(?::(\d{1,5}))?")
_ENCODE = "in a user or password, write / ? # % as %2F %3F %23 %25"


class StoreUrl:
    def __init__(self, url: str) -> None:
        parts = _URL.fullmatch(url.strip())
        hosts = [_HOST.fullmatch(host) for host in parts[3].split(",")] if parts else []
        if parts is None or not all(host and int(host[2] or 0) < 2**16 for host in hosts):
            raise ConfigError(f"store's URL must be scheme://user:password@host:port/path?name=value; {_ENCODE}")
        self.scheme = parts[1].lower()
        self.location = parts[3]
        self.path = parts[4] or ""
        self._hosts = [(host[1].strip("[]"), int(host[2] or 0)) for host in hosts if host]
        pairs = (pair.partition("=") for pair in (parts[5] or "").split("&") if pair)
        self.options = {name: unquote(value) for name, _, value in pairs}
        user, _, password = (parts[2] or "").partition(":")
        self.user = unquote(user) or None
        self.password = self.options.pop("password", None) or unquote(password) or None
        self._secrets = [self.password, self.options.get("sslpassword")]
        try:
            self.timeout = float(self.options.pop("timeout", TIMEOUT))
        except ValueError:
            self.timeout = 0
        if not 0 < self.timeout <= 3600:
            raise ConfigError("timeout in the store's URL must be a number of seconds above 0 and at most 3600")

    def host(self, default_port: int) -> tuple[str, int]:
        if len(self._hosts) > 1 or not self._hosts[0][0]:
            raise ConfigError(f"a {self.scheme}:// URL must name one host; in a cluster, any node will do")
        name, port = self._hosts[0]
        return name, port or default_port

    def allow(self, *names: str) -> None:
        """A mistyped option must not silently turn off a safeguard."""
        if not self.options.keys() <= set(names):
            known = ", ".join(sorted((*names, "timeout")))
            raise ConfigError(f"the store's URL has an unknown option; {self.scheme}:// takes {known}")

    def choice(self, name: str, values: Collection[str]) -> str | None:
        value = self.options.get(name)
        if value is not None and value.lower() not in values:
            raise ConfigError(f"{name} in the store's URL must be {' or '.join(values)}")
        return value and value.lower()

    def flag(self, name: str, *, default: bool) -> bool:
        value = self.choice(name, ("true", "false"))
        return default if value is None else value == "true"

    def scrub(self, message: str) -> str:
        for secret in filter(None, self._secrets):
            message = message.replace(secret, "***")
        return message
