"""Another embedder for benchmarks.traffic: --serve='--embedder python:benchmarks.second_embedder:embed'."""

from askonce._models.multilingual_encoder import MultilingualEncoder

_model = MultilingualEncoder()
_model.load()


def embed(text):
    return _model.embed([text])[0]
