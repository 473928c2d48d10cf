"""What is not cached arrives as it was sent, and only at the provider that it is for."""

import gzip
import json

import pytest

from askonce._protocols import RequestRejected
from askonce._proxy.settings import ProxySettings
from askonce._proxy.upstreams import Upstreams
from askonce._proxy.wire import RequestHead
from tests.support.proxy import CHAT, read_response
from tests.support.proxy_upstream import chat, completion, running_upstream

GOOD = json.dumps(chat("What is a ledger?")).encode()


@pytest.mark.parametrize(
    ("method", "target", "body", "status"),
    [
        ("GET", "/v1/models?limit=2&after=a%2Fb+c", b"", "fwd=method"),
        ("HEAD", "/v1/models", b"", "fwd=method"),
        ("DELETE", "/v1/files/a%20b", b"", "fwd=method"),
        ("OPTIONS", CHAT, b"", "fwd=method"),
        ("POST", "/v1/embeddings", b'{"input": "x"}', "detail=path"),
        ("POST", "//tokenize//x", bytes(range(256)), "detail=path"),
        ("POST", CHAT, b"", "detail=malformed"),
        ("POST", CHAT, b"{not json", "detail=malformed"),
        ("POST", CHAT, b"[1]", "detail=malformed"),
        ("POST", CHAT, b'{"messages": 3}', "fwd=bypass"),
        ("POST", CHAT, b"\xff\xfe\x00", "detail=malformed"),
        ("POST", CHAT, GOOD[:-1] + b', "model": "twice"}', "detail=malformed"),
        pytest.param("POST", CHAT, b'{"messages":' + b"[" * 100_000 + b"]" * 100_000 + b"}", "fwd=bypass", id="nested"),
        pytest.param("POST", CHAT, GOOD + b" " * 2**22, "detail=too_large", id="large"),
    ],
)
def test_it_passes_through_unchanged(proxy, upstream, method, target, body, status):
    upstream.handler = lambda exchange: exchange.reply(b"\x00\xffteapot", 418, [("x-from", "upstream")])
    response = proxy.request(method, target, body or None, {"x-custom": "a,  b"})
    (seen,) = upstream.seen
    assert (seen.command, seen.path, seen.body, seen.headers["x-custom"]) == (method, target, body, "a,  b")
    assert (response.status, response.headers["x-from"]) == (418, "upstream")
    assert response.body == (b"" if method == "HEAD" else b"\x00\xffteapot")
    assert status in response.outcome


@pytest.mark.parametrize("question", ["lone \ud800 surrogate", "a \x00 byte", "word " * 200_000], ids=len)
def test_odd_text_reaches_the_model(proxy, upstream, question):
    assert proxy.ask(question).text == "This is answer 1."
    assert json.loads(upstream.seen[0].body) == chat(question)


def test_a_miss_goes_byte_for_byte_without_our_headers(proxy, upstream):
    body = b' {"messages":[{"role":"user","content":"Caf\\u00e9?"}],\n"prompt_cache_key":"k", "model":"m","top_p":1.0}'
    headers = {"authorization": "Bearer sk-1", "askonce-tenant": "t", "cache-control": "max-age=5"}
    proxy.request("POST", CHAT, body, headers | {"connection": "x-hop", "x-hop": "1", "accept-encoding": "gzip"})
    (seen,) = upstream.seen
    assert seen.body == body
    assert {name.lower(): value for name, value in seen.headers.items()} == {
        "host": upstream.url.removeprefix("http://"),
        "authorization": "Bearer sk-1",
        "content-length": str(len(body)),
        "accept-encoding": "identity",
        "cache-control": "max-age=5",
    }


def test_compressed_bodies_stay_compressed(proxy, upstream):
    answer = gzip.compress(json.dumps(completion("Yes.")).encode())
    upstream.handler = lambda exchange: exchange.reply(answer, 200, [("content-encoding", "gzip")])
    request = gzip.compress(GOOD)
    response = proxy.request("POST", CHAT, request, {"content-encoding": "gzip"})
    assert (upstream.seen[0].body, response.body, response.headers["content-encoding"]) == (request, answer, "gzip")


def test_an_upload_of_unknown_length_streams_through(proxy, upstream):
    proxy.request("POST", "/v1/files", iter([b"x" * 100_000] * 50))
    assert upstream.seen[0].body == b"x" * 5_000_000


def test_a_chat_sent_in_pieces_is_cached(proxy):
    headers = {"authorization": proxy.credential}
    assert [proxy.request("POST", CHAT, iter([GOOD[:9], GOOD[9:]]), headers).hit for _ in range(2)] == [False, True]


