"""Keys that stand for tenants, and credentials that the proxy lends."""

import json
from hashlib import sha256

import boto3
import pytest
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import ClientError

from askonce import AskonceError, ConfigError
from askonce._proxy import incoming, sigv4
from askonce._proxy.sample import ask_upstream, sample_call
from askonce._proxy.settings import Key
from askonce._settings import Settings
from tests.support.fakes import Clock, ScriptedEmbedder
from tests.support.providers import AWS_KEY_ID, AWS_SECRET, REGION, running_provider
from tests.support.proxy import CHAT
from tests.support.proxy_upstream import chat

QUESTION = "How do I export invoices?"
REWORDED = "How can I export invoices?"
ADMIN = "admin-token-0123456789"
ACME, ACME_TOO, ZENO, OWN = "acme-key-0123456789", "acme-key-9876543210", "zeno-key-0123456789", "sk-own-0123456789"
KEYS = [
    Key(tenant="acme", key=ACME),
    Key(tenant="acme", sha256=sha256(ACME_TOO.encode()).hexdigest()),
    Key(tenant="zeno", key=ZENO),
    Key(tenant="solo", key=OWN, provider="openai"),
]
MODEL = "arn:aws:bedrock:eu-west-1:123456789012:inference-profile/eu.model-v1:0"
MESSAGES = [{"role": "user", "content": [{"text": QUESTION}]}]


def bearer(key, **headers):
    return {"authorization": f"Bearer {key}", **headers}


@pytest.fixture(scope="module")
def aws():
    with running_provider() as provider, pytest.MonkeyPatch.context() as patch:
        for name, value in provider.env.items():
            patch.setenv(name, value)
        yield provider


@pytest.fixture(scope="module")
def team(open_proxy, servers, aws):
    loans = {"openai_key": "sk-lent", "anthropic_key": "sk-ant-lent"}
    with open_proxy(keys=KEYS, anthropic=servers[1].url, bedrock=aws.url, **loans) as proxy:
        yield proxy


@pytest.fixture
def proxy(team, upstream, other_upstream, aws):
    aws.reset()
    for tenant in ("acme", "zeno"):
        team.request("POST", "/askonce/invalidate", {"tenant": tenant}, bearer(ACME if tenant == "acme" else ZENO))
    yield team
    team.hang_up()


@pytest.fixture(scope="module")
def bedrock(aws):
    session = boto3.Session(region_name=REGION)

    def client(proxy, key_id, secret, **config):
        config = Config(retries={"total_max_attempts": 1}, **config)
        keys = {"aws_access_key_id": key_id, "aws_secret_access_key": secret}
        return session.client("bedrock-runtime", endpoint_url=proxy.url, config=config, **keys)

    return client


def converse(client):
    response = client.converse(modelId=MODEL, messages=MESSAGES)
    return "; hit" in response["ResponseMetadata"]["HTTPHeaders"]["cache-status"]


@pytest.mark.parametrize("headers", [{"authorization": ""}, bearer("wrong"), bearer(ACME, **{"x-api-key": ZENO})])
def test_a_stranger_gets_neither_the_cache_nor_the_loan(proxy, upstream, headers):
    assert [proxy.ask(QUESTION, bearer(ACME)).hit for _ in range(3)] == [False, True, True]
    assert proxy.ask(QUESTION, headers | {"askonce-tenant": "acme"}).status == 401
    assert proxy.request("GET", "/v1/models", None, headers).status == 401
    assert len(upstream.seen) == 1


def test_a_tenants_keys_share_answers_and_others_do_not(proxy):
    assert [proxy.ask(QUESTION, bearer(key)).hit for key in (ACME, ACME_TOO, ZENO)] == [False, True, False]


def test_a_header_cannot_reach_another_tenant(proxy):
    theirs = proxy.ask(QUESTION, bearer(ACME))
    posing = [proxy.ask(QUESTION, bearer(ZENO, **{"askonce-tenant": "acme"})) for _ in range(2)]
    assert [response.hit for response in posing] == [False, True]
    assert proxy.ask(QUESTION, bearer(ACME)).text == theirs.text != posing[1].text


