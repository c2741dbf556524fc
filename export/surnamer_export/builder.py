"""A small way to write ONNX graphs node by node."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

_TO_THE_END = 2**31 - 1  # Slice clamps an end past the last item


class Builder:
    """Values are passed by name. Runtimes work out nodes of constants once, as they load."""

    def __init__(self, opset: int) -> None:
        self.opset = opset
        self.nodes: list[NodeProto] = []
        self.tensors: dict[str, TensorProto] = {}
        self._known: dict[str | bytes, str] = {}

    def __call__(self, operator: str, *inputs: str, **attributes: Any) -> str:
        """Add a node, unless the same one is there already, and return its output."""
        key = repr((operator, inputs, attributes))
        if key not in self._known:
            name = self._known[key] = f"{operator.lower()}_{len(self.nodes)}"
            self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return self._known[key]

    def split(self, value: str, count: int, axis: int) -> list[str]:
        """`value` in so many equal pieces."""
        names = [f"split_{len(self.nodes)}_{number}" for number in range(count)]
        told: dict[str, Any] = {"num_outputs": count} if self.opset >= 18 else {}
        self.nodes.append(helper.make_node("Split", [value], names, axis=axis, **told))
        return names

    def name_last(self, name: str) -> str:
        """Rename the output of the newest node, which nothing uses yet."""
        self.nodes[-1].output[0] = name
        return name

    def store(self, name: str, array: NDArray[Any]) -> str:
        self.tensors[name] = numpy_helper.from_array(array, name)
        return name

    def constant(self, value: Any, dtype: type) -> str:
        array: NDArray[Any] = np.asarray(value, dtype)
        key = repr((array.dtype, array.shape)).encode() + array.tobytes()
        if key not in self._known:
            self._known[key] = self.store(f"constant_{len(self.tensors)}", array)
        return self._known[key]

    def real(self, value: Any) -> str:
        return self.constant(value, np.float32)

    def whole(self, value: Any) -> str:
        return self.constant(value, np.int32)

    def dims(self, *values: int) -> str:
        """A shape, axes or bounds: the only places where ONNX demands 64 bits."""
        return self.constant(values, np.int64)

    def cast(self, value: str, dtype: type) -> str:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def reshape(self, value: str, *shape: int) -> str:
        """0 keeps a dimension as it is, and -1 takes what is left."""
        return self("Reshape", value, self.dims(*shape))

    def reduce(self, kind: str, value: str, axis: int, keep: bool = False) -> str:
        if kind == "Sum" or self.opset >= 18:  # when the axes became an input
            return self(f"Reduce{kind}", value, self.dims(axis), keepdims=int(keep))
        return self(f"Reduce{kind}", value, axes=[axis], keepdims=int(keep))

    def count_to(self, count: str) -> str:
        """0, 1, ... below `count`. Gathering these is a Slice that tract, too, can run."""
        return self("Range", self.whole(0), count, self.whole(1))

    def trim(self, value: str, axis: int, *, before: int, after: int, step: int) -> str:
        """Every `step`th item along `axis`, without so many items at each end."""
        start, end = self.dims(before), self.dims(-after if after else _TO_THE_END)
        return self("Slice", value, start, end, self.dims(axis), self.dims(step))

    def clamp(self, value: str, least: int, most: int) -> str:
        """For whole numbers, which CUDA's Clip does not take."""
        return self("Min", self("Max", value, self.whole(least)), self.whole(most))
