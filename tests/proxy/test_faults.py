"""Streams, and upstreams, callers and parts of the cache that fail."""

import http.client
import threading

import pytest

from askonce._engine import engine, semantic
from askonce._protocols import CacheableCall
from askonce._proxy import relay
from tests.support.fakes import Clock, ScriptedEmbedder
from tests.support.proxy import finish
from tests.support.proxy_upstream import events, running_upstream
from tests.support.servers import free_port
from tests.support.waiting import followers, until

QUESTION = "How do I export invoices?"
EVENTS = events("One, ", "two.")


def stalls_after(*chunks):
    def handler(exchange):
        exchange.server.handler = exchange.server.answer
        exchange.start_stream()
        exchange.chunks(*chunks)
        exchange.wait_for_hang_up()

    return handler


def stalled(proxy):
    """The connection of a stream that has begun."""
    connection = proxy.begin(QUESTION, stream=True)
    connection.getresponse()
    return connection


@pytest.fixture
def gate():
    gate = threading.Event()
    yield gate
    gate.set()


def test_a_miss_streams_through_as_it_arrives(proxy, upstream):
    turn = threading.Semaphore(0)

    def handler(exchange):
        exchange.start_stream()
        for event in EVENTS:
            turn.acquire()
            exchange.chunks(event)
        exchange.chunks(b"")

    upstream.handler = handler
    with proxy.begin(QUESTION, stream=True).getresponse() as response:
        for event in EVENTS:
            turn.release()
            assert response.read(len(event)) == event
        assert response.read() == b""
    assert proxy.ask(QUESTION).text == "One, two."


@pytest.mark.parametrize("status", [400, 401, 429, 500, 529])
def test_an_error_passes_as_it_is_and_is_not_stored(proxy, upstream, status):
    retry = {"retry-after": "7", "retry-after-ms": "7000", "x-should-retry": "true"}
    upstream.handler = lambda exchange: exchange.reply(b'{"error": 1}', status, retry.items())
    for _ in range(2):
        response = proxy.ask(QUESTION)
        assert (response.status, response.body) == (status, b'{"error": 1}')
        assert {name: response.headers[name] for name in retry} == retry
    assert len(upstream.seen) == 2


@pytest.mark.parametrize("rest", [b"", b"not a chunk\r\n"])
def test_a_broken_stream_is_a_broken_stream(proxy, upstream, gate, rest):
    def handler(exchange):
        upstream.handler, exchange.close_connection = upstream.answer, True
        exchange.start_stream()
        exchange.chunks(EVENTS[0])
        gate.wait()
        exchange.wfile.write(rest)

    upstream.handler = handler
    response = proxy.begin(QUESTION, stream=True).getresponse()
    assert response.read(len(EVENTS[0])) == EVENTS[0]
    gate.set()
    with pytest.raises(http.client.IncompleteRead):
        response.read()
    assert not proxy.ask(QUESTION).hit


def test_an_upstream_that_hangs_up_gives_502(proxy, upstream):
    upstream.handler = lambda exchange: setattr(exchange, "close_connection", True)
    assert proxy.ask(QUESTION).status == 502
    assert len(upstream.seen) == 1  # a model call is never sent twice


def test_an_absent_upstream_gives_502_with_the_cause(start):
    response = start(openai=f"http://127.0.0.1:{free_port()}/v1").ask(QUESTION)
    assert response.status == 502
    assert "openai upstream (ConnectionRefusedError)" in response.json()["error"]["message"]


def test_a_silent_upstream_times_out(start):
    with running_upstream() as silent:  # its own, since the request may arrive after the test
        silent.handler = lambda exchange: exchange.wait_for_hang_up()
        assert start(openai=silent.url, upstream_timeout=0.1).ask(QUESTION).status == 504


@pytest.mark.slow
def test_a_stream_that_falls_silent_is_broken_off(start, upstream):
    proxy = start(upstream_timeout=3)
    upstream.handler = stalls_after(EVENTS[0])
    with pytest.raises(http.client.IncompleteRead):
        proxy.ask(QUESTION, stream=True)


def test_a_caller_who_leaves_stores_nothing_and_strands_nobody(proxy, upstream):
    upstream.handler = stalls_after(*EVENTS[:2])
    leader = stalled(proxy)
    others = [proxy.begin(QUESTION) for _ in range(3)]
    until(lambda: followers(proxy.engine) == 3)
    leader.close()
    assert {finish(other).text for other in others} == {"This is answer 2."}
    assert upstream.hung_up.wait(60)
    assert len(upstream.seen) == 2


def test_a_caller_who_left_while_waiting_costs_no_model_call(proxy, upstream):
    upstream.handler = stalls_after(EVENTS[0])
    leader = stalled(proxy)
    follower = proxy.begin(QUESTION)
    until(lambda: followers(proxy.engine))
    follower.close()
    proxy.request("GET", "/healthz")
    leader.close()
    assert proxy.ask(QUESTION).text == "This is answer 2."
    assert len(upstream.seen) == 2


