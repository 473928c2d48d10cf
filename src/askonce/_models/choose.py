"""Turns the `embedder` setting into an embedder. As text it is KIND:MODEL?OPTION=VALUE&OPTION=VALUE."""

import pkgutil
import sys
from collections.abc import Callable

from numpy.typing import ArrayLike

from askonce._errors import ConfigError
from askonce._models.bedrock import BedrockEmbedder
from askonce._models.function import FunctionEmbedder
from askonce._models.interface import Embedder
from askonce._models.onnx_embedder import DEFAULT_EMBEDDER, OnnxEmbedder
from askonce._models.openai_compatible import OpenAIEmbedder
from askonce._models.sentence_transformer import SentenceTransformerEmbedder
from askonce._models.services import read_options

EmbedderSpec = str | Embedder | Callable[[str], ArrayLike] | None

_KINDS: dict[str, Callable[..., Embedder]] = {
    "bedrock": BedrockEmbedder,
    "openai": OpenAIEmbedder,
    "sentence-transformers": SentenceTransformerEmbedder,
    "python": FunctionEmbedder,
}
_FORMS = "default, bedrock:MODEL, openai:MODEL, sentence-transformers:MODEL or python:MODULE:NAME"


def choose_embedder(spec: EmbedderSpec, models: str | None) -> Embedder:
    if spec is None or (isinstance(spec, str) and spec.strip() in ("default", DEFAULT_EMBEDDER)):
        return OnnxEmbedder(models)
    return _from_text(spec.strip()) if isinstance(spec, str) else _from_object(spec)


def _from_object(spec: object) -> Embedder:
    if isinstance(spec, type):
        raise ConfigError(f"embedder must be an instance, such as {spec.__name__}(...), not the class")
    if isinstance(spec, Embedder):
        return spec
    # Such a model is callable too, but not with text.
    if (library := sys.modules.get("sentence_transformers")) and isinstance(spec, library.SentenceTransformer):
        return SentenceTransformerEmbedder(spec)
    if callable(spec):
        return FunctionEmbedder(spec)
    raise ConfigError(f"embedder must be text, an Embedder or a function of one text, not a {type(spec).__name__}")


def _from_text(spec: str) -> Embedder:
    """No error here repeats the text, in which someone may have put a key."""
    head, _, query = spec.partition("?")
    if "/" in head and ":" not in head:  # as the Hugging Face hub names a model
        head = f"sentence-transformers:{head}"
    kind, _, model = head.partition(":")
    kind = kind.lower()
    if kind not in _KINDS or not model or "://" in model:
        raise ConfigError(f"embedder must be {_FORMS}; a server's address follows as ?url=http://HOST:PORT/v1")
    options = read_options("embedder", kind, _KINDS[kind], query)
    if kind != "python":
        return _KINDS[kind](model, **options)
    try:
        found = pkgutil.resolve_name(model)
    except (ImportError, AttributeError, ValueError) as error:
        raise ConfigError(f"embedder: cannot import {model}, which must be installed or on PYTHONPATH") from error
    return FunctionEmbedder(found, **options) if options else _from_object(found)
