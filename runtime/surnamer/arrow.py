"""Answers as Arrow arrays.

The arrays are made from their buffers, because `pyarrow.array` imports pandas if it is installed,
which takes as long as scoring several hundred thousand names.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from surnamer.names.statuses import STATUS_WORDS

if TYPE_CHECKING:
    from numpy.typing import NDArray


def answer_columns(
    labels: Sequence[str], label_indices: NDArray[np.int16], probabilities: NDArray[np.float32]
) -> list[pa.Array]:
    """A label and a probability for each rank. A missing answer is a null."""
    label_array, columns = _texts(labels), []
    for indices, shares in zip(label_indices.T, probabilities.T, strict=True):
        is_missing = indices < 0
        columns += [label_array.take(numbers(indices, is_missing)), numbers(shares, is_missing)]
    return columns


def status_column(
    statuses: NDArray[np.uint8], is_missing: NDArray[np.bool_] | None = None
) -> pa.Array:
    return _texts(STATUS_WORDS).take(numbers(statuses, is_missing))


def numbers(values: NDArray[Any], is_missing: NDArray[np.bool_] | None = None) -> pa.Array:
    validity = None  # a bit for each value, set if it is there
    if is_missing is not None and is_missing.any():
        validity = pa.py_buffer(np.packbits(~is_missing, bitorder="little"))
    buffers = [validity, pa.py_buffer(values.copy())]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def _texts(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)
