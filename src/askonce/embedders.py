"""Embedders for `Cache(embedder=...)`, in place of the default one. Making one loads and sends nothing."""

from askonce._models.bedrock import BedrockEmbedder
from askonce._models.function import FunctionEmbedder
from askonce._models.interface import Embedder
from askonce._models.openai_compatible import OpenAIEmbedder
from askonce._models.sentence_transformer import SentenceTransformerEmbedder

__all__ = ["BedrockEmbedder", "Embedder", "FunctionEmbedder", "OpenAIEmbedder", "SentenceTransformerEmbedder"]
