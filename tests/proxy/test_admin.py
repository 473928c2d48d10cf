"""The admin API, and who may reach it."""

from base64 import b64encode

import pytest

from askonce._protocols import RequestRejected
from askonce._proxy.keys import Keys
from askonce._proxy.protection import authorized_tenant
from askonce._proxy.settings import Key, ProxySettings
from tests.support.fakes import ScriptedEmbedder

QUESTION, REWORDED = "How do I export invoices?", "How can I export invoices?"
TOKEN, ACME, ZENO = "admin-token-0123456789", "acme-key-0123456789", "zeno-key-0123456789"
KEYS = [Key(tenant="acme", key=ACME), Key(tenant="zeno", key=ZENO)]
PAGES = ["/askonce/stats", "/metrics", "/dashboard", "/dashboard/pairs.jsonl"]
BROWSER = {"authorization": "Basic " + b64encode(f"anyone:{TOKEN}".encode()).decode()}


def bearer(key):
    return {"authorization": f"Bearer {key}"}


@pytest.fixture(scope="module")
def team(open_proxy):
    with open_proxy(
        keys=KEYS, admin_token=TOKEN, embedder=ScriptedEmbedder().relate(QUESTION, REWORDED, 0.97)
    ) as proxy:
        yield proxy


def stored(proxy, headers, **fields):
    proxy.ask(QUESTION, headers, **fields)
    hit = proxy.ask(QUESTION, headers, **fields)
    assert hit.hit
    return hit


@pytest.mark.parametrize("field", ["tag", "source_version", "tenant", "user", "id"])
def test_invalidation_deletes_what_it_names(proxy, field):
    name = proxy.credential
    headers = {f"askonce-{header}": name for header in ("tags", "source-version", "tenant", "user")}
    hit, _ = stored(proxy, headers), stored(proxy, {})
    response = proxy.request(
        "POST", "/askonce/invalidate", {field: hit.headers["askonce-id"] if field == "id" else name}
    )
    assert response.json() == {"deleted": 1}
    assert (proxy.ask(QUESTION, headers).hit, proxy.ask(QUESTION).hit) == (False, True)


