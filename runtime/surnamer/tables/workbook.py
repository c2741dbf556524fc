"""Reads one sheet of an .xlsx workbook, row by row, with openpyxl."""

from __future__ import annotations

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

import numpy as np
import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from surnamer.errors import SurnamerError, listed
from surnamer.tables.cells import text_of
from surnamer.tables.grid import MAX_TITLE_ROWS, SAMPLE_ROWS
from surnamer.tables.header import find_header, made_up_header
from surnamer.tables.headings import Role, chosen_columns
from surnamer.tables.source import Source

if TYPE_CHECKING:
    from numpy.typing import NDArray

Cells = Sequence[Any]  # openpyxl's, with their values and styles

MAX_ROWS, MAX_SHEET_COLUMNS = 2**20, 2**14  # Excel's limits
_MAX_UNPACKED = 2**31  # bytes
_BLOCK_SHARE = 8  # a cell object is several times the size of a cell of text
_ZERO_PADDED = re.compile("00+")  # the number format of postal codes
_SURROGATE = re.compile("[\ud800-\udfff]")
_UNCALCULATED = re.compile(rb"(</f>|<f [^>]*/>)(<v ?/>|<v></v>)?</c>")


class Formula(str):
    """The text of a formula whose result the workbook does not store."""


@dataclass(frozen=True)
class SheetRows:
    """`Rows` of a sheet."""

    file: str
    first_row: int  # as Excel numbers it
    styled: list[Cells]
    typed: list[list[object]]

    def __len__(self) -> int:
        return len(self.typed)

    def values(self, index: int) -> list[object]:
        values = [row[index] if len(row) > index else None for row in self.typed]
        for row, value in enumerate(values):
            if isinstance(value, Formula):
                raise SurnamerError(
                    f"{self.file}, {self.place(row)}: the result of the formula {value[:40]} is "
                    "not stored. Open the workbook in a spreadsheet program and save it."
                )
        return values

    def column(self, index: int) -> list[str]:
        return list(map(text_of, self.values(index)))

    def cells(self, row: int) -> list[str]:
        return list(map(text_of, self.typed[row]))

    def openings(self, rows: list[int]) -> list[str]:
        return [next(filter(None, self.cells(row)), "") for row in rows]

    def records(self) -> list[list[object]]:
        return self.typed

    def place(self, row: int) -> str:
        return f"row {self.first_row + row}"

    def unusual(self) -> NDArray[np.intp]:
        firsts = (str(row[0]) if row else "" for row in self.typed)
        return np.flatnonzero([first.startswith(("#", "\ufeff")) for first in firsts])

    def overlong(self) -> NDArray[np.intp]:
        return np.empty(0, np.intp)  # no cell can push another aside


class _Head(NamedTuple):
    """The first rows of a sheet, and which of them is the header."""

    sheet: Any
    rows: list[list[str]]
    header_row: int | None