def test_a_tenant_within_a_tenant_keeps_its_budget_and_policy(start, upstream):
    embedder = ScriptedEmbedder().relate(QUESTION, REWORDED, 0.97)
    policy = [{"tenant": "hasty", "ttl": 60}, {"tenant": "lasting", "ttl": 604800}]
    proxy = start(keys=KEYS[:1], embedder=embedder, tenant_max_wrong={"clinic": 0}, policy=policy, clock=Clock())

    def again(tenant, question):
        headers = bearer(ACME, **{"askonce-tenant": tenant})
        proxy.ask(QUESTION, headers)
        return proxy.ask(question, headers)

    assert [again(tenant, REWORDED).hit for tenant in ("shop", "clinic")] == [True, False]
    assert "ttl=60;" in again("hasty", QUESTION).outcome
    assert "ttl=86400;" in again("lasting", QUESTION).outcome


def test_a_tenant_within_a_tenant_is_invalidated_by_the_operator_and_not_by_its_namesake(start, upstream):
    proxy = start(keys=KEYS[:3], admin_token=ADMIN)
    inner = bearer(ACME, **{"askonce-tenant": "zeno"})

    def deleted(key, **filter):
        proxy.ask(QUESTION, inner)
        proxy.settle()
        return proxy.request("POST", "/askonce/invalidate", filter, bearer(key)).json()["deleted"]

    proxy.ask(QUESTION, bearer(ACME))
    assert deleted(ZENO, tenant="zeno") == 0
    assert deleted(ADMIN, tenant="zeno") == 1
    assert deleted(ACME, tag="askonce-tenant=zeno") == 1
    assert proxy.ask(QUESTION, bearer(ACME)).hit


def test_the_loan_replaces_the_callers_key(proxy, upstream, other_upstream):
    proxy.ask(QUESTION, bearer(ACME, **{"openai-project": "someone-elses"}))
    proxy.request("POST", "/openai/deployments/d/embeddings", b"{}", {"api-key": ACME})
    proxy.request("POST", "/v1/messages", b"{}", {"x-api-key": ACME, "anthropic-version": "2023-06-01"})
    (openai, azure), (anthropic,) = upstream.seen, other_upstream.seen
    assert (openai.headers["authorization"], openai.headers["openai-project"]) == ("Bearer sk-lent", None)
    assert (azure.headers["api-key"], anthropic.headers["x-api-key"]) == ("sk-lent", "sk-ant-lent")
    assert not any(ACME in str(seen.headers) for seen in (openai, azure, anthropic))


@pytest.mark.parametrize(
    ("method", "path"), [("GET", "/v1/files"), ("GET", "/v1/responses/1"), ("DELETE", "/v1/models/m")]
)
def test_the_loan_is_for_model_calls_only(proxy, upstream, method, path):
    assert (proxy.request(method, path, None, bearer(ACME)).status, upstream.seen) == (403, [])


def test_a_providers_own_key_goes_to_that_provider_alone(proxy, upstream, other_upstream):
    proxy.request("GET", "/v1/files", None, bearer(OWN))
    assert upstream.seen[0].headers["authorization"] == f"Bearer {OWN}"
    assert (proxy.request("POST", "/v1/messages", b"{}", bearer(OWN)).status, other_upstream.seen) == (403, [])


def test_without_a_loan_an_issued_key_still_stays_here(start, upstream):
    assert start(keys=KEYS).ask(QUESTION, bearer(ACME)).status == 200
    assert upstream.seen[0].headers["authorization"] is None


def test_a_loan_without_keys_stops_start_up(start):
    with pytest.raises(ConfigError, match=r"keys must be set.*openai_key"):
        start(openai_key="sk-lent")


def test_bedrock_requests_are_checked_and_signed_afresh(proxy, aws, bedrock):
    acme, zeno = bedrock(proxy, "acme", ACME), bedrock(proxy, "zeno", ZENO)
    assert [converse(client) for client in (acme, acme, zeno)] == [False, True, False]
    assert [f"Credential={AWS_KEY_ID}/" in seen.headers["authorization"] for seen in aws.requests] == [True, True]


