"""A replayed response's ids continue the asker's own conversation, and nobody else's."""

import json
from contextlib import suppress

import openai
import pytest

from tests.protocols.questions import QUESTION, REWORDED
from tests.support.providers import Say

NEXT = {"role": "user", "content": "Does that work for receipts?"}


@pytest.fixture(params=["responses-proxy", "responses-hook"])
def sdk(request, world):
    return world.sdk(request.param)


@pytest.fixture
def create(sdk):
    return lambda input, **arguments: sdk.client.responses.create(model="small", input=input, **arguments)


def said(provider):
    items = provider.requests[-1].json()["input"]
    return [item["content"] if isinstance(item["content"], str) else item["content"][0]["text"] for item in items]


def test_a_hit_continues_with_the_asker_s_own_words(create, sdk, provider):
    first, hit = create(QUESTION, extra_headers={"askonce-tags": "faq"}), create(REWORDED)
    assert hit.output_text == first.output_text
    assert first.id not in hit.to_json()
    assert first.output[0].id not in hit.to_json()

    assert sdk.invalidate(tag="faq") == 1  # the id does not depend on the entry
    assert create([NEXT], previous_response_id=hit.id).output_text == "This is answer 2."
    assert "previous_response_id" not in provider.requests[-1].json()
    assert said(provider) == [REWORDED, "This is answer 1.", NEXT["content"]]

    second_hit = create([NEXT], previous_response_id=hit.id)
    create("And for credit notes?", previous_response_id=second_hit.id, background=True)
    assert said(provider) == [
        REWORDED,
        "This is answer 1.",
        NEXT["content"],
        "This is answer 2.",
        "And for credit notes?",
    ]


def test_counting_tokens_expands_a_hit_s_id(create, sdk, provider):
    _, hit = create(QUESTION), create(REWORDED)
    with suppress(openai.APIStatusError):  # the fake provider does not count
        sdk.client.responses.input_tokens.count(model="small", input=[NEXT], previous_response_id=hit.id)
    assert said(provider) == [REWORDED, "This is answer 1.", NEXT["content"]]


def test_the_provider_s_own_ids_pass_through_uncached(create, provider):
    first = create(QUESTION)
    assert len({create([NEXT], previous_response_id=first.id).output_text for _ in range(2)}) == 2
    assert provider.requests[-1].json()["previous_response_id"] == first.id


@pytest.mark.parametrize("by_reference", [False, True])
def test_a_hit_s_items_can_be_sent_back(create, provider, by_reference):
    provider.script.append(Say("Open Billing.", thinking="They want the billing page."))
    _, hit = create(QUESTION), create(QUESTION)
    assert [item.type for item in hit.output] == ["reasoning", "message"]
    items = [{"type": "item_reference", "id": item.id} for item in hit.output] if by_reference else hit.output
    assert create([{"role": "user", "content": QUESTION}, *items, NEXT]).output_text == "This is answer 2."
    assert said(provider) == [QUESTION, "Open Billing.", NEXT["content"]]


def test_a_replayed_tool_call_can_be_answered(create, provider):
    provider.script.append(Say(calls=(("track", {"parcel": "81"}),)))
    _, hit = create(QUESTION), create(QUESTION)
    create(
        [{"type": "function_call_output", "call_id": hit.output[0].call_id, "output": "ok"}],
        previous_response_id=hit.id,
    )
    _, call, result = provider.requests[-1].json()["input"]
    assert (call["name"], call["call_id"]) == ("track", result["call_id"])


def test_an_id_opens_only_for_its_owner(create, provider):
    _, hit, unkept = create(QUESTION), create(QUESTION), create(QUESTION, store=False)
    assert len(unkept.id) < 64
    attempts = [
        {"previous_response_id": hit.id, "extra_headers": {"Authorization": "Bearer another-key"}},
        {"previous_response_id": hit.id, "extra_headers": {"Askonce-Tenant": "globex"}},
        {"previous_response_id": hit.id[:64]},
        {"previous_response_id": unkept.id},
    ]
    for attempt in attempts:
        with pytest.raises(openai.BadRequestError, match="cannot be continued"):
            create([NEXT], **attempt)
    assert len(provider.requests) == 1


def test_a_hit_echoes_its_own_request_and_no_prompt_is_stored(create, sdk):
    system = {"instructions": "Speak like a pirate."}
    miss = sdk.client.responses.with_raw_response.create(
        model="small", input=QUESTION, **system, user="first", metadata={"ticket": "first"}, prompt_cache_key="first"
    )
    hit = create(REWORDED, **system, metadata={"ticket": "second"})
    assert (hit.output_text, hit.metadata, hit.instructions) == (
        "This is answer 1.",
        {"ticket": "second"},
        *system.values(),
    )
    assert "first" not in json.dumps(hit.to_dict() | {"id": None})
    stored = sdk.engine.store.get(miss.headers["askonce-id"], sdk.engine.clock()).answer
    assert "pirate" not in stored
    assert "first" not in stored


def test_input_too_long_for_an_id_is_cached_only_without_store(create):
    long = [{"role": "developer", "content": "x" * 128 * 1024}, {"role": "user", "content": QUESTION}]
    assert len({create(long).output_text for _ in range(2)}) == 2
    assert len({create(long, store=False).output_text for _ in range(2)}) == 1


def test_an_answer_that_reached_the_limit_is_cut_off_whatever_its_status(create):
    assert len({create(QUESTION, max_output_tokens=7).output_text for _ in range(2)}) == 2
    assert len({create(QUESTION, max_output_tokens=8).output_text for _ in range(2)}) == 1


@pytest.mark.parametrize("store", [True, False])
def test_an_agent_s_turn_after_a_replayed_tool_call_hits_too(create, provider, store):
    provider.script.append(Say(calls=(("track", {"parcel": "81"}),), thinking="Look it up."))

    def run():
        output = [item.to_dict() for item in create(QUESTION, store=store).output]
        result = {"type": "function_call_output", "call_id": output[-1]["call_id"], "output": "ok"}
        return create([{"role": "user", "content": QUESTION}, *output, result], store=store).output_text

    assert run() == run()
    assert len(provider.requests) == 2
