"""What tokens cost, from the user's own table or from the one that genai-prices ships. Nothing is fetched."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from askonce._request.usage import Usage

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

Overrides = Mapping[str, Mapping[str, float]]

_PROBE = 1_000  # tokens: below every long-context tier, which a sum over many requests must not fall into
_BEDROCK_ID = re.compile(r"(?:[a-z-]+\.){1,2}[a-z][\w.:-]*")
# A Bedrock region, a release date or an alias: parts of a name that do not make it another model.
_DECORATION = re.compile(r"^(?:us|eu|apac|jp|au|ca)\.|[-@]20\d\d-?\d\d-?\d\d|-latest$|(?:-v\d+)?(?::\d+)?$")


class _TokenPrices(NamedTuple):
    """Dollars per million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float


def dollars(model: str | None, usage: Usage, overrides: Overrides) -> float | None:
    """The cost at the model's base list price, or None where that is not known. The usage may be a sum."""
    if not model or (rates := _own(model, overrides[model]) if model in overrides else _listed(model.lower())) is None:
        return None
    cached = usage.cache_read * rates.cache_read + usage.cache_write * rates.cache_write
    uncached = usage.input - usage.cache_read - usage.cache_write
    return (uncached * rates.input + cached + usage.output * rates.output) / 1e6


def _own(model: str, price: Mapping[str, float]) -> _TokenPrices:
    """Prompt-cache prices that the user leaves out keep their listed ratio to the input price."""
    input, listed = price["input"], _listed(model.lower())
    read, write = (
        (listed.cache_read / listed.input, listed.cache_write / listed.input) if listed and listed.input else (1, 1)
    )
    return _TokenPrices(
        input, price["output"], price.get("cache_read", input * read), price.get("cache_write", input * write)
    )


@lru_cache(maxsize=1024)
def _listed(name: str) -> _TokenPrices | None:
    import genai_prices

    probes = (
        genai_prices.Usage(input_tokens=_PROBE),
        genai_prices.Usage(output_tokens=_PROBE),
        genai_prices.Usage(input_tokens=_PROBE, cache_read_tokens=_PROBE),
        genai_prices.Usage(input_tokens=_PROBE, cache_write_tokens=_PROBE),
    )
    for provider in ("aws",) if _BEDROCK_ID.fullmatch(name) else (None, "openai"):
        try:
            prices = [genai_prices.calc_price(probe, name, provider_id=provider) for probe in probes]
        except LookupError:
            continue
        if _is_named(prices[0].model, name):
            return _TokenPrices(*(float(each.input_price + each.output_price) * 1e6 / _PROBE for each in prices))
    return None


def _is_named(model: "ModelInfo", name: str) -> bool:
    """The library also matches by prefix and substring, which prices a local `deepseek-r1:7b` as the hosted model."""
    listed_whole = not model.is_match(name + "-other")
    return listed_whole or _words(_DECORATION.sub("", name)) <= _words(model.id.lower())


def _words(name: str) -> Counter[str]:
    return Counter(re.findall(r"[a-z0-9]+", name))
