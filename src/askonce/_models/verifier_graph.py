"""DeBERTa-v3-xsmall as an ONNX graph.

The graph takes one sequence's word vectors, so the word table (197 of the file's 283 MB) stays on disk.
"""

import numpy as np

from askonce._models.graph import Array, GraphBuilder
from askonce._models.runtime import ModelSession
from askonce._models.weights import Weights

WINDOW = 128
"""Tokens. Up to this distance the model's relative positions are exact rather than bucketed."""

_WIDTH = 384
_HEADS = 6
_HEAD = _WIDTH // _HEADS
_LAYERS = 12
_EPSILON = 1e-7


def build(weights: Weights) -> ModelSession:
    """A session from `positions(n)` and `words` (n, 384) to the logits of contradiction, entailment and neutral."""
    graph = GraphBuilder(weights, _EPSILON)
    for name in ("start", "stop"):
        graph.input(name, "int64", 1)
    for name in ("by_query", "by_key"):
        graph.input(name, "int32", _HEADS, "n", "n")
    distances = weights["deberta.encoder.rel_embeddings.weight"]
    middle = len(distances) // 2
    distances = distances[middle - WINDOW + 1 : middle + WINDOW]
    distances = (distances - distances.mean(1, keepdims=True)) / np.sqrt(distances.var(1, keepdims=True) + _EPSILON)
    distances = distances * weights["deberta.encoder.LayerNorm.weight"] + weights["deberta.encoder.LayerNorm.bias"]

    hidden = graph.norm(graph.input("words", "float32", "n", _WIDTH), "deberta.embeddings.LayerNorm")
    for number in range(_LAYERS):
        layer = f"deberta.encoder.layer.{number}"
        attended = _attend(graph, hidden, f"{layer}.attention.self", distances)
        if number == _LAYERS - 1:  # only the first token is classified
            first = graph.constant(np.array([0]))
            hidden, attended = graph.op("Gather", hidden, first), graph.op("Gather", attended, first)
        hidden = graph.after_attention(attended, hidden, layer)
    pooled = graph.op("Gelu", graph.exact_dense(hidden, "pooler.dense"))
    return graph.session(graph.exact_dense(pooled, "classifier"), 1, 3)


def positions(length: int) -> dict[str, Array]:
    """The inputs that depend only on a sequence's length: which distances occur, and which belongs to each pair."""
    token = np.arange(length)
    distance = np.broadcast_to(token[:, None] - token + length - 1, (_HEADS, length, length))
    return {
        "start": np.array([WINDOW - length]),
        "stop": np.array([WINDOW + length - 1]),
        "by_query": np.ascontiguousarray(distance, np.int32),
        "by_key": np.ascontiguousarray(distance.transpose(0, 2, 1), np.int32),
    }


def _attend(graph: GraphBuilder, x: str, name: str, distances: Array) -> str:
    """Disentangled attention: content to content, content to position and position to content."""
    query, key, value = (
        graph.heads(graph.dense(x, f"{name}.{part}_proj"), _HEADS, _HEAD) for part in ("query", "key", "value")
    )

    def to_position(content: str, projection: str, index: str) -> str:
        matrix, bias = graph.parameters(f"{name}.{projection}")
        table = (distances @ matrix.T + bias).reshape(-1, _HEADS, _HEAD).transpose(1, 0, 2)
        used = graph.op("Slice", graph.constant(table), "start", "stop", graph.constant(np.array([1])))
        return graph.op("GatherElements", graph.scores(content, used), index, axis=2)

    scores = graph.op(
        "Sum",
        graph.scores(query, key),
        to_position(query, "key_proj", "by_query"),
        graph.op("Transpose", to_position(key, "query_proj", "by_key"), perm=[0, 2, 1]),
    )
    return graph.mix(scores, (3 * _HEAD) ** -0.5, value)