def test_cookies_and_redirects_are_the_callers_business(proxy, upstream, other_upstream):
    headers = [("set-cookie", "a=1"), ("set-cookie", "b=2"), ("location", other_upstream.url), ("cache-status", "cdn")]
    upstream.handler = lambda exchange: exchange.reply(b"", 307, headers)
    response, _ = (proxy.request("GET", "/v1/models") for _ in range(2))
    assert (response.status, response.headers.get_all("set-cookie")) == (307, ["a=1", "b=2"])
    assert response.outcome.startswith("cdn, askonce;")
    assert (upstream.seen[1].headers["cookie"], other_upstream.seen) == (None, [])


def test_a_hit_repeats_none_of_upstreams_headers(proxy, upstream):
    upstream.handler = lambda exchange: exchange.reply(completion("Yes."), 200, [("x-request-id", "1")])
    assert [proxy.ask("What is a ledger?").headers["x-request-id"] for _ in range(2)] == ["1", None]


def test_expect_continue_is_answered(proxy, dial):
    caller = dial(proxy, b"POST /v1/files HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n")
    assert caller.recv(99).startswith(b"HTTP/1.1 100")
    caller.sendall(b"{}")
    assert read_response(caller).status == 200


def test_an_offer_of_http2_is_declined_and_the_request_served(proxy, upstream):
    offer = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AAEA"}
    assert [proxy.ask("What is a ledger?", offer).hit for _ in range(2)] == [False, True]
    assert json.loads(upstream.seen[0].body) == chat("What is a ledger?")


def test_a_websocket_is_refused(proxy):
    response = proxy.request("GET", "/v1/realtime", None, {"connection": "Upgrade", "upgrade": "websocket"})
    assert response.status == 501
    assert "WebSockets" in response.json()["message"]


@pytest.mark.parametrize(
    ("path", "headers", "provider"),
    [
        ("/v1/models", {"authorization": "Bearer sk-1"}, "openai"),
        ("/v1/models", {"authorization": "Bearer sk-ant-1", "anthropic-version": "2026-10-21"}, "anthropic"),
        ("/v1/files", {"x-api-key": "k", "anthropic-version": "2023-06-01"}, "anthropic"),
        ("/v1/messages/batches", {"x-api-key": "k"}, "anthropic"),
        ("/openai/deployments/d/embeddings", {"api-key": "k"}, "openai"),
        ("/v1/models", {"x-api-key": "k"}, None),
        ("/v1/models", {"authorization": "Bearer sk-ant-1"}, None),
        ("/v1/models", {"authorization": "AWS4-HMAC-SHA256 Credential=a/b"}, None),
        ("/v1/../admin", {}, None),
        ("/v1/%2e%2e/admin", {}, None),
    ],
)
def test_a_key_reaches_only_its_provider(proxy, upstream, other_upstream, path, headers, provider):
    response = proxy.request("GET", path, None, headers)
    assert (len(upstream.seen), len(other_upstream.seen)) == (provider == "openai", provider == "anthropic")
    assert (response.status == 200) == (provider is not None)
    assert response.outcome.startswith("askonce")


def test_a_request_cannot_name_its_own_host(proxy, upstream, other_upstream):
    proxy.request("GET", f"{other_upstream.url}/v1/models")
    proxy.request("GET", other_upstream.url.removeprefix("http:") + "/v1/models")
    assert (len(upstream.seen), other_upstream.seen) == (2, [])


def test_the_outbound_proxy_variables_are_honoured(start, upstream, monkeypatch):
    with running_upstream() as gateway:
        monkeypatch.setenv("http_proxy", gateway.url)
        monkeypatch.setenv("no_proxy", "")
        start().request("GET", "/v1/models")
        assert ([seen.path for seen in gateway.seen], upstream.seen) == ([f"{upstream.url}/v1/models"], [])


def url_for(path, headers=None, **settings):
    """Where a request would go. Nothing is sent."""
    head = RequestHead("POST", path, "", headers or {})
    return Upstreams(ProxySettings(**settings)).choose(head).outgoing(head, [], None).url


@pytest.mark.parametrize(
    ("base", "path", "url"),
    [
        (None, CHAT, "https://api.openai.com/v1/chat/completions"),
        (None, "/v1/messages", "https://api.anthropic.com/v1/messages"),
        ("https://g.example/v1beta/openai/", CHAT, "https://g.example/v1beta/openai/chat/completions"),
        ("https://a.example", "/openai/deployments/d/responses", "https://a.example/openai/deployments/d/responses"),
        ("https://a.example/openai/v1", "/openai/v1/responses", "https://a.example/openai/v1/responses"),
        ("https://a.example/openai/v1", CHAT, "https://a.example/openai/v1/chat/completions"),
    ],
)
def test_a_url_is_what_the_sdk_would_have_used(base, path, url):
    assert url_for(path, openai=base) == url


def test_naming_one_upstream_turns_the_public_ones_off():
    with pytest.raises(RequestRejected) as refused:
        url_for("/v1/messages", openai="http://127.0.0.1:1/v1")
    assert b"--anthropic" in refused.value.response.body


def test_an_azure_key_does_not_go_to_openai():
    with pytest.raises(RequestRejected):
        url_for(CHAT, {"api-key": "k"})