class Sheet:
    """A `Grid`: the chosen sheet, or else the first visible one that has the column we need."""

    delimiter = ""

    def __init__(self, file: BinaryIO, source: Source, role: Role) -> None:
        self.name, self._file = source.name, file
        with self._reading():
            _check_size(file, self.name)
            self._book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        head = self._choose(source, role)
        self._sheet, self.title = head.sheet, str(head.sheet.title)
        others = [sheet.title for sheet in self._book.worksheets if sheet is not head.sheet]
        self.remark = f' in sheet "{self.title}"'
        if others and source.sheet is None:
            self.remark += f" (--sheet chooses another: {listed(others)})"

        self.has_header = head.header_row is not None
        self._skipped = 0 if head.header_row is None else head.header_row + 1
        self.titles = head.rows[: head.header_row or 0]
        self.sample = head.rows[self._skipped :][:SAMPLE_ROWS]
        row = head.header_row
        self.header = made_up_header(head.rows, source) if row is None else head.rows[row]
        self._rows_read = 0

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings():  # about features that we do not read
                warnings.simplefilter("ignore")
                yield
        except SurnamerError:
            raise
        except Exception as error:  # openpyxl has no exception of its own for a broken file
            raise SurnamerError(
                f"{self.name} is a zip file, but not a readable .xlsx workbook "
                f'({str(error)[:80]}). Save it again as .xlsx or as "CSV UTF-8".'
            ) from None

    def _choose(self, source: Source, role: Role) -> _Head:
        sheets = self._book.worksheets
        if source.sheet is None:
            sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
        else:
            titles = [sheet.title for sheet in sheets]
            sheets = [sheets[index] for index in chosen_columns(titles, source.sheet)[:1]]
            if not sheets:
                raise SurnamerError(
                    f"{self.name} has no sheet {source.sheet[:40]!r} (found: {listed(titles)}). "
                    "Name one with --sheet."
                )
        errors = []
        for sheet in sheets:
            try:
                return self._head_of(sheet, source, role)
            except SurnamerError as error:
                errors.append(error)
        if len(errors) == 1:
            raise errors[0]
        raise SurnamerError(
            f"{errors[0] if errors else self.name + ' has no sheets.'} Its sheets are "
            f"{listed(sheet.title for sheet in sheets)}; --sheet chooses one."
        )

    def _head_of(self, sheet: Any, source: Source, role: Role) -> _Head:
        with self._reading():
            self._stated_rows = sheet.max_row
            sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
            first = islice(sheet.iter_rows(), MAX_TITLE_ROWS + 1 + SAMPLE_ROWS)
            rows = [list(map(text_of, _values(cells))) for cells in first]
        width = max(map(len, rows), default=0)
        rows = [row + [""] * (width - len(row)) for row in rows]
        if source.no_header and width:
            return _Head(sheet, rows, None)
        return _Head(sheet, rows, find_header([rows], source, role).row)

    def head_rows(self) -> SheetRows:
        """The titles and the header."""
        with self._reading():
            styled = list(islice(self._sheet.iter_rows(), self._skipped))
            return SheetRows(self.name, 1, styled, list(map(_values, styled)))

    def blocks(self, size: int) -> Iterator[SheetRows]:
        rows = islice(self._rows(), self._skipped, None)
        size = max(1, size // _BLOCK_SHARE)
        self._rows_read = self._skipped
        while True:
            with self._reading():
                block = list(islice(rows, size))
            if not block:
                return
            styled, typed = map(list, zip(*block, strict=True))
            first_row, self._rows_read = self._rows_read + 1, self._rows_read + len(block)
            yield SheetRows(self.name, first_row, styled, typed)

    def _rows(self) -> Iterator[tuple[Cells, list[object]]]:
        """Each row's cells and values, without the empty rows that formatting leaves at the end."""
        blanks = 0
        rows = zip(self._sheet.iter_rows(), self._formula_rows(), strict=False)
        for number, (cells, formulas) in enumerate(rows):
            if number == MAX_ROWS:
                raise SurnamerError(f"{self.name} has more rows than a sheet can. Save it again.")
            if values := _values(cells, formulas):
                yield from repeat(((), []), blanks)
                yield cells, values
                blanks = 0
            else:
                blanks += 1

    def _formula_rows(self) -> Iterator[Cells]:
        """The rows again with formulas for results, if a program left some uncalculated."""
        with self._sheet._get_source() as xml:
            pieces = iter(lambda: xml.read(2**20), b"")
            seam, is_uncalculated = b"", False
            for piece in pieces:
                if is_uncalculated := bool(_UNCALCULATED.search(seam + piece)):
                    break
                seam = piece[-200:]
        if not is_uncalculated:
            return repeat(())
        sheet = openpyxl.load_workbook(self._file, read_only=True)[self.title]
        sheet.reset_dimensions()
        return chain(sheet.iter_rows(), repeat(()))

    def fraction_read(self) -> float | None:
        return min(1.0, self._rows_read / self._stated_rows) if self._stated_rows else None

    def close(self) -> None:
        self._book.close()
        self._file.close()


def _check_size(file: BinaryIO, name: str) -> None:
    with zipfile.ZipFile(file) as archive:
        if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED:
            raise SurnamerError(
                f"{name} unpacks to over {_MAX_UNPACKED // 2**30} GB, which is past the limit. "
                'Save the sheet as "CSV UTF-8".'
            )


def _values(cells: Cells, formulas: Cells = ()) -> list[object]:
    """A row's values, up to the last cell that has one."""
    values = [None if cell is EMPTY_CELL else _value(cell) for cell in cells]
    for index, cell in enumerate(formulas):
        # A formula whose result is "" has the type of text, and one without a result has none.
        if cell.data_type == "f" and values[index] is None and cells[index].data_type == "n":
            values[index] = Formula(getattr(cell.value, "text", cell.value))
    while values and values[-1] is None:
        values.pop()
    return values


def _value(cell: Any) -> object:
    """What a cell shows: its number format can add leading zeros, or leave out the time."""
    value = cell.value
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", unescape(value)) if "_x" in value else value
    if type(value) is int and cell.has_style and _ZERO_PADDED.fullmatch(cell.number_format):
        return str(value).zfill(len(cell.number_format))
    is_midnight = isinstance(value, datetime.datetime) and value.time() == datetime.time()
    return value.date() if is_midnight and "h" not in cell.number_format.lower() else value
