"""The models' hashes in a form that every runtime gets exactly right.

A hash is a weighted sum of ids modulo a prime. Its products are too large to work out in a graph:
WebGPU has no doubles, and OpenVINO does some integer arithmetic in float32, which is exact only
below 2^24. So each term, `multiplier * id % prime`, is looked up in a table of codes. The graph
adds the codes as int32, and takes the remainder once more.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from surnamer.model.session import IDS
from surnamer.names.vectorizer import Vectorizer
from surnamer_export.builder import Builder

Whole = NDArray[np.int64]
EXACT = 2**24


class Letters:
    """The batch of names, and what several parts of a graph need to know of it."""

    def __init__(self, node: Builder, vectorizer: Vectorizer) -> None:
        self._node = node
        self.length, self.alphabet = vectorizer.max_length, vectorizer.size
        # An id is taken as two digits to this base, so the file holds 2 * base codes, not base^2.
        self._base = math.isqrt(self.alphabet - 1) + 1
        self._high_digits = -(-self.alphabet // self._base)
        self.reach = 0  # how far any window runs past the longest name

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

    def positions(self) -> str:
        """The positions that hold a letter in any name, and `reach` more; at least one."""
        counts = np.clip(np.arange(self.length + 1) + self.reach, 1, self.length)
        return self.count_for_longest(counts.tolist())

    def codes(self, code_of: Callable[[Whole], Whole]) -> str:
        """A table with a row for each id: the code of its high digit plus that of its low digit.

        `code_of` turns numbers (count, 1) into codes (..., count, columns). The tables of any
        leading axis follow one another. The sum is worked out once, when the model loads.
        """
        node = self._node
        low = code_of(np.arange(self._base)[:, None])
        high = code_of(np.arange(self._high_digits)[:, None] * self._base)
        columns = low.shape[-1]
        # Each high digit is repeated first, since adding rows of a few numbers is slow.
        spread = node("Tile", node.whole_table(high), node.dims(*[1] * (high.ndim - 1), self._base))
        flat_low = node.whole_table(low.reshape(*low.shape[:-2], 1, -1))
        return node.reshape(node("Add", spread, flat_low), -1, columns)

    def codes_by_position(self, code_of: Callable[[Whole], Whole], every_position: bool) -> str:
        """Each letter's codes from its own position's table: (positions, batch, columns)."""
        node = self._node
        starts = np.arange(self.length)[:, None] * self._base * self._high_digits
        rows = node("Add", self.by_position(), node.whole(starts))
        if not every_position:
            rows = node("Gather", rows, self.positions())
        return node("Gather", self.codes(code_of), rows)

    def whole_name_hashes(self, multipliers: Whole, primes: Whole) -> str:
        """(batch, hashes), from `multipliers` (length, hashes) and `primes` (hashes,)."""
        is_large = not sums_exactly(self.length, primes)
        codes = self.codes_by_position(lambda n: n * multipliers[:, None] % primes, is_large)
        return remainder_of_sum(self._node, codes, 0, self.length, primes)


def sums_exactly(count: int, primes: Whole) -> bool:
    """Whether so many rows of `Letters.codes`, each below twice the prime, can be added at once."""
    return count * 2 * int(primes.max()) <= EXACT


def remainder_of_sum(node: Builder, codes: str, axis: int, count: int, primes: Whole) -> str:
    """The sum of up to `count` codes along `axis`, modulo `primes`.

    If the primes are too large for that, it adds a few at a time, and needs exactly `count`.
    """
    modulus = node.whole(primes)
    if sums_exactly(count, primes):
        return node("Mod", node.reduce("Sum", codes, axis), modulus)
    group = max(1, EXACT // (2 * int(primes.max())))
    total = node.whole(0)
    for start in range(0, count, group):
        some = node("Gather", codes, node.whole(range(count)[start : start + group]), axis=axis)
        remainder = node("Mod", node.reduce("Sum", some, axis), modulus)
        total = node("Mod", node("Add", total, remainder), modulus)
    return total
