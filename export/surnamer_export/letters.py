"""The batch of names inside a graph, and what several of its parts need to know of it."""

import math

import numpy as np
from numpy.typing import NDArray

from surnamer.model.graph import IDS
from surnamer.names.vectorizer import Vectorizer
from surnamer_export.builder import Builder

Whole = NDArray[np.int64]


class Letters:
    def __init__(self, node: Builder, vectorizer: Vectorizer) -> None:
        self._node = node
        self.length = vectorizer.max_length
        self.base = math.isqrt(vectorizer.size - 1) + 1  # any id is two digits to this base

    def by_position(self) -> str:
        """(length, batch): with the batch last, whole rows are copied and added at once."""
        return self._node("Transpose", IDS)

    def lengths(self) -> str:
        """(batch,)"""
        return self._node.reduce("Sum", self._node("Sign", IDS), 1)

    def count_for_longest(self, counts: list[int]) -> str:
        """0, 1, ... below the count that belongs to the length of the batch's longest name.

        Gathering these leaves out what is padding in the whole batch: most of the work.
        """
        node = self._node
        longest = node.reduce("Max", self.lengths(), 0)
        return node.count_to(node("Gather", node.whole(counts), longest))

    def codes(self, high: str, low: str, columns: int, positions: str | None = None) -> str:
        """Each letter's codes, from a table for its position: (positions, batch, columns).

        A letter's code is that of its id's high digit plus that of its low digit. `high` is
        (length, base, 1, columns) and `low` is (length, 1, base, columns). Loading adds them up
        for every id, so the file holds 2 * base codes in place of base * base.
        """
        node = self._node
        table = node.reshape(node("Add", high, low), -1, columns)
        starts = np.arange(self.length)[:, None] * self.base**2
        rows = node("Add", self.by_position(), node.whole(starts))
        return node("Gather", table, node("Gather", rows, positions) if positions else rows)
