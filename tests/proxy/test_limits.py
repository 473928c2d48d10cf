"""Callers who send too much, or too slowly."""

import json
import select
import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.proxy import CHAT, read_response
from tests.support.proxy_upstream import chat, events
from tests.support.waiting import until

POST = f"POST {CHAT} HTTP/1.1\r\nHost: x\r\n".encode()
MAX_HEAD, MIN_PROGRESS = 64 * 1024, 16 * 1024  # as the reference gives them
ENDLESS = 2**20  # bytes of a head or trailers that the proxy must not wait beyond
TIMEOUT = 2  # longer than a busy machine holds up a caller who means to send


@pytest.fixture(scope="module")
def impatient(open_proxy):
    with open_proxy(client_timeout=TIMEOUT) as proxy:
        yield proxy


def is_closed(caller):
    try:
        return caller.recv(1) == b""
    except ConnectionError:
        return True


def drip(caller):
    """Sends a byte at a time until the proxy answers or hangs up."""
    with suppress(ConnectionError):
        while not select.select([caller], [], [], 0.05)[0]:
            caller.send(b"x")


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (POST + b"X-Name: caf\xe9\r\nContent-Length: 0\r\n\r\n", 400),
        ((POST + b"X-Long: ").ljust(MAX_HEAD, b"x"), 431),
        (b"GET /".ljust(MAX_HEAD, b"x"), 431),
        (POST + b"X-Long: " + b"x" * MAX_HEAD + b"\r\n\r\n", 431),
    ],
    ids=["not UTF-8", "long header", "long path", "whole"],
)
def test_a_bad_head_is_refused(proxy, upstream, dial, data, status):
    response = read_response(dial(proxy, data))
    assert (response.status, response.outcome, upstream.seen) == (status, "askonce; detail=proxy", [])
    assert response.json()["error"]["message"].startswith("askonce: ")


@pytest.mark.parametrize(
    "data", [b"\x16\x03\x01 TLS to a plain port", POST + b"Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n"]
)
def test_what_is_not_http_gets_400(proxy, upstream, dial, data):
    assert (read_response(dial(proxy, data)).status, upstream.seen) == (400, [])


def test_a_later_head_that_never_ends_is_refused(proxy, dial):
    read_response(caller := dial(proxy, POST + b"Content-Length: 2\r\n\r\n{}"))
    proxy.settle()
    caller.sendall((POST + b"X-Long: ").ljust(ENDLESS + 1, b"x"))
    assert read_response(caller).status == 431


NAMES = b"""authorization x-api-key anthropic-version askonce-tenant askonce-tags askonce-ttl cache-control connection
    content-encoding cookie expect host origin sec-fetch-site upgrade x-amz-date""".split()
PATHS = [CHAT, "/v1/messages", "/v1/responses", "/model/m/converse", "/askonce/stats", "/askonce/feedback", "/healthz"]
VALUES = st.binary(max_size=12).map(lambda value: value.translate(None, b"\r\n")) | st.sampled_from(
    [b"", b"Basic \xff", b"Basic /w==", b"AWS4-", b"upgrade", b"close", b"max-age=1e9", b"nan", b"[", b"\xc3\xa9"]
)


@given(
    method=st.sampled_from(["GET", "POST", "PUT"]),
    target=st.tuples(st.sampled_from(PATHS), st.text("/?&=%.a0#é", max_size=6)).map("".join),
    headers=st.lists(st.tuples(st.sampled_from(NAMES), VALUES), max_size=4),
    body=st.binary(max_size=20) | st.just(json.dumps(chat("What is a ledger?")).encode()),
)
def test_any_request_gets_a_marked_response_and_no_crash(proxy, dial, method, target, headers, body):
    lines = [f"{method} {target} HTTP/1.1".encode(), *(b"%s: %s" % header for header in headers)]
    with dial(proxy, b"\r\n".join([*lines, b"Content-Length: %d" % len(body), b"", body])) as caller:
        response = read_response(caller)
    assert response.status < 500
    if response.body != b"Invalid HTTP request received.":  # the server's own answer
        assert response.outcome.startswith("askonce;")
        assert "detail=error" not in response.outcome


def test_large_heads_within_the_limit_pass_one_after_another(proxy, dial):
    caller = dial(proxy)
    for _ in range(3):
        caller.sendall(b"GET /v1/models HTTP/1.1\r\nHost: x\r\nX-Long: " + b"x" * 60_000 + b"\r\n\r\n")
        assert read_response(caller).status == 200


def test_trailers_are_limited_and_never_join_headers_that_were_checked(proxy, upstream, dial):
    chunked = POST + b"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n"
    proxy.settle()
    caller = dial(proxy, chunked)
    until(lambda: proxy.state.tasks)
    proxy.request("GET", "/healthz")  # by when that request has begun
    caller.sendall(b"X-Late: 1\r\n\r\n")
    read_response(caller)
    assert upstream.seen[0].headers["x-late"] is None
    caller = dial(proxy, chunked + b"X-Late: ")
    with suppress(ConnectionError):
        caller.sendall(b"x" * 2 * ENDLESS)
    assert caller.recv(12) == b"HTTP/1.1 431"


def test_bodies_beyond_the_memory_allowance_stream_through(proxy, upstream, monkeypatch):
    allowance = proxy.app._gateway._memory_budget
    monkeypatch.setattr(allowance, "left", 100_000)
    assert "detail=too_large" in proxy.ask("word " * 300_000).outcome
    assert len(upstream.seen[0].body) > 1_500_000
    assert [proxy.ask("What is a ledger?").hit for _ in range(2)] == [False, True]
    proxy.settle()
    assert allowance.left == 100_000


@pytest.mark.slow
def test_idle_callers_are_dropped_and_hold_up_nobody(impatient, upstream, dial):
    idle = [dial(impatient, data) for data in [b"", POST] * 25]
    impatient.ask("What is a ledger?")
    for _ in range(2):
        connection = impatient.begin("What is a ledger?")
        assert connection.getresponse().read()
    assert all(is_closed(caller) for caller in [*idle, connection.sock])
    connection.close()


@pytest.mark.slow
def test_a_dripping_head_is_dropped(impatient, dial):
    drip(caller := dial(impatient, POST + b"X-Slow: "))
    assert is_closed(caller)


@pytest.mark.slow
def test_a_dripping_body_gets_408(impatient, upstream, dial):
    drip(caller := dial(impatient, POST + b"Content-Length: 9999\r\n\r\n"))
    assert (read_response(caller).status, upstream.seen) == (408, [])


@pytest.mark.slow
def test_a_caller_who_stops_reading_is_dropped(impatient, upstream):
    def endless(exchange):
        exchange.start_stream()
        try:
            while True:
                exchange.chunks(b"x" * 65_536)
        finally:
            exchange.hung_up.set()

    upstream.handler = endless
    caller = impatient.begin("What is a debit?", stream=True)
    assert upstream.hung_up.wait(60)
    caller.close()


@pytest.mark.slow
def test_a_steady_upload_and_a_slow_model_take_their_time(impatient, upstream):
    def upload():
        for _ in range(12):
            time.sleep(TIMEOUT / 8)
            yield b"x" * MIN_PROGRESS

    def slow(exchange):
        time.sleep(TIMEOUT * 1.5)
        exchange.start_stream()
        exchange.chunks(*events("Done."), b"")

    upstream.handler = slow
    assert impatient.request("POST", "/v1/files", upload()).body == b"".join(events("Done."))
