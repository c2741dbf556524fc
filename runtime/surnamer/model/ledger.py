"""Keeps a graph's rows for the names that it has met, so that later blocks need not run them again.

A million people share about 100,000 surnames and fewer given names, but one block shows few of
those repeats. The commonest names turn up early, so the first ones met are the ones kept.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from surnamer.names.columns import Numbering

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.names.statuses import Statuses

    # Writes a row of the table for each text, and returns their statuses.
    Filler = Callable[[list[str], NDArray[np.float32]], Statuses]

_KEPT_NUMBERS = 4_000_000  # 16 MB
_KEPT_TEXTS = 2**16
_KEPT_CHARACTERS = 2**20


class Rows(NamedTuple):
    """The rows of some texts."""

    table: NDArray[np.float32]
    positions: NDArray[np.intp]  # each text's row of `table`
    statuses: Statuses  # of each text

    def of(self, texts: slice) -> NDArray[np.float32]:
        return self.table.take(self.positions[texts], 0)


class _Ledger:
    def __init__(self, width: int) -> None:
        self._numbering = Numbering()
        self._table, self._statuses = np.empty((0, width), np.float32), np.empty(0, np.uint8)
        self._room, self._characters = min(_KEPT_NUMBERS // width, _KEPT_TEXTS), 0
        self._kept = 0

    def rows(self, texts: list[str], fill: Filler) -> Rows:
        self._numbering.keep_first(self._kept)  # the last block's others make way
        known = self._kept
        positions, new = self._numbering.add(texts)
        self._make_room(known + len(new))
        if new:
            self._statuses[known : known + len(new)] = fill(new, self._table[known:][: len(new)])
            self._characters += sum(map(len, new[: self._room - known]))
            if self._characters <= _KEPT_CHARACTERS:
                self._kept = min(known + len(new), self._room)
        return Rows(self._table, positions, self._statuses.take(positions))

    def _make_room(self, rows: int) -> None:
        if rows > len(self._table):
            # Room for the blocks to come costs nothing until it is written to.
            size = 2 * max(self._room, rows)
            table = np.empty((size, self._table.shape[1]), np.float32)
            table[: self._kept] = self._table[: self._kept]
            self._table, self._statuses = table, np.resize(self._statuses, size)


class Ledgers:
    """A ledger for each block that is being scored at the same time, so that none needs a lock."""

    def __init__(self, width: int, fill: Filler) -> None:
        self._width, self._fill = width, fill
        self._idle: list[_Ledger] = []

    @contextmanager
    def rows(self, texts: list[str]) -> Iterator[Rows]:
        """They are good until the `with` block ends."""
        try:
            ledger = self._idle.pop()
        except IndexError:
            ledger = _Ledger(self._width)
        yield ledger.rows(texts, self._fill)
        self._idle.append(ledger)
