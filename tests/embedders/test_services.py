"""The real boto3 and HTTP clients against a loopback service."""

import logging
import os
import traceback

import numpy as np
import pytest

import askonce
from askonce.embedders import BedrockEmbedder, OpenAIEmbedder
from tests.support.embedding_service import word_vector
from tests.support.fakes import Model
from tests.support.internals import loaded_embedder
from tests.support.servers import free_port

TITAN, V3, V4 = "amazon.titan-embed-text-v2:0", "cohere.embed-multilingual-v3", "cohere.embed-v4:0"
OPENAI = "openai:text-embedding-3-small"
each_service = pytest.mark.parametrize("spec", [f"bedrock:{TITAN}", f"bedrock:{V3}", OPENAI])


@pytest.mark.parametrize(
    ("spec", "width", "plain"),
    [
        (f"bedrock:{TITAN}", 1024, False),
        (f"bedrock:{TITAN}?dimensions=512", 512, False),
        (f"bedrock:{TITAN}?dimensions=256", 256, False),
        (f"bedrock:{V3}", 1024, False),
        (f"bedrock:{V3}", 1024, True),
        (f"bedrock:{V4}", 1536, False),
        (f"bedrock:eu.{V4}?dimensions=256", 256, False),
        (OPENAI, 64, False),
        (f"{OPENAI}?dimensions=32", 32, True),
    ],
)
def test_each_text_gets_its_own_unit_vector(service, spec, width, plain):
    service.plain = plain
    embedder, texts = loaded_embedder(spec), ["reset a password", "export invoices", "close an account"]
    expected = np.array([word_vector(text, width) for text in texts])
    assert np.allclose(embedder.embed(texts), expected / np.linalg.norm(expected, axis=1, keepdims=True), atol=1e-5)
    assert embedder.name.endswith(f"/{width}")


@each_service
def test_long_blank_and_broken_text_is_made_fit_for_the_service(service, spec):
    embedder, long = loaded_embedder(spec), "abc " * 20_000
    assert len(embedder.embed([long, " ", "broken \ud800"])) == 3
    assert not embedder.reads(long)


def test_many_texts_are_split_into_batches_that_cohere_takes(service):
    assert len(loaded_embedder(f"bedrock:{V4}?dimensions=256").embed([f"text {n}" for n in range(200)])) == 200
    assert [len(call.texts) for call in service.calls[1:]] == [96, 96, 8]


def test_an_arn_names_the_same_embedder_and_no_account(service):
    arn = f"arn:aws:bedrock:us-east-1:111122223333:inference-profile/us.{V4}"
    assert loaded_embedder(f"bedrock:{arn}").name == f"bedrock:{V4}/1536"
    assert service.calls[0].path == f"/model/{arn}/invoke"


def test_cohere_reads_other_languages_and_titan_does_not(service):
    assert loaded_embedder(f"bedrock:{V3}").reads("Wie aktiviere ich die Karte?")
    assert not loaded_embedder(f"bedrock:{TITAN}").reads("Wie aktiviere ich die Karte?")


def test_another_model_under_an_old_name_is_another_embedder(service):
    before = loaded_embedder("openai:embed").name
    assert loaded_embedder("openai:embed").name == before
    service.seed = 1
    assert loaded_embedder("openai:embed").name != before


@each_service
def test_a_rewording_hits_and_screened_text_is_never_sent(service, cache, spec):
    opened = cache(spec)
    opened.ask("How do I export all invoices?", Model())
    assert opened.ask("How do I export all the invoices?", Model()).reason == "semantic"

    for question in ("Can zebra@example.com sign up?", "my password is zebra123", "Where is my zebra order?"):
        assert opened.ask(question, Model()).reason == "screen"
    assert opened.ask("Who runs the office?", lambda _: "Her address is 19 Zebra Street.").not_stored == "screen"
    opened.close()
    assert not [call for call in service.calls if "zebra" in str(call.body).lower()]


