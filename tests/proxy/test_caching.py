"""Hits, misses and what a request's headers and the policy make of them."""

import json
import re
import time
from contextlib import closing
from dataclasses import replace

import pytest

from askonce import Cache
from askonce._protocols import ResponseRecorder
from tests.support.fakes import Clock, ScriptedEmbedder
from tests.support.proxy import CHAT, finish, read_response
from tests.support.proxy_upstream import chat, completion, events

QUESTION = "How do I export invoices?"
REWORDED = "How can I export invoices?"


def hot(proxy, *arguments, **fields):
    """Asks once for a miss, and then for a few hits."""
    responses = [proxy.ask(QUESTION, *arguments, **fields) for _ in range(4)]
    assert [response.hit for response in responses] == [False, True, True, True]
    return responses[-1]


def test_a_repeat_hits_and_says_so(proxy, upstream):
    miss = proxy.ask(QUESTION)
    proxy.settle()
    proxy.engine.clock.advance(30)
    hit = proxy.ask(QUESTION)
    assert miss.outcome.startswith("askonce; fwd=miss")
    assert hit.outcome == "askonce; hit; ttl=86370; detail=exact"
    assert (hit.text, hit.headers["age"], hit.headers["askonce-id"]) == (miss.text, "30", miss.headers["askonce-id"])
    assert len(upstream.seen) == 1


@pytest.mark.parametrize("then", [(REWORDED,), (QUESTION, {"cache-control": "only-if-cached"})])
def test_an_answer_is_there_once_the_last_event_is_read_though_its_stream_stays_open(proxy, upstream, then):
    def linger(exchange):
        upstream.handler = upstream.answer
        exchange.start_stream()
        exchange.chunks(*sent)
        exchange.wait_for_hang_up()

    sent, upstream.handler = events("One, ", "two."), linger
    proxy.engine.models.embedder.relate(QUESTION, REWORDED, 0.97)
    with closing(proxy.begin(QUESTION, stream=True)) as caller, caller.getresponse() as response:
        response.read(len(b"".join(sent)))
        hit = proxy.ask(*then)
    assert hit.hit
    assert hit.text == "One, two."


def test_a_rewording_waits_for_an_answer_that_is_slow_to_read(proxy, upstream, monkeypatch):
    read = ResponseRecorder.answer
    monkeypatch.setattr(ResponseRecorder, "answer", lambda recorder: time.sleep(0.1) or read(recorder))
    large = json.dumps(completion("Open Billing.")).encode() + b" " * 2**18
    upstream.handler = lambda exchange: exchange.reply(large)
    proxy.engine.models.embedder.relate(QUESTION, REWORDED, 0.97)
    assert [proxy.ask(question).hit for question in (QUESTION, REWORDED)] == [False, True]


def test_a_rewording_straight_after_a_refresh_gets_the_new_answer(proxy, monkeypatch):
    proxy.engine.models.embedder.relate(QUESTION, REWORDED, 0.97)
    proxy.ask(QUESTION)
    proxy.settle()
    put = proxy.engine.store.put
    monkeypatch.setattr(proxy.engine.store, "put", lambda *arguments: time.sleep(0.1) or put(*arguments))
    proxy.ask(QUESTION, {"cache-control": "no-cache"})
    assert proxy.ask(REWORDED).text == "This is answer 2."


@pytest.mark.parametrize("stream", [False, True])
def test_a_rewording_hits_straight_after_the_miss(proxy, stream):
    proxy.engine.models.embedder.relate(QUESTION, REWORDED, 0.97)
    proxy.ask(QUESTION, stream=stream)
    hit = proxy.ask(REWORDED)
    assert "detail=semantic" in hit.outcome
    assert (hit.text, float(hit.headers["askonce-similarity"])) == ("This is answer 1.", pytest.approx(0.97, abs=0.01))


def test_a_hit_takes_the_form_that_was_asked_for(proxy):
    proxy.ask(QUESTION)
    hit = proxy.ask(QUESTION, stream=True)
    assert hit.hit
    assert hit.headers["content-type"] == "text/event-stream"
    assert hit.body.endswith(b"data: [DONE]\n\n")