def test_a_caller_who_hangs_up_at_the_last_event_still_stores(proxy, upstream):
    upstream.handler = stalls_after(*EVENTS)
    caller = proxy.begin(QUESTION, stream=True)
    with caller.getresponse() as response:
        response.read(len(b"".join(EVENTS)))
    caller.close()
    assert proxy.ask(QUESTION).text == "One, two."


@pytest.mark.parametrize(
    "framing", [b"Content-Length: 99\r\n\r\npart", b"Transfer-Encoding: chunked\r\n\r\n4\r\npart\r\n"]
)
def test_half_an_upload_is_never_taken_for_the_whole(proxy, upstream, dial, framing):
    begun = []
    upstream.on_head = begun.append
    caller = dial(proxy, b"POST /v1/files HTTP/1.1\r\nHost: x\r\n" + framing)
    until(lambda: begun)
    caller.close()
    until(lambda: begun[0].rfile.closed)
    assert upstream.seen == []


def test_a_long_answer_is_stored(proxy, upstream):
    def handler(exchange):
        exchange.start_stream()
        exchange.chunks(*events(*["Press Next. "] * 1500), b"")

    upstream.handler = handler
    proxy.ask(QUESTION, stream=True)
    assert proxy.ask(QUESTION).text == "Press Next. " * 1500


def test_storing_does_not_delay_the_response_and_a_repeat_joins_it(proxy, upstream, gate, monkeypatch):
    put = proxy.engine.store.put
    monkeypatch.setattr(proxy.engine.store, "put", lambda *arguments: gate.wait() and put(*arguments))
    assert proxy.ask(QUESTION).text == "This is answer 1."
    repeat = proxy.begin(QUESTION)
    proxy.request("GET", "/healthz")
    gate.set()
    assert finish(repeat).hit


def test_traffic_passes_while_the_models_load(start, upstream, gate):
    embedder = ScriptedEmbedder()
    embedder.before = gate.wait
    proxy = start(embedder=embedder, wait=False)
    health = proxy.request("GET", "/healthz")
    assert (health.status, health.json()["status"]) == (503, "loading")
    assert [proxy.ask(QUESTION).hit for _ in range(2)] == [False, True]
    gate.set()
    proxy.wait_until_loaded()
    assert proxy.request("GET", "/healthz").json() == {"status": "ok", "problems": {}}


def test_a_failed_embedder_degrades_and_recovers(start, upstream):
    embedder, clock = ScriptedEmbedder(), Clock()
    embedder.before = lambda: 1 / 0
    proxy = start(embedder=embedder, clock=clock)
    assert proxy.request("GET", "/healthz").json()["problems"] == {"embedder": "ZeroDivisionError"}
    outside = proxy.request("GET", "/healthz", None, {"x-forwarded-for": "192.0.2.1"})
    assert (outside.status, outside.json()) == (200, {"status": "degraded", "problems": {"embedder": "failing"}})
    assert [proxy.ask(QUESTION).hit for _ in range(2)] == [False, True]
    embedder.before = lambda: None
    clock.advance(60)
    until(lambda: proxy.request("GET", "/healthz").json()["status"] == "ok")


def test_overload_skips_the_semantic_lookup_and_leaves_hits_alone(start, upstream, gate, monkeypatch):
    monkeypatch.setattr(semantic, "MAX_SEARCHES", 2)
    embedder, stuck = ScriptedEmbedder(), []
    proxy = start(embedder=embedder)
    proxy.ask(QUESTION)
    proxy.settle()
    embedder.before = lambda: (stuck.append(1), gate.wait())
    slow = [proxy.begin(f"What is a {word}?") for word in ("ledger", "debit")]
    until(lambda: len(stuck) == 2)
    assert "detail=overloaded" in proxy.ask("What is a credit?").outcome
    assert proxy.ask(QUESTION).hit
    gate.set()
    assert [finish(connection).status for connection in slow] == [200, 200]


def test_too_many_open_requests_are_refused_at_once(proxy, upstream, monkeypatch):
    monkeypatch.setattr(relay, "MAX_OPEN", 1)
    upstream.handler = stalls_after(EVENTS[0])
    first = stalled(proxy)
    refused = proxy.ask("What is a ledger?")
    assert (refused.status, refused.headers["retry-after"]) == (503, "1")
    first.close()
    assert upstream.hung_up.wait(60)
    proxy.settle()
    assert proxy.ask("What is a ledger?").status == 200


@pytest.mark.parametrize("part", ["prepare", "abegin", "replay"])
def test_a_fault_in_the_cache_does_not_fail_the_request(proxy, monkeypatch, part):
    assert [proxy.ask(QUESTION).hit for _ in range(2)] == [False, True]
    owner = {"prepare": engine, "abegin": proxy.engine, "replay": CacheableCall}[part]
    monkeypatch.setattr(owner, part, lambda *_: 1 / 0)
    response = proxy.ask(QUESTION)
    assert (response.text, response.outcome) == ("This is answer 2.", "askonce; fwd=bypass; detail=error")
    assert proxy.ask(QUESTION, {"cache-control": "only-if-cached"}).status == 504
