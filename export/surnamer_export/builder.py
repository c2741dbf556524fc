"""A small way to write ONNX graphs node by node, with weights stored as asked."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor, nn

from surnamer_export import WeightKind
from surnamer_train.pretrained import SCALE_SUFFIX, ZERO_POINT

_WORTH_SHRINKING = 2**14  # weights; smaller tensors would lose precision and save little


class Builder:
    """Values are passed by name. A weight keeps the name that it has in the torch model."""

    def __init__(self, model: nn.Module, opset: int, kind: WeightKind) -> None:
        self.opset, self._kind = opset, kind
        self.nodes: list[NodeProto] = []
        self.tensors: dict[str, TensorProto] = {}
        self._names = {id(value): name for name, value in model.state_dict(keep_vars=True).items()}
        self._known: dict[str | bytes, str] = {}

    def __call__(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        """Add a node, unless the same one is there already, and return its output."""
        key = repr((operator, inputs, output, attributes))
        if key not in self._known:
            name = self._known[key] = output or f"{operator.lower()}_{len(self.nodes)}"
            self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return self._known[key]

    def constant(self, value: Any, dtype: type = np.int64) -> str:
        array: NDArray[Any] = np.asarray(value, dtype)
        key = repr((array.dtype, array.shape)).encode() + array.tobytes()
        if key not in self._known:
            self._known[key] = self._store(f"constant_{len(self.tensors)}", array)
        return self._known[key]

    def cast(self, value: str, dtype: type) -> str:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def reduce(self, kind: str, value: str, axis: int, keep: bool = False) -> str:
        if kind == "Sum" or self.opset >= 18:  # when the axes became an input
            return self(f"Reduce{kind}", value, self.constant([axis]), keepdims=int(keep))
        return self(f"Reduce{kind}", value, axes=[axis], keepdims=int(keep))

    def first(self, value: str, count: str, axis: int) -> str:
        return self("Slice", value, self.constant([0]), count, self.constant([axis]))

    def exact(self, tensor: Tensor) -> str:
        return self._store(self._names[id(tensor)], tensor.detach().numpy())

    def weight(self, tensor: Tensor) -> str:
        """A weight as float32. A smaller kind is widened once, when the model loads."""
        stored, scale = self._shrunk(tensor, by_row=True)
        if scale is not None:
            centred = self(
                "Sub", self.cast(stored, np.float32), self.constant(ZERO_POINT, np.float32)
            )
            return self("Mul", centred, scale)
        return self._widened(stored, stored)

    def row_sums(self, table: Tensor, indices: str, count: str, most: int) -> str:
        """Sum a large table's rows over the first axis of `indices`: `count` long, at most `most`.

        The table stays small until its rows are picked, so that it stays in cache.
        """
        stored, scale = self._shrunk(table, by_row=False)
        found = self("Gather", stored, indices)  # (count, batch, width)
        if scale is None:
            return self.reduce("Sum", self._widened(found, stored), 0)
        # As a product with ones, which onnxruntime's CPU turns into one exact integer sum: a fifth
        # off the graph's time. Other devices run it as written.
        ones = self.first(self.constant(np.ones((1, most)), np.uint8), count, 1)
        flat = self("Reshape", found, self.constant([0, -1]))  # WebGPU has no 8-bit Flatten
        unit, zero = self.constant(1, np.float32), self.constant(0, np.uint8)
        sums = self(
            "MatMul",
            self("DequantizeLinear", ones, unit, zero),
            self("DequantizeLinear", flat, scale, self.constant(ZERO_POINT, np.uint8)),
        )
        return self("Reshape", sums, self.constant([-1, table.shape[1]]))

    def _widened(self, value: str, stored: str) -> str:
        is_half = self.tensors[stored].data_type == TensorProto.FLOAT16
        return self.cast(value, np.float32) if is_half else value

    def _shrunk(self, tensor: Tensor, by_row: bool) -> tuple[str, str | None]:
        name, array = self._names[id(tensor)], tensor.detach().numpy()
        if self._kind == "float32" or array.size < _WORTH_SHRINKING:
            return self.exact(tensor), None
        if self._kind == "float16":
            return self._store(name, array.astype(np.float16)), None
        largest = abs(array).max(tuple(range(1, array.ndim)) if by_row else None, keepdims=by_row)
        scale = np.asarray(np.maximum(largest, 1e-12) / 127, np.float32)
        # Unsigned, because WebGPU can gather uint8 but not int8.
        codes = ((array / scale).round() + ZERO_POINT).astype(np.uint8)
        return self._store(name, codes), self._store(name + SCALE_SUFFIX, scale)

    def _store(self, name: str, array: NDArray[Any]) -> str:
        self.tensors[name] = numpy_helper.from_array(array, name)
        return name
