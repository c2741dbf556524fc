"""The models' hashes in a form that every runtime gets exactly right.

A hash is a weighted sum of the ids in a window, modulo a prime. Its products are too large for a
graph: WebGPU has no doubles, and OpenVINO takes remainders in float32, which is exact only below
2^24. So each term is looked up as a code, `multiplier * id % prime`, and only codes are added.

One look-up for each letter serves all the hashes. Windows that do not overlap share a column of
codes, and a window's sum is the difference of two running totals down its column. For 2-grams
with the multipliers a and b, and a whole name with p, q, r, s:

    position   column 0   column 1   column 2      the 2-gram at 2 is total[3, 0] - total[1, 0]
    0          a          0          p             the 2-gram at 1 is total[2, 1] - total[0, 1]
    1          b          a          q             the whole name  is total[last, 2]
    2          a          b          r
    3          b          a          s
"""

from dataclasses import dataclass

import numpy as np
from torch import nn

from surnamer_export.builder import Builder
from surnamer_export.letters import Letters, Whole
from surnamer_train.memory import FINGERPRINTS, Memory
from surnamer_train.ngrams import NgramEncoder

_EXACT = 2**24


@dataclass(frozen=True)
class _Window:
    column: int
    start: int
    stop: int


class Hashes:
    """Lays out the windows of all the modules of a model, and writes the nodes that hash them."""

    def __init__(self, node: Builder, letters: Letters, model: nn.Module) -> None:
        self._node, self._letters = node, letters
        self._multipliers: list[Whole] = []  # for each column, one a position; 0 where it is free
        self._primes: list[int] = []  # for each column
        self._windows: dict[nn.Module, list[_Window]] = {}
        self._reach = 0  # how far an n-gram can run past the end of a name
        for module in model.modules():
            if isinstance(module, NgramEncoder):
                self._reach = max(self._reach, max(module.ngrams) - 1)
                self._windows[module] = self._placed(module.windows().numpy(), module.rows)
            elif isinstance(module, Memory):
                for_bucket, for_fingerprint = module.multipliers.numpy()[:, None]
                self._windows[module] = self._placed(for_bucket, module.buckets)
                self._windows[module] += self._placed(for_fingerprint, FINGERPRINTS)
        if all(column[0] for column in self._multipliers):
            self._add_column(prime=2)  # so that some running total starts at zero

    def _placed(self, windows: Whole, prime: int) -> list[_Window]:
        """Put each of `windows` (count, length) into the first column that has room for it."""
        placed = {}
        for index in np.argsort(windows.astype(bool).argmax(1), kind="stable"):  # left to right
            start, last = np.flatnonzero(windows[index])[[0, -1]]
            free = [
                column
                for column, multipliers in enumerate(self._multipliers)
                if self._primes[column] == prime and not multipliers[start:].any()
            ]
            column = free[0] if free else self._add_column(prime)
            self._multipliers[column] += windows[index]
            placed[index] = _Window(column, start, last + 1)
        return [placed[index] for index in range(len(windows))]

    def _add_column(self, prime: int) -> int:
        self._multipliers.append(np.zeros(self._letters.length, np.int64))
        self._primes.append(prime)
        return len(self._primes) - 1

    def table_rows(self, encoder: NgramEncoder, wanted: str) -> str:
        """The table row for the `wanted` windows of an encoder: (1, windows, batch)."""
        node, columns = self._node, len(self._primes)
        by_position = node("Transpose", self._totals(), perm=[0, 2, 1])
        totals = node.reshape(by_position, 1, -1, 0)  # (1, positions * columns, batch)
        zero = next(column for column in range(columns) if not self._multipliers[column][0])

        def before(position: int, column: int) -> int:
            return (position - 1) * columns + column if position else zero

        windows, whole_name = self._windows[encoder], encoder.per_name - 1
        starts = [before(window.start, window.column) for window in windows]
        stops = [before(window.stop, window.column) for window in windows]
        stops[whole_name] = windows[whole_name].column - columns  # counted from the end

        def totals_at(rows: list[int]) -> str:
            return node("Gather", totals, node("Gather", node.whole(rows), wanted), axis=1)

        sums = node("Sub", totals_at(stops), totals_at(starts))
        return remainder(node, sums, encoder.rows, self._letters.length)

    def bucket_and_fingerprint(self, memory: Memory) -> tuple[str, str]:
        """(batch,) and (batch, 1)"""
        node, length = self._node, self._letters.length
        sums = node("Gather", self._totals(), node.whole(-1))  # (batch, columns)
        hashes = remainder(node, sums, self._primes, length)
        bucket, fingerprint = (window.column for window in self._windows[memory])
        return (
            node("Gather", hashes, node.whole(bucket), axis=1),
            node("Gather", hashes, node.whole([fingerprint]), axis=1),
        )

    def _totals(self) -> str:
        """The running total of each column's codes: (positions, batch, columns)."""
        node, letters = self._node, self._letters
        multipliers = np.array(self._multipliers).T[:, None, None]  # (length, 1, 1, columns)
        digits, primes = np.arange(letters.base), node.whole(self._primes)

        def codes(digits: Whole, multipliers: Whole) -> str:  # worked out once, when loading
            return node("Mod", node("Mul", node.whole(digits), node.whole(multipliers)), primes)

        high = codes(digits[:, None, None], multipliers * letters.base % self._primes)
        low = codes(digits[:, None], multipliers)
        needed = np.clip(np.arange(letters.length + 1) + self._reach, 1, letters.length)
        positions = letters.count_for_longest(needed.tolist())
        found = letters.codes(high, low, len(self._primes), positions)
        return node("CumSum", found, node.whole(0))


def remainder(node: Builder, sums: str, primes: int | list[int], terms: int) -> str:
    """`sums` modulo `primes`. A sum has at most `terms` codes, each below twice its prime."""
    modulus = node.whole(primes)
    if terms * 2 * np.max(primes) > _EXACT:
        # A quotient that is a little off still leaves a small number with the right remainder.
        sums = node("Sub", sums, node("Mul", node("Div", sums, modulus), modulus))
    return node("Mod", sums, modulus)
