"""Builds a transformer's ONNX graph from its published weights, with int8 matrices.

The field numbers are those of onnx.proto. Writing the few that are needed spares loading `onnx` and protobuf.
"""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askonce._models.runtime import ModelSession
from askonce._models.weights import Weights

Array = NDArray[Any]
Attribute = int | float | list[int]

_STEPS = 63  # of a weight either way. With all eight bits, processors without VNNI overflow
_INLINE_BYTES = 1024  # shapes and indices have to be in the graph itself
_MICROSOFT = "com.microsoft"
_TYPES = {"float32": 1, "int8": 3, "int32": 6, "int64": 7}


class GraphBuilder:
    """Each method adds nodes and returns the name of their result. Hidden states have a row for each token."""

    def __init__(self, weights: Weights, epsilon: float) -> None:
        self.weights, self._epsilon = weights, epsilon
        self._fields: list[bytes] = []
        self._large: dict[str, Array] = {}

    def input(self, name: str, kind: str, *shape: int | str) -> str:
        self._fields.append(_field(11, _value(name, kind, shape)))
        return name

    def constant(self, value: Array) -> str:
        name = f"c{len(self._fields)}"
        tensor = _field(1, *value.shape) + _field(2, _TYPES[value.dtype.name]) + _field(8, name)
        if value.nbytes <= _INLINE_BYTES:
            tensor += _field(9, value.tobytes())
        else:
            tensor += _field(13, _field(1, "location") + _field(2, name)) + _field(14, 1)
            self._large[name] = np.ascontiguousarray(value)
        self._fields.append(_field(5, tensor))
        return name

    def op(self, kind: str, *inputs: str, **attributes: Attribute) -> str:
        """`kind` may start with a domain, as in `com.microsoft.FusedMatMul`."""
        name, (domain, _, kind) = f"n{len(self._fields)}", kind.rpartition(".")
        node = _field(1, *inputs) + _field(2, name) + _field(4, kind) + _field(7, domain)
        self._fields.append(_field(1, node + _field(5, *map(_attribute, attributes, attributes.values()))))
        return name

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, self.constant(np.array(shape, np.int64)))

    def parameters(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def norm(self, x: str, name: str) -> str:
        return self.op("LayerNormalization", x, *map(self.constant, self.parameters(name)), epsilon=self._epsilon)

    def exact_dense(self, x: str, name: str) -> str:
        return self.op("Gemm", x, *map(self.constant, self.parameters(name)), transB=1)

    def dense(self, x: str, name: str) -> str:
        """Per-token quantization: each row is scaled first, so that one token's outlier does not blur the others."""
        matrix, bias = self.parameters(name)
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / _STEPS
        steps = self.constant(np.rint(matrix.T / scales).astype(np.int8))
        peaks = self.op("ReduceMax", self.op("Abs", x), self.constant(np.array([1], np.int64)))
        product = self.op(f"{_MICROSOFT}.DynamicQuantizeMatMul", self.op("Div", x, peaks), steps, self.constant(scales))
        return self.op("Add", self.op("Mul", product, peaks), self.constant(bias))

    def heads(self, x: str, count: int, width: int) -> str:
        """From (token, count * width) to (head, token, width)."""
        return self.op("Transpose", self.reshape(x, -1, count, width), perm=[1, 0, 2])

    def scores(self, query: str, key: str) -> str:
        return self.op("MatMul", query, self.op("Transpose", key, perm=[0, 2, 1]))

    def mix(self, scores: str, scale: float, value: str) -> str:
        """The values weighed by the softmax of the scores, with the heads side by side again."""
        shares = self.op("Softmax", self.op("Mul", scores, self.constant(np.array(scale, np.float32))))
        return self.reshape(self.op("Transpose", self.op("MatMul", shares, value), perm=[1, 0, 2]), 0, -1)

    def after_attention(self, attended: str, hidden: str, layer: str) -> str:
        """The rest of a layer, which BERT and DeBERTa have in common down to the weights' names."""
        hidden = self._residual(attended, hidden, f"{layer}.attention.output")
        wide = self.op("Gelu", self.dense(hidden, f"{layer}.intermediate.dense"))
        return self._residual(wide, hidden, f"{layer}.output")

    def session(self, output: str, *shape: int | str) -> ModelSession:
        graph = b"".join(self._fields) + _field(2, "askonce") + _field(12, _value(output, "float32", shape))
        opsets = _field(2, 20), _field(1, _MICROSOFT) + _field(2, 1)
        return ModelSession(_field(1, 9) + _field(8, *opsets) + _field(7, graph), self._large)

    def _residual(self, x: str, skipped: str, name: str) -> str:
        return self.norm(self.op("Add", self.dense(x, f"{name}.dense"), skipped), f"{name}.LayerNorm")


def _value(name: str, kind: str, shape: Sequence[int | str]) -> bytes:
    sizes = (_field(2 if isinstance(size, str) else 1, size) for size in shape)
    return _field(1, name) + _field(2, _field(1, _field(1, _TYPES[kind]) + _field(2, _field(1, *sizes))))


def _attribute(name: str, value: Attribute) -> bytes:
    if isinstance(value, list):
        return _field(1, name) + _field(8, *value) + _field(20, 7)
    if isinstance(value, float):
        return _field(1, name) + _varint(2 << 3 | 5) + struct.pack("<f", value) + _field(20, 1)
    return _field(1, name) + _field(3, value) + _field(20, 2)


def _field(number: int, *values: int | str | bytes) -> bytes:
    """A protobuf field, once for each value."""
    written = b""
    for value in values:
        if isinstance(value, int):
            written += _varint(number << 3) + _varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            written += _varint(number << 3 | 2) + _varint(len(data)) + data
    return written


def _varint(number: int) -> bytes:
    written = bytearray()
    while number > 127:
        written.append(number & 127 | 128)
        number >>= 7
    return bytes([*written, number])
