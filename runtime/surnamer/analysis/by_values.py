"""The values of the --by column: which list each cell belongs to, and the lists' order."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from surnamer.errors import SurnamerError

MAX_VALUES = 1000

_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_WHOLE_NUMBER = re.compile(r"(-?[0-9]{1,15})\.0")  # as pandas writes years beside a blank
_PACKED_DATE = re.compile(r"(19|20)[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]")  # 20200115
_YEAR = re.compile(r"(?<![0-9])[12][0-9]{3}(?![0-9])")


class Value(NamedTuple):
    """One list of a file."""

    text: str  # "" for blank cells
    position: float | None  # on a number line; for a bin, its middle

    @property
    def shown(self) -> str:
        return self.text or "(blank)"

    def order(self) -> tuple[bool, bool, float, str]:
        """Numbers by size, then words, then the blank."""
        return (not self.text, self.position is None, self.position or 0, self.text)


def value_of(cell: str, bin_width: int | None = None) -> Value:
    """In bins of 5, both "2017" and "2017-03-01" give "2015-2019". Other text stays as it is."""
    text = cell.strip()
    if whole := _WHOLE_NUMBER.fullmatch(text):
        text = whole[1]
    if bin_width is not None and _PACKED_DATE.fullmatch(text):
        text = text[:4]
    number = float(text) if _NUMBER.fullmatch(text) else None
    if bin_width is None:
        return Value(text, number)
    if number is None:
        year = _YEAR.search(text)
        if year is None:
            return Value(text, None)
        number = float(year[0])
    first = int(number // bin_width) * bin_width
    last = first + bin_width - 1
    dash = "-" if first >= 0 else " to "
    return Value(str(first) if first == last else f"{first}{dash}{last}", (first + last) / 2)


class Values:
    """Numbers the values of a column in the order in which they turn up."""

    def __init__(self, heading: str, bin_width: int | None) -> None:
        self._heading, self._bin_width = heading, bin_width
        self.found: dict[Value, int] = {}

    def numbers(self, cells: list[str]) -> NDArray[np.intp]:
        number_of = {
            cell: self.found.setdefault(value_of(cell, self._bin_width), len(self.found))
            for cell in dict.fromkeys(cells)
        }
        if len(self.found) > MAX_VALUES:
            raise SurnamerError(
                f"The column {self._heading} has over {MAX_VALUES:,} values. "
                "Give --by a coarser one, or gather years and dates with --bin."
            )
        return np.fromiter(map(number_of.__getitem__, cells), np.intp, len(cells))