@pytest.mark.parametrize(
    "headers",
    [
        {"authorization": "Bearer sk-someone-else"},
        {"openai-project": "other"},
        {"askonce-tenant": "other"},
        {"askonce-user": "other"},
        {"askonce-role": "other"},
        {"askonce-source-version": "2"},
    ],
)
def test_another_caller_or_scope_misses(proxy, headers):
    first = hot(proxy)
    assert hot(proxy, headers).text != first.text
    assert proxy.ask(QUESTION).text == first.text


def test_hits_are_all_counted_and_each_has_its_own_id(proxy):
    headers = {"askonce-tenant": proxy.credential}
    responses = [proxy.ask(QUESTION, headers | {"traceparent": str(number)}) for number in range(10)]
    assert len({response.json()["id"] for response in responses}) == 10
    stats = proxy.engine.stats(proxy.credential)
    assert (stats.exact_hits, stats.misses) == (9, 1)


@pytest.mark.parametrize("headers", [{"askonce-ttl": "60"}, {"cache-control": "max-age=60"}])
def test_a_hot_request_ages_and_expires(proxy, headers):
    hot(proxy, headers)
    proxy.engine.clock.advance(59)
    assert proxy.ask(QUESTION, headers).headers["age"] == "59"
    proxy.engine.clock.advance(2)
    assert not proxy.ask(QUESTION, headers).hit


def test_a_hot_request_sees_an_invalidation_from_outside_at_once(proxy):
    with Cache(proxy.store, max_wrong=0, embedder=ScriptedEmbedder(), clock=proxy.engine.clock) as elsewhere:
        for _ in range(3):
            hot(proxy, {"askonce-tags": f"a, {proxy.credential}"})
            assert elsewhere.invalidate(tag=proxy.credential) == 1


def test_a_hot_request_sees_an_answer_replaced_from_outside(proxy):
    hot(proxy)
    store, now = proxy.engine.store, proxy.engine.clock()
    entry = store.get(proxy.ask(QUESTION).headers["askonce-id"], now)
    store.put(replace(entry, answer=entry.answer.replace("answer 1", "another answer")), store.epoch())
    assert proxy.ask(QUESTION).text == "This is another answer."


def test_a_hot_request_can_be_audited(start, upstream, monkeypatch):
    hot(proxy := start(threshold=None))
    monkeypatch.setattr(proxy.engine.models.learner, "audits", lambda decision: True)
    assert "detail=audit" in proxy.ask(QUESTION).outcome


def test_no_cache_replaces_a_hot_answer(proxy):
    hot(proxy)
    fresh = proxy.ask(QUESTION, {"cache-control": "no-cache"})
    assert "fwd=request" in fresh.outcome
    assert proxy.ask(QUESTION).text == fresh.text == "This is answer 2."


def test_no_store_keeps_nothing_but_may_hit(proxy):
    assert not proxy.ask(QUESTION, {"cache-control": "no-store"}).hit
    assert not proxy.ask(QUESTION).hit
    assert proxy.ask(QUESTION, {"cache-control": "no-store"}).hit


@pytest.mark.parametrize("headers", [{}, {"origin": "http://page.example"}])
def test_only_if_cached_never_goes_upstream(proxy, upstream, headers):
    response = proxy.ask(QUESTION, {"cache-control": "only-if-cached"} | headers)
    assert (response.status, response.headers["x-should-retry"], upstream.seen) == (504, "false", [])


def test_a_header_cannot_lengthen_an_answers_life(proxy):
    assert "ttl=86400;" in hot(proxy, {"askonce-ttl": "999999"}).outcome


@pytest.mark.parametrize("name", ["askonce-tennant", "askonce-ttl", "askonce-max-wrong"])
def test_a_bad_header_is_refused_by_name(proxy, upstream, name):
    response = proxy.ask(QUESTION, {name: "x"})
    assert (response.status, upstream.seen) == (400, [])
    assert name in response.json()["error"]["message"].lower()
    assert response.outcome.startswith("askonce")


