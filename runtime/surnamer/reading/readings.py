"""The readings of a block of people. A *reading* says which words are surname and given name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from surnamer.names.people import People

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.names.statuses import Statuses


MOST_READINGS = 3
LEAST_WEIGHT = 0.08  # a less likely reading would cost a run of the model and change little


class Reading(NamedTuple):
    """One reading of one value."""

    surname: str
    given: str
    weight: float


class Ranked(NamedTuple):
    """Readings of some values, each with the same rank among those of its own value."""

    rank: int  # 0 is the likeliest
    rows: NDArray[np.intp]
    weights: NDArray[np.float32]
    surnames: NDArray[np.object_]
    given: NDArray[np.object_]


class Choice(NamedTuple):
    """For the rows of a table of weights that have one: the column of some rank."""

    rank: int
    rows: NDArray[np.intp]
    shares: NDArray[np.float32]  # of each row's whole weight
    columns: NDArray[np.intp]


class Alternatives(NamedTuple):
    """One more reading for some of the people."""

    rows: NDArray[np.intp]  # ascending
    weights: NDArray[np.float32]  # its share of each one's answer
    people: People


class Readings(NamedTuple):
    likeliest: People  # surnames, "" where a value was refused; and usable given names, or ""
    statuses: Statuses  # why each value was refused, or OK
    others: list[Alternatives]


def likeliest_columns(weights: NDArray[np.float64]) -> Iterator[Choice]:
    """Each row's heaviest column, and then the next ones for as long as they are worth keeping."""
    left = weights / weights.sum(axis=1, keepdims=True)
    rows = np.arange(len(left))
    for rank in range(MOST_READINGS):
        columns = left.argmax(axis=1)
        shares = left[np.arange(len(left)), columns]
        if rank:
            kept = shares >= LEAST_WEIGHT
            rows, left, columns, shares = rows[kept], left[kept], columns[kept], shares[kept]
        if not len(rows):
            return
        yield Choice(rank, rows, shares.astype(np.float32), columns)
        left[np.arange(len(left)), columns] = 0
