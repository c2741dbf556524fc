"""Tells rows of data from blank rows, comments, repeated headers and totals."""

from __future__ import annotations

import re
from enum import IntEnum
from itertools import compress, count
from typing import TYPE_CHECKING

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.names.nonnames import MISSING
from surnamer.tables.grid import Grid, Rows
from surnamer.tables.headings import heading_key, keys_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Kinds = NDArray[np.uint8]  # one Kind for each row


class Kind(IntEnum):
    DATA = 0
    SHIFTED = 1  # data, with more cells than the header
    BLANK = 2
    COMMENT = 3
    HEADER = 4  # the header or a title again, as in joined files
    TOTAL = 5


# Some of these are surnames too, so they mark a total only in a row that closes the data.
_CLOSING_WORDS = (
    "total,totals,sum,summe,gesamt,insgesamt,somme,totaux,totale,totaal,totalt,summa,suma,soma,"
    "yhteensä,razem,celkem,összesen,toplam,jumlah,итого,всего,合計,合计,总计,總計,합계"
)
_SURE_WORDS = (
    "subtotal,grand total,zwischensumme,gesamtsumme,gesamtergebnis,sous-total,total général,"
    "total general,totale complessivo,eindtotaal"
)
_CLOSING_TOTALS, _SURE_TOTALS = keys_of(_CLOSING_WORDS), keys_of(_SURE_WORDS)
_LABEL = re.compile(r"[^\d:(=]*")  # "Total" in "Total: 12 members"
_FIGURE = re.compile(r"\W*[A-Z]{0,3}\W*\d[\d\W]*[A-Za-z]{0,3}\W*|[-–—]")  # 12, 1.5%, EUR 3,00
_YEAR = re.compile(r"(19|20)\d\d")
_COMMENT = re.compile(r"#[#\s]+[^\d\s]|#\w+:")


class RowJudge:
    """Reads a row in full only if something cheap to see makes it suspect."""

    def __init__(self, grid: Grid, name_column: int) -> None:
        self._file, self._column, self._width = grid.name, name_column, len(grid.header)
        self._header = _keys(grid.header)
        self._titles = {_keys(row) for row in grid.titles if any(map(str.strip, row))}
        if not grid.has_header:
            self._header = ()
        in_titles = [row[name_column] for row in grid.titles if len(row) > name_column]
        words = [*grid.header, *in_titles, *_SURE_WORDS.split(",")]
        self._suspect_names = {"", " "} | {form for word in words for form in _forms(word)}
        openings = [next(filter(None, keys), "") for keys in self._titles]
        openings += f"{_CLOSING_WORDS},{_SURE_WORDS}".split(",")
        self._suspect_starts = {"", *map(_start, openings)}
        self._last_data: list[str] = []  # of the block before

    def kinds(self, rows: Rows, names: list[str], following: Rows | None) -> Kinds:
        """The kind of each row. `following` is the next block, or None at the end of the file."""
        kinds = np.zeros(len(rows), np.uint8)
        unusual = rows.unusual()
        if unusual is None:
            return kinds
        if self._width > 1:
            kinds[rows.overlong()] = Kind.SHIFTED
        breaks = []
        for row in sorted({*unusual.tolist(), *self._suspects(rows, names)}):
            if (kind := self._kind(rows, row)) is not Kind.DATA:
                kinds[row] = kind
                breaks.append(row)
        if following is None or self._is_break(following):
            breaks.append(len(rows))
        for row in breaks:
            while row > 0 and kinds[row - 1] <= Kind.SHIFTED and self._is_total(rows, row - 1):
                row -= 1
                kinds[row] = Kind.TOTAL
        self._last_data = rows.cells(len(rows) - 1)
        return kinds

    def _suspects(self, rows: Rows, names: list[str]) -> list[int]:
        if self._suspect_names.isdisjoint(names):
            return []
        found = list(compress(count(), map(self._suspect_names.__contains__, names)))
        # Names are often missing, and the start of such a row mostly shows that it is data.
        return [
            row
            for row, opening in zip(found, rows.openings(found), strict=True)
            if names[row] or _start(opening) in self._suspect_starts
        ]

    def _is_break(self, following: Rows) -> bool:
        return self._kind(following, 0) is not Kind.DATA or _total_label(following.cells(0)) != ""

    def _kind(self, rows: Rows, row: int) -> Kind:
        """What a row is, wherever it stands."""
        cells = rows.cells(row)
        if not "".join(cells).strip():
            return Kind.DATA if self._width == 1 else Kind.BLANK  # in a list, an empty name
        name = cells[self._column].strip() if len(cells) > self._column else ""
        keys = _keys(cells) if name or self._titles else ()
        if keys and (keys == self._header or keys in self._titles):
            return Kind.HEADER
        if len(keys) > 1 and sorted(keys) == sorted(self._header):
            raise SurnamerError(
                f"{self._file}, {rows.place(row)}: the header comes again, with its columns in "
                "another order. Give the parts the same order, or split the file there."
            )
        if self._is_comment(cells, name):
            return Kind.COMMENT
        label = _total_label(cells)
        return Kind.TOTAL if label in _SURE_TOTALS or (label and not name) else Kind.DATA

    def _is_comment(self, cells: list[str], name: str) -> bool:
        first = cells[0].strip()
        if not first.startswith("#") or first.lower() in MISSING:
            return False
        if self._column == 0 or len(cells) == 1 or _COMMENT.match(first):
            return True
        return not name and not first[1:].strip().isalnum()  # "#17" numbers a row

    def _is_total(self, rows: Rows, row: int) -> bool:
        """Whether a row that closes the data is a total, and not a person with such a surname."""
        cells = rows.cells(row)
        if not _total_label(cells):
            return False
        label, *figures = (cell.strip() for cell in cells if cell.strip())
        if not figures:
            return self._width > 1 or not label.isalpha()
        above = rows.cells(row - 1) if row else self._last_data
        pairs = zip(above, cells, strict=False)
        return not any(_YEAR.fullmatch(a.strip()) and _YEAR.fullmatch(b.strip()) for a, b in pairs)


def _total_label(cells: list[str]) -> str:
    """The word for "total" with which a row opens, if all else in it is figures."""
    filled = (cell.strip() for cell in cells if cell.strip())
    label = _LABEL.match(next(filled, ""))
    key = heading_key(label[0]) if label else ""
    is_total = key in _CLOSING_TOTALS or key in _SURE_TOTALS
    return key if is_total and all(_FIGURE.fullmatch(cell[:40]) for cell in filled) else ""


def _keys(cells: list[str]) -> tuple[str, ...]:
    """A row without letter case, padding, byte-order marks and the empty cells at its end."""
    keys = [cell.strip(' \t\ufeff"').casefold() for cell in cells]
    while keys and not keys[-1]:
        keys.pop()
    return tuple(keys)


def _start(text: str) -> str:
    return text.lstrip()[:2].casefold()


def _forms(word: str) -> set[str]:
    bare = word.strip()
    return {word, bare, bare.lower(), bare.upper(), bare.title(), bare.capitalize()}
