"""The keys that the proxy accepts, and whose they are."""

import time
from collections import defaultdict
from hashlib import sha256

from askonce._errors import ConfigError
from askonce._proxy.settings import Key, ProxySettings
from askonce._proxy.sigv4 import Signature
from askonce._proxy.wire import Head, refusal

CREDENTIAL_HEADERS = ("authorization", "x-api-key", "api-key")

_UNKNOWN_SIGNER = "sign with your tenant as the access key id and your askonce key as the secret access key"


def fingerprint(secret: str) -> bytes:
    """Secrets are compared by digest, so the time that a comparison takes says nothing about them."""
    return sha256(secret.encode("utf-8", "surrogateescape")).digest()


def presented(headers: dict[str, str]) -> list[str]:
    """The secrets in a request's key headers."""
    values = (headers[name] for name in CREDENTIAL_HEADERS if name in headers)
    return [value[7:].strip() if value[:7].lower() == "bearer " else value for value in values]


class Keys:
    def __init__(self, settings: ProxySettings) -> None:
        self._by_digest: dict[bytes, Key] = {}
        self._signers = defaultdict[str, list[tuple[str, Key]]](list)
        taken = {fingerprint(settings.admin_token): "admin_token"} if settings.admin_token else {}
        for number, key in enumerate(settings.keys, 1):
            try:
                secret = key.secret()
            except ConfigError as error:
                raise ConfigError(f"keys[{number}].{error}") from None
            digest = bytes.fromhex(key.sha256 or "") if secret is None else fingerprint(secret)
            if taken.setdefault(digest, f"keys[{number}]") != f"keys[{number}]":
                raise ConfigError(f"keys[{number}] is the same secret as {taken[digest]}")
            self._by_digest[digest] = key
            if secret is not None and key.provider is None:
                self._signers[key.tenant].append((secret, key))

    def __bool__(self) -> bool:
        return bool(self._by_digest)

    def find(self, secrets: list[str]) -> Key | None:
        found = {self._by_digest.get(fingerprint(secret)) for secret in secrets} - {None}
        return found.pop() if len(found) == 1 else None

    def bearer(self, head: Head) -> Key:
        key = self.find(presented(head.headers))
        if key is None:
            raise refusal(401, "this proxy takes only the keys in its configuration", ("www-authenticate", "Bearer"))
        return key

    def signature(self, head: Head) -> Signature:
        """Refuses what it can without the body."""
        signature = Signature.of(head, time.time())
        if signature.key_id not in self._signers:
            raise refusal(403, _UNKNOWN_SIGNER)
        return signature

    def signer(self, signature: Signature, head: Head, body: bytes) -> Key:
        for secret, key in self._signers[signature.key_id]:
            if signature.made_with(secret, head, body):
                return key
        raise refusal(403, _UNKNOWN_SIGNER)
