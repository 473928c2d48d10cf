"""How each provider spells an answer, whole and streamed. Shares no code with askonce, so that it can check it."""

import base64
import json
import struct
import zlib


def pieces(text):
    return [text[at : at + 7] for at in range(0, len(text), 7)]


def chat(say, request, number):
    head = {"id": f"chatcmpl-{number}", "created": 1, "model": request.get("model", "m"), **say.extra}
    finish = {"cut_off": "length"}.get(say.end, "tool_calls" if say.calls else "stop")
    usage = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
    texts = {"reasoning_content": say.thinking, "refusal" if say.end == "refusal" else "content": say.text}
    texts = {key: text for key, text in texts.items() if text}
    calls = [
        {"id": f"call_{number}_{at}", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        for at, (name, given) in enumerate(say.calls)
    ]
    message = {"role": "assistant", "content": None, **texts, **({"tool_calls": calls} if calls else {})}
    choice = {"index": 0, "finish_reason": finish, "message": message}

    deltas = [{"role": "assistant"}] + [{key: piece} for key, text in texts.items() for piece in pieces(text)]
    steps = []
    for at, call in enumerate(calls):
        steps.append((0, {**call, "index": at, "function": {**call["function"], "arguments": ""}}))
        for step, piece in enumerate(pieces(call["function"]["arguments"]), 1):
            steps.append((step, {"index": at, "function": {"arguments": piece}}))
    deltas += [{"tool_calls": [call]} for _, call in sorted(steps, key=lambda step: step[0])]  # interleaved
    chunks = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
    if (request.get("stream_options") or {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    whole = {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
    return whole, [{**head, "object": "chat.completion.chunk", **chunk} for chunk in chunks]


def responses(say, request, number):
    output, steps = [], []

    def item(whole, empty, *inner):
        at = {"output_index": len(output)}
        steps.append(("output_item.added", {**at, "item": whole | empty}))
        steps.extend((name, {**at, "item_id": whole["id"], **fields}) for name, fields in inner)
        steps.append(("output_item.done", {**at, "item": whole}))
        output.append(whole)

    def part(holder, kind, whole, field, **at):
        yield f"{holder}.added", {**at, "part": {**whole, field: ""}}
        yield from ((f"{kind}.delta", {**at, "delta": piece, "logprobs": []}) for piece in pieces(whole[field]))
        yield f"{kind}.done", {**at, field: whole[field], "logprobs": []}
        yield f"{holder}.done", {**at, "part": whole}

    if say.thinking:
        summary = {"type": "summary_text", "text": say.thinking}
        inner = part("reasoning_summary_part", "reasoning_summary_text", summary, "text", summary_index=0)
        item({"id": f"rs_{number}", "type": "reasoning", "summary": [summary]}, {"summary": []}, *inner)
    if say.text:
        kind, field = ("refusal", "refusal") if say.end == "refusal" else ("output_text", "text")
        content = {"type": kind, field: say.text, "annotations": []}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "status": "completed"}
        inner = part("content_part", kind, content, field, content_index=0)
        item({**message, "content": [content]}, {"content": [], "status": "in_progress"}, *inner)
    for at, (name, given) in enumerate(say.calls):
        call = {"id": f"fc_{number}_{at}", "type": "function_call", "call_id": f"call_{number}_{at}", "name": name}
        inner = [("function_call_arguments.delta", {"delta": piece}) for piece in pieces(json.dumps(given))]
        item({**call, "arguments": json.dumps(given), "status": "completed"}, {"arguments": ""}, *inner)

    status = "incomplete" if say.end == "cut_off" else "completed"
    echoed = {"instructions": None, "metadata": {}, "user": None, "prompt_cache_key": None, "store": True, "tools": []}
    whole = {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1,
        "model": request.get("model"),
        "status": status,
        "incomplete_details": {"reason": "max_output_tokens"} if say.end == "cut_off" else None,
        "output": output,
        "tool_choice": "auto",
        "parallel_tool_calls": True,
        "usage": {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18},
        **{key: request.get(key, default) for key, default in echoed.items()},
        **say.extra,
    }
    opening = {"response": {**whole, "status": "in_progress", "output": [], "usage": None}}
    steps = [("created", opening), ("in_progress", opening), *steps, (status, {"response": whole})]
    return whole, [{"type": f"response.{name}", "sequence_number": n, **rest} for n, (name, rest) in enumerate(steps)]


def messages(say, request, number):
    content, events = [], []

    def block(whole, empty, deltas):
        at = {"index": len(content)}
        events.append({"type": "content_block_start", **at, "content_block": whole | empty})
        events.extend({"type": "content_block_delta", **at, "delta": delta} for delta in deltas)
        events.append({"type": "content_block_stop", **at})
        content.append(whole)

    if say.thinking:
        signature = base64.b64encode(bytes(range(number % 100, number % 100 + 90))).decode()
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(say.thinking)]
        deltas.append({"type": "signature_delta", "signature": signature})
        thinking = {"type": "thinking", "thinking": say.thinking, "signature": signature}
        block(thinking, {"thinking": "", "signature": ""}, deltas)
    if say.text:
        deltas = [{"type": "text_delta", "text": piece} for piece in pieces(say.text)]
        block({"type": "text", "text": say.text}, {"text": ""}, deltas)
    for at, (name, given) in enumerate(say.calls):
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(json.dumps(given))]
        block({"type": "tool_use", "id": f"toolu_{number}_{at}", "name": name, "input": given}, {"input": {}}, deltas)

    reason = {"cut_off": "max_tokens", "refusal": "refusal"}.get(say.end, "tool_use" if say.calls else "end_turn")
    stop = {"stop_reason": reason, "stop_sequence": None}
    head = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": request.get("model", "claude")}
    opening = {
        **head,
        **say.extra,
        "content": [],
        "stop_reason": None,
        "usage": {"input_tokens": 11} | say.usage | {"output_tokens": 1},
    }
    whole = {**opening, "content": content, **stop, "usage": {"input_tokens": 11, "output_tokens": 7}}
    closing = [
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": say.usage.get("output_tokens", 7)}},
        {"type": "message_stop"},
    ]
    return whole, [{"type": "message_start", "message": opening}, {"type": "ping"}, *events, *closing]


def converse(say, request, number):
    content, events = [], [{"messageStart": {"role": "assistant"}}]

    def block(whole, deltas, start=None):
        at = {"contentBlockIndex": len(content)}
        events.extend([{"contentBlockStart": {**at, "start": start}}] if start else [])
        events.extend({"contentBlockDelta": {**at, "delta": delta}} for delta in deltas)
        events.append({"contentBlockStop": at})
        content.append(whole)

    if say.thinking:
        deltas = [*({"text": piece} for piece in pieces(say.thinking)), {"signature": "c2lnbmVk"}]
        reasoning = {"reasoningText": {"text": say.thinking, "signature": "c2lnbmVk"}}
        block({"reasoningContent": reasoning}, [{"reasoningContent": delta} for delta in deltas])
    if say.text:
        block({"text": say.text}, [{"text": piece} for piece in pieces(say.text)])
    for at, (name, given) in enumerate(say.calls):
        call = {"toolUseId": f"tooluse_{number}_{at}", "name": name}
        deltas = [{"toolUse": {"input": piece}} for piece in pieces(json.dumps(given))]
        block({"toolUse": {**call, "input": given}}, deltas, {"toolUse": call})

    reasons = {"cut_off": "max_tokens", "refusal": "guardrail_intervened"}
    stop = {"stopReason": reasons.get(say.end, "tool_use" if say.calls else "end_turn")}
    stop |= {"additionalModelResponseFields": say.extra} if say.extra else {}
    counts = {"usage": {"inputTokens": 11, "outputTokens": 7, "totalTokens": 18}, "metrics": {"latencyMs": 5}}
    whole = {"output": {"message": {"role": "assistant", "content": content}}, **stop, **counts}
    return whole, [*events, {"messageStop": stop}, {"metadata": counts}]


def sse(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()


def frame(name, payload, kind="event"):
    fields = {":message-type": kind, f":{kind}-type": name, ":content-type": "application/json"}
    headers = b"".join(
        struct.pack(f">B{len(key)}sBH{len(value)}s", len(key), key.encode(), 7, len(value), value.encode())
        for key, value in fields.items()
    )
    body = json.dumps({**payload, "p": "abcdefgh"}).encode()
    message = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    message += struct.pack(">I", zlib.crc32(message)) + headers + body
    return message + struct.pack(">I", zlib.crc32(message))


def chunk(event):
    return frame("chunk", {"bytes": base64.b64encode(json.dumps(event).encode()).decode()})


def stream(operation, events):
    """A stream's bytes, an event at a time."""
    if operation == "converse-stream":
        return [frame(name, payload) for event in events for name, payload in event.items()]
    if operation == "invoke-with-response-stream":
        metrics = {"amazon-bedrock-invocationMetrics": {"inputTokenCount": 11, "outputTokenCount": 7}}
        return [*map(chunk, events[:-1]), chunk(events[-1] | metrics)]
    return [*map(sse, events), *([b"data: [DONE]\n\n"] if operation == "completions" else [])]
