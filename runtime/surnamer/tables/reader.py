"""The one way to read a table of names, whatever its format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Self, TypeVar

import numpy as np

from surnamer.errors import SurnamerError, needs_extra
from surnamer.names.people import People
from surnamer.tables.delimited import DelimitedText
from surnamer.tables.grid import BLOCK_ROWS, Grid, Rows, rows_per_block
from surnamer.tables.headings import SURNAME, Role
from surnamer.tables.name_columns import given_column, name_column
from surnamer.tables.numbers import NotANumber, NumberParser
from surnamer.tables.row_kinds import Kind, RowJudge
from surnamer.tables.source import Source
from surnamer.tables.textfile import open_bytes, seekable

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from surnamer.tables.row_kinds import Kinds

__all__ = ["Block", "Numbers", "Source", "Table", "open_table"]

T = TypeVar("T")

_NOT_DATA = {Kind.COMMENT: "comment", Kind.HEADER: "repeated header", Kind.TOTAL: "total"}
_ZIP, _PARQUET, _OLD_OFFICE = b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0"


def open_table(source: Source, role: Role = SURNAME) -> Table:
    """Open delimited text, a workbook or Parquet, as the file's first bytes say.

    Its header is the row that has a column for `role`.
    """
    with ExitStack() as on_failure:
        file = on_failure.enter_context(open_bytes(source))
        magic = file.peek(4)[:4]
        if magic == _OLD_OFFICE:
            raise SurnamerError(
                f"{source.name} is an old .xls workbook, or has a password. "
                "Save it as .xlsx without a password."
            )
        if source.sheet is not None and magic != _ZIP:
            raise SurnamerError(f"{source.name} is not a workbook. Leave out --sheet.")
        grid: Grid
        if magic == _ZIP:
            with needs_extra("files", "Reading a workbook"):
                from surnamer.tables.workbook import Sheet
            grid = Sheet(on_failure.enter_context(seekable(file)), source, role)
        elif magic == _PARQUET:
            with needs_extra("files", "Reading Parquet"):
                from surnamer.tables.parquet import Parquet
            grid = Parquet(on_failure.enter_context(seekable(file)), source)
        else:
            grid = DelimitedText(file, source, role)
        table = Table(grid, source, role, is_parquet=magic == _PARQUET)
        on_failure.pop_all()
    return table


class Table:
    """An open file, with the column of names found, and that of given names if it has one."""

    def __init__(self, grid: Grid, source: Source, role: Role, *, is_parquet: bool) -> None:
        self.grid, self.source, self.is_parquet = grid, source, is_parquet
        self.name, self.header = grid.name, grid.header
        self.column = name_column(grid.header, grid.sample, source, role)
        self.given_column = None
        if role is SURNAME:
            self.given_column = given_column(grid.header, grid.sample, source, self.column)
        if is_parquet:
            self._refuse_records(self.column)
        self.skipped: Counter[str] = Counter()  # rows that `data_blocks` left out, by kind
        self._noun = "names" if role is SURNAME else f"{role.noun}s".replace("-", " ")

    def _refuse_records(self, column: int) -> None:
        """Parquet can hold records, which the sample shows as JSON."""
        if any(row[column].startswith(('{"', '[{"', '[["')) for row in self.grid.sample):
            raise SurnamerError(
                f"In {self.name}, {self._title(column)} holds records, not text. "
                "Put their fields in columns of their own."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.grid.close()

    def find(self, role: Role, chosen: str | None = None) -> int | None:
        return role.find(self.header, self.name, chosen)

    def require(self, role: Role, chosen: str | None = None) -> int:
        return role.require(self.header, self.name, chosen)

    def numbers(self, column: int, *, is_relative: bool = False) -> Numbers:
        where = f"The {self.header[column].strip()} column of {self.name}"
        decimal, delimiter = self.source.decimal, self.grid.delimiter
        return Numbers(column, NumberParser(where, delimiter, decimal, is_relative=is_relative))

    def fraction_read(self) -> float | None:
        return self.grid.fraction_read()

    def describe(self, **others: int | None) -> str:
        """A sentence on the columns in use. `others` are further ones, by what they hold."""
        columns = [(self._noun, self.column), ("given names", self.given_column), *others.items()]
        uses = [
            f"{self._title(column)} for {what.replace('_', ' ')}"
            for what, column in columns
            if column is not None
        ]
        return f"Using {', '.join(uses)}{self.grid.remark}."

    def _title(self, column: int) -> str:
        heading = " ".join(self.header[column][:60].split())
        return f'column "{heading}"' if heading and self.grid.has_header else f"column {column + 1}"

    def blocks(self, most_rows: int = BLOCK_ROWS) -> Iterator[Block]:
        """Every row below the header, marked with its kind."""
        judge = RowJudge(self.grid, self.column)
        size = min(most_rows, rows_per_block(len(self.header)))
        # A row's kind can depend on the next row, so reading runs one block ahead.
        for rows, following in pairwise(chain(self.grid.blocks(size), [None])):
            assert rows is not None
            names = self._names(rows)
            yield Block(rows, judge.kinds(rows, names, following), names, self.given_column)

    def _names(self, rows: Rows) -> list[str]:
        names = rows.column(self.column)
        if len(self.header) == 1:  # a list need not quote "Rossi, Anna"
            for row in rows.overlong().tolist():
                names[row] = self.grid.delimiter.join(rows.cells(row))
        return names

    def data_blocks(self) -> Iterator[Block]:
        """The rows of data alone. A row whose cells may be in the wrong columns is refused."""
        for block in self.blocks():
            totals = np.bincount(block.kinds, minlength=len(Kind))
            if totals[Kind.SHIFTED]:
                place = block.place(int((block.kinds == Kind.SHIFTED).argmax()))
                raise SurnamerError(
                    f"{self.name}, {place}: more cells than the header has. "
                    f"Put quotes around cells that hold {self.grid.delimiter!r}."
                )
            self.skipped += block.not_data()
            if totals[Kind.DATA]:
                yield block.where(block.kinds == Kind.DATA)


@dataclass(frozen=True)
class Block:
    """Some rows of a table, in order."""

    rows: Rows
    kinds: Kinds
    names: list[str]
    given_column: int | None
    positions: list[int] | None = None  # among `rows`, if some of them are left out

    def __len__(self) -> int:
        return len(self.kinds)

    def where(self, keep: NDArray[np.bool_]) -> Block:
        if keep.all():
            return self
        kept = np.flatnonzero(keep).tolist()
        return replace(
            self,
            kinds=self.kinds[keep],
            names=_picked(self.names, kept),
            positions=kept if self.positions is None else _picked(self.positions, kept),
        )

    def not_data(self) -> Counter[str]:
        """How many rows are comments, repeated headers or totals."""
        totals = np.bincount(self.kinds, minlength=len(Kind)).tolist()
        return +Counter({word: totals[kind] for kind, word in _NOT_DATA.items()})

    def people(self) -> People:
        given = None if self.given_column is None else self.column(self.given_column)
        return People(self.names, given)

    def column(self, index: int) -> list[str]:
        cells = self.rows.column(index)
        return cells if self.positions is None else _picked(cells, self.positions)

    def values(self, index: int) -> Sequence[object]:
        values = self.rows.values(index)
        return values if self.positions is None else _picked(values, self.positions)

    def place(self, row: int) -> str:
        """Where the user finds a row, such as "line 7"."""
        return self.rows.place(row if self.positions is None else self.positions[row])


@dataclass(frozen=True)
class Numbers:
    """A column of counts or weights."""

    column: int
    parser: NumberParser

    def read(self, block: Block) -> NDArray[np.float64]:
        cells = block.values(self.column)
        try:
            return self.parser.parse(cells)
        except NotANumber as error:
            raise SurnamerError(f"{error} See {block.place(cells.index(error.cell))}.") from None


def _picked(items: Sequence[T], positions: list[int]) -> list[T]:
    return list(map(items.__getitem__, positions))