@each_service
def test_a_throttled_service_is_asked_once_and_the_request_misses(service, cache, spec):
    opened = cache(spec)
    opened.ask("How do I export all invoices?", Model())
    service.failure, calls = (429, {"message": "Too many requests"}), len(service.calls)
    reply = opened.ask("How do I export all the invoices?", Model())
    assert (reply.hit, reply.detail, reply.stored) == (False, "embedder", True)
    assert len(service.calls) == calls + 1
    assert opened.ask("How do I export all the invoices?", Model()).reason == "exact"


@each_service
def test_nothing_is_sent_past_the_limit(service, spec):
    embedder = loaded_embedder(f"{spec}?requests_per_minute=6")
    while len(service.calls) < 6:
        embedder.embed(["one more"])
    with pytest.raises(askonce.ModelError, match="requests_per_minute"):
        embedder.embed(["too many"])
    assert len(service.calls) == 6


@each_service
@pytest.mark.parametrize(
    "body",
    [
        [],
        {"error": "busy"},
        {"embedding": None, "embeddings": None, "data": None},
        {"embedding": [1, 2], "embeddings": [[1, 2]], "data": [{"embedding": [1, 2]}]},
        {"embedding": [], "embeddings": {"int8": []}, "data": []},
    ],
)
def test_an_answer_without_the_right_vectors_is_an_error(service, spec, body):
    embedder = loaded_embedder(spec)
    service.failure = 200, body
    with pytest.raises(askonce.ModelError):
        embedder.embed(["a question"])


@each_service
def test_what_a_service_says_of_a_key_reaches_no_log_or_report(service, cache, caplog, spec):
    service.failure = 401, {"message": "Bad key: dummy-openai-key dummy-access-key"}
    with caplog.at_level(logging.DEBUG, "askonce"):
        problems = cache(spec).health().problems
    assert "embedder" in problems
    assert "embedder failed" in caplog.text
    assert "dummy" not in caplog.text + str(problems)


def test_a_key_that_cannot_be_sent_is_not_quoted(service):
    key = "top\nsecret"
    with pytest.raises(askonce.ModelError) as caught:
        OpenAIEmbedder(api_key=key).load()
    assert "secret" not in "".join(traceback.format_exception(caught.value))


def test_openais_key_goes_to_no_other_server(service, monkeypatch):
    loaded_embedder(OPENAI)
    assert service.calls[-1].headers["authorization"] == "Bearer dummy-openai-key"

    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    loaded_embedder(f"openai:embed?url={service.url}/v1")
    assert "authorization" not in service.calls[-1].headers

    monkeypatch.setenv("ASKONCE_EMBEDDER_API_KEY", "dummy-own-key\n")
    loaded_embedder(f"openai:embed?url={service.url}/v1/embeddings")
    assert service.calls[-1].headers["authorization"] == "Bearer dummy-own-key"


@pytest.mark.parametrize(
    ("variable", "cause"), [("AWS_DEFAULT_REGION", "Region"), ("AWS_ACCESS_KEY_ID", "Credentials")]
)
def test_what_aws_lacks_is_named_and_looked_for_again(service, monkeypatch, variable, cause):
    embedder = BedrockEmbedder(V3)
    with monkeypatch.context() as lacking:
        lacking.delenv(variable)
        with pytest.raises(askonce.ModelError, match=f"No{cause}"):
            embedder.load()
    embedder.load()
    assert embedder.name == f"bedrock:{V3}/1024"


@pytest.mark.parametrize(("spec", "paid"), [(OPENAI, True), (f"bedrock:{TITAN}", True), ("openai:local", False)])
def test_a_paid_embedder_counts_against_savings(service, cache, spec, paid):
    opened = cache(spec)
    opened.ask("How do I export invoices?", Model())
    assert (opened.stats().savings.embedding.dollars > 0) == paid


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_opens_its_own_connections(service):
    embedder = loaded_embedder(OPENAI)
    parents = embedder._client()
    if (pid := os.fork()) == 0:
        try:
            os._exit(int(embedder._client() is parents or len(embedder.embed(["from the child"])) != 1))
        finally:
            os._exit(1)
    assert os.waitpid(pid, 0)[1] == 0
    assert len(embedder.embed(["from the parent"])) == 1
