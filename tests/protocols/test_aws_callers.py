"""Who is one caller, when temporary AWS credentials sign. The real botocore gets them from a loopback issuer."""

import os
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs

import anthropic
import boto3
import pytest
from anthropic._cloud_clients.aws import _auth

from tests.protocols import sdks
from tests.protocols.conftest import over_httpx
from tests.protocols.questions import QUESTION
from tests.support.providers import AWS_SECRET
from tests.support.proxy_upstream import running_upstream

ROLE = "arn:aws:iam::123456789012:role/"


@pytest.fixture(autouse=True)
def issuer(provider, monkeypatch, tmp_path):
    """STS and a container's endpoint. Its keys are about to expire, so that botocore renews them for every request."""

    def issue(exchange):
        key_id, expiry = f"ASIA{len(server.seen)}", (datetime.now(UTC) + timedelta(seconds=55)).isoformat()
        provider.aws_keys[key_id] = AWS_SECRET
        fields = {"AccessKeyId": key_id, "SecretAccessKey": AWS_SECRET, "Expiration": expiry}
        if exchange.command == "GET":
            return exchange.reply(fields | {"Token": "session"})
        result = parse_qs(exchange.body.decode())["Action"][0] + "Result"
        keys = "".join(f"<{name}>{value}</{name}>" for name, value in (fields | {"SessionToken": "session"}).items())
        return exchange.reply(f"<Response><{result}><Credentials>{keys}</Credentials></{result}></Response>".encode())

    with running_upstream() as server:
        server.handler = issue
        provider.aws_keys |= {"ASIAONE": AWS_SECRET, "ASIATWO": AWS_SECRET}
        monkeypatch.setenv("AWS_ENDPOINT_URL_STS", server.url)
        monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
        monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        monkeypatch.delenv("AWS_ACCESS_KEY_ID")
        yield server
    _auth._get_session.cache_clear()


@pytest.fixture(params=["boto3", "anthropic"])
def start(request, world):
    """Makes a client as a new process would, and returns a function that asks and tells whether it hit."""

    def start(key_id=None, **options):
        keys = [key_id, AWS_SECRET, "session"] if key_id else [None] * 3
        if request.param == "boto3":
            kind, client = sdks.Converse, boto3.Session(*keys).client("bedrock-runtime")
        else:
            _auth._get_session.cache_clear()
            given = dict(zip(("aws_access_key", "aws_secret_key", "aws_session_token"), keys, strict=True))
            kind, client = sdks.Messages, over_httpx(anthropic, "AnthropicBedrock", world.provider.url, **given)
        ask = kind(world.cache.wrap(client, **options), world.run)
        return lambda: ask(QUESTION).hit

    return start


@pytest.mark.parametrize("account", ["", "123456789012"])
def test_keys_from_the_environment_are_kept_apart_unless_a_tenant_says_whose_they_are(start, monkeypatch, account):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "session")
    monkeypatch.setenv("AWS_ACCOUNT_ID", account)

    def hits(key_id, **options):
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", key_id)
        return start(**options)()

    assert [hits("ASIAONE"), hits("ASIATWO"), hits("ASIAONE")] == [False, False, True]
    assert [hits("ASIAONE", tenant="acme"), hits("ASIATWO", tenant="acme")] == [False, True]


def test_given_keys_are_kept_apart(start):
    assert [start(key_id, tenant="acme")() for key_id in ("ASIAONE", "ASIATWO", "ASIAONE")] == [False, False, True]


def test_an_assumed_role_is_one_caller_in_every_process(start, monkeypatch, tmp_path):
    source = f"[profile source]\naws_access_key_id = AKIDSOURCE\naws_secret_access_key = {AWS_SECRET}\n"

    def hits(role, extra=""):
        (tmp_path / "config").write_text(
            f"{source}[default]\nsource_profile = source\nrole_arn = {ROLE}{role}\n{extra}"
        )
        return start()()

    assert [hits("acme"), hits("globex"), hits("acme", "external_id = other"), hits("acme")] == [False] * 3 + [True]


def test_a_web_identity_goes_by_its_role_and_its_token_file(start, monkeypatch, tmp_path, issuer):
    def hits(role, file):
        (tmp_path / file).write_text(f"token {len(issuer.seen)}")
        monkeypatch.setenv("AWS_ROLE_ARN", ROLE + role)
        monkeypatch.setenv("AWS_WEB_IDENTITY_TOKEN_FILE", str(tmp_path / file))
        return start()()

    assert [hits("acme", "a"), hits("globex", "a"), hits("acme", "b"), hits("acme", "a")] == [False] * 3 + [True]


def test_a_container_keeps_its_cache_through_a_renewal_and_another_does_not_share_it(
    start, monkeypatch, issuer, provider
):
    monkeypatch.setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", issuer.url)
    hits = start()
    assert not hits()
    issued = len(issuer.seen)
    assert hits()
    assert len(issuer.seen) > issued
    assert not start()()
