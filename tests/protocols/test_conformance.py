"""Every real SDK, through the proxy and through the hook."""

from contextlib import suppress

import anthropic
import botocore.exceptions
import openai
import pytest
import urllib3

from tests.protocols.questions import AFTER, BEFORE, QUESTION, REWORDED
from tests.support.providers import Say

both_forms = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])

RICH = Say(
    "Open  Billing,\n\nthen press “Export” 🙂\r\ndata: [DONE]\n",
    thinking="They want the  billing page.",
    calls=(("track", {"parcel": "81", "note": 'a "b"\n'}), ("track", {"parcel": "é82"})),
    extra={"novel": {"field": [1, 2]}},
)
STATUS_ERRORS = (openai.APIStatusError, anthropic.APIStatusError, botocore.exceptions.ClientError)
BREAKS = (
    openai.APIConnectionError,
    anthropic.APIConnectionError,
    botocore.exceptions.BotoCoreError,
    urllib3.exceptions.ProtocolError,
)


def comparable(value):
    """Without the ids and times that a hit makes afresh, and what an SDK adds while it joins a stream."""
    if isinstance(value, list):
        return [comparable(item) for item in value]
    if not isinstance(value, dict):
        return value
    fresh = (
        "created",
        "created_at",
        "completed_at",
        "index",
        *(() if "name" in value and "call_id" not in value else ("id",)),
    )
    return {key: comparable(item) for key, item in value.items() if key not in fresh}


def test_a_repeat_and_a_rewording_hit_and_a_near_miss_does_not(ask, provider):
    first, again, reworded = ask(QUESTION), ask(QUESTION), ask(REWORDED)
    assert [seen.hit for seen in (first, again, reworded)] == [False, True, True]
    assert (again.reason, reworded.reason) == ("exact", "semantic")
    assert first.text == again.text == reworded.text == "This is answer 1."
    assert float(reworded.headers["askonce-similarity"]) == pytest.approx(0.95, abs=0.01)
    assert int(reworded.headers["age"]) >= 0
    assert reworded.headers["askonce-id"].startswith(first.headers["askonce-id"])
    assert "x-request-id" in first.headers
    assert "x-request-id" not in again.headers

    assert [ask(BEFORE).text, ask(AFTER).text] == ["This is answer 2.", "This is answer 3."]
    assert len(provider.requests) == 3


@both_forms
def test_a_hit_equals_the_original_in_either_form(ask, provider, stream):
    provider.script.append(RICH)
    original = ask(QUESTION, tools=True, stream=stream)
    assert (original.text, original.thinking, original.calls) == (RICH.text, RICH.thinking, list(RICH.calls))
    for form in (False, True):
        replayed = ask(QUESTION, tools=True, stream=form)
        assert replayed.hit
        assert comparable(replayed.whole) == comparable(original.whole)
        assert ("stream" in replayed.headers["content-type"]) == form
    assert "novel" in str(replayed.whole)


def test_thinking_is_replayed_only_to_the_wording_that_it_was_for(ask, provider):
    provider.script.append(Say("Open Billing and press Export.", thinking=f"They ask: {QUESTION}"))
    assert ask(QUESTION).thinking == ask(QUESTION).thinking == f"They ask: {QUESTION}"
    for seen in (ask(REWORDED), ask(REWORDED, stream=True), ask(QUESTION.lower())):
        assert (seen.hit, seen.text, seen.thinking) == (True, "Open Billing and press Export.", "")


def test_a_tool_call_is_not_served_to_another_question_or_after_its_result(ask, provider):
    provider.script.append(Say(calls=(("track", {"parcel": "81"}),)))
    assert ask(QUESTION, tools=True).calls == [("track", {"parcel": "81"})]
    assert ask(QUESTION, tools=True).hit

    followed = ask(QUESTION, tools=True, result="delivered")
    assert (followed.hit, followed.calls) == (False, [])
    assert b"delivered" in provider.requests[-1].body
    assert ask(QUESTION, tools=True, result="delivered").text == followed.text
    assert not ask(QUESTION, tools=True, result="lost").hit
    assert not ask(REWORDED, tools=True, result="delivered").hit
    assert not ask(REWORDED, tools=True).hit
    assert not ask(QUESTION.lower(), tools=True).hit


def test_all_that_can_change_the_answer_is_scope(ask, provider):
    variants = [
        {},
        {"system": "Answer in German."},
        {"history": ("Tell me about the tower.", "It is old.")},
        {"history": ("Tell me about the tree.", "It is old.")},
        {"history": ("It is old.", "Tell me about the tree.")},
        {"model": "large"},
        {"tools": True},
        {"fields": ask.parameter},
        {"fields": {"never_heard_of": 1}},
        {"image": b"picture A"},
        {"image": b"picture B"},
    ]
    answers = [ask(QUESTION, **variant).text for variant in variants]
    assert [ask(QUESTION, **variant).text for variant in variants] == answers
    assert len(provider.requests) == len(variants)


