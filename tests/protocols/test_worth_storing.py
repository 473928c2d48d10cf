"""Answers that must not be stored and requests that must reach the model, through each real SDK."""

import pytest

from tests.protocols import sdks
from tests.protocols.questions import BEFORE, QUESTION, REWORDED
from tests.support.providers import Say

TEXT = "Open Billing and press Export."
either_form = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


def test_a_tool_call_that_breaks_its_schema_is_asked_for_again(ask, provider):
    calls = [("track", {"parcel": 81}), ("trace", {"parcel": "81"}), ("track", {"parcel": "81"})]
    provider.script += [Say(calls=(call,)) for call in calls]
    assert [ask(QUESTION, tools=True).hit for _ in range(4)] == [False, False, False, True]


def test_broken_json_is_asked_for_again(ask, provider):
    provider.script += [Say('{"a": 1,}'), Say('{"a": 1}')]
    assert [ask(QUESTION).text for _ in range(3)] == ['{"a": 1,}', '{"a": 1}', '{"a": 1}']
    assert len(provider.requests) == 2


@either_form
def test_inline_reasoning_is_replayed_only_to_the_wording_that_it_was_for(ask, provider, stream):
    said = f"<think>They ask: {QUESTION}</think>\n\n{TEXT}"
    provider.script.append(Say(said))
    assert [ask(each, stream=stream).text for each in (QUESTION, QUESTION, REWORDED)] == [said, said, TEXT]
    assert len(provider.requests) == 1


def test_inline_reasoning_without_an_answer_is_not_stored(ask, provider):
    thought = "<think>The user wants to export invoices, which is usually under Billing, so let me look."
    texts = [thought, f"{thought}</think>", f"{thought}</think>Sorry, I couldn't find that."]
    provider.script += map(Say, [*texts, f"<think>Card 4111 1111 1111 1111.</think>{TEXT}"])
    assert not any(ask(QUESTION).hit for _ in range(5))


def test_a_probe_reaches_the_provider(ask):
    assert [ask(probe).reason for probe in ("test", "test", "Ping!", "health-check")] == ["probe"] * 4


def test_an_answer_marked_no_store_is_not_stored_unless_every_answer_is_so_marked(ask, provider):
    groq = "private, max-age=0, no-store, no-cache, must-revalidate"
    provider.script += [Say(TEXT, headers={"cache-control": value}) for value in ("private, No-Store", groq)]
    assert [ask(QUESTION).hit for _ in range(3)] == [False, False, True]


def test_an_answer_that_varies_by_a_header_outside_the_scope_is_not_stored(ask, provider):
    provider.script += [Say(TEXT, headers={"vary": value}) for value in ("Origin, X-Region", "Origin, X-Tenant")]
    assert [ask(QUESTION).hit for _ in range(3)] == [False, False, True]


def test_a_hit_costs_nothing(ask, provider):
    provider.script.append(Say(TEXT, usage={"cost": 0.02, "cost_details": {"upstream_inference_cost": 0.01}}))
    miss, hit = ask(QUESTION).whole["usage"], ask(QUESTION).whole["usage"]
    if isinstance(ask, sdks.Converse) and "cost" not in miss:  # botocore drops the fields that it does not know
        assert hit == miss
    else:
        assert hit == miss | {"cost": 0, "cost_details": {"upstream_inference_cost": 0}} != miss


@pytest.mark.parametrize("status", ["401", "403"])
def test_a_refused_key_gets_no_hits_until_the_provider_accepts_it_again(ask, provider, status):
    assert [ask(QUESTION).hit for _ in range(2)] == [False, True]
    provider.script += [Say(fault=status)] * 2
    for question in (BEFORE, QUESTION):
        with pytest.raises(Exception, match="revoked"):
            ask(question)
    assert [ask(QUESTION).hit for _ in range(2)] == [False, True]
