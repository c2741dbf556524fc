"""The k most probable labels of each row."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Ranker:
    """Ranks the columns that a prior allows."""

    def __init__(self, allowed: NDArray[np.bool_]) -> None:
        self.count = int(allowed.sum())
        self._allowed = allowed.nonzero()[0]
        self._restricted = not allowed.all()
        self._mask = np.int32(2 ** (len(allowed) - 1).bit_length() - 1)
        self._tags = np.where(allowed, np.arange(len(allowed)), -1).astype(np.int32)

    def exact(self, probabilities: NDArray[np.float32], k: int) -> NDArray[np.intp]:
        """Columns (..., k), best first."""
        if self._restricted:
            return self._allowed[probabilities[..., self._allowed].argsort()[..., : -k - 1 : -1]]
        return probabilities.argsort()[..., : -k - 1 : -1]

    def top(
        self, probabilities: NDArray[np.float32], k: int
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Columns and their probabilities, each (rows, k), best first."""
        # Positive floats sort as their bits do. With the column in the lowest bits, one plain
        # integer sort ranks a row, at a quarter of the cost of ONNX's TopK.
        rows, width = probabilities.shape
        keys = probabilities.view(np.int32) & ~self._mask
        keys |= self._tags
        keys.sort()
        best = np.ascontiguousarray(keys.T[: -min(k + 1, self.count) - 1 : -1])  # (k + 1, rows)
        columns = (best[:k] & self._mask).T
        close = (best[1:] ^ best[:-1]) <= self._mask  # only the lost bits can order these
        if close.any():
            unsure = close.any(axis=0)
            columns[unsure] = self.exact(probabilities[unsure], k)
        return columns, probabilities.take(columns.T + np.arange(0, rows * width, width)).T
