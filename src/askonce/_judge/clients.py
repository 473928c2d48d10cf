"""One short chat completion from OpenAI's API or a server like it, from Anthropic's, or from Bedrock's Converse."""

import os
import re
from abc import ABC, abstractmethod
from importlib.util import find_spec
from typing import Any, NamedTuple, Protocol, runtime_checkable

import orjson

from askonce._errors import ConfigError, MissingExtra, ModelError
from askonce._models.services import LOOPBACK, bedrock_client, host_of, http_client, key_variable, read_options
from askonce._process.forks import PerProcess
from askonce._request.usage import Usage, estimate_tokens, read_usage

_WORD_TOKENS, _REASONING_TOKENS = 16, 1_024
_REASONING_MODEL = re.compile(r"gpt-(?:[5-9]|oss)|^o\d")
_CAUSES = {
    400: "check the model and its options",
    401: "check the API key",
    403: "check the API key",
    404: "check the model, and that url is the SDK's base URL",
    429: "throttled",
}


def estimated_usage(prompt: str) -> Usage:
    return Usage(estimate_tokens(prompt), 1, estimated=True)


class NoReply(ModelError):
    """The request went out, and nothing came back in time."""


def _failure(message: str, error: Exception) -> ModelError:
    name = type(error).__name__
    return (NoReply if name.startswith("ReadTimeout") else ModelError)(f"{message}: {name}")


class Completion(NamedTuple):
    text: str
    usage: Usage


@runtime_checkable
class ChatClient(Protocol):
    model: str
    label: str  # for messages
    identity: str  # tells one judge from another, and holds no key
    billed_as: str | None  # its name in a price list; None for a server on this machine
    max_tokens: int

    def complete(self, system: str, user: str) -> Completion:
        """Raises `ModelError`."""


class _Provider(ABC):
    def __init__(self, kind: str, model: str, url: str | None, max_tokens: int | None, reasons: bool) -> None:
        if max_tokens is not None and (type(max_tokens) is not int or not 0 < max_tokens <= 32_000):
            raise ConfigError("judge: max_tokens must be a whole number from 1 to 32000")
        self.model, self.max_tokens = model, max_tokens or (_REASONING_TOKENS if reasons else _WORD_TOKENS)
        short = model.rpartition("/")[2] if model.startswith("arn:") else model  # an ARN holds the account's number
        self.label, self.identity = f"{kind}:{short}", f"{kind} {model} {url} {self.max_tokens}"
        self.billed_as: str | None = short

    def complete(self, system: str, user: str) -> Completion:
        reply = self._call(system, user)
        try:
            text, usage = "".join(self._texts(reply)), read_usage(reply.get("usage"))
        except (AttributeError, LookupError, TypeError):
            raise ModelError(f"{self.label} did not answer with a chat completion") from None
        return Completion(text, usage if usage.total else estimated_usage(system + user))

    @abstractmethod
    def _call(self, system: str, user: str) -> Any:
        """Passes on neither the client's errors nor the server's: both can quote the key or the text."""

    @abstractmethod
    def _texts(self, reply: Any) -> list[str]: ...


class _Endpoint:
    """The provider's own key, such as OPENAI_API_KEY, goes only where the provider's SDK would send it."""

    def __init__(self, provider: str, official: str, url: str | None, path: str) -> None:
        def base(url: str) -> str:
            """People also give the path, or its first part."""
            return url.strip().rstrip("/").removesuffix(path).removesuffix(path.rpartition("/")[0])

        default = base(os.environ.get(f"{provider}_BASE_URL") or official)
        self.url, self._path = base(url) if url else default, path
        self.is_local = host_of("judge", self.url) in LOOPBACK
        own = os.environ.get(f"{provider}_API_KEY") if self.url in (default, official) else None
        self.key = (os.environ.get(key_variable("judge")) or own or "").strip()
        self._client = PerProcess(lambda: http_client(self))

    def post(self, label: str, body: dict[str, Any], headers: dict[str, str]) -> Any:
        try:
            response = self._client().post(self.url + self._path, json=body, headers=headers)
        except Exception as error:
            raise _failure(f"cannot reach {self.url} for {label}", error) from None
        if (status := response.status_code) != 200:
            cause = f": {_CAUSES[status]}" if status in _CAUSES else ""
            raise ModelError(f"{self.url} answered {status} for {label}{cause}")
        try:
            return orjson.loads(response.content)
        except ValueError:
            raise ModelError(f"{self.url} did not answer with JSON for {label}") from None


