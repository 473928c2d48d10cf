"""Each real SDK behind one way of asking, so that one suite can run through them all."""

import base64
import copy
import inspect
import json
from dataclasses import dataclass, field

SCHEMA = {"type": "object", "properties": {"parcel": {"type": "string"}}}
MARKER = {"type": "ephemeral"}


@dataclass
class Ask:
    question: str
    system: str = "You work for a shop."
    history: tuple = ()  # texts, the user's and the model's in turn
    image: bytes | None = None
    tools: bool = False
    result: str | None = None  # of a call that the model made
    marked: bool = False  # for the provider's prompt cache
    user: str | None = None
    model: str = "small"
    stream: bool = False
    headers: dict = field(default_factory=dict)
    fields: dict = field(default_factory=dict)

    def turns(self, spell):
        return [{"role": ("user", "assistant")[at % 2], "content": spell(text)} for at, text in enumerate(self.history)]

    @property
    def encoded(self):
        return base64.b64encode(self.image).decode()


@dataclass
class Seen:
    text: str
    thinking: str
    calls: list
    whole: dict
    headers: dict = None

    @property
    def hit(self):
        return "askonce; hit" in self.headers["cache-status"]

    @property
    def reason(self):
        return self.headers["cache-status"].rpartition("detail=")[2]


class _OverHttpx:
    """Written once for both kinds of client: `run` drives a coroutine, and a sync client's never has to wait."""

    def __init__(self, client, run):
        self.client, self.run = client, run

    def __call__(self, question, **options):
        return self.run(self._ask(Ask(question, **options)))

    async def _ask(self, ask):
        arguments = {"model": ask.model, **self.body(ask), "extra_headers": ask.headers, "extra_body": ask.fields}
        if not ask.stream:
            raw = await _done(self.resource.with_raw_response.create(**arguments))
            headers, whole = raw.headers, await _done(raw.parse())
        else:
            manager = self.resource.stream(**arguments, **self.stream_arguments)
            enter, leave = ("__aenter__", "__aexit__") if hasattr(manager, "__aenter__") else ("__enter__", "__exit__")
            stream = await _done(getattr(manager, enter)())
            try:
                headers = (getattr(stream, "response", None) or stream._response).headers
                whole = await _done(getattr(stream, self.final)())
            finally:
                await _done(getattr(manager, leave)(None, None, None))
        seen = self.read(whole.to_dict(exclude_none=True, warnings=False))
        seen.headers = headers
        return seen


async def _done(result):
    return await result if inspect.isawaitable(result) else result


class Chat(_OverHttpx):
    final, parameter = "get_final_completion", {"temperature": 0.5}
    stream_arguments = {"stream_options": {"include_usage": True}}  # noqa: RUF012
    resource = property(lambda self: self.client.chat.completions)

    def body(self, ask):
        content = [{"type": "text", "text": ask.question}]
        if ask.image:
            content.append({"type": "image_url", "image_url": {"url": f"data:image/png;base64,{ask.encoded}"}})
        if ask.marked:
            content[0]["prompt_cache_breakpoint"] = {"mode": "explicit"}
        turns = [{"role": "system", "content": ask.system}, *ask.turns(str)]
        turns.append({"role": "user", "content": content if ask.image or ask.marked else ask.question})
        if ask.result:
            call = {"id": "call_1", "type": "function", "function": {"name": "track", "arguments": "{}"}}
            turns.append({"role": "assistant", "tool_calls": [call]})
            turns.append({"role": "tool", "tool_call_id": "call_1", "content": ask.result})
        tool = {"type": "function", "function": {"name": "track", "parameters": SCHEMA}}
        return {"messages": turns} | _openai_extras(ask, tool)

    def read(self, whole):
        message = whole["choices"][0]["message"]
        calls = [_call(call["function"]) for call in message.get("tool_calls", ())]
        return Seen(message.get("content", ""), message.get("reasoning_content", ""), calls, whole)


