"""A plain threshold and GPTCache, over askonce's default embedder."""

import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from askonce._models.onnx_embedder import OnnxEmbedder


@cache
def embedder():
    model = OnnxEmbedder()
    model.load()
    return cache(lambda text: model.embed([text])[0])


def play(log, cosine, gptcache_python=None):
    """The hits, as the rows of the asked question and of the served answer."""
    vectors = np.array([embedder()(row["question"]) for row in log])
    origins = _gptcache(vectors, cosine, gptcache_python) if gptcache_python else _threshold(vectors, cosine)
    return [(asked, served) for asked, served in enumerate(origins) if served is not None]


def _threshold(vectors, cosine):
    stored = []
    for number, vector in enumerate(vectors):
        similarities = vectors[stored] @ vector
        if stored and similarities.max() >= cosine:
            yield stored[similarities.argmax()]
        else:
            stored.append(number)
            yield None


def _gptcache(vectors, cosine, python):
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, vectors)
        return json.loads(
            subprocess.check_output([python, Path(__file__).with_name("gptcache_peer.py"), file.name, str(cosine)])
        )
