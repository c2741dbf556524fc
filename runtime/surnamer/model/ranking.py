"""The k most probable labels of each row."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MOST_PASSES = 32  # past this, one sort of each row is quicker
_STRUCK_OUT = -1.0


class Ranker:
    """Ranks the columns that a prior allows."""

    def __init__(self, allowed: NDArray[np.bool_]) -> None:
        self.count = int(allowed.sum())
        self._allowed = allowed.nonzero()[0]
        self._ruled_out = (~allowed).nonzero()[0]

    def _sorted(self, probabilities: NDArray[np.float32], k: int) -> NDArray[np.intp]:
        """Columns (..., k), best first."""
        if len(self._ruled_out):
            return self._allowed[probabilities[..., self._allowed].argsort()[..., : -k - 1 : -1]]
        return probabilities.argsort()[..., : -k - 1 : -1]

    def top_of_one(self, row: NDArray[np.float32], k: int) -> list[tuple[int, float]]:
        """`top` for one row, as columns with their probabilities."""
        if len(self._ruled_out):
            row[self._ruled_out] = _STRUCK_OUT
        best = []
        for _ in range(k):
            column = int(row.argmax())
            best.append((column, row.item(column)))
            row[column] = _STRUCK_OUT
        return best

    def top(
        self, probabilities: NDArray[np.float32], k: int
    ) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """Columns and their probabilities, each (rows, k), best first. The input is overwritten.

        Each pass finds every row's largest and strikes it out: a third of the time of a sort.
        """
        if k > _MOST_PASSES:
            columns = self._sorted(probabilities, k)
            return columns, np.take_along_axis(probabilities, columns, axis=1)
        rows, width = probabilities.shape
        flat, row_starts = probabilities.ravel(), np.arange(0, rows * width, width)
        flat.reshape(rows, width)[:, self._ruled_out] = _STRUCK_OUT
        # Positive floats are in the order of their bits, and integers need no check for NaN.
        bits = flat.view(np.int32).reshape(rows, width)
        columns, best = np.empty((k, rows), np.intp), np.empty((k, rows), np.float32)
        for rank in range(k):
            columns[rank] = bits.argmax(axis=1)
            places = columns[rank] + row_starts
            best[rank], flat[places] = flat[places], _STRUCK_OUT
        return columns.T, best.T
