"""What tokens cost, from the user's own table or from the one that genai-prices ships. Nothing is fetched."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

Overrides = Mapping[str, Mapping[str, float]]

_PROBE = 1_000  # tokens: below every long-context tier, which a sum over many requests must not fall into
_BEDROCK_ID = re.compile(r"(?:[a-z-]+\.){1,2}[a-z][\w.:-]*")
# A Bedrock region, a release date or an alias: parts of a name that do not make it another model.
_DECORATION = re.compile(r"^(?:us|eu|apac|jp|au|ca)\.|[-@]20\d\d-?\d\d-?\d\d|-latest$|(?:-v\d+)?(?::\d+)?$")


def dollars(model: str | None, input_tokens: float, output_tokens: float, overrides: Overrides) -> float | None:
    """The cost at the model's base list price, or None where that is not known. The tokens may be sums."""
    if not model:
        return None
    rates = (overrides[model]["input"], overrides[model]["output"]) if model in overrides else _listed(model.lower())
    return None if rates is None else (input_tokens * rates[0] + output_tokens * rates[1]) / 1e6


@lru_cache(maxsize=1024)
def _listed(name: str) -> tuple[float, float] | None:
    from genai_prices import Usage, calc_price

    for provider in ("aws",) if _BEDROCK_ID.fullmatch(name) else (None, "openai"):
        try:
            price = calc_price(Usage(input_tokens=_PROBE, output_tokens=_PROBE), name, provider_id=provider)
        except LookupError:
            continue
        if _is_named(price.model, name):
            return float(price.input_price) * 1e6 / _PROBE, float(price.output_price) * 1e6 / _PROBE
    return None


def _is_named(model: "ModelInfo", name: str) -> bool:
    """The library also matches by prefix and substring, which prices a local `deepseek-r1:7b` as the hosted model."""
    listed_whole = not model.is_match(name + "-other")
    return listed_whole or _words(_DECORATION.sub("", name)) <= _words(model.id.lower())


def _words(name: str) -> Counter[str]:
    return Counter(re.findall(r"[a-z0-9]+", name))
