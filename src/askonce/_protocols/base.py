"""What each protocol provides. A method that meets a document of the wrong shape raises one of `MALFORMED`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from askonce._protocols.framing import DONE, SSE, Event, read_sse, write_sse
from askonce._protocols.jsonvalue import Json
from askonce._request.usage import Usage

Headers = list[tuple[str, str]]


@dataclass(slots=True)
class CachedResponse:
    """A response that the cache makes by itself. The driver adds Content-Length."""

    status: int
    headers: Headers
    body: bytes


class RequestRejected(Exception):
    """The request must not go upstream: answer it with `response`."""

    def __init__(self, response: CachedResponse) -> None:
        super().__init__(response.status)
        self.response = response


@dataclass(slots=True)
class ProviderRequest:
    path: str
    headers: Mapping[str, str]
    body: Json
    tenant: str | None
    sent: Json | None = None
    """The body as the caller sent it, where `Protocol.rewrite` has replaced that."""


@dataclass(slots=True)
class SplitRequest:
    question: str
    rest: Json
    """All else in the body that can change the answer."""
    exact_only: bool
    model: str | None
    stream: bool
    prompt_field: str = "system"
    turns_field: str = "messages"


@dataclass(slots=True)
class ParsedResponse:
    """What the cache reads from a complete response."""

    kept: Json
    """The response without its id and without what it echoes of the request."""
    texts: list[str]
    tool_calls: list[Any]
    """Each call's arguments: parsed, unless the tool takes free text."""
    model: str | None
    usage: Usage
    tool_names: Sequence[str] = ()


class Protocol(ABC):
    name: str
    stream_type = SSE
    last_event: re.Pattern[bytes] | None = None
    """Finds the event at which an SDK may hang up, without waiting for the body to end."""
    user_fields: tuple[str, ...]
    """Where the body names the end user, whom the model does not see."""

    def dialect(self, request: ProviderRequest) -> "Protocol":
        """The protocol that reads this body, where one route carries several."""
        return self

    def place(self, path: str) -> str:
        """The part of the path that can change the answer."""
        return path

    def rewrite(self, request: ProviderRequest) -> Json | None:
        """Another body to send, where upstream could not understand this one."""
        return None

    @abstractmethod
    def split(self, request: ProviderRequest) -> SplitRequest:
        """Raises `Uncacheable` for a request that is not cached."""

    @abstractmethod
    def read(self, response: Json, request: ProviderRequest) -> ParsedResponse:
        """Raises `Uncacheable` for an error, a refusal or a cut-off answer."""

    @abstractmethod
    def restore(self, kept: Json, request: ProviderRequest, verbatim: bool) -> Json:
        """Adapt a stored response to this request. Reasoning quotes the question, so it is kept only if `verbatim`."""

    @abstractmethod
    def compose(self, text: str, model: str) -> Json:
        """Build a complete response whose answer is `text`."""

    @abstractmethod
    def assemble(self, events: Iterable[Event]) -> Json:
        """Join a stream's events into one response. Raises `Uncacheable` if the stream ended early."""

    @abstractmethod
    def events(self, response: Json, request: ProviderRequest) -> Iterator[Event]:
        """Split a response into the events of an equivalent stream."""

    def comparable(self, response: Json) -> Json:
        """The response without the fields that may differ between its streamed and unstreamed forms."""
        return response

    def decode(self, data: bytes) -> Iterator[Event]:
        return read_sse(data)

    def encode(self, events: Iterable[Event]) -> bytes:
        return write_sse(events)

    def from_list(self, payloads: Iterable[Json]) -> Iterator[Event]:
        """A stream without its framing, as logs and InvokeModel hold it."""
        return ((payload["type"], payload) for payload in payloads)

    def to_list(self, events: Iterable[Event]) -> list[Json]:
        return [event[1] for event in events if event != DONE]

    def replay_headers(self, response: Json, request: ProviderRequest, stream: bool) -> Headers:
        return [("content-type", self.stream_type if stream else "application/json")]

    def error(self, status: int, message: str) -> CachedResponse:
        """The cache's own error, in the shape that this protocol's SDK reads, and marked as not worth a retry."""
        headers, body = self._error(status, f"askonce: {message}")
        return CachedResponse(
            status, [("content-type", "application/json"), ("x-should-retry", "false"), *headers], orjson.dumps(body)
        )

    def _error(self, status: int, message: str) -> tuple[Headers, Json]:
        kind = "invalid_request_error" if status < 500 else "api_error"
        return [], {"type": "error", "error": {"type": kind, "message": message, "param": None, "code": None}}