@pytest.mark.parametrize(
    ("target", "body", "message"),
    [
        ("invalidate", {}, "needs a tag"),
        ("invalidate", {"tags": "a", "tenant": "t"}, "did you mean tag?"),
        ("invalidate", {"tag": None, "tenant": "t"}, "null"),
        ("invalidate", {"tag": ["a"], "tenant": "t"}, "must be text"),
        ("invalidate?tag=a", {"tenant": "t"}, "JSON body"),
        ("invalidate", "tag=a", "JSON object"),
        ("invalidate", "[" * 50_000, "JSON object"),
        ("invalidate", {"tag": "x" * 70_000}, "65536 bytes"),
        ("feedback", {"id": "nonsense", "right": False}, "reply's id"),
        ("feedback", {"id": "0" * 32, "right": "no"}, "true or false"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_says_why_and_deletes_nothing(proxy, target, body, message):
    stored(proxy, {"askonce-tenant": "t"})
    response = proxy.request("POST", f"/askonce/{target}", body)
    assert response.status in (400, 413)
    assert message in response.json()["error"]["message"]
    assert proxy.ask(QUESTION, {"askonce-tenant": "t"}).hit


def test_a_hit_reported_wrong_is_not_served_again(proxy):
    proxy.engine.models.embedder.relate(QUESTION, REWORDED, 0.97)
    stored(proxy, {})
    hit, _ = proxy.ask(REWORDED), proxy.ask(REWORDED)
    assert hit.hit
    assert proxy.request("POST", "/askonce/feedback", {"id": hit.headers["askonce-id"], "right": False}).status == 200
    assert (proxy.ask(REWORDED).hit, proxy.ask(QUESTION).hit) == (False, True)


def test_stats_narrow_to_a_tenant(proxy):
    stored(proxy, {"askonce-tenant": proxy.credential})
    stats = proxy.request("GET", f"/askonce/stats?tenant={proxy.credential}").json()
    assert (stats["hits"], stats["misses"]) == (1, 1)


@pytest.mark.parametrize("path", [*PAGES, "/healthz", "/askonce/nothing", "/askonce/invalidate", "/favicon.ico"])
def test_our_own_pages_are_marked_and_never_forwarded(proxy, upstream, path):
    response = proxy.request("GET", path)
    assert (response.outcome, upstream.seen) == ("askonce; detail=proxy", [])
    assert (response.status == 200) == (path in [*PAGES, "/healthz"])


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://page.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"host": "rebound.example"},
        {"host": "rebound.example", "origin": "http://rebound.example", "sec-fetch-site": "same-origin"},
        {"host": "127.0.0.1.rebound.example"},
        {"x-forwarded-for": "192.0.2.1"},
    ],
)
def test_on_loopback_other_origins_and_rebound_names_are_shut_out(proxy, headers):
    stored(proxy, {"askonce-tags": "kept"})
    assert proxy.request("POST", "/askonce/invalidate", {"tag": "kept"}, headers).status == 403
    assert {proxy.request("GET", path, None, headers).status for path in PAGES} == {403}
    assert proxy.ask(QUESTION).hit


def test_the_dashboards_own_page_and_a_link_to_it_get_in(proxy):
    own = {"origin": proxy.url, "sec-fetch-site": "same-origin"}
    link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    assert proxy.request("POST", "/askonce/invalidate", {"tag": "none"}, own).status == 200
    assert proxy.request("GET", "/dashboard", None, link).status == 200
    assert proxy.request("POST", "/askonce/invalidate", {"tag": "none"}, link).status == 403


def test_beyond_loopback_only_the_token_gets_in():
    def visit(peer, token=None, sent=b""):
        headers = [(b"host", b"localhost"), (b"authorization", sent)]
        scope = {"method": "GET", "raw_path": b"/metrics", "query_string": b"", "headers": headers, "client": (peer, 1)}
        try:
            return authorized_tenant(scope, Keys(ProxySettings(admin_token=token))) or 200
        except RequestRejected as refused:
            return refused.response.status

    assert [visit(peer) for peer in ("127.0.0.1", "::1", "::ffff:127.0.0.1", "192.0.2.1")] == [200, 200, 200, 403]
    assert [visit("192.0.2.1", TOKEN, sent) for sent in (b"", f"Bearer {TOKEN}".encode())] == [401, 200]


@pytest.mark.parametrize(
    ("headers", "status"),
    [({}, 401), (bearer("wrong"), 401), (bearer(TOKEN), 200), (BROWSER, 200), (BROWSER | {"origin": "http://a"}, 403)],
)
def test_a_token_is_needed_once_it_is_set(team, headers, status):
    assert {team.request("GET", path, None, headers).status for path in PAGES} == {status}
    assert team.request("GET", "/healthz", None, headers).status == 200


def test_the_token_never_goes_upstream(start, upstream):
    proxy = start(admin_token=TOKEN)
    assert [proxy.request("GET", "/", None, headers).status for headers in (BROWSER, bearer(TOKEN))] == [403, 403]
    assert upstream.seen == []


def test_with_keys_leaving_ones_key_out_gains_nothing(start):
    assert start(keys=KEYS).request("GET", "/askonce/stats").status == 403


def test_a_tenants_key_acts_on_that_tenant_alone(team, upstream):
    def post(action, body):
        return team.request("POST", f"/askonce/{action}", body, bearer(ZENO))

    theirs, ours = (stored(team, bearer(key) | {"askonce-tags": "faq"}).headers["askonce-id"] for key in (ACME, ZENO))
    reworded = team.ask(REWORDED, bearer(ACME)).headers["askonce-id"]
    assert post("invalidate", {"tenant": "acme"}).status == 403
    assert post("invalidate", {"id": theirs}).json() == {"deleted": 0}
    for id in (theirs, reworded, f"{ours}-{reworded.partition('-')[2]}"):
        assert post("feedback", {"id": id, "right": False}).status == 404
    assert (
        post("feedback", {"id": team.ask(REWORDED, bearer(ZENO)).headers["askonce-id"], "right": False}).status == 200
    )
    assert post("invalidate", {"tag": "faq"}).json() == {"deleted": 1}
    assert team.ask(REWORDED, bearer(ACME)).hit

    stats = team.request("GET", "/askonce/stats", None, bearer(ZENO)).json()
    assert (stats["requests"], stats["entries"]) == (3, None)
    assert {
        team.request("GET", path, None, bearer(ZENO)).status for path in ["/askonce/stats?tenant=acme", *PAGES[1:]]
    } == {403}
