"""The two ways that providers frame a stream: server-sent events, and AWS's binary event stream."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from askonce._protocols.jsonvalue import Json, Uncacheable, check_size, load

Event = tuple[str, Json]
"""A name, which may be empty, and a payload."""

DONE: Event = ("[DONE]", {})

SSE = "text/event-stream"
EVENT_STREAM = "application/vnd.amazon.eventstream"

_STRING = 7
_HEADER_WIDTHS = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}  # by type; the others state their own


def typed(name: str, /, **fields: Any) -> Event:
    """An event that repeats its name in its payload."""
    return name, {"type": name, **fields}


def read_sse(data: bytes) -> Iterator[Event]:
    """An event that no blank line ends was never delivered, so it is left out."""
    check_size(data)
    name, lines = "", []
    for line in data.splitlines():
        field, _, value = line.partition(b":")
        if field == b"data":
            lines.append(value)
        elif field == b"event":
            name = value.strip().decode()
        elif not line:
            if payload := b"\n".join(lines).strip():
                yield DONE if payload == b"[DONE]" else (name, load(payload))
            name, lines = "", []


def write_sse(events: Iterable[Event]) -> bytes:
    return b"".join(
        b"data: [DONE]\n\n"
        if (name, payload) == DONE
        else b"%sdata: %s\n\n" % (b"event: %s\n" % name.encode() if name else b"", orjson.dumps(payload))
        for name, payload in events
    )


def read_frames(data: bytes) -> Iterator[Event]:
    check_size(data)
    start = 0
    while start < len(data):
        total, headers_length = (int.from_bytes(data[at : at + 4]) for at in (start, start + 4))
        frame = data[start : start + total]
        if len(frame) < max(total, 16 + headers_length):
            raise Uncacheable("cut_off")
        if _checked(frame[:8]) != frame[:12] or _checked(frame[:-4]) != frame:
            raise ValueError("a wrong checksum")
        headers = dict(_frame_headers(frame[12 : 12 + headers_length]))
        if headers[b":message-type"] != b"event":
            raise Uncacheable("error")
        payload = load(frame[12 + headers_length : -4])
        payload.pop("p", None)  # padding, which hides a token's length
        yield headers[b":event-type"].decode(), payload
        start += total


def write_frames(events: Iterable[Event]) -> bytes:
    frames = []
    for name, payload in events:
        fields = {b":event-type": name.encode(), b":content-type": b"application/json", b":message-type": b"event"}
        headers = b"".join(
            bytes([len(key)]) + key + struct.pack(">BH", _STRING, len(value)) + value for key, value in fields.items()
        )
        body = orjson.dumps(payload)
        prelude = _checked(struct.pack(">II", 16 + len(headers) + len(body), len(headers)))
        frames.append(_checked(prelude + headers + body))
    return b"".join(frames)


def _checked(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(4)


def _frame_headers(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 0
    while at < len(data):
        name = data[at + 1 : at + 1 + data[at]]
        at += len(name) + 2
        width = _HEADER_WIDTHS.get(data[at - 1])
        if width is None:
            width, at = int.from_bytes(data[at : at + 2]), at + 2
        yield name, data[at : at + width]
        at += width
