"""The secrets that the proxy accepts, and whose they are."""

from base64 import b64decode
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256

from askonce._errors import ConfigError
from askonce._protocols.headers import KEY_HEADERS
from askonce._proxy.settings import Key, ProxySettings


def presented(headers: Mapping[str, str]) -> list[str]:
    """The secrets in a request's key headers."""
    return [_secret(headers[name]) for name in KEY_HEADERS if name in headers]


def _secret(value: str) -> str:
    scheme, _, rest = value.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(rest).decode().partition(":")[2]
    return rest.strip() if scheme.lower() == "bearer" else value


def _fingerprint(secret: str) -> bytes:
    """Secrets are compared by digest, so the time that a comparison takes says nothing about them."""
    return sha256(secret.encode("utf-8", "surrogateescape")).digest()


class Keys:
    """True if callers need a key."""

    def __init__(self, settings: ProxySettings) -> None:
        self.admin = _fingerprint(settings.admin_token) if settings.admin_token else None
        self._by_digest: dict[bytes, Key] = {}
        self._by_tenant = defaultdict[str, list[tuple[str, Key]]](list)
        taken = {self.admin: "admin_token"}
        for number, key in enumerate(settings.keys, 1):
            name = f"keys[{number}]"
            try:
                secret = key.secret()
            except ConfigError as error:
                raise ConfigError(f"{name}.{error}") from None
            digest = bytes.fromhex(key.sha256 or "") if secret is None else _fingerprint(secret)
            if taken.setdefault(digest, name) != name:
                raise ConfigError(f"{name} is the same secret as {taken[digest]}")
            self._by_digest[digest] = key
            if secret is not None and key.provider is None:
                self._by_tenant[key.tenant].append((secret, key))

    def __bool__(self) -> bool:
        return bool(self._by_digest)

    def find(self, headers: Mapping[str, str]) -> Key | None:
        found = {self._by_digest.get(_fingerprint(secret)) for secret in presented(headers)} - {None}
        return found.pop() if len(found) == 1 else None

    def is_admin(self, headers: Mapping[str, str]) -> bool:
        return self.admin is not None and self.admin in map(_fingerprint, presented(headers))

    def secrets(self, tenant: str) -> list[tuple[str, Key]]:
        """What a tenant can sign with."""
        return self._by_tenant.get(tenant, [])
