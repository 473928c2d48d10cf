"""What is stored of a response, and how logs and samples are read."""

import json

import pytest

import askonce
from askonce._protocols import bedrock_path, read_exchange, sample_path, with_question
from tests.protocols.samples import (
    CHAT,
    CONVERSE,
    INVOKE,
    MESSAGES,
    PATHS,
    RESPONSES,
    SPELL,
    body,
    planned,
    recorded,
    replayed,
    streamed,
)
from tests.support.providers import Say

TEXT = "Open Billing and press Export."
every_protocol = pytest.mark.parametrize("path", PATHS)


def exchange(path, say=None):
    return planned(path, body(path)), *SPELL[path](say or Say(TEXT), body(path), 1)


@every_protocol
def test_no_beginning_of_a_stream_is_an_answer(path):
    call, _, events = exchange(path)
    data = streamed(path, events)
    cuts = [*range(0, len(data), 37), *range(len(data) - 20, len(data))]
    assert not [cut for cut in cuts if recorded(call, data[:cut], stream=True).answer()]
    assert recorded(call, data, stream=True).answer().text == TEXT


@pytest.mark.parametrize("path", [CHAT, RESPONSES, MESSAGES])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_a_stream_ends_at_its_last_byte_however_it_is_cut_up(path, newline):
    call, _, events = exchange(path, Say('Say\ndata: [DONE]\n\n"type": "message_stop" "type": "response.completed"'))
    data = (b": hello\n\n" + streamed(path, events)).replace(b"\n", newline)
    recorder, ends = recorded(call, stream=True), []
    for at in range(len(data)):
        recorder.feed(data[at : at + 1])
        ends.append(recorder.ended)
    assert ends.index(True) == len(data) - 1
    assert recorder.answer().text.startswith("Say\n")


@pytest.mark.parametrize(
    ("path", "event"),
    [
        (CHAT, {"choices": [{"index": 0, "delta": {"mood": "a"}}, {"index": 0, "delta": {"mood": "b"}}]}),
        (CHAT, {"model": "another", "choices": []}),
        (RESPONSES, {"type": "response.hologram.delta"}),
        (RESPONSES, {"type": "response.output_text.delta", "delta": "only in the stream"}),
        (MESSAGES, {"type": "content_block_delta", "index": 0, "delta": {"type": "hologram_delta"}}),
        (MESSAGES, {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "", "mood": 1}}),
        (CONVERSE, {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"citation": {"title": "Help"}}}}),
    ],
)
def test_a_stream_that_a_replay_would_change_is_not_stored(path, event):
    call, _, events = exchange(path)
    recorder = recorded(call, streamed(path, [*events[:4], event, *events[4:]]), stream=True)
    assert (recorder.answer(), recorder.skipped) == (None, "unfaithful")


def test_a_whole_answer_that_cannot_be_streamed_is_not_stored():
    call, whole, _ = exchange(CONVERSE)
    whole["output"]["message"]["content"].append({"image": {"format": "png"}})
    assert recorded(call, whole).answer() is None


def test_citations_survive_both_forms():
    call, whole, _ = exchange(MESSAGES)
    whole["content"][0]["citations"] = [{"type": "char_location", "cited_text": "Export", "document_index": 0}]
    again = recorded(call, replayed(call, recorded(call, whole).answer(), stream=True), stream=True).answer()
    assert json.loads(replayed(call, again))["content"] == whole["content"]


def test_a_frame_with_a_wrong_checksum_is_not_stored():
    call, _, events = exchange(CONVERSE)
    assert recorded(call, streamed(CONVERSE, events).replace(b"Open Bi", b"Shut Bi"), stream=True).answer() is None


def test_broken_tool_arguments_are_not_stored():
    call, whole, _ = exchange(CHAT, Say(calls=(("track", {}),)))
    assert recorded(call, whole).answer().exact_only
    whole["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = '{"parcel": "8'
    assert recorded(call, whole).answer() is None


def test_a_guardrail_s_own_words_are_not_stored():
    call, whole, events = exchange(INVOKE)
    action = {"amazon-bedrock-guardrailAction": "INTERVENED"}
    assert recorded(call, whole | action).answer() is None
    assert recorded(call, streamed(INVOKE, [*events[:-1], events[-1] | action]), stream=True).answer() is None


@pytest.mark.parametrize(
    ("say", "exact_only"),
    [
        (Say(TEXT), False),
        (Say('{"answer": "Open the Billing page, choose a month and press the button."}'), False),
        (Say('{"topic": "invoices"}'), True),
        (Say(TEXT, extra={"prompt": "<user>How do I export invoices?"}), True),
    ],
)
def test_a_reading_or_an_echo_of_the_question_is_served_to_it_alone(say, exact_only):
    call, whole, _ = exchange(CHAT, say)
    assert recorded(call, whole).answer().exact_only is exact_only


@every_protocol
def test_a_logged_exchange_is_read_whole_or_as_events(path):
    _, whole, events = exchange(path)
    known = bedrock_path("us.claude:0", "InvokeModelWithResponseStream") if path == INVOKE else None
    for response in (whole, events):
        query, answer, why = read_exchange(body(path), response, known)
        assert (query.question, answer.text, why) == ("How do I export invoices?", TEXT, None)
    assert read_exchange(body(path), whole, known)[1].usage == {"input_tokens": 11, "output_tokens": 7}
    _, cut_off, _ = exchange(path, Say(TEXT, end="cut_off"))
    assert read_exchange(body(path), cut_off, known)[1:] == (None, "cut_off")
    assert read_exchange(body(path), None, known)[1] is None


@every_protocol
def test_a_sample_takes_another_question_and_a_plain_answer(path):
    sample = body(path) | ({"modelId": "claude"} if path in (CONVERSE, INVOKE) else {})
    assert sample_path(sample) == path
    call = planned(path, with_question(body(path), "Where are receipts?"))
    assert (call.query.question, call.query.context) == ("Where are receipts?", planned(path, body(path)).query.context)
    for stream in (False, True):
        assert recorded(call, replayed(call, call.answer(TEXT), stream), stream=stream).answer().text == TEXT
    with pytest.raises(askonce.ConfigError, match="blank"):
        call.answer(" ")


def test_a_sample_keeps_its_template():
    template = "Answer briefly and in plain words.\n\nQuestion: {}\nAnswer:"
    assert with_question(body(CHAT, template.format("Why?")), "How?") == body(CHAT, template.format("How?"))
    with pytest.raises(askonce.ConfigError, match="user's message"):
        with_question({"model": "small"}, "How?")
