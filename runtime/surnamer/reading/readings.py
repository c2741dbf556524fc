"""The readings of a block of people. A *reading* says which words are surname and given name."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from surnamer.names.people import People

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.names.statuses import Statuses


class Alternatives(NamedTuple):
    """One more reading for some of the people."""

    rows: NDArray[np.intp]  # ascending
    weights: NDArray[np.float32]  # its share of each one's answer
    people: People


class Readings(NamedTuple):
    likeliest: People  # surnames, "" where a value was refused; and usable given names, or ""
    statuses: Statuses  # why each value was refused, or OK
    others: list[Alternatives]