class OpenAIChat(_Provider):
    def __init__(
        self, model: str, *, url: str | None = None, max_tokens: int | None = None, reasoning_effort: str | None = None
    ) -> None:
        self._endpoint = _Endpoint("OPENAI", "https://api.openai.com/v1", url, "/chat/completions")
        # Reasoning models refuse a temperature, and "low" is the least effort that all of them accept.
        effort = reasoning_effort or ("low" if _REASONING_MODEL.search(model) else None)
        super().__init__("openai", model, self._endpoint.url, max_tokens, effort is not None)
        self._sampling: dict[str, Any] = {"reasoning_effort": effort} if effort else {"temperature": 0}
        if self._endpoint.is_local and not re.match(r"gpt-\d|o\d", model):  # those are behind a gateway, and paid for
            self.billed_as = None

    def _call(self, system: str, user: str) -> Any:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        body = {"model": self.model, "messages": messages, "max_completion_tokens": self.max_tokens, **self._sampling}
        key = self._endpoint.key
        return self._endpoint.post(self.label, body, {"Authorization": f"Bearer {key}"} if key else {})

    def _texts(self, reply: Any) -> list[str]:
        return [reply["choices"][0]["message"].get("content") or ""]


class AnthropicChat(_Provider):
    def __init__(self, model: str, *, url: str | None = None, max_tokens: int | None = None) -> None:
        self._endpoint = _Endpoint("ANTHROPIC", "https://api.anthropic.com", url, "/v1/messages")
        super().__init__("anthropic", model, self._endpoint.url, max_tokens, False)
        if self._endpoint.is_local and not model.startswith("claude"):
            self.billed_as = None

    def _call(self, system: str, user: str) -> Any:
        # No temperature: recent Claude models refuse one.
        messages = [{"role": "user", "content": user}]
        body = {"model": self.model, "system": system, "messages": messages, "max_tokens": self.max_tokens}
        key = {"X-Api-Key": self._endpoint.key} if self._endpoint.key else {}
        return self._endpoint.post(self.label, body, {"anthropic-version": "2023-06-01", **key})

    def _texts(self, reply: Any) -> list[str]:
        return [block["text"] for block in reply["content"] if block["type"] == "text"]


class BedrockChat(_Provider):
    def __init__(
        self, model: str, *, region: str | None = None, url: str | None = None, max_tokens: int | None = None
    ) -> None:
        if find_spec("boto3") is None:
            raise MissingExtra("A Bedrock judge", "bedrock")
        if url is not None:
            host_of("judge", url)
        reasons = bool(_REASONING_MODEL.search(model))
        super().__init__("bedrock", model, url, max_tokens, reasons)
        self._sampling = {} if reasons or "anthropic." in model else {"temperature": 0}
        self._client = PerProcess(lambda: bedrock_client(region, url))

    def _call(self, system: str, user: str) -> Any:
        from botocore.exceptions import ClientError

        try:
            return self._client().converse(
                modelId=self.model,
                system=[{"text": system}],
                messages=[{"role": "user", "content": [{"text": user}]}],
                inferenceConfig={"maxTokens": self.max_tokens, **self._sampling},
            )
        except ClientError as error:
            raise ModelError(f"Bedrock refused {self.label}: {error.response['Error']['Code']}") from None
        except Exception as error:
            raise _failure(f"cannot reach Bedrock for {self.label}", error) from None

    def _texts(self, reply: Any) -> list[str]:
        return [block["text"] for block in reply["output"]["message"]["content"] if "text" in block]


_KINDS: dict[str, Any] = {"openai": OpenAIChat, "anthropic": AnthropicChat, "bedrock": BedrockChat}


def choose_client(spec: str) -> ChatClient:
    """From KIND:MODEL?OPTION=VALUE&OPTION=VALUE."""
    head, _, query = spec.strip().partition("?")
    kind, _, model = head.partition(":")
    kind = kind.lower()
    if kind not in _KINDS or not model or "://" in model:
        raise ConfigError(
            "judge must be openai:MODEL, anthropic:MODEL or bedrock:MODEL; a server's address follows as "
            "?url=http://HOST:PORT/v1"
        )
    client: ChatClient = _KINDS[kind](model, **read_options("judge", kind, _KINDS[kind], query))
    return client
