"""DeBERTa-v3-xsmall as an ONNX graph, built from its published weights.

The graph takes one sequence's word vectors, so the word table (197 of the file's 283 MB) stays on disk.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

WINDOW = 128
"""Tokens. Up to this distance the model's relative positions are exact rather than bucketed."""

WIDTH = 384
_HEADS = 6
_HEAD = WIDTH // _HEADS
_LAYERS = 12
_EPSILON = 1e-7
_BLOCK = 128  # weights and activations share an int8 scale per block, which confines DeBERTa's outliers

Array = NDArray[Any]


def build(weight: Callable[[str], Array]) -> bytes:
    """A model from `positions(n)` and `words` (n, WIDTH) to the logits of contradiction, entailment and neutral."""
    graph = _Graph(weight)
    distances = weight("deberta.encoder.rel_embeddings.weight")
    middle = len(distances) // 2
    distances = distances[middle - WINDOW + 1 : middle + WINDOW]
    distances = (distances - distances.mean(1, keepdims=True)) / np.sqrt(distances.var(1, keepdims=True) + _EPSILON)
    distances = distances * weight("deberta.encoder.LayerNorm.weight") + weight("deberta.encoder.LayerNorm.bias")

    hidden = graph.norm("words", "deberta.embeddings.LayerNorm")
    for number in range(_LAYERS):
        layer = f"deberta.encoder.layer.{number}"
        attended = graph.attend(hidden, f"{layer}.attention.self", distances)
        if number == _LAYERS - 1:  # only the first token is classified
            first = graph.constant(np.array([0]))
            hidden, attended = graph.op("Gather", hidden, first), graph.op("Gather", attended, first)
        hidden = graph.residual(attended, hidden, f"{layer}.attention.output")
        wide = graph.op("Gelu", graph.dense(hidden, f"{layer}.intermediate.dense"))
        hidden = graph.residual(wide, hidden, f"{layer}.output")
    pooled = graph.op("Gelu", graph.exact_dense(hidden, "pooler.dense"))
    return graph.serialise(graph.exact_dense(pooled, "classifier"))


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


class _Graph:
    def __init__(self, weight: Callable[[str], Array]) -> None:
        self.weight = weight
        self.model = helper.make_model(
            helper.make_graph([], "verifier", [], []),
            ir_version=9,
            opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        )

    def constant(self, value: Array) -> str:
        name = f"c{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(numpy_helper.from_array(value, name))
        return name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"n{len(self.model.graph.node)}"
        self.model.graph.node.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def parameters(self, name: str) -> tuple[Array, Array]:
        return self.weight(f"{name}.weight"), self.weight(f"{name}.bias")

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *map(self.constant, self.parameters(name)), epsilon=_EPSILON)

    def exact_dense(self, x: str, name: str) -> str:
        return self.op("Gemm", x, *map(self.constant, self.parameters(name)), transB=1)

    def dense(self, x: str, name: str) -> str:
        matrix, bias = self.parameters(name)
        outputs, inputs = matrix.shape
        blocks = matrix.reshape(outputs, -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2, keepdims=True), 1e-12) / 127
        steps = (blocks / scales + 128.5).astype(np.uint8)
        return self.op(
            "MatMulNBits",
            *(x, self.constant(steps), self.constant(scales.ravel()), "", "", self.constant(bias)),
            domain="com.microsoft",
            K=inputs,
            N=outputs,
            bits=8,
            block_size=_BLOCK,
            accuracy_level=4,
        )

    def residual(self, x: str, skipped: str, name: str) -> str:
        return self.norm(self.op("Add", self.dense(x, f"{name}.dense"), skipped), f"{name}.LayerNorm")

    def attend(self, x: str, name: str, distances: Array) -> str:
        """Disentangled attention: content to content, content to position and position to content."""
        split = self.constant(np.array([-1, _HEADS, _HEAD]))
        query, key, value = (
            self.op("Transpose", self.op("Reshape", self.dense(x, f"{name}.{part}_proj"), split), perm=[1, 0, 2])
            for part in ("query", "key", "value")
        )

        def to_position(content: str, projection: str, index: str) -> str:
            matrix, bias = self.parameters(f"{name}.{projection}")
            table = (distances @ matrix.T + bias).reshape(-1, _HEADS, _HEAD).transpose(1, 2, 0)
            used = self.op("Slice", self.constant(table), "start", "stop", self.constant(np.array([2])))
            return self.op("GatherElements", self.op("MatMul", content, used), index, axis=2)

        scores = self.op(
            "Sum",
            self.op("MatMul", query, self.op("Transpose", key, perm=[0, 2, 1])),
            to_position(query, "key_proj", "by_query"),
            self.op("Transpose", to_position(key, "query_proj", "by_key"), perm=[0, 2, 1]),
        )
        shares = self.op("Softmax", self.op("Mul", scores, self.constant(np.array((3 * _HEAD) ** -0.5, np.float32))))
        mixed = self.op("Transpose", self.op("MatMul", shares, value), perm=[1, 0, 2])
        return self.op("Reshape", mixed, self.constant(np.array([-1, WIDTH])))

    def serialise(self, output: str) -> bytes:
        describe = helper.make_tensor_value_info
        self.model.graph.input.extend(
            [
                describe("words", TensorProto.FLOAT, ["n", WIDTH]),
                describe("start", TensorProto.INT64, [1]),
                describe("stop", TensorProto.INT64, [1]),
                describe("by_query", TensorProto.INT32, [_HEADS, "n", "n"]),
                describe("by_key", TensorProto.INT32, [_HEADS, "n", "n"]),
            ]
        )
        self.model.graph.output.append(describe(output, TensorProto.FLOAT, [1, 3]))
        serialised: bytes = self.model.SerializeToString()
        return serialised
