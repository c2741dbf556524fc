"""Counts and weights, as spreadsheets write them: 1234.5, 1,234.5, 1.234,5, 1 234,5 or 60%."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np

from surnamer.errors import SurnamerError

if TYPE_CHECKING:
    from numpy.typing import NDArray

_LARGEST = 1e18
_OTHER_MARK = {".": ",", ",": "."}
_WITHOUT_SPACING = str.maketrans("", "", " \u00a0\u2009\u202f'’%")
# A number in which the mark parts thousands: 1,234 and 1,234,567.8 for the comma.
_GROUPED_BY = {
    mark: re.compile(rf"\+?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d+)?")
    for mark, other in _OTHER_MARK.items()
}


class NotANumber(SurnamerError):
    """`cell` is the one at fault, so that a caller can say where it stands."""

    def __init__(self, message: str, cell: object = None) -> None:
        super().__init__(message)
        self.cell = cell


class NumberParser:
    """Parses one column. The first cell that shows the decimal mark settles it for the rest.

    Args:
        where: the column, for messages.
        delimiter: the file's separator, if it has one.
        decimal: the decimal mark, if the user named it.
        is_relative: whether only the ratios between the numbers matter, as in a prior.
    """

    def __init__(
        self, where: str, delimiter: str, decimal: str | None = None, *, is_relative: bool = False
    ) -> None:
        self._where, self._delimiter = where, delimiter
        self._decimal, self._is_relative = decimal, is_relative

    def parse(self, cells: Sequence[object]) -> NDArray[np.float64]:
        """Numbers, 0 or more, from text or from cells that are numbers already."""
        distinct = dict.fromkeys(cells)
        texts = [_bare(cell) for cell in distinct if isinstance(cell, str)]
        self._decimal = self._decimal or _shown_mark(texts)
        decimal = self._decimal or self._assumed_mark(texts)
        values = {cell: self._value(cell, decimal) for cell in distinct}
        return np.fromiter(map(values.__getitem__, cells), np.float64, len(cells))

    def _assumed_mark(self, texts: list[str]) -> str:
        """The decimal mark, where every mark stands before three digits and so may be either."""
        unsure = [text for text in texts if _GROUPED_BY["."].fullmatch(text.replace(",", "."))]
        has_points = any("." in text for text in unsure)
        # A program that parts cells with commas does not write decimal commas.
        if self._delimiter == "," and unsure and not has_points:
            self._decimal = "."
        if self._decimal or not unsure:
            return "."
        # If all have the same mark, both readings give the same ratios.
        have_one_mark = all(("." in text) == has_points for text in unsure)
        if self._is_relative and have_one_mark and len(unsure) == len(texts):
            return "." if has_points else ","
        raise SurnamerError(
            f"{self._where} holds {unsure[0]}, whose mark may be decimal or part thousands. "
            "Name the decimal mark, with --decimal . or --decimal ,"
        )

    def _value(self, cell: object, decimal: str) -> float:
        if isinstance(cell, str):
            value = _from_text(_bare(cell), decimal) / (100 if "%" in cell else 1)
        else:
            is_number = isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)
            value = float(cell) if is_number else math.nan  # type: ignore[arg-type]
        if not 0 <= value < _LARGEST:
            shown = "" if cell is None else str(cell)[:40]
            marked = f" with {decimal!r} as its decimal mark" * (_OTHER_MARK[decimal] in shown)
            way_out = f"Give each row a number, 0 or more{marked}."
            raise NotANumber(f"{self._where} holds {shown!r}. {way_out}", cell)
        return value


def _bare(cell: str) -> str:
    return cell.strip().translate(_WITHOUT_SPACING)


def _shown_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark, if some number can be read in only one way."""
    for text in texts:
        if "." in text or "," in text:
            possible = [mark for mark in ".," if not math.isnan(_from_text(text, mark))]
            if len(possible) == 1:
                return possible[0]
    return None


def _from_text(text: str, decimal: str) -> float:
    """NaN unless `text` is a number under this decimal mark."""
    thousands = _OTHER_MARK[decimal]
    if thousands in text:
        if not _GROUPED_BY[thousands].fullmatch(text):
            return math.nan
        text = text.replace(thousands, "")
    try:
        return float(text.replace(decimal, "."))
    except ValueError:
        return math.nan
