"""What is stored of a complete response, and what the screen and the judge read of it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from askonce._protocols.base import ParsedResponse
from askonce._protocols.jsonvalue import Json, Uncacheable, leaves
from askonce._request.material import extracts
from askonce._request.scope import digest
from askonce._types.reasons import Reason
from askonce._types.reply import Answer, Reply

FORMAT = 1
"""Of a stored value. It is part of the scope too, so that no release is served a value that it cannot read."""

# The screen would take the random look of these fields for a secret. Anything but a token in one is still screened.
_OPAQUE = re.compile(r"(?:^|_)(?:id|model|fingerprint|signature)$|Id$|^(?:encrypted_content|redactedContent|data)$")
_TOKEN = re.compile(r"[\d.-]*+[\w+/=:.-]+")


def to_answer(reading: ParsedResponse, shared: Json, question: str) -> Answer:
    """`shared` is what a rewording of the question would be served."""
    text = "".join(reading.texts)
    calls = [f"{key}: {value}" for arguments in reading.tool_calls for key, value in leaves(arguments)]
    if not (text.strip() or reading.tool_calls):
        raise Uncacheable("empty")
    said = set(reading.texts)
    # A field that this layer does not know must not show the question to someone who asked another.
    echoes = any(question in string for string in _prose(shared) if string not in said)
    return Answer(
        {"format": FORMAT, "calls": bool(reading.tool_calls), "wording": digest(question), "response": reading.kept},
        text=text,
        aside="\n".join([*calls, *(string for string in _prose(reading.kept) if string not in said)]),
        model=reading.model,
        usage=reading.usage.as_mapping(),
        exact_only=bool(reading.tool_calls) or echoes or extracts(text, question),
    )


def typed_alike(question: str, stored: str) -> bool:
    return from_answer(json.loads(stored), question)[1]


def from_answer(value: Json, question: str) -> tuple[Json, bool]:
    """The response that was kept, and whether it answered this question as it is typed."""
    return value["response"], value["wording"] == digest(question)


def from_hit(hit: Reply, question: str) -> tuple[Json, bool]:
    """As `from_answer`. The same words with other passages, values or turns do not get the first asker's reasoning."""
    kept, verbatim = from_answer(hit.answer, question)
    return kept, verbatim and hit.reason == Reason.EXACT


def _prose(value: Any) -> Iterator[str]:
    strings = ((key, leaf) for key, leaf in leaves(value) if isinstance(leaf, str))
    return (string for key, string in strings if not (_OPAQUE.search(key) and _TOKEN.fullmatch(string)))
