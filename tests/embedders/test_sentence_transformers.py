"""The real library and real models."""

from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import numpy as np
import pytest

import askonce
from askonce.embedders import FunctionEmbedder, SentenceTransformerEmbedder
from tests.support.fakes import Model
from tests.support.internals import loaded_embedder

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("sentence_transformers"), reason="pip install '.[sentence-transformers]'"),
]

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@pytest.fixture(scope="module")
def english():
    return loaded_embedder(ENGLISH)


@pytest.fixture(scope="module")
def multilingual():
    return loaded_embedder(MULTILINGUAL)


def test_a_models_languages_are_found_out(english, multilingual):
    assert (english.multilingual, multilingual.multilingual) == (False, True)
    assert not english.reads("Wie ändere ich mein Passwort?")
    assert multilingual.reads("Wie ändere ich mein Passwort?")
    assert [loaded_embedder(FunctionEmbedder(e._model.encode)).multilingual for e in (english, multilingual)] == [
        False,
        True,
    ]


def test_the_window_is_the_models_own(english, multilingual):
    assert english.reads("the house " * 100)
    assert not multilingual.reads("the house " * 100)


def test_a_model_has_one_name_however_it_is_given(english, multilingual, tmp_path):
    english._model.save(str(tmp_path))
    assert (
        loaded_embedder(english._model).name
        == loaded_embedder(f"sentence-transformers:{tmp_path}").name
        == english.name
    )
    assert loaded_embedder(SentenceTransformerEmbedder(english._model, prompt="query: ")).name != english.name
    assert multilingual.name != english.name


def test_concurrent_callers_get_their_own_vectors(english):
    texts = [f"How do I export {n} invoices{' again' * n}?" for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        vectors = list(pool.map(lambda text: english.reads(text) and english.embed([text])[0], texts))
    assert np.allclose(vectors, english._model.encode(texts), atol=1e-4)


@pytest.mark.parametrize("cross_language", [False, True])
def test_another_language_hits_only_by_opt_in(cache, multilingual, cross_language):
    opened = cache(multilingual, threshold=0.7, guard=True, any_language=True, cross_language=cross_language)
    opened.ask("How do I change my password?", Model())
    assert opened.lookup("Wie ändere ich mein Passwort?").hit == cross_language


def test_a_folder_without_a_model_is_named(tmp_path):
    with pytest.raises(askonce.ModelError, match="cannot load"):
        loaded_embedder(SentenceTransformerEmbedder(tmp_path))
