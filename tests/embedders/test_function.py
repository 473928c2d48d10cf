import numpy as np
import pytest

import askonce
from askonce.embedders import FunctionEmbedder
from tests.support.embedding_service import word_vector
from tests.support.fakes import Model


def loaded(function, **options):
    embedder = FunctionEmbedder(function, **options)
    embedder.load()
    return embedder


def test_lambdas_are_told_apart_by_their_model():
    assert len({loaded(lambda text, seed=seed: word_vector(text, seed=seed)).name for seed in range(30)}) == 30


def test_a_name_outlives_rounding_noise():
    noise = np.random.default_rng(0)
    names = {loaded(lambda text: word_vector(text) + noise.normal(0, 1e-4, 64)).name for _ in range(20)}
    assert names == {loaded(word_vector).name}


def test_the_name_that_stores_hold_never_changes():
    assert loaded(lambda text: [len(text), text.count("e"), 1]).name == "function@56237a49/3"


def test_entries_outlive_a_restart_but_not_a_change_of_model(cache, tmp_path):
    store, reworded = tmp_path / "cache.db", "How do I export all the invoices?"
    with cache(lambda text: word_vector(text), store) as first:
        first.ask("How do I export all invoices?", Model())
    assert cache(lambda text: list(word_vector(text)), store).lookup(reworded).reason == "semantic"
    other = cache(lambda text: word_vector(text, seed=1), store)
    assert other.lookup(reworded).reason == "no_neighbour"
    assert other.lookup("How do I export all invoices?").reason == "exact"


@pytest.mark.parametrize(
    "text",
    ["Wie aktiviere ich die Karte?", "ฉันจะรีเซ็ตรหัสผ่านได้อย่างไร", "What does 猫 mean?", "I feel 😀", "?!", "lease " * 300],
)
def test_text_that_a_model_may_not_read_whole_gets_no_vector(text):
    embedder = loaded(word_vector)
    assert not embedder.reads(text)
    assert embedder.reads("Is the café’s menu under €20?")


def test_a_wider_window_and_other_languages_can_be_declared():
    embedder = loaded(word_vector, multilingual=True, window=1000)
    assert embedder.reads("Wie aktiviere ich die Karte? " * 40)
    assert not embedder.reads("Ich bin 😀")


@pytest.mark.parametrize("vector", [None, "text", [], [[1, 2], [3, 4]], [1, float("nan"), 2], [0, 0, 0], [1, 2]])
def test_a_bad_vector_is_an_error(vector):
    embedder = loaded(lambda text: vector if text == "bad" else [len(text), 1, 2])
    with pytest.raises(askonce.ModelError):
        embedder.embed(["bad"])


def test_an_async_function_is_refused():
    async def embed(text):
        return word_vector(text)

    with pytest.raises(askonce.ConfigError, match="async"):
        askonce.Cache("memory://", embedder=embed)