def test_prompt_cache_markers_reach_the_provider_and_split_nothing(ask, world, request):
    bare = world.sdk(request.node.callspec.params["ask"].partition("-")[0])
    bare(QUESTION, tools=True, marked=True)
    ask(QUESTION, tools=True, marked=True)
    direct, forwarded = world.provider.requests
    assert forwarded.body == direct.body
    assert b"cache" in forwarded.body
    assert ask(QUESTION, tools=True).reason == "exact"
    assert ask(REWORDED, tools=True, user="someone", headers={"X-Request-Id": "7"}).reason == "semantic"


@both_forms
def test_errors_refusals_and_cut_offs_are_never_stored(ask, provider, stream):
    provider.script.append(Say(fault="503"))
    with pytest.raises(STATUS_ERRORS, match="try later") as error:
        ask(QUESTION, stream=stream)
    response = error.value.response
    headers = response["ResponseMetadata"]["HTTPHeaders"] if isinstance(response, dict) else response.headers
    assert (headers["retry-after"], "askonce; fwd=miss" in headers["cache-status"]) == ("7", True)

    provider.script.append(Say("Open Billing and", fault="broken"))
    with pytest.raises(BREAKS):
        ask(QUESTION, stream=stream)

    for spoilt in ({"fault": "error"}, {"fault": "early"}, {"end": "cut_off"}, {"end": "refusal"}):
        provider.script.append(Say("Open Billing and", **spoilt))
        with suppress(Exception):  # each SDK takes these in its own way
            ask(QUESTION, stream=stream)
        assert not provider.script, f"the answer before {spoilt} was stored"
    assert [ask(QUESTION, stream=stream).hit for _ in range(2)] == [False, True]


def test_personal_data_anywhere_in_an_answer_keeps_it_out(ask, provider, world):
    card = "4111 1111 1111 1111"
    provider.script += [
        Say("Open Billing.", thinking=f"Their card is {card}."),
        Say(calls=(("track", {"note": f"pay with\n{card}"}),)),
        Say(calls=(("track", {"card": 4111111111111111}),)),
        Say("Open Billing.", extra={"debug": f"card {card}"}),
        Say("Open Billing.", extra={"card_id": card.replace(" ", "-")}),
    ]
    hits = []
    for _ in range(7):
        hits.append(ask(QUESTION, tools=True).hit)
        world.proxy.settle()  # so that a miss is never just a write that has yet to end
    assert hits == [False] * 6 + [True]


def test_tenants_share_nothing_and_the_headers_stay_here(ask, provider):
    acme = {
        "Askonce-Tenant": "acme",
        "Askonce-Tags": "billing, help",
        "Askonce-TTL": "60",
        "Cache-Control": "max-age=99",
    }
    ask(QUESTION, headers=acme)
    assert not [name for name in provider.requests[0].headers if name.startswith("askonce")]
    assert provider.requests[0].headers["cache-control"] == "max-age=99"  # for any cache upstream
    assert not ask(REWORDED, headers={"Askonce-Tenant": "globex"}).hit
    assert ask(QUESTION, headers={"Askonce-Tenant": "globex"}).text == "This is answer 2."
    assert not ask(QUESTION).hit

    hit = ask(REWORDED, headers=acme)
    assert hit.text == "This is answer 1."
    assert 0 < int(hit.headers["cache-status"].partition("ttl=")[2].partition(";")[0]) <= 60
    assert ask.invalidate(tag="help") == 1
    assert not ask(QUESTION, headers=acme).hit


def test_cache_control_directives(ask, provider):
    def under(directive):
        return ask(QUESTION, headers={"Cache-Control": directive})

    assert under("no-store").text == "This is answer 1."
    with pytest.raises(STATUS_ERRORS, match="only-if-cached"):
        under("only-if-cached")
    assert ask(QUESTION).text == under("no-store").text == under("only-if-cached").text == "This is answer 2."
    assert under("no-cache").text == ask(QUESTION).text == "This is answer 3."
    with pytest.raises(STATUS_ERRORS, match="askonce-tennant"):
        ask(QUESTION, headers={"Askonce-Tennant": "acme"})
    assert len(provider.requests) == 3


def test_a_rewording_hits_over_the_same_passages_only(ask):
    def over(passage, question):
        return ask(f"Answer from these passages.\n\n{passage * 8}\n\nQuestion: {question}")

    billing, reports = "Invoices are exported from the Billing page. ", "Invoices are exported from the Reports page. "
    first = over(billing, QUESTION)
    assert (over(billing, REWORDED).reason, over(billing, REWORDED).text) == ("semantic", first.text)
    assert not over(billing, BEFORE).hit
    assert not over(reports, QUESTION).hit
