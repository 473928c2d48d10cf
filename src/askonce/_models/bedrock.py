"""Amazon Bedrock's Titan Text Embeddings V2, and Cohere's Embed multilingual v3 and v4."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from askonce._errors import ConfigError, MissingExtra, ModelError
from askonce._models.adapter import BaseEmbedder
from askonce._models.services import bedrock_client
from askonce._models.traffic import SERVICE_LANES, Batcher, RateLimiter
from askonce._process.forks import PerProcess

_TITAN, _COHERE_V3, _COHERE_V4 = "amazon.titan-embed-text-v2:0", "cohere.embed-multilingual-v3", "cohere.embed-v4:0"
_COHERE_BATCH = 96
_JSON = {"contentType": "application/json", "accept": "application/json"}


@dataclass(frozen=True, slots=True)
class _Family:
    widths: tuple[int, ...]  # the default first
    window: int  # tokens, as `BaseEmbedder` counts them; at four characters each, v3's are also within its 2,048
    multilingual: bool


_FAMILIES = {
    _TITAN: _Family((1024, 512, 256), 2_000, False),
    _COHERE_V3: _Family((1024,), 500, True),
    _COHERE_V4: _Family((1536, 1024, 512, 256), 2_000, True),
}


class BedrockEmbedder(BaseEmbedder):
    """`model` is a model id, or an inference profile or ARN that ends in one. Credentials are found as boto3 does.

    `requests_per_minute` is this process's share of the account's quota: past it, lookups miss at once.
    `url` replaces the region's endpoint. Titan is taken to read English only, unless `multilingual` says otherwise.
    """

    def __init__(
        self,
        model: str = _TITAN,
        *,
        dimensions: int | None = None,
        region: str | None = None,
        url: str | None = None,
        requests_per_minute: int = 2_000,
        multilingual: bool | None = None,
    ) -> None:
        if find_spec("boto3") is None:
            raise MissingExtra("A Bedrock embedder", "bedrock")
        # Profiles and ARNs lead to the same vectors, and an ARN would put the account's number in the name.
        base = next((name for name in _FAMILIES if model.endswith(name)), None)
        if base is None:
            raise ConfigError(f"embedder: a Bedrock model must be, or end in, one of {', '.join(_FAMILIES)}")
        family = _FAMILIES[base]
        if dimensions is not None and dimensions not in family.widths:
            raise ConfigError(f"embedder: dimensions of {base} must be in {sorted(family.widths)}, not {dimensions!r}")
        super().__init__(
            f"bedrock:{base}", family.multilingual if multilingual is None else multilingual, family.window
        )
        self._model = model
        self._base = self.billed_as = base
        self._dimensions = dimensions or family.widths[0]
        self._limiter = RateLimiter(requests_per_minute)
        self._client = PerProcess(lambda: bedrock_client(region, url))
        self._batcher = PerProcess(lambda: Batcher(self._cohere, SERVICE_LANES, _COHERE_BATCH))

    def _name(self, probes: NDArray[np.float32]) -> str:
        return self._label

    def _vectors(self, texts: list[str]) -> Sequence[Any]:
        if self._base != _TITAN:
            return self._batcher()(texts)
        self._limiter.take(len(texts))  # all or none: part of an answer's sentences is of no use
        if len(texts) == 1:
            return [self._titan(texts[0])]
        with ThreadPoolExecutor(SERVICE_LANES) as pool:
            return list(pool.map(self._titan, texts))

    def _titan(self, text: str) -> Any:
        return self._invoke({"inputText": text, "dimensions": self._dimensions, "normalize": True}, "embedding")

    def _cohere(self, texts: list[str]) -> Any:
        self._limiter.take()
        request: dict[str, Any] = {"texts": texts, "input_type": "clustering", "embedding_types": ["float"]}
        if self._base == _COHERE_V4:
            request["output_dimension"] = self._dimensions
        embeddings = self._invoke(request, "embeddings")
        return (embeddings.get("float") if isinstance(embeddings, dict) else embeddings) or []

    def _invoke(self, request: dict[str, Any], field: str) -> Any:
        from botocore.exceptions import ClientError

        # Only an error's name is passed on: its message can quote the text, the role or a signature.
        try:
            body = self._client().invoke_model(modelId=self._model, body=orjson.dumps(request), **_JSON)["body"].read()
        except ClientError as error:
            raise ModelError(f"Bedrock refused {self._base}: {error.response['Error']['Code']}") from None
        except Exception as error:
            raise ModelError(f"cannot reach Bedrock for {self._base}: {type(error).__name__}") from None
        try:
            return orjson.loads(body)[field]
        except (LookupError, TypeError, ValueError):
            raise ModelError(f"Bedrock did not answer with embeddings for {self._base}") from None
