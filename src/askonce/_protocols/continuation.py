"""Ids for replayed Responses, from which a conversation can go on.

The provider's id would continue the conversation of whoever asked first, and an invented one means nothing to it. So a
replayed id carries this asker's own turns, encrypted under their credential, and is expanded when it comes back. No
prompt is stored, and any worker can expand it, after a restart or an invalidation too.
"""

import base64
import hashlib
import json
import secrets
import zlib
from contextlib import suppress
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from askonce._errors import ConfigError
from askonce._protocols.base import ProviderRequest
from askonce._protocols.headers import api_key
from askonce._protocols.jsonvalue import MALFORMED, Json, load, without

MAX_CARRIED = 2**17
"""Bytes of input that an id carries."""

_MAX_EXPANDED = 2**23  # bytes, from all the ids in one request
_MARK = "_askonce1_"  # with the format's version
_NONCE = 12
_PREFIXES = {"message": "msg", "reasoning": "rs", "function_call": "fc", "custom_tool_call": "ctc"}


def input_items(body: Json) -> list[Json]:
    items = body.get("input") or []
    return [{"role": "user", "content": items}] if isinstance(items, str) else items


def is_kept(body: Json) -> bool:
    """Whether the caller expects the provider to remember this response."""
    return body.get("store") is not False


def with_ids(output: list[Json], request: ProviderRequest) -> tuple[str, list[Json]]:
    """The response's id, and its items with theirs."""
    cipher, kept = _cipher(request), is_kept(request.body)

    def seal(prefix: str, items: list[Json], issued: str | None = None) -> str:
        nonce = secrets.token_bytes(_NONCE)
        carried = ({"items": items} if kept else {}) | ({"issued": issued} if issued else {})
        sealed = cipher.encrypt(nonce, zlib.compress(json.dumps(carried).encode()), None) if carried else b""
        return prefix + _MARK + base64.urlsafe_b64encode(nonce + sealed).decode().rstrip("=")

    said = [sent for item in output for sent in _as_input(item)]
    items = [{**item, "id": seal(_PREFIXES[item["type"]], _as_input(item), item.get("id"))} for item in output]
    return seal("resp", input_items(request.body) + said), items


def as_issued(request: ProviderRequest) -> list[Json] | None:
    """The input that the caller would have sent had the provider answered, or None if no tool call was replayed.

    An agent sends a tool call back with its id. With the provider's id in the scope again, the turn after a hit finds
    the entry of the turn after the miss.
    """
    if request.sent is None or _is_ours(request.sent.get("previous_response_id")):
        return None
    opener, items, replayed = _IdDecryptor(_cipher(request)), [], False
    for item in input_items(request.sent):
        issued = None
        if _is_ours(item.get("id")) and not _is_reference(item):
            with suppress(ConfigError):  # the item is whole, so it needs no id
                issued = opener.open(item["id"], "issued")
        items += [{**item, "id": issued}] if issued else _expanded(item, opener)
        replayed |= issued is not None
    return items if replayed else None


def expand(request: ProviderRequest) -> Json | None:
    """The body with the cache's ids replaced by what they stand for, or None if it has none."""
    body, items = request.body, input_items(request.body)
    continues = _is_ours(body.get("previous_response_id"))
    if not (continues or any(_is_ours(item.get("id")) for item in items)):
        return None
    opener = _IdDecryptor(_cipher(request))
    expanded = opener.open(body["previous_response_id"], "items") if continues else []
    expanded += [each for item in items for each in _expanded(item, opener)]
    return (without(body, "previous_response_id") if continues else body) | {"input": expanded}


def _expanded(item: Json, opener: "_IdDecryptor") -> list[Json]:
    if not _is_ours(item.get("id")):
        return [item]
    return list(opener.open(item["id"], "items")) if _is_reference(item) else _as_input(item)


def _is_reference(item: Json) -> bool:
    return item.get("type") in (None, "item_reference") and "content" not in item


def _is_ours(id: object) -> bool:
    return isinstance(id, str) and _MARK in id[:16]


def _as_input(item: Json) -> list[Json]:
    """The provider finds reasoning by its id, which it never issued, unless the item brings its own content."""
    return [] if item.get("type") == "reasoning" and not item.get("encrypted_content") else [without(item, "id")]


def _cipher(request: ProviderRequest) -> AESGCM:
    owner = [_MARK, request.tenant, api_key(request.headers)]
    return AESGCM(hashlib.sha256(json.dumps(owner).encode()).digest())


class _IdDecryptor:
    def __init__(self, cipher: AESGCM) -> None:
        self._cipher, self._left = cipher, _MAX_EXPANDED

    def open(self, id: str, field: str) -> Any:
        inflater = zlib.decompressobj()
        try:
            sealed = base64.urlsafe_b64decode(id.partition(_MARK)[2] + "==")
            text = inflater.decompress(self._cipher.decrypt(sealed[:_NONCE], sealed[_NONCE:], None), self._left + 1)
            self._left -= len(text)
            if self._left >= 0:
                return load(text)[field]
        except (InvalidTag, zlib.error, *MALFORMED):
            raise ConfigError(
                f"{id[:30]!a} is a cached response that cannot be continued: it was asked for with store=false, "
                "another key or another tenant, or its id was cut short"
            ) from None
        raise ConfigError(f"the cached responses that this request names hold more than {_MAX_EXPANDED} bytes")
