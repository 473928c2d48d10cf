"""Static word vectors, distilled as Model2Vec does: embed each word alone, and keep the principal components."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

import numpy as np

from askonce._match.language import dictionary
from askonce._models.onnx_embedder import OnnxEmbedder
from askonce._screen.classifier import MARKS, VECTOR_SCALE, Vocabulary
from training.screen.network import Example

WORDS, WIDTH = 22_000, 96


def distil(examples: Iterable[Example]) -> Vocabulary:
    """The words of the examples, commonest first, and then the commonest of English."""
    counts, english = Counter[str](), dictionary()
    for example in examples:
        counts.update(dict.fromkeys(example.tokens, example.weight))
    seen = [word for word, count in counts.most_common() if count >= 1 or word in english]
    others = sorted(filter(str.isalpha, english), key=lambda word: (-english[word], word))
    words = list(dict.fromkeys([*MARKS, *seen, *others]))[:WORDS]
    vectors = embed(words)
    vectors -= vectors.mean(0)
    components = np.linalg.eigh(vectors.T @ vectors)[1][:, -WIDTH:]
    reduced = vectors @ components
    reduced[: len(MARKS)] = 0
    # Steps of four keep all that the classifiers use, and compress better.
    return Vocabulary(words, (4 * np.rint(reduced / reduced.std() / VECTOR_SCALE / 8)).clip(-124, 124).astype(np.int8))


def embed(texts: list[str]) -> np.ndarray:
    return _embedder().embed(texts)


@cache
def _embedder() -> OnnxEmbedder:
    embedder = OnnxEmbedder()
    embedder.load()
    return embedder
