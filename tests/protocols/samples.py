"""A request in each protocol, and the steps of a miss without any I/O."""

import json

from askonce import Reply
from askonce._protocols import CallerIdentity, plan, route
from tests.protocols import sdks
from tests.support import provider_wire as wire

CHAT, RESPONSES, MESSAGES = "/v1/chat/completions", "/v1/responses", "/v1/messages"
CONVERSE, INVOKE = "/model/claude/converse", "/model/claude/invoke"
SPELL = {
    CHAT: wire.chat,
    RESPONSES: wire.responses,
    MESSAGES: wire.messages,
    CONVERSE: wire.converse,
    INVOKE: wire.messages,
}
PATHS = list(SPELL)
_STREAMS = {CONVERSE: "converse-stream", INVOKE: "invoke-with-response-stream"}


def body(path, question="How do I export invoices?", **options):
    ask = sdks.Ask(question, **options)
    if path == CONVERSE:
        return {"system": [{"text": ask.system}], "messages": [{"role": "user", "content": [{"text": question}]}]}
    if path == INVOKE:
        return {"anthropic_version": "1", **sdks.messages_body(ask)}
    kind = {CHAT: sdks.Chat, RESPONSES: sdks.Responses, MESSAGES: sdks.Messages}[path]
    return {"model": "small", **kind(None, None).body(ask)}


def planned(path, request, headers=None, **caller):
    data = request if isinstance(request, bytes) else json.dumps(request).encode()
    return plan(
        route("POST", path.partition("?")[0]), "http://upstream", path, headers or {}, data, CallerIdentity(**caller)
    )


def streamed(path, events):
    return b"".join(wire.stream(_STREAMS.get(path, path.rpartition("/")[2]), events))


def recorded(call, *chunks, stream=False):
    recorder = call.recorder(200, {"content-type": call.protocol.stream_type if stream else "application/json"})
    for chunk in chunks:
        recorder.feed(chunk if isinstance(chunk, bytes) else json.dumps(chunk).encode())
    return recorder


def replayed(call, answer, stream=False):
    call.stream = stream
    return call.replay(Reply(json.loads(json.dumps(answer.value)), True, "exact", "id")).body