@pytest.mark.parametrize(
    ("key_id", "secret", "config"),
    [
        ("acme", ZENO, {}),
        ("solo", OWN, {}),
        (AWS_KEY_ID, AWS_SECRET, {}),
        ("acme", ACME, {"signature_version": UNSIGNED}),
    ],
)
def test_bedrock_is_not_lent_to_a_stranger(proxy, aws, bedrock, key_id, secret, config):
    with pytest.raises(ClientError, match="AccessDeniedException"):
        converse(bedrock(proxy, key_id, secret, **config))
    assert aws.requests == []


def test_a_signature_covers_its_body_and_expires(proxy, bedrock, monkeypatch):
    client, sent = bedrock(proxy, "acme", ACME), []
    client.meta.events.register("before-send", lambda request, **_: sent.append(request))
    converse(client)
    path, body, headers = sent[0].url.removeprefix(proxy.url), sent[0].body, dict(sent[0].headers)
    assert all(proxy.request("POST", path, body, headers).hit for _ in range(2))
    assert proxy.request("POST", path, body.replace(b"export", b"delete"), headers).status == 403
    monkeypatch.setattr(sigv4, "MAX_SKEW", 0)
    assert "clock" in proxy.request("POST", path, body, headers).json()["message"]


def test_an_outsized_bedrock_request_is_refused(proxy, aws, monkeypatch):
    monkeypatch.setattr(incoming, "MAX_SIGNED", 100)
    response = proxy.request("POST", "/model/m/converse", json.dumps({"messages": MESSAGES * 2}), bearer(ACME))
    assert (response.status, aws.requests) == (413, [])


def test_without_keys_bedrock_takes_only_the_proxys_own_credentials(start, aws, bedrock):
    proxy = start(bedrock=aws.url)
    aws.reset()
    own = bedrock(proxy, AWS_KEY_ID, AWS_SECRET)
    assert [converse(own) for _ in range(2)] == [False, True]
    for stranger in (bedrock(proxy, AWS_KEY_ID, "guess"), bedrock(proxy, "a", "b", signature_version=UNSIGNED)):
        with pytest.raises(ClientError, match="same AWS credentials"):
            converse(stranger)
    assert len(aws.requests) == 1
    target = aws.requests[0].path
    sample = sample_call(proxy.settings, Settings(), target, {"messages": MESSAGES}, {})
    assert proxy.engine.explain(sample.query).hit


@pytest.mark.parametrize(("target", "body"), [(CHAT, chat(QUESTION)), ("/model/m/converse", {"messages": MESSAGES})])
def test_an_answer_fetched_for_a_sample_hits_through_the_proxy(proxy, target, body):
    sample = proxy.settings, Settings(), target, body, {"Authorization": f"Bearer {ACME}"}
    proxy.engine.finish(proxy.engine.begin(sample_call(*sample).query), ask_upstream(*sample))
    response = proxy.request("POST", target, body, bearer(ACME_TOO))
    assert response.hit
    assert b"This is answer 1." in response.body


@pytest.mark.parametrize(
    ("target", "body", "key", "message"),
    [
        ("/v1/embeddings", {}, ACME, "does not cache"),
        (CHAT, {}, ACME, "uncached"),
        (CHAT, chat(QUESTION), "wrong", "only the keys"),
        (CHAT, chat(QUESTION), ACME, "status 429"),
    ],
)
def test_a_sample_that_fails_says_why(proxy, upstream, target, body, key, message):
    upstream.handler = lambda exchange: exchange.reply(b"", 429)
    with pytest.raises(AskonceError, match=message):
        ask_upstream(proxy.settings, Settings(), target, body, bearer(key))


def test_a_key_that_the_provider_refused_gets_no_hits_from_any_worker(start, upstream, tmp_path):
    first, second = start(tmp_path / "cache.db"), start(tmp_path / "cache.db")
    other = {"authorization": "Bearer sk-other"}
    for headers in ({}, other):
        first.ask("What is a ledger?", headers)
    first.settle()
    assert second.ask("What is a ledger?").hit
    upstream.handler = lambda exchange: exchange.reply({"error": {"message": "revoked"}}, 401)
    assert first.ask("What is a debit?").status == 401
    first.settle()
    second.ask("What is a ledger?", other)
    second.settle()
    for proxy in (first, second, start(tmp_path / "cache.db")):
        assert proxy.ask("What is a ledger?").status == 401
        assert proxy.ask("What is a ledger?", other).hit