class Responses(_OverHttpx):
    final, parameter, stream_arguments = "get_final_response", {"temperature": 0.5}, {}
    resource = property(lambda self: self.client.responses)

    def body(self, ask):
        content = [{"type": "input_text", "text": ask.question}]
        if ask.image:
            content.append({"type": "input_image", "image_url": f"data:image/png;base64,{ask.encoded}"})
        if ask.marked:
            content[0]["prompt_cache_breakpoint"] = {"mode": "explicit"}
        items = [*ask.turns(str), {"role": "user", "content": content}]
        if ask.result:
            items.append({"type": "function_call", "call_id": "call_1", "name": "track", "arguments": "{}"})
            items.append({"type": "function_call_output", "call_id": "call_1", "output": ask.result})
        plain = not (ask.history or ask.image or ask.marked or ask.result)
        tool = {"type": "function", "name": "track", "parameters": SCHEMA}
        return {"instructions": ask.system, "input": ask.question if plain else items} | _openai_extras(ask, tool)

    def read(self, whole):
        output = whole["output"]
        text = "".join(part.get("text", "") for item in output for part in item.get("content", ()))
        thinking = "".join(part["text"] for item in output for part in item.get("summary", ()))
        return Seen(text, thinking, [_call(item) for item in output if item["type"] == "function_call"], whole)


def _openai_extras(ask, tool):
    extras = {"tools": ask.tools and [tool], "user": ask.user, "prompt_cache_key": ask.marked and "shop"}
    return {key: value for key, value in extras.items() if value}


def _call(call):
    return call["name"], json.loads(call["arguments"])


