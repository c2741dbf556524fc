"""Stores a model's weights in a graph, as small as asked. Arithmetic stays in float32."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from surnamer_export import WeightKind
from surnamer_export.builder import Builder
from surnamer_train.storage import CODEBOOK, SCALE, SLOT_BYTES

_WORTH_HALVING = 2**10  # weights; smaller tensors would lose precision and save little
_WORTH_A_BYTE = 2**14
_LARGEST_BYTE = 127
_PAIRS = 256  # in a codebook
_ROUNDS = 60  # of k-means; more gain nothing


class Weights:
    """Each method stores a tensor of the model under its own name, and returns a value."""

    def __init__(self, node: Builder, model: nn.Module, kind: WeightKind) -> None:
        self._node, self._kind = node, kind
        self._names = {id(value): name for name, value in model.state_dict(keep_vars=True).items()}
        self._names |= {id(module): name for name, module in model.named_modules()}

    def exact(self, tensor: Tensor, dtype: type | None = None) -> str:
        return self._node.store(self._names[id(tensor)], np.asarray(tensor.detach().numpy(), dtype))

    def dense(self, tensor: Tensor) -> str:
        """A weight as float32. A smaller kind is widened once, when the model loads."""
        node, name, array = self._node, self._names[id(tensor)], tensor.detach().numpy()
        if self._kind == "float32" or array.size < _WORTH_HALVING:
            return self.exact(tensor)
        if self._kind == "float16" or array.size < _WORTH_A_BYTE:
            return node.cast(self.exact(tensor, np.float16), np.float32)
        codes, scales = _in_bytes(array, abs(array).max(tuple(range(1, array.ndim)), keepdims=True))
        widened = node.cast(node.store(name, codes), np.float32)
        return node("Mul", widened, node.store(name + SCALE, scales))

    def slot_halves(self, memory: nn.Module, slots: Tensor, buckets: str) -> tuple[str, str]:
        """The upper and lower 16 bits of the `slots` in each name's bucket: (batch, slots) each.

        They are stored as bytes, because one WebGPU build of onnxruntime-web has no 16-bit types.
        """
        node, count = self._node, 3 if slots.max() < 2**24 else 4
        planes = [(slots.numpy() >> 8 * number).astype(np.uint8) for number in range(count)]
        stored = node.store(self._names[id(memory)] + SLOT_BYTES, np.hstack(planes))
        found = node.split(node.cast(node("Gather", stored, buckets), np.int32), count, axis=1)

        def joined(low: str, high: str | None = None) -> str:
            return node("Add", low, node("Mul", high, node.whole(2**8))) if high else low

        return joined(*found[2:]), joined(*found[:2])

    def row_sums(self, table: Tensor, rows: str, ones: str) -> str:
        """Sum a large table's `rows` (1, count, batch) for each name: (batch, 1, 1, width).

        A table of bytes stays so until its rows are picked, so that it stays in cache. One of
        float16 cannot, since not every GPU has that type. `ones` is (1, count), of uint8.
        """
        node, name, array = self._node, self._names[id(table)], table.detach().numpy()
        is_small = array.size < _WORTH_A_BYTE or array.shape[1] == 1
        if is_small or self._kind in ("float32", "float16"):
            sums = node.reduce("Sum", node("Gather", self.dense(table), rows), 1)
            return node.reshape(sums, -1, 1, 1, array.shape[1])
        return self._sums_of_bytes(name, array, rows, ones)

    def _sums_of_bytes(self, name: str, array: NDArray[Any], rows: str, ones: str) -> str:
        node = self._node
        codes, scale = _in_bytes(array, abs(array).max())
        width = array.shape[1]
        in_pairs = self._kind == "int4" and width % 2 == 0
        stored = self._from_pairs(name, codes) if in_pairs else node.store(name, codes)
        by_name = node("Transpose", rows, perm=[2, 0, 1])
        found = node("Gather", stored, by_name)  # (batch, 1, count, width)
        # The one scale is repeated for each column: tract reads only the first, and with a single
        # scale one WebGPU build of onnxruntime-web reads the wrong bytes.
        scales = node.store(name + SCALE, np.full(width, scale))
        right = node("DequantizeLinear", found, scales, axis=3)
        # A product with ones, which onnxruntime's CPU turns into one exact integer sum: a fifth
        # off the graph's time. Other runtimes run it as written.
        return node("MatMul", node("DequantizeLinear", ones, node.real(1)), right)

    def _from_pairs(self, name: str, codes: NDArray[np.int8]) -> str:
        """Four bits a weight: one byte names the nearest of 256 pairs. Loading unpacks them."""
        node = self._node
        codebook, choices = _nearest_pairs(codes.reshape(-1, 2))
        stored = node.cast(node.store(name, choices.reshape(len(codes), -1)), np.int32)
        return node.reshape(node("Gather", node.store(name + CODEBOOK, codebook), stored), 0, -1)


def _in_bytes(array: NDArray[Any], largest: Any) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scale = np.asarray(np.maximum(largest, 1e-12) / _LARGEST_BYTE, np.float32)
    return (array / scale).round().astype(np.int8), scale


def _nearest_pairs(pairs: NDArray[np.int8]) -> tuple[NDArray[np.int8], NDArray[np.uint8]]:
    """A codebook for `pairs` (count, 2), by k-means, and the row of it that each pair gets.

    Row 0 stays (0, 0), so that the table's row for padding stays zero.
    """
    distinct, inverse, counts = np.unique(
        pairs.view(np.uint16)[:, 0], return_inverse=True, return_counts=True
    )
    points = distinct.view(np.int8).reshape(-1, 2).astype(np.float64)

    # Each new centre goes to the point that the centres so far serve worst.
    centres = np.zeros((_PAIRS, 2))
    errors = np.square(points).sum(1)
    for row in range(1, _PAIRS):
        centres[row] = points[(errors * np.sqrt(counts)).argmax()]
        errors = np.minimum(errors, np.square(points - centres[row]).sum(1))

    def nearest() -> NDArray[np.int64]:
        return torch.cdist(torch.from_numpy(points), torch.from_numpy(centres)).argmin(1).numpy()

    for _ in range(_ROUNDS):
        choices = nearest()
        sizes = np.bincount(choices, counts, _PAIRS)
        moving = (sizes > 0) & (np.arange(_PAIRS) > 0)
        for axis in range(2):
            totals = np.bincount(choices, counts * points[:, axis], _PAIRS)
            centres[moving, axis] = totals[moving] / sizes[moving]
    centres = centres.round()
    return centres.astype(np.int8), nearest().astype(np.uint8)[inverse]