@pytest.mark.parametrize("question", ["Where is my order?", "Cancel my order"])
@pytest.mark.parametrize(
    ("headers", "fields", "cached"),
    [
        ({}, {}, True),
        ({}, {"user": "ann"}, False),
        ({"x-openwebui-user-email": "ann"}, {}, False),
        ({"x-user-id": "ann"}, {}, True),
        ({"askonce-user": "ann"}, {"user": "ann"}, True),
    ],
)
def test_a_personal_question_is_cached_unless_a_gateway_could_tell_askers_apart(
    proxy, question, headers, fields, cached
):
    assert [proxy.ask(question, headers, **fields).hit for _ in range(2)] == [False, cached]


def test_a_personal_question_about_this_moment_is_never_served(proxy):
    assert all("fwd=bypass" in proxy.ask("What is the weather at my house right now?").outcome for _ in range(2))


def test_a_web_page_neither_reads_nor_fills_the_cache(proxy):
    page = {"origin": "http://page.example"}
    assert "detail=browser" in proxy.ask(QUESTION, page).outcome
    hot(proxy)
    assert not proxy.ask(QUESTION, page).hit


def test_hits_share_a_connection_and_keep_their_order(proxy, dial):
    hot(proxy)
    proxy.ask("What is a ledger?")

    def request(question):
        body = json.dumps(chat(question))
        head = f"POST {CHAT} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {proxy.credential}\r\n"
        return f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()

    caller = dial(proxy)
    for _ in range(3):
        caller.sendall(request(QUESTION))
        assert read_response(caller).hit
    last = request(QUESTION).replace(b"Host: x", b"Host: x\r\nConnection: close")
    caller.sendall(request("What is a debit?") + request(QUESTION) + request("What is a ledger?") + last)
    assert re.findall(rb"answer (\d)", caller.makefile("rb").read()) == [b"3", b"1", b"2", b"1"]


def test_identical_misses_make_one_call(proxy, upstream):
    connections = [proxy.begin(QUESTION, stream=number % 2 == 0) for number in range(20)]
    assert sum(finish(connection).hit for connection in connections) == 19
    assert len(upstream.seen) == 1


def test_scope_by_user_reads_the_body(start):
    proxy = start(scope_by_user=True)
    assert hot(proxy, user="ann").text != hot(proxy, user="bob").text


@pytest.fixture(scope="module")
def ruled(open_proxy):
    policy = [
        {"model": "live-*", "cache": False},
        {"path": "/openai/deployments/live/*", "cache": False},
        {"model": "brief", "ttl": 600},
        {"model": "brief", "tenant": "hasty", "ttl": 60},
        {"model": "lasting", "ttl": 604800},
        {"model": "strict", "exact_only": True},
        {"tenant": "bank", "max_wrong": 0},
    ]
    embedder = ScriptedEmbedder().relate(QUESTION, REWORDED, 0.97)
    with open_proxy(policy=policy, embedder=embedder, clock=Clock()) as proxy:
        yield proxy


@pytest.mark.parametrize("fields", [{"model": "live-1"}, {"path": "/openai/deployments/%6cive/chat/completions"}])
def test_a_policy_turns_caching_off(ruled, upstream, fields):
    assert all("detail=policy" in ruled.ask(QUESTION, **fields).outcome for _ in range(2))


@pytest.mark.parametrize(
    ("model", "headers", "ttl"),
    [
        ("brief", {}, 600),
        ("brief", {"askonce-tenant": "hasty"}, 60),
        ("brief", {"askonce-user": "a", "askonce-ttl": "9999"}, 600),
        ("brief", {"askonce-user": "b", "askonce-ttl": "5"}, 5),
        ("lasting", {}, 604800),
    ],
)
def test_the_shortest_life_holds(ruled, upstream, model, headers, ttl):
    assert f"ttl={ttl};" in hot(ruled, headers, model=model).outcome


@pytest.mark.parametrize(
    ("model", "headers", "hits"),
    [("m", {}, True), ("strict", {}, False), ("m", {"askonce-tenant": "bank", "askonce-max-wrong": "0.01"}, False)],
)
def test_a_policy_rules_out_rewordings(ruled, upstream, model, headers, hits):
    hot(ruled, headers, model=model)
    assert ruled.ask(REWORDED, headers, model=model).hit == hits
