"""Writes an .xlsx workbook of one sheet, row by row, with openpyxl."""

from __future__ import annotations

import datetime
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from decimal import Decimal
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import EMPTY_CELL

from surnamer.errors import SurnamerError
from surnamer.tables.answers import Answers, NewColumns
from surnamer.tables.cells import text_of
from surnamer.tables.reader import Table
from surnamer.tables.replacing import CREATOR
from surnamer.tables.workbook import MAX_ROWS, MAX_SHEET_COLUMNS, Cells, Sheet, SheetRows

_MAX_TEXT = 32_767  # characters in a cell
_DIGITS = 15  # that Excel keeps of a number
_FIRST_DAY = datetime.date(1900, 3, 1)  # Excel has no earlier dates, or has them wrong
# What XML cannot hold, or would change, is written as _x000D_; so is the _ of such a text itself.
_TO_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_STYLE_PARTS = ("font", "fill", "border", "alignment", "number_format", "protection")


class SheetWriter:
    """Appends rows to a new workbook. Text stays text, whatever it looks like."""

    def __init__(self, stream: BinaryIO, title: str = "Sheet1") -> None:
        self._stream, self._rows = stream, 0
        self._book = openpyxl.Workbook(write_only=True)
        self._book.properties.creator = CREATOR
        self._sheet = self._book.create_sheet(title)
        self._styles: dict[int, Any] = {}  # ours, by their number in the workbook that is read

    def append(self, cells: Sequence[object]) -> None:
        """Add a row of values, or of cells that `styled` made."""
        self._rows += 1
        if self._rows > MAX_ROWS or len(cells) > MAX_SHEET_COLUMNS:
            raise SurnamerError(
                f"A sheet holds at most {MAX_ROWS:,} rows of {MAX_SHEET_COLUMNS:,} cells. "
                "Write CSV or Parquet."
            )
        self._sheet.append([self._cell(value) for value in cells])

    def styled(self, values: Sequence[object], cells: Cells) -> list[object]:
        """The values of a row of another workbook, in the styles that they had there."""
        return [self._copy(value, cell) for value, cell in zip(values, cells, strict=False)]

    def _copy(self, value: object, source: Any) -> object:
        if source is EMPTY_CELL:
            return None
        if source.data_type == "e":  # an error value, such as #N/A
            return WriteOnlyCell(self._sheet, source.value)
        if source.data_type == "n" and source.value is not None:
            value = source.value  # its style adds any leading zeros
        if not source.has_style:
            return value
        cell = self._cell(value)
        if not hasattr(cell, "data_type"):
            cell = WriteOnlyCell(self._sheet, cell)
        if (number := source._style_id) in self._styles:
            cell._style = copy(self._styles[number])
        else:
            for part in _STYLE_PARTS:
                setattr(cell, part, copy(getattr(source, part)))
            self._styles[number] = copy(cell._style)
        return cell

    def _cell(self, value: Any) -> Any:
        if value is None or isinstance(value, bool) or hasattr(value, "data_type"):
            return value
        if isinstance(value, float) and math.isfinite(value):
            cell = WriteOnlyCell(self._sheet, repr(value))  # openpyxl would drop the 17th digit
            cell.data_type = "n"
            return cell
        return value if _fits(value) else self._text(text_of(value))

    def _text(self, text: str) -> Any:
        text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        if len(text) > _MAX_TEXT:
            raise SurnamerError(
                f"Row {self._rows} has a cell of {len(text):,} characters, and a workbook holds "
                f"at most {_MAX_TEXT:,}. Write CSV or Parquet."
            )
        if not text.startswith(("=", "#")):
            return text or None
        cell = WriteOnlyCell(self._sheet, text)
        cell.data_type = "s"  # not a formula or an error value
        return cell

    def finish(self) -> None:
        self._book.save(self._stream)

    def abandon(self) -> None:
        with suppress(Exception):  # openpyxl keeps the rows so far in a temporary file
            self._sheet.close()
            self._sheet._writer.cleanup()


def _fits(value: object) -> bool:
    """Whether a workbook holds a number, date or time without changing it."""
    match value:
        case int():
            return len(str(abs(value))) <= _DIGITS
        case Decimal():
            return value.is_finite() and len(value.normalize().as_tuple().digits) <= _DIGITS
        case datetime.datetime():
            is_coarse = value.microsecond % 1000 == 0 and not getattr(value, "nanosecond", 0)
            return is_coarse and value.tzinfo is None and _fits(value.date())
        case datetime.date():
            return value >= _FIRST_DAY
    return isinstance(value, datetime.time | datetime.timedelta)


class WorkbookWriter(SheetWriter):
    """A `Writer`. Cells that come from a workbook keep their styles."""

    def __init__(self, stream: BinaryIO, table: Table, new: NewColumns) -> None:
        grid = table.grid
        super().__init__(stream, grid.title if isinstance(grid, Sheet) else "Sheet1")
        self._labels, self._width = new.labels, len(grid.header)
        self._joins_cells = self._width == 1 and bool(grid.delimiter)
        head: list[Sequence[object]] = [*grid.titles, grid.header]
        if isinstance(grid, Sheet) and grid.has_header:
            rows = grid.head_rows()
            head = list(map(self.styled, rows.typed, rows.styled))
        for title in head[:-1]:
            self.append(title)
        self._append_both(head[-1], new.headings)

    def prepare(self, answers: Answers) -> Answers:
        return answers  # openpyxl is for one thread

    def write(self, piece: Answers) -> None:
        rows = piece.block.rows
        records = [[name] for name in piece.block.names] if self._joins_cells else rows.records()
        own_rows = zip(piece.repeated(list(records)), piece.repeated(range(len(rows))), strict=True)
        for (own, row), new in zip(own_rows, piece.records(self._labels), strict=True):
            cells = self.styled(own, rows.styled[row]) if isinstance(rows, SheetRows) else own
            self._append_both(cells, new)

    def _append_both(self, own: Sequence[object], new: Sequence[object]) -> None:
        """The new cells stay under their headings, and the surplus of a long row follows them."""
        padding = [None] * (self._width - len(own)) if new else []
        self.append([*own[: self._width], *padding, *new, *own[self._width :]])
