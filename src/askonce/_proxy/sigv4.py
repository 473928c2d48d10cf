"""AWS Signature Version 4: checks a caller's signature, and signs afresh with the proxy's own credentials."""

import hmac
import re
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Protocol
from urllib.parse import quote, urlsplit

from askonce._errors import ConfigError, MissingExtra
from askonce._proxy.wire import RequestHead, rejection

_ALGORITHM = "AWS4-HMAC-SHA256"
MAX_SKEW = 300  # seconds

_AUTHORIZATION = re.compile(
    _ALGORITHM + r" Credential=(.+)/(\d{8}/[^/]+/[^/]+/aws4_request), ?SignedHeaders=([^,]+), ?Signature=([0-9a-f]{64})"
)
_REGION = re.compile(r"(?:^|\.)bedrock-runtime(?:-fips)?\.([a-z]+(?:-[a-z]+)+-\d+)\.")


def is_signed(head: RequestHead) -> bool:
    return head.headers.get("authorization", "").startswith("AWS4-")


@dataclass(frozen=True, slots=True)
class Signature:
    """What a caller claims to have signed. botocore has no verifier, and its signer picks the headers itself."""

    key_id: str
    scope: str
    signed: list[str]
    value: str

    @classmethod
    def of(cls, head: RequestHead, now: float) -> "Signature":
        match = _AUTHORIZATION.fullmatch(head.headers["authorization"])
        signed = match[3].split(";") if match else []
        if (
            not match
            or not {"host", "x-amz-date"} <= set(signed) <= head.headers.keys()
            or len(signed) > len(set(signed))
        ):
            raise rejection(403, "the request's AWS signature is malformed")
        try:
            made = datetime.strptime(head.headers["x-amz-date"], "%Y%m%dT%H%M%S%z").timestamp()
        except ValueError:
            raise rejection(403, "X-Amz-Date is malformed") from None
        if abs(now - made) > MAX_SKEW:
            raise rejection(403, f"the request was signed more than {MAX_SKEW} seconds from now; check the clock")
        return cls(match[1], match[2], signed, match[4])

    def made_with(self, secret: str, head: RequestHead, body: bytes) -> bool:
        parameters = sorted(pair.partition("=")[::2] for pair in head.query.split("&") if pair)
        request = [
            head.method,
            quote(head.path, safe="/~"),
            "&".join(f"{name}={value}" for name, value in parameters),
            *(f"{name}:{' '.join(head.headers[name].split())}" for name in self.signed),
            "",
            ";".join(self.signed),
            sha256(body).hexdigest(),
        ]
        text = [_ALGORITHM, head.headers["x-amz-date"], self.scope, sha256(_lines(request)).hexdigest()]
        key = f"AWS4{secret}".encode()
        for part in self.scope.split("/"):
            key = hmac.digest(key, _lines([part]), "sha256")
        return hmac.compare_digest(hmac.digest(key, _lines(text), "sha256").hex(), self.value)


def _lines(lines: list[str]) -> bytes:
    return "\n".join(lines).encode("utf-8", "surrogateescape")


class Credentials(Protocol):
    access_key: str
    secret_key: str


class Signer:
    """Signs with the credentials that the AWS SDK finds for this process, renewing them as they expire."""

    def __init__(self, endpoint: str, region: str | None) -> None:
        try:
            from botocore.exceptions import BotoCoreError
            from botocore.session import get_session
        except ImportError:
            raise MissingExtra("a Bedrock upstream", "bedrock") from None
        named = _REGION.search(urlsplit(endpoint).netloc)
        try:
            session = get_session()
            self._region = region or (named[1] if named else session.get_config_variable("region"))
            self._source = session.get_credentials()
        except BotoCoreError as error:
            raise ConfigError(f"bedrock needs AWS credentials: {error}") from None
        if not self._region:
            raise ConfigError("bedrock_region must be set, since the bedrock URL names no region")
        if self._source is None:
            raise ConfigError("bedrock needs AWS credentials, and this process has none")

    def credentials(self) -> Credentials:
        """Blocks while they are renewed. Raises `RequestRejected`."""
        try:
            frozen: Credentials = self._source.get_frozen_credentials()
        except Exception as error:  # each of botocore's credential sources fails in its own way
            raise rejection(
                503, f"the proxy's AWS credentials could not be renewed ({type(error).__name__})"
            ) from error
        return frozen

    def sign(self, method: str, url: str, headers: list[tuple[str, str]], body: bytes) -> list[tuple[str, str]]:
        """The headers to add."""
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest

        request = AWSRequest(method, url, data=body)
        for name, value in headers:
            if name == "content-type" or name.startswith(("x-amz-", "x-amzn-bedrock-")):
                request.headers[name] = value
        SigV4Auth(self.credentials(), "bedrock", self._region).add_auth(request)
        added = [name for name in ("authorization", "x-amz-date", "x-amz-security-token") if name in request.headers]
        return [(name, request.headers[name]) for name in added]
