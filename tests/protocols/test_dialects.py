"""Each provider's way to demand a format or spell a stream."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.protocols.questions import QUESTION, REWORDED
from tests.protocols.samples import (
    CHAT,
    CONVERSE,
    INVOKE,
    MESSAGES,
    RESPONSES,
    SPELL,
    body,
    planned,
    recorded,
    replayed,
    streamed,
)
from tests.support import provider_wire as wire
from tests.support.providers import Say
from tests.support.proxy_upstream import running_upstream

TEXT = "Open Billing and press Export."
SCHEMA = {
    "type": "object",
    "properties": {"day": {"$ref": "#/$defs/day"}, "code": {"type": "string", "pattern": r"^\p{Lu}+$"}},
    "required": ["day"],
    "$defs": {"day": {"type": "string", "format": "date"}},
}
TOOL = {"type": "function", "function": {"name": "track"}}
CALL = Say(calls=(("track", {}),))


def stores(path, fields, say):
    request = body(path) | fields
    return recorded(planned(path, request), SPELL[path](say, request, 1)[0]).answer() is not None


def demanding(schema):
    return {"response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": schema}}}


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        (CHAT, demanding(SCHEMA)),
        (CHAT, {"guided_json": SCHEMA}),
        (RESPONSES, {"text": {"format": {"type": "json_schema", "schema": SCHEMA}}}),
        (MESSAGES, {"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}}),
        (INVOKE, {"output_format": {"type": "json_schema", "schema": SCHEMA}}),
        (
            CONVERSE,
            {
                "outputConfig": {
                    "textFormat": {"type": "json_schema", "structure": {"jsonSchema": {"schema": json.dumps(SCHEMA)}}}
                }
            },
        ),
    ],
)
def test_only_an_answer_that_fits_the_schema_is_stored(path, fields):
    good = '{"day": "2026-02-03", "code": "AB"}'
    bad = [TEXT, "{}", "[]", f"```json\n{good}\n```", f"{good} Done.", good.replace("-03", "-30"), good.lower()]
    assert stores(path, fields, Say(good))
    assert not [text for text in bad if stores(path, fields, Say(text))]


def test_a_schema_fetches_nothing_and_cannot_hold_up_the_cache():
    with running_upstream() as server:
        assert stores(CHAT, demanding({"$ref": f"{server.url}/schema"}), Say('{"a": 1}'))
        assert server.seen == []
    assert not stores(CHAT, demanding({"pattern": "^(a|aa)+$"}), Say(json.dumps("a" * 90 + "!")))
    doubling = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(40)} | {"40": {}}
    assert not stores(CHAT, demanding({"$ref": "#/$defs/0", "$defs": doubling}), Say("{}"))


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        (CHAT, {"tools": [TOOL], "tool_choice": "required"}),
        (CHAT, {"tools": [{"function": {"name": "track"}}], "tool_choice": TOOL}),
        (RESPONSES, {"tools": [{"type": "function", "name": "track"}], "tool_choice": "required"}),
        (MESSAGES, {"tools": [{"name": "track"}], "tool_choice": {"type": "any"}}),
        (CONVERSE, {"toolConfig": {"tools": [{"toolSpec": {"name": "track"}}], "toolChoice": {"any": {}}}}),
    ],
)
def test_text_is_not_stored_where_a_tool_call_was_demanded(path, fields):
    assert (stores(path, fields, Say(TEXT)), stores(path, fields, CALL)) == (False, True)


def test_a_tool_call_that_the_server_did_not_parse_is_not_stored():
    assert not stores(CHAT, {"tools": [TOOL]}, Say('<tool_call>{"name": "track"}</tool_call>'))


@given(
    tags=st.sampled_from(
        [("<think>", "</think>"), ("", "</think>"), ("<reasoning>", "</reasoning>"), ("[THINK]", "[/THINK]")]
    ),
    thought=st.text("ab <>/\n"),
)
def test_any_inline_reasoning_comes_off(world, tags, thought):
    world.reset()
    world.provider.script.append(Say(f"{tags[0]}{thought}{tags[1]}\n{TEXT}"))
    ask = world.sdk("chat-hook")
    ask(QUESTION)
    reworded = ask(REWORDED)
    assert (reworded.hit, reworded.text) == (True, TEXT)


def test_reasoning_that_the_prompt_asks_for_stays_and_is_for_that_question_alone():
    request, said = body(CHAT, system="Explain in <reasoning> tags first."), f"<reasoning>Why.</reasoning>{TEXT}"
    answer = recorded(call := planned(CHAT, request), wire.chat(Say(said), request, 1)[0]).answer()
    assert answer.exact_only
    assert recorded(call, wire.chat(Say("<reasoning>Why.</reasoning>"), request, 1)[0]).answer() is None
    assert json.loads(replayed(call, answer))["choices"][0]["message"]["content"] == said


@pytest.mark.parametrize("said", ["It writes `<think>` and then `</think>` first.", "It ends with </think> each time."])
def test_an_answer_about_the_tags_stays_whole(said):
    answer = recorded(call := planned(CHAT, body(CHAT)), wire.chat(Say(said), {}, 1)[0]).answer()
    call.query.question = call.query.question.lower()
    assert (answer.exact_only, json.loads(replayed(call, answer))["choices"][0]["message"]["content"]) == (True, said)


def message_of(*deltas):
    """What a whole hit holds, after a stream of these deltas."""
    choices = [{"index": 0, "delta": delta} for delta in deltas] + [{"index": 0, "delta": {}, "finish_reason": "stop"}]
    events = [{"model": "m", "choices": [choice], "p": "x" * at} for at, choice in enumerate(choices, 1)]
    answer = recorded(call := planned(CHAT, body(CHAT)), streamed(CHAT, events), stream=True).answer()
    return json.loads(replayed(call, answer))["choices"][0]["message"]


def test_groq_labels_each_delta():
    thoughts = [{"reasoning": word, "channel": "analysis"} for word in ("Look", " there.")]
    assert message_of(*thoughts, {"content": TEXT}) == {
        "role": "assistant",
        "reasoning": "Look there.",
        "content": TEXT,
    }


def test_openrouter_streams_reasoning_details():
    text, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "data": "abc", "index": 0}
    pieces = [text | {"text": "Look"}, text | {"text": " there."}, text | {"signature": "c2ln"}, sealed]
    message = message_of(*({"reasoning_details": [piece]} for piece in pieces), {"content": TEXT})
    assert message["reasoning_details"] == [text | {"text": "Look there.", "signature": "c2ln"}, sealed]


@pytest.mark.parametrize("index", [{}, {"index": 0}])
def test_streamed_tool_calls_need_no_index_of_their_own(index):
    calls = [{"id": id, "function": {"name": "track", "arguments": "{}"}} for id in "ab"]
    assert message_of(*({"tool_calls": [call | index]} for call in calls))["tool_calls"] == calls


def test_a_whole_tool_call_may_have_an_index():
    call, (whole, _) = planned(CHAT, body(CHAT)), wire.chat(CALL, {}, 1)
    whole["choices"][0]["message"]["tool_calls"][0]["index"] = 0
    assert json.loads(replayed(call, recorded(call, whole).answer()))["choices"] == whole["choices"]


def test_nova_s_fragments_are_one_block():
    whole, events = wire.converse(Say(TEXT), {}, 1)
    fragments = [
        event
        for at, piece in enumerate(wire.pieces(TEXT))
        for event in (
            {"contentBlockDelta": {"contentBlockIndex": at, "delta": {"text": piece}}},
            {"contentBlockStop": {"contentBlockIndex": at}},
        )
    ]
    call = planned("/model/us.amazon.nova-lite-v1:0/invoke", body(CONVERSE))
    answer = recorded(call, streamed(INVOKE, [events[0], *fragments, *events[-2:]]), stream=True).answer()
    assert json.loads(replayed(call, answer))["output"] == whole["output"]
