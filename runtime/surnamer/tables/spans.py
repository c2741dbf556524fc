"""Joins many short stretches of bytes without making a Python object of each."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SHORT = 2**16  # sizes below this sort as 16-bit numbers, which numpy does in linear time


class Spans(NamedTuple):
    """A stretch of `text` for each row."""

    text: bytes
    starts: NDArray[np.intp]
    sizes: NDArray[np.intp]

    @classmethod
    def consecutive(cls, text: bytes, sizes: NDArray[np.intp]) -> Spans:
        return cls(text, sizes.cumsum() - sizes, sizes)

    @classmethod
    def of(cls, texts: list[bytes]) -> Spans:
        return cls.consecutive(b"".join(texts), np.fromiter(map(len, texts), np.intp, len(texts)))

    @classmethod
    def prefixes(cls, text: bytes, sizes: NDArray[np.intp]) -> Spans:
        """The start of one text for every row, cut to a size of its own."""
        return cls(text, np.zeros(len(sizes), np.intp), sizes)

    def take(self, rows: NDArray[np.intp] | None) -> Spans:
        return self if rows is None else Spans(self.text, self.starts[rows], self.sizes[rows])


def join_spans(parts: Sequence[Spans], ending: bytes) -> NDArray[np.uint8]:
    """Row after row: its span of each part in turn, and then `ending`."""
    parts = [part for part in parts if part.sizes.any()] or parts[:1]
    sizes = sum((part.sizes for part in parts[1:]), parts[0].sizes + len(ending))
    ends = sizes.cumsum()
    joined = np.empty(ends[-1] if len(ends) else 0, np.uint8)
    places = ends - sizes
    for part in parts:
        _copy(part, joined, places)
        places += part.sizes
    for offset, code in enumerate(ending):
        joined[places + offset] = code
    return joined


def _copy(spans: Spans, target: NDArray[np.uint8], places: NDArray[np.intp]) -> None:
    """Copies all spans of one size in one step; a column or a file has few sizes."""
    sizes = spans.sizes
    if not sizes.any():
        return
    order = (sizes.astype(np.uint16) if sizes.max() < _SHORT else sizes).argsort(kind="stable")
    sizes, starts, places = sizes[order], spans.starts[order], places[order]
    changes = np.flatnonzero(sizes[1:] != sizes[:-1]) + 1
    for first, after in pairwise([0, *changes.tolist(), len(sizes)]):
        if size := int(sizes[first]):
            copied = _windows(spans.text, size)[starts[first:after]]
            _windows(target, size)[places[first:after]] = copied


def _windows(buffer: Any, size: int) -> NDArray[np.void]:
    """A view whose item i is the `size` bytes from i on: "abcd" by 3 is "abc", "bcd"."""
    return np.ndarray(len(buffer) - size + 1, f"V{size}", buffer, strides=1)
