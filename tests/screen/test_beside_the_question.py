"""Passages, tool results, prompts and earlier turns."""

import json

import httpx
import openai
import pytest

import askonce
from tests.support.fakes import ScriptedEmbedder

QUESTION, ANSWER = "How long do refunds take?", "Refunds reach your card within five working days."
ARTICLE = "Refunds reach your card within five working days. Write to help@acme.com or call us on 020 7946 0000."
NOTED = {"role": "assistant", "content": "Noted."}
PRIVATE = [
    ("The refund was sent to ada.lovelace@gmail.com on Monday, as she had asked.", "personal_data"),
    ("The refund went to card 4532 0151 1283 0366 within five working days.", "personal_data"),
    ("To issue a refund, sign in to the back office. The password is Zebra#4821.", "secret"),
]


@pytest.fixture(scope="module")
def shared():
    with askonce.Cache("memory://", embedder=ScriptedEmbedder(), verifier=False, deadline=30) as cache:
        yield cache


@pytest.fixture
def cache(shared):
    shared.clear()
    return shared


@pytest.mark.parametrize(
    "form",
    [
        lambda text: [ARTICLE, text],
        lambda text: [{"id": "doc_48213", "score": 0.8312, "text": text}],
        lambda text: [{"text": ARTICLE, "metadata": {"note": text}}],
        lambda text: [*(f"{ARTICLE} See part {n}." for n in range(70)), text],
    ],
)
def test_passages_given_to_ask_are_screened(cache, form):
    for text, category in PRIVATE:
        replies = [cache.ask(QUESTION, lambda _: ANSWER, passages=form(text)) for _ in range(2)]
        assert [(each.reason, each.detail, each.stored) for each in replies] == [("screen", category, False)] * 2
    assert [cache.ask(QUESTION, lambda _: ANSWER, passages=form(ARTICLE)).hit for _ in range(2)] == [False, True]


def test_a_retrievers_own_fields_are_not_personal(cache):
    document = {
        "id": "3f2a9c1e-7b4d-4e8a-9c21-5d6e7f8a9b0c",
        "chunk_id": 1048576,
        "document_id": "65f1c2ab9e4d3a0012ab34cd",
        "created_at": 1780000000,
        "url": "https://help.acme.com/articles/360012345678-refunds",
        "text": ARTICLE,
    }
    assert cache.ask(QUESTION, lambda _: ANSWER, passages=[document]).stored
    for result in ([document], {"request_id": "48213377", "nextPageToken": "CiAKGjBpNDd2Nmp2", "results": [document]}):
        assert "hit" in replies(cache, from_tool(json.dumps(result)))[1]


def in_prompt(text):
    prompt = f"Answer from these.\n<document>{ARTICLE}</document>\n<document>{text}</document>"
    return [{"role": "system", "content": prompt}, {"role": "user", "content": QUESTION}]


def alone_in_prompt(text):
    return [{"role": "system", "content": f"<document>{text}</document>"}, {"role": "user", "content": QUESTION}]


def in_own_turn(text):
    return [{"role": "user", "content": f"<document>{text}</document>"}, {"role": "user", "content": QUESTION}]


def from_tool(result):
    call = {"id": "call_1", "type": "function", "function": {"name": "search", "arguments": "{}"}}
    return [
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": result},
    ]


def replies(cache, messages, answer=ANSWER):
    """The cache's status for two identical calls through the SDK."""
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": answer}}
    body = {"id": "c", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}
    http = httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200, json=body)))
    with openai.OpenAI(api_key="dummy", base_url="http://127.0.0.1/v1", http_client=http) as client:
        create = cache.wrap(client).chat.completions.with_raw_response.create
        return [create(model="m", messages=messages).headers["cache-status"] for _ in range(2)]


@pytest.mark.parametrize(
    "form",
    [
        in_prompt,
        alone_in_prompt,
        in_own_turn,
        from_tool,
        lambda text: from_tool(json.dumps([{"text": text}])),
        lambda text: from_tool(json.dumps({"status": "done", "notes": f"First line\n{text}"})),
    ],
)
def test_passages_and_tool_results_in_a_request_are_screened(cache, form):
    for text, _ in PRIVATE:
        assert all("screen" in status for status in replies(cache, form(text)))
    assert "hit" in replies(cache, form(ARTICLE))[1]


@pytest.mark.parametrize("record", [{"apiKey": "Zebra4821xq9"}, {"date_of_birth": "1990-04-12"}])
def test_a_fields_name_marks_a_tools_data_as_private(cache, record):
    assert all("screen" in status for status in replies(cache, from_tool(json.dumps(record))))


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ({"context": "You help our staff. The password is Zebra#4821."}, "Zebra#4821"),
        ({"context": {"customer": {"account_number": "48213377"}}}, "48213377"),
        ({"history": [{"role": "user", "content": "My password is Zebra#4821."}, NOTED]}, "Zebra#4821"),
    ],
)
def test_an_answer_that_repeats_a_private_value_of_its_context_is_not_stored(cache, options, value):
    answer = f"Enter {value} on the refunds page, and allow five working days."
    assert cache.ask(QUESTION, lambda _: answer, **options).not_stored == "screen"
    assert cache.ask(QUESTION, lambda _: ANSWER, **options).stored


def test_the_same_holds_for_a_system_prompt(cache):
    messages = [{"role": "system", "content": "The password is Zebra#4821."}, {"role": "user", "content": QUESTION}]
    assert "hit" not in replies(cache, messages, "Enter Zebra#4821 on the refunds page, and allow five days.")[1]
    assert "hit" in replies(cache, messages)[1]


def test_an_answer_may_repeat_the_name_and_contacts_in_its_prompt(cache):
    prompt = "My name is Aria.\nPhone: 020 7946 0000\nAddress: 12 High Street, Leeds"
    answer = "Refunds take five working days. Call us on 020 7946 0000, or visit our shop at 12 High Street, Leeds."
    assert cache.ask(QUESTION, lambda _: answer, context=prompt).stored
