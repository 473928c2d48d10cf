"""Turns the `embedder` setting into an embedder."""

from collections.abc import Callable, Sequence

from askonce._errors import ConfigError
from askonce._models.function import FunctionEmbedder
from askonce._models.interface import Embedder

EmbedderSpec = str | Embedder | Callable[[str], Sequence[float]] | None


def choose_embedder(spec: EmbedderSpec, models: str | None) -> Embedder:
    if spec is None:
        from askonce._models.onnx_embedder import OnnxEmbedder

        return OnnxEmbedder(models)
    if isinstance(spec, Embedder):
        return spec
    if callable(spec):
        return FunctionEmbedder(spec)
    raise ConfigError(f"embedder must be an Embedder or a function, not a {type(spec).__name__}")
