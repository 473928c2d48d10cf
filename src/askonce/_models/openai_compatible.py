"""Any server with OpenAI's embeddings endpoint: OpenAI itself, Ollama, vLLM, llama.cpp."""

import base64
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from askonce._errors import ModelError
from askonce._models.adapter import WINDOW, BaseEmbedder, check_count, fingerprint
from askonce._models.services import LOOPBACK, host_of, http_client
from askonce._models.traffic import SERVICE_LANES, Batcher, RateLimiter
from askonce._process.forks import PerProcess

_OPENAI = "https://api.openai.com/v1"
_OPENAI_WINDOW = 2_000  # its tokenizer can spend four of its 8,192 tokens on one character
_BATCH = 32  # texts; the most that every common server takes
_CAUSES = {
    400: "check the model, dimensions and window",
    401: "check the API key",
    403: "check the API key",
    404: "check the model, and that url ends as the SDK's base URL does, usually in /v1",
    429: "throttled",
}


class OpenAIEmbedder(BaseEmbedder):
    """`url` is the base URL, by default OPENAI_BASE_URL or OpenAI's own.

    The key is `api_key` or ASKONCE_EMBEDDER_API_KEY. OPENAI_API_KEY stands in at those two default URLs only.
    `window` is the number of tokens that the model reads; `multilingual` is found out unless given.
    """

    def __init__(
        self,
        model: str = "text-embedding-3-small",
        *,
        url: str | None = None,
        api_key: str | None = None,
        dimensions: int | None = None,
        requests_per_minute: int | None = None,
        multilingual: bool | None = None,
        window: int | None = None,
    ) -> None:
        self._openais = model.startswith("text-embedding-3") or model == "text-embedding-ada-002"
        if window is None:
            window = _OPENAI_WINDOW if self._openais else WINDOW
        super().__init__(f"openai:{model}", multilingual, window)
        default = _base(os.environ.get("OPENAI_BASE_URL") or _OPENAI)
        self._url = _base(url) if url else default
        host = host_of("embedder", self._url)
        key = api_key or os.environ.get("ASKONCE_EMBEDDER_API_KEY")
        if not key and self._url in (default, _OPENAI):
            key = os.environ.get("OPENAI_API_KEY")
        self._headers = {"Authorization": f"Bearer {key.strip()}"} if key else {}
        self._request: dict[str, Any] = {"model": model, "encoding_format": "base64"}
        if dimensions is not None:
            check_count("dimensions", dimensions)
            self._request["dimensions"] = dimensions
        self.billed_as = model if self._openais or host not in LOOPBACK else None
        self._limiter = None if requests_per_minute is None else RateLimiter(requests_per_minute)
        self._client = PerProcess(lambda: http_client(self))
        self._batcher = PerProcess(lambda: Batcher(self._post, SERVICE_LANES, _BATCH))

    def _name(self, probes: NDArray[np.float32]) -> str:
        # On a server of one's own, another model can take over a name.
        return self._label if self._openais else f"{self._label}@{fingerprint(probes, 2)}"

    def _vectors(self, texts: list[str]) -> Sequence[Any]:
        return self._batcher()(texts)

    def _post(self, texts: list[str]) -> list[Any]:
        if self._limiter is not None:
            self._limiter.take()
        # Neither the client's errors nor the server's are passed on: both can quote the key or the text.
        try:
            response = self._client().post(
                f"{self._url}/embeddings", json=self._request | {"input": texts}, headers=self._headers
            )
        except Exception as error:
            raise ModelError(f"cannot reach {self._url} for {self._label}: {type(error).__name__}") from None
        if (status := response.status_code) != 200:
            cause = f": {_CAUSES[status]}" if status in _CAUSES else ""
            raise ModelError(f"{self._url} answered {status} for {self._label}{cause}")
        try:
            rows = sorted(orjson.loads(response.content)["data"], key=lambda row: row.get("index", 0))
            return [_decode(row["embedding"]) for row in rows]
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ModelError(f"{self._url} did not answer with embeddings for {self._label}") from None


def _base(url: str) -> str:
    return url.strip().rstrip("/").removesuffix("/embeddings")


def _decode(embedding: Any) -> Any:
    """Some servers ignore the request for base64."""
    return np.frombuffer(base64.b64decode(embedding), "<f4") if isinstance(embedding, str) else embedding
