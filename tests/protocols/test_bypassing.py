"""What `askonce serve` passes on uncached or refuses, and the reason that it gives."""

import pytest

from tests.protocols.samples import CHAT, CONVERSE, INVOKE, MESSAGES, RESPONSES, body
from tests.support.proxy import served_proxy
from tests.support.proxy_upstream import running_upstream

KEY = "acme-key-0123456789"


@pytest.fixture(scope="module")
def send(tmp_path_factory):
    """Returns the proxy's response, and how many requests went on to the upstream."""

    def send(path, request, headers=None):
        upstream.seen.clear()
        response = proxy.request("POST", path, request, {"authorization": f"Bearer {KEY}"} | (headers or {}))
        return response, len(upstream.seen)

    folder = tmp_path_factory.mktemp("bypassing")
    (folder / "askonce.toml").write_text(f'max_wrong = 0\n[[keys]]\ntenant = "acme"\nkey = "{KEY}"')
    dummies = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "ASKONCE_OPENAI_KEY", "ASKONCE_ANTHROPIC_KEY")
    with running_upstream() as upstream:
        upstream.handler = lambda exchange: exchange.reply({})
        arguments = [each for name in ("--openai", "--anthropic", "--bedrock") for each in (name, upstream.url)]
        env = dict.fromkeys(dummies, "dummy") | {"ASKONCE_BEDROCK_REGION": "eu-west-1"}
        with served_proxy(*arguments, env=env, cwd=folder) as proxy:
            yield send


def bypassed(send, *request):
    """Why a request was not looked up, or None if it was."""
    response, passed_on = send(*request)
    assert (response.status, passed_on) == (200, 1), response.body
    return response.outcome.partition("fwd=bypass; detail=")[2] or None


def user(*content):
    return {"messages": [{"role": "user", "content": list(content)}]}


@pytest.mark.parametrize(
    ("path", "fields", "reason"),
    [
        (CHAT, {"stream": "true"}, "malformed"),
        (CHAT, {"messages": [{"role": "user", "content": "Go on."}] * 20_001}, "too_large"),
        (CHAT, {"n": 2}, "several_choices"),
        (CHAT, {"audio": {"voice": "alloy"}}, "audio"),
        (CHAT, {"web_search_options": {}}, "hosted_tool"),
        (CHAT, {"messages": [{"role": "system", "content": "Go."}]}, "no_question"),
        (CHAT, user({"type": "image_url", "image_url": {"url": "https://example.com/latest.png"}}), "remote_media"),
        (RESPONSES, {"conversation": "conv_1"}, "continued"),
        (RESPONSES, {"prompt": {"id": "pmpt_1"}}, "stored_prompt"),
        (RESPONSES, {"tools": [{"type": "file_search"}]}, "hosted_tool"),
        (RESPONSES, {"prompt_cache_options": {"prewarm": True}}, "prewarm"),
        (MESSAGES, {"max_tokens": 0}, "prewarm"),
        (MESSAGES, {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, "hosted_tool"),
        (MESSAGES, {"mcp_servers": [{"name": "crm"}]}, "hosted_tool"),
        (MESSAGES, user({"type": "document", "source": {"type": "url", "url": "https://example.com"}}), "remote_media"),
        (CONVERSE, {"toolConfig": {"tools": [{"systemTool": {"name": "nova_grounding"}}]}}, "hosted_tool"),
        (CONVERSE, user({"video": {"source": {"s3Location": {"uri": "s3://a/b"}}}}), "remote_media"),
    ],
)
def test_what_depends_on_more_than_the_request_passes_through(send, path, fields, reason):
    assert bypassed(send, path, body(path) | fields) == reason


@pytest.mark.parametrize(
    ("path", "fields", "reason"),
    [
        *((path, {"temperature": 1.2}, "sampled") for path in (CHAT, RESPONSES, MESSAGES, INVOKE)),
        (CONVERSE, {"inferenceConfig": {"temperature": 1.2}}, "sampled"),
        (CHAT, {"temperature": 1}, None),
        (MESSAGES, {"thread": {"type": "create"}}, "continued"),
        (MESSAGES, {"thread": None}, None),
        (CHAT, {"conversation_id": "c1"}, "continued"),
        (CHAT, {"data_sources": [{"type": "azure_search"}]}, "hosted_tool"),
        (CHAT, {"plugins": [{"id": "web"}]}, "hosted_tool"),
        (CHAT, {"model": "openai/gpt-5:online"}, "hosted_tool"),
        (CHAT, {"model": "@preset/support"}, "stored_prompt"),
        (CHAT, {"messages": [{"role": "user", "content": "Hi"}], "max_tokens": 5}, "probe"),
        (CHAT, {"messages": [{"role": "user", "content": "What is a smoke test?"}], "max_tokens": 5}, None),
    ],
)
def test_what_must_reach_the_model(send, path, fields, reason):
    assert bypassed(send, path, body(path) | fields) == reason


def test_another_model_s_own_format_passes_through(send):
    assert bypassed(send, "/model/meta.llama3/invoke", {"prompt": "<s>Hi"}) == "unknown_format"


def test_other_paths_and_methods_pass_through(world):
    assert world.proxy.request("GET", CHAT).outcome == "askonce; fwd=method; detail=method"
    for path in ("/v1/threads/t/messages", "/v1/messages/count_tokens", "/v1/responses/r/cancel", "/chain/invoke", "/"):
        assert world.proxy.request("POST", path, body(CHAT)).outcome == "askonce; fwd=bypass; detail=path", path


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("askonce-ttl", "soon"),
        ("askonce-ttl", "nan"),
        ("askonce-max-wrong", "5"),
        ("askonce-tenant", ""),
        ("cache-control", "max-age=x"),
    ],
)
def test_a_bad_header_is_refused_by_name(send, name, value):
    response, passed_on = send(CHAT, body(CHAT), {name: value})
    assert (response.status, passed_on) == (400, 0)
    assert name in response.body.decode().lower()
