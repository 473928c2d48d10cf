"""The tokens of one model call, however its provider spells them."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

BYTES_PER_TOKEN = 4  # for estimates

# OpenAI, DeepSeek, LangChain and Gemini count prompt-cached tokens within the input.
_READ_WITHIN = (
    "prompt_tokens_details.cached_tokens",
    "input_tokens_details.cached_tokens",
    "prompt_cache_hit_tokens",
    "input_token_details.cache_read",
    "cached_content_token_count",
    "cached_tokens",
)
_WRITTEN_WITHIN = (
    "prompt_tokens_details.cache_write_tokens",
    "input_tokens_details.cache_write_tokens",
    "input_token_details.cache_creation",
)
# Anthropic, Bedrock and Langfuse count them beside it.
_READ_BESIDE = ("cache_read_input_tokens", "cacheReadInputTokens", "input_cached_tokens", "input_cache_read")
_WRITTEN_BESIDE = ("cache_creation_input_tokens", "cacheWriteInputTokens", "input_cache_creation")


class Usage(NamedTuple):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    """Of `input`, from the provider's prompt cache."""
    cache_write: int = 0
    """Of `input`, into that cache."""
    estimated: bool = False

    @property
    def total(self) -> int:
        return self.input + self.output

    def repeated(self) -> "Usage":
        """What a hit saves. A repeat would read the prompt cache, and not pay to write it again."""
        return self._replace(cache_read=self.cache_read + self.cache_write, cache_write=0)

    def as_mapping(self) -> dict[str, Any]:
        """For `Answer.usage`."""
        details = {"cached_tokens": self.cache_read, "cache_write_tokens": self.cache_write}
        counts = {"input_tokens": self.input, "output_tokens": self.output}
        return {**counts, "input_tokens_details": details} if any(details.values()) else counts


def read_usage(usage: object) -> Usage:
    """Takes a mapping or an SDK's object. What it does not report is zero."""
    read_beside, written_beside = _count(usage, *_READ_BESIDE), _count(usage, *_WRITTEN_BESIDE)
    # A gateway that translates Anthropic's usage keeps its fields, but counts them within `prompt_tokens`.
    input = _count(usage, "prompt_tokens", "prompt_token_count")
    input = input or _count(usage, "input_tokens", "inputTokens", "input") + read_beside + written_beside
    output = _count(usage, "output_tokens", "completion_tokens", "outputTokens", "candidates_token_count", "output")
    output += _count(usage, "output_reasoning_tokens", "output_reasoning", "thoughts_token_count")
    read = min(_count(usage, *_READ_WITHIN) or read_beside, input)
    return Usage(input, output, read, min(_count(usage, *_WRITTEN_WITHIN) or written_beside, input - read))


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)


def _count(usage: object, *paths: str) -> int:
    """The first that is reported."""
    for path in paths:
        value = usage
        for name in path.split("."):
            value = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
        if isinstance(value, int) and 0 < value < 2**29:  # so that a sum of three fits a store's column
            return value
    return 0
