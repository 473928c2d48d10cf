"""A real OpenAI-compatible server: llama.cpp's, which here pools a small chat model's states."""

import os
import subprocess
import time
from contextlib import suppress

import httpx2
import numpy as np
import pytest

import askonce
from askonce.embedders import OpenAIEmbedder
from tests.support.fakes import Model
from tests.support.servers import free_port, unavailable

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def url():
    program, model = (os.environ.get(f"ASKONCE_TEST_LLAMA_{name}") for name in ("SERVER", "MODEL"))
    if not (program and model):
        unavailable('needs llama-server: eval "$(.ci/llama)"')
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} --embeddings --pooling mean --threads 1 --ctx-size 1024 --offline"
    with subprocess.Popen([program, "--model", model, "--api-key", "dummy", *options.split()]) as process:
        try:
            yield until_loaded(f"http://127.0.0.1:{port}/v1", process)
        finally:
            process.kill()


def until_loaded(url, process):
    while process.poll() is None:
        with suppress(httpx2.TransportError):
            if httpx2.get(f"{url}/health").is_success:
                return url
        time.sleep(0.2)
    pytest.fail("llama-server stopped")


def test_a_rewording_hits(url, cache, monkeypatch):
    monkeypatch.setattr("askonce._models.services.TIMEOUT", 120)  # one thread of a busy machine
    embedder = OpenAIEmbedder("smol", url=url, api_key="dummy", multilingual=False)
    embedder.load()
    texts = ["how do i export my invoices", "how can i export my invoices", "name three kinds of whale"]
    stored, reworded, unrelated = embedder.embed(texts)
    assert np.allclose(embedder.embed(texts[1:2])[0], reworded, atol=0.01)
    assert stored @ reworded > stored @ unrelated

    name = embedder.name
    opened = cache(embedder, threshold=float(stored @ reworded + stored @ unrelated) / 2)
    embedder.load()
    opened.ask(texts[0], Model())
    assert [opened.lookup(text).reason for text in texts] == ["exact", "semantic", "dissimilar"]
    assert embedder.name == name


def test_a_wrong_key_is_named(url):
    with pytest.raises(askonce.ModelError, match="check the API key"):
        OpenAIEmbedder("smol", url=url, api_key="wrong").load()
