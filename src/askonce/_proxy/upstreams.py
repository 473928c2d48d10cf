"""Where a request goes, and with which headers."""

import re
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from yarl import URL

from askonce._errors import ConfigError
from askonce._protocols.headers import KEY_HEADERS
from askonce._proxy.keys import presented
from askonce._proxy.settings import Key, ProxySettings
from askonce._proxy.sigv4 import is_signed
from askonce._proxy.wire import Headers, RequestHead, end_to_end, rejection

PUBLIC = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}

# The paths that may use the proxy's own credentials. Files and account settings would be open to every tenant.
_MODEL_API = {
    "openai": re.compile(
        r"POST (/v1|/openai(/v1|/deployments/[\w.-]+)?)?/((chat/)?completions|responses(/input_tokens|/compact)?"
        r"|embeddings|moderations|rerank|images/(generations|edits)|audio/(speech|transcriptions|translations))"
        r"|GET (/v1|/openai(/v1)?)?/models(/[\w.:-]+)?"
    ),
    "anthropic": re.compile(r"POST /v1/messages(/count_tokens)?|GET /v1/models(/[\w.:-]+)?"),
    "bedrock": re.compile(r"POST /model/[^/]+/(converse(-stream)?|invoke(-with-response-stream)?|count-tokens)"),
}
_ANTHROPIC_ONLY = re.compile(r"/v1/(messages|complete)(/|$)")
_CLIMBS = re.compile(r"[/\\]\.\.($|[/\\;])")
# These choose whose account pays, or belong to the caller's own signature.
_NOT_WITH_A_LOAN = frozenset(
    [
        "openai-organization",
        "openai-project",
        "anthropic-workspace-id",
        "x-amz-date",
        "x-amz-security-token",
        "x-amz-content-sha256",
        "x-http-method-override",
    ]
)


@dataclass(slots=True, repr=False)
class OutgoingRequest:
    """A request as it goes upstream."""

    provider: str
    method: str
    url: str
    headers: list[tuple[str, str]]
    body: bytes | AsyncIterator[bytes] = b""

    def drop(self, name: str) -> None:
        self.headers = [header for header in self.headers if header[0] != name]

    def uncompressed(self) -> None:
        """Ask upstream not to compress, so that the response can be recorded as it passes."""
        self.drop("accept-encoding")
        self.headers.append(("accept-encoding", "identity"))


@dataclass(frozen=True, slots=True)
class Upstream:
    provider: str
    base: str  # without a closing slash
    loan: str | None = field(repr=False)  # the proxy's own API key; for Bedrock it signs instead

    @property
    def supplies_credentials(self) -> bool:
        return self.loan is not None or self.provider == "bedrock"

    def _url(self, head: RequestHead) -> str:
        """The target starts with a slash and only ever follows the base, so it cannot change the host."""
        base, target = self.base, head.target
        if self.provider == "openai":
            if target.startswith("/v1/"):  # the SDK's base URL includes the version
                return base + target.removeprefix("/v1")
            base = base.removesuffix("/v1")
            if target.startswith("/openai/"):  # Azure, whose base URL may be given with this or without
                base = base.removesuffix("/openai")
        return base + target

    def check(self, head: RequestHead, key: Key) -> None:
        """Refuses a use of `key` that would send a credential where it does not belong."""
        if key.provider not in (None, self.provider):
            raise rejection(403, f"this key is for {key.provider}, and the request is for {self.provider}")
        if key.provider is None and self.supplies_credentials and not _is_model_api(self.provider, head):
            raise rejection(403, "the proxy lends its credentials for model calls only")

    def outgoing(self, head: RequestHead, received: Headers, key: Key | None) -> OutgoingRequest:
        """Without its body. A key that the proxy issued stays here, and the upstream's credential replaces it."""
        ours = self.provider == "bedrock" or (key is not None and key.provider is None)
        headers = []
        for raw_name, value in end_to_end(received):
            name = raw_name.decode()
            if name in ("host", "expect") or name.startswith("askonce-"):
                continue
            if ours and name in KEY_HEADERS:
                if self.loan is not None:
                    headers.append((name, f"Bearer {self.loan}" if name == "authorization" else self.loan))
            elif not (ours and self.supplies_credentials and name in _NOT_WITH_A_LOAN):
                try:
                    headers.append((name, value.decode()))
                except UnicodeDecodeError:  # the HTTP client cannot send it as it came
                    raise rejection(400, f"the header {name} is not UTF-8") from None
        return OutgoingRequest(self.provider, head.method, self._url(head), headers)


class Upstreams:
    def __init__(self, settings: ProxySettings) -> None:
        given = {"openai": settings.openai, "anthropic": settings.anthropic, "bedrock": settings.bedrock}
        loans = {"openai": settings.openai_key, "anthropic": settings.anthropic_key}
        bases = {provider: url for provider, url in given.items() if url} or PUBLIC
        self._by_provider = {
            provider: Upstream(provider, str(URL(url)).rstrip("/"), loans.get(provider))
            for provider, url in bases.items()
        }
        for provider, loan in loans.items():
            if loan is not None and provider not in bases:
                raise ConfigError(f"{provider}_key is set, so {provider} must name the URL that it is for")

    def __iter__(self) -> Iterator[Upstream]:
        return iter(self._by_provider.values())

    def choose(self, head: RequestHead) -> Upstream:
        if not head.path.startswith("/") or _has_path_traversal(head.path):
            raise rejection(400, "the path must begin with / and hold no .. segment")
        if is_signed(head) or (head.path.startswith("/model/") and _is_model_api("bedrock", head)):
            provider = "bedrock"
        elif "anthropic-version" in head.headers or _ANTHROPIC_ONLY.match(head.path):
            provider = "anthropic"
        else:
            provider = "openai"
        if provider not in self._by_provider:
            raise rejection(404, f"this request is for {provider}; start the proxy with --{provider} URL")
        upstream = self._by_provider[provider]
        if provider == "openai":
            self._check_not_misrouted(head, upstream)
        return upstream

    def _check_not_misrouted(self, head: RequestHead, openai: Upstream) -> None:
        """OpenAI's upstream is the default route, so refuse to send it another provider's key."""
        headers, anthropic = head.headers, self._by_provider.get("anthropic")
        public = openai.base == PUBLIC["openai"]
        if public and "api-key" in headers:
            raise rejection(400, "api-key is Azure's header; start the proxy with --openai and your Azure endpoint")
        if public or (anthropic is not None and not openai.base.startswith(f"{anthropic.base}/")):
            only_theirs = "x-api-key" in headers and "authorization" not in headers and "api-key" not in headers
            if only_theirs or any(secret.startswith("sk-ant-") for secret in presented(headers)):
                raise rejection(400, "this looks like an Anthropic key; send the anthropic-version header with it")


def _has_path_traversal(path: str) -> bool:
    return ("." in path or "%" in path) and _CLIMBS.search(unquote(path)) is not None


def _is_model_api(provider: str, head: RequestHead) -> bool:
    return _MODEL_API[provider].fullmatch(f"{head.method} {head.path}") is not None