def messages_body(ask):
    marker = {"cache_control": MARKER} if ask.marked else {}
    content = [{"type": "text", "text": ask.question, **marker}]
    if ask.image:
        content.append({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": ask.encoded}})
    turns = [*ask.turns(str), {"role": "user", "content": content if ask.image or marker else ask.question}]
    if ask.result:
        turns.append({"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "track", "input": {}}]})
        turns.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": ask.result}]})
    body = {"max_tokens": 100, "messages": turns}
    body["system"] = [{"type": "text", "text": ask.system, **marker}] if marker else ask.system
    body |= {"tools": [{"name": "track", "input_schema": SCHEMA, **marker}]} if ask.tools else {}
    return body | ({"metadata": {"user_id": ask.user}} if ask.user else {})


def read_message(whole):
    text, thinking = ("".join(block.get(key, "") for block in whole["content"]) for key in ("text", "thinking"))
    calls = [(block["name"], block["input"]) for block in whole["content"] if block["type"] == "tool_use"]
    return Seen(text, thinking, calls, whole)


class Messages(_OverHttpx):
    final, parameter, stream_arguments = "get_final_message", {"stop_sequences": ["END"]}, {}
    resource = property(lambda self: self.client.messages)
    body, read = staticmethod(messages_body), staticmethod(read_message)


class _OverBotocore:
    """boto3 has no `extra_headers` of its own, so these go the way that an application adds any header."""

    def __init__(self, client, run):
        self.client = client

    def __call__(self, question, **options):
        ask = Ask(question, **options)

        def add_headers(request, **_):
            for name, value in ask.headers.items():
                request.headers[name] = value

        self.client.meta.events.register("before-sign.bedrock-runtime", add_headers)
        try:
            response = self.send(ask, f"arn:aws:bedrock:eu-west-1:123456789012:inference-profile/{ask.model}-v1:0")
        finally:
            self.client.meta.events.unregister("before-sign.bedrock-runtime", add_headers)
        headers = response.pop("ResponseMetadata")["HTTPHeaders"]
        seen = self.read(response, ask.stream)
        seen.headers = headers
        return seen


class Converse(_OverBotocore):
    parameter = {"top_k": 5}  # noqa: RUF012

    def send(self, ask, model):
        point = [{"cachePoint": {"type": "default"}}] * ask.marked
        image = [{"image": {"format": "png", "source": {"bytes": ask.image}}}] if ask.image else []
        turns = ask.turns(lambda text: [{"text": text}])
        turns.append({"role": "user", "content": [{"text": ask.question}, *image, *point]})
        if ask.result:
            call, result = {"name": "track", "input": {}}, {"content": [{"text": ask.result}]}
            turns.append({"role": "assistant", "content": [{"toolUse": {"toolUseId": "t", **call}}]})
            turns.append({"role": "user", "content": [{"toolResult": {"toolUseId": "t", **result}}]})
        tools = {"tools": [{"toolSpec": {"name": "track", "inputSchema": {"json": SCHEMA}}}, *point]}
        extras = {
            "toolConfig": ask.tools and tools,
            "requestMetadata": ask.user and {"user": ask.user},
            "additionalModelRequestFields": ask.fields,
        }
        return (self.client.converse_stream if ask.stream else self.client.converse)(
            modelId=model,
            system=[{"text": ask.system}, *point],
            messages=turns,
            **{key: value for key, value in extras.items() if value},
        )

    def read(self, response, stream):
        whole = _joined(response["stream"]) if stream else response
        content = whole["output"]["message"]["content"]
        thinking = [
            block["reasoningContent"]["reasoningText"]["text"] for block in content if "reasoningContent" in block
        ]
        calls = [(block["toolUse"]["name"], block["toolUse"]["input"]) for block in content if "toolUse" in block]
        return Seen("".join(block.get("text", "") for block in content), "".join(thinking), calls, whole)


def _joined(stream):
    """boto3 leaves it to the application to put a stream together."""
    events = [event for each in stream for event in each.items()]
    assert [events[0][0], events[-2][0], events[-1][0]] == ["messageStart", "messageStop", "metadata"]
    content, block = [], {}
    for name, event in events[1:-2]:
        assert event["contentBlockIndex"] == len(content)
        if name == "contentBlockStart":
            block = copy.deepcopy(event["start"])
        elif name == "contentBlockStop":
            if "toolUse" in block:
                block["toolUse"]["input"] = json.loads(block["toolUse"]["input"])
            content, block = [*content, block], {}
        else:
            delta, owner = event["delta"], block
            if "reasoningContent" in delta:
                owner = block.setdefault("reasoningContent", {"reasoningText": {}})["reasoningText"]
            owner = block.get("toolUse", owner)
            for key, piece in (delta.get("reasoningContent") or delta.get("toolUse") or delta).items():
                owner[key] = owner.get(key, "") + piece
    return {"output": {"message": {**events[0][1], "content": content}}, **events[-2][1], **events[-1][1]}


class Invoke(_OverBotocore):
    parameter = Messages.parameter

    def send(self, ask, model):
        body = json.dumps({"anthropic_version": "bedrock-2023-05-31", **messages_body(ask), **ask.fields})
        call = self.client.invoke_model_with_response_stream if ask.stream else self.client.invoke_model
        return call(modelId=model, body=body)

    def read(self, response, stream):
        if not stream:
            return read_message(json.load(response["body"]))
        start, *events, stop = (json.loads(event["chunk"]["bytes"]) for event in response["body"])
        assert stop["type"] == "message_stop"
        assert stop["amazon-bedrock-invocationMetrics"]["outputTokenCount"] == 7
        whole = start["message"]
        for event in events:
            if event["type"] == "content_block_start":
                whole["content"].append(block := event["content_block"])
            elif event["type"] == "content_block_delta":
                (key,) = event["delta"].keys() - {"type"}
                block[key] = block.get(key, "") + event["delta"][key]
            elif event["type"] == "content_block_stop" and "partial_json" in block:
                block["input"] = json.loads(block.pop("partial_json"))
            elif event["type"] == "message_delta":
                whole |= event["delta"] | {"usage": whole["usage"] | event["usage"]}
        return read_message(whole)
