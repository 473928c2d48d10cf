"""GPTCache, set up as its README does: SQLite, FAISS and the search distance as the score.

It runs in an environment of its own (pip install gptcache faiss-cpu sqlalchemy), and imports nothing of askonce.

python benchmarks/gptcache_peer.py VECTORS.npy COSINE   prints which row's answer each row was served, or null
"""

import atexit
import json
import shutil
import sys
import tempfile

import numpy as np
from gptcache import Cache, Config
from gptcache.adapter.adapter import adapt
from gptcache.manager import manager_factory
from gptcache.processor.pre import get_prompt
from gptcache.similarity_evaluation import SearchDistanceEvaluation


def open_cache(folder, embed, width, cosine):
    """`embed(text)` gives a unit vector. GPTCache's own default threshold of 0.8 is a cosine of 0.6."""
    cache = Cache()
    cache.init(
        pre_embedding_func=get_prompt,
        embedding_func=lambda text, **_: embed(text),
        data_manager=manager_factory(
            "sqlite,faiss",
            data_dir=folder,
            vector_params={"dimension": width},
            eviction_params={"max_size": 1_000_000},  # by default it keeps 1,000 entries
        ),
        similarity_evaluation=SearchDistanceEvaluation(),
        config=Config(similarity_threshold=(1 + cosine) / 2, auto_flush=1_000_000),
    )
    return cache


def ask(cache, question, generate):
    """The stored answer, or else `generate(question)`, which is then stored. Answers are text."""

    def store(answer, update, *_, **__):
        update(answer)
        return answer

    return adapt(lambda prompt, **_: generate(prompt), lambda answer: answer, store, prompt=question, cache_obj=cache)


def main():
    vectors = np.load(sys.argv[1])
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)  # after GPTCache's own handler, which writes its index there
    cache = open_cache(folder, lambda row: vectors[int(row)], vectors.shape[1], float(sys.argv[2]))
    served = [int(ask(cache, str(row), str)) for row in range(len(vectors))]
    print(json.dumps([None if origin == row else origin for row, origin in enumerate(served)]))


if __name__ == "__main__":
    main()
