"""Turns the `embedder` setting into an embedder. As text it is KIND:MODEL?OPTION=VALUE&OPTION=VALUE."""

import inspect
import pkgutil
import sys
from collections.abc import Callable
from typing import Any, get_args
from urllib.parse import unquote

from numpy.typing import ArrayLike

from askonce._errors import ConfigError
from askonce._models.bedrock import BedrockEmbedder
from askonce._models.function import FunctionEmbedder
from askonce._models.interface import Embedder
from askonce._models.onnx_embedder import DEFAULT_EMBEDDER, OnnxEmbedder
from askonce._models.openai_compatible import OpenAIEmbedder
from askonce._models.sentence_transformer import SentenceTransformerEmbedder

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
    options = _options(kind, query)
    if kind != "python":
        return _KINDS[kind](model, **options)
    try:
        found = pkgutil.resolve_name(model)
    except (ImportError, AttributeError, ValueError) as error:
        raise ConfigError(f"embedder: cannot import {model}, which must be installed or on PYTHONPATH") from error
    return FunctionEmbedder(found, **options) if options else _from_object(found)


def _options(kind: str, query: str) -> dict[str, Any]:
    """The options are the class's keywords, but for the key."""
    keywords = {
        name: get_args(parameter.annotation) or (parameter.annotation,)
        for name, parameter in inspect.signature(_KINDS[kind]).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY and name != "api_key"
    }
    options: dict[str, Any] = {}
    for pair in filter(None, query.split("&")):
        name, _, text = map(unquote, pair.partition("="))
        name = name.replace("-", "_")
        if name not in keywords:
            hint = "; a key goes in ASKONCE_EMBEDDER_API_KEY" if kind == "openai" else ""
            raise ConfigError(f"embedder: the options of {kind} are {', '.join(keywords)}{hint}")
        # A value of the wrong type stays text, and the class refuses it.
        if int in keywords[name] and text.isdecimal() and len(text) < 10:
            options[name] = int(text)
        elif bool in keywords[name] and text.lower() in ("true", "false"):
            options[name] = text.lower() == "true"
        else:
            options[name] = text
    return options
