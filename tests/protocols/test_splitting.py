"""Which requests share a scope, and which get exact hits only."""

import json
import os
import subprocess
import sys

import pytest

from tests.protocols.samples import CHAT, CONVERSE, INVOKE, MESSAGES, PATHS, RESPONSES, body, planned


def scope(path, request=None, headers=None, **caller):
    return planned(path, request or body(path), headers, **caller).query.context


def user(*content):
    return {"messages": [{"role": "user", "content": list(content)}]}


@pytest.mark.parametrize(
    ("path", "fields", "headers"),
    [
        (CHAT, {"logprobs": True}, {}),
        (CHAT, {"moderation": {"model": "omni"}}, {}),
        (RESPONSES, {"top_logprobs": 2}, {}),
        (CONVERSE, {"guardrailConfig": {"guardrailIdentifier": "g"}}, {}),
        (INVOKE, {}, {"x-amzn-bedrock-guardrailidentifier": "g"}),
    ],
)
def test_a_wording_that_the_provider_screens_or_measures_stands_for_itself_alone(path, fields, headers):
    one, other = (planned(path, body(path, text) | fields, headers).query for text in ("Why is it?", "why is it"))
    assert one.exact_only
    assert one.context != other.context


@pytest.mark.parametrize("path", PATHS)
def test_text_that_is_material_gets_exact_hits_only(path):
    material = [
        "Translate to French.",
        "Reply with the same sentence in Spanish.",
        "Make it sound more polite.",
        "You are a professional English-German translator.",
        "Your job is to rewrite the user's message in a formal tone.",
        "Given the chat, rephrase the follow-up question as a standalone one.",
        "You will be given statements. Fix any grammar mistakes.",
        "Extract the city from the text.",
    ]
    ordinary = [
        "You work for a shop. Use correct grammar and spelling.",
        "Do not repeat the question. Never translate product names.",
        "If they write in Spanish, translate your answer. Redact personal data in your replies.",
        "You are a support agent for Babel. Explain how to edit a profile.",
    ]
    flags = [planned(path, body(path, system=system)).query.exact_only for system in material + ordinary]
    assert flags == [True] * len(material) + [False] * len(ordinary)


def test_a_marker_s_name_inside_a_tool_s_schema_counts():
    def with_schema(**properties):
        return scope(MESSAGES, body(MESSAGES) | {"tools": [{"name": "t", "input_schema": {"properties": properties}}]})

    assert with_schema(cache_control={"type": "string"}) != with_schema()


def test_tool_choice_format_and_stop_count():
    variants = [
        {},
        {"tool_choice": "required"},
        {"tool_choice": "none"},
        {"stop": "x"},
        {"response_format": {"type": "json"}},
    ]
    assert len({str(scope(CHAT, body(CHAT, tools=True) | fields)) for fields in variants}) == len(variants)


def test_passages_in_a_part_of_their_own_are_scope_wherever_they_stand():
    def call(*texts):
        return planned(MESSAGES, body(MESSAGES) | user(*({"type": "text", "text": text} for text in texts))).query

    assert call("We open at nine.", "When?").context == call("We open at nine.", "What time?").context
    assert call("When?", "We open at nine.").context == call("What time?", "We open at nine.").context
    assert call("We open at nine.", "When?").context != call("We open at ten.", "When?").context
    assert "nine" in call("We open at nine.", "When?").question  # for the screen


def test_the_address_and_the_caller_count_and_tracing_does_not():
    key = {"authorization": "Bearer one"}
    counted = [{}, key, {"authorization": "Bearer two"}, key | {"openai-project": "p"}, key | {"anthropic-beta": "b"}]
    scopes = [scope(CHAT, None, headers) for headers in counted]
    paths = [
        "/openai/deployments/a/chat/completions",
        "/openai/deployments/b/chat/completions",
        f"{CHAT}?api-version=2",
    ]
    scopes += [scope(path, body(CHAT), key) for path in paths]
    assert len(set(map(str, scopes))) == len(scopes)
    tracing = {
        "x-request-id": "1",
        "traceparent": "2",
        "idempotency-key": "3",
        "cookie": "__cf_bm=4",
        "user-agent": "5",
    }
    assert scope(CHAT, None, key) == scope(CHAT, None, key | tracing) == scope(CHAT, None, {"api-key": "one"})


def test_the_body_s_user_counts_only_when_asked_to():
    ann, bob = body(MESSAGES, user="ann"), body(MESSAGES, user="bob")
    assert scope(MESSAGES, ann) == scope(MESSAGES, bob)
    assert scope(MESSAGES, ann, scope_by_user=True) != scope(MESSAGES, bob, scope_by_user=True)
    assert planned(MESSAGES, ann, scope_by_user=True).query.user == "ann"


def test_headers_only_narrow():
    wider = {"askonce-tenant": "globex", "askonce-ttl": "900", "askonce-max-wrong": "0.5", "askonce-tags": "b"}
    query = planned(CHAT, body(CHAT), wider, tenant="acme", ttl=60, max_wrong=0.01, tags=("a",)).query
    assert (query.tenant, query.ttl, query.max_wrong) == ("acme", 60, 0.01)
    assert query.tags == ("a", "askonce-tenant=globex", "b")
    assert query.context != scope(CHAT, tenant="acme")


def test_the_scope_is_the_same_in_another_process_and_key_order():
    request = body(CHAT, tools=True, history=("One.", "Two."))
    script = (
        "import sys; from askonce._protocols import *;"
        "body, caller = sys.stdin.buffer.read(), CallerIdentity();"
        f"call = plan(route('POST', {CHAT!r}), 'http://upstream', {CHAT!r}, {{}}, body, caller);"
        "print(call.query.context)"
    )
    other = subprocess.check_output(
        [sys.executable, "-c", script],
        input=json.dumps(dict(reversed(request.items()))),
        env=os.environ | {"PYTHONHASHSEED": "12345"},
        text=True,
    )
    assert other.strip() == str(scope(CHAT, request))
