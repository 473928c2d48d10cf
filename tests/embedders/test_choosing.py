import sys

import pytest

import askonce
from askonce.embedders import OpenAIEmbedder
from tests.support.internals import loaded_embedder

TITAN = "bedrock:amazon.titan-embed-text-v2:0"


@pytest.mark.parametrize("spec", [None, "default", "Xenova/all-MiniLM-L6-v2"])
def test_the_default_embedder(spec):
    assert loaded_embedder(spec).name.startswith("Xenova/all-MiniLM-L6-v2@")


def test_a_function_is_named_by_its_module():
    embedder = loaded_embedder("python:tests.support.embedding_service:word_vector?name=words&multilingual=True")
    assert (embedder.name, embedder.multilingual) == ("function:words/64", True)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("text-embedding-3-small", "openai:MODEL"),
        ("openai:", "openai:MODEL"),
        ("http://me:hunter2@127.0.0.1/v1", "url="),
        ("openai:embed?url=http://me:hunter2@127.0.0.1/v1", "ASKONCE_EMBEDDER_API_KEY"),
        ("openai:embed?url=http://127.0.0.1/v1?key=hunter2", "ASKONCE_EMBEDDER_API_KEY"),
        ("openai:embed?api_key=hunter2", "ASKONCE_EMBEDDER_API_KEY"),
        ("openai:embed?url=127.0.0.1:8080", "http://HOST"),
        ("openai:embed?dimensions=many", "dimensions"),
        ("openai:embed?multilingual=perhaps", "true or false"),
        ("bedrock:amazon.nova-lite-v1:0", "cohere.embed-v4:0"),
        (f"{TITAN}?dimensions=300", "256, 512, 1024"),
        (f"{TITAN}?requests_per_minute=0", "requests_per_minute"),
        (f"{TITAN}?size=256", "dimensions, region"),
        ("python:no_such_module:embed", "cannot import"),
        (OpenAIEmbedder, "instance"),
        (3, "not a int"),
    ],
)
def test_a_wrong_choice_names_its_cause_and_no_key(service, spec, cause):
    with pytest.raises(askonce.ConfigError, match=cause) as caught:
        askonce.Cache("memory://", embedder=spec)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("spec", "module", "extra"),
    [
        (TITAN, "boto3", "bedrock"),
        ("sentence-transformers:all-mpnet-base-v2", "sentence_transformers", "sentence-transformers"),
        ("intfloat/e5-small-v2", "sentence_transformers", "sentence-transformers"),
    ],
)
def test_a_missing_extra_is_named(monkeypatch, spec, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(askonce.MissingExtra, match=f"'{extra}' extra"):
        askonce.Cache("memory://", embedder=spec)
