"""Rows of delimited text, kept as their bytes and the positions of their cells.

Only the columns that a job asks for become strings, and writers copy the bytes. That makes
reading several times as fast as the csv module, which builds a list and every string of each row.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from surnamer.tables.quotes import (
    CR,
    LF,
    QUOTE,
    STRAY,
    Dialect,
    QuoteError,
    find_quoted,
)
from surnamer.tables.spans import Spans, join_spans
from surnamer.tables.textfile import count_lines

if TYPE_CHECKING:
    from numpy.typing import NDArray

_SPACE, _HASH, _BOM_START = b" #\xef"


@dataclass(frozen=True)
class TextRows:
    """In `id,"a,b"⏎7⏎` the cells start at 0, 3, 9 and stop at 2, 8, 10; `firsts` is 0, 2, 3."""

    text: bytes  # UTF-8
    dialect: Dialect
    first_line: int  # where `text` starts in the file
    starts: NDArray[np.intp]  # each cell's first byte, and then the byte after the last row
    stops: NDArray[np.intp]  # the separator or line end after each cell
    is_quoted: NDArray[np.bool_]  # for each cell
    firsts: NDArray[np.intp]  # each row's first cell, and then the cell after the last row

    def __len__(self) -> int:
        return len(self.firsts) - 1

    def part(self, start: int, stop: int) -> TextRows:
        return replace(self, firsts=self.firsts[start : stop + 1])

    @property
    def widths(self) -> NDArray[np.intp]:
        return np.diff(self.firsts)

    def offset(self, row: int) -> int:
        """The byte at which a row starts; past the last row, where it ends."""
        return int(self.starts[self.firsts[row]])

    def cut_after(self, width: int) -> tuple[Spans, Spans]:
        """Each row's first `width` cells as they stand, and the rest of it, less the line end."""
        firsts, lasts = self.firsts[:-1], self.firsts[1:] - 1
        starts, cuts = self.starts[firsts], self.stops[np.minimum(firsts + width - 1, lasts)]
        rest = Spans(self.text, cuts, self.stops[lasts] - cuts)
        return Spans(self.text, starts, cuts - starts), rest

    def column(self, index: int) -> list[str]:
        cells = self.firsts[:-1] + index
        is_there = cells < self.firsts[1:]
        if is_there.all():
            return self._strings(cells)
        strings = np.full(len(self), "", object)
        strings[is_there] = self._strings(cells[is_there])
        texts: list[str] = strings.tolist()
        return texts

    values = column

    def _strings(self, cells: NDArray[np.intp]) -> list[str]:
        """Gathers the cells into one text, a line each, and lets `split` make all the strings."""
        if not len(cells):
            return []
        quoted = self.is_quoted[cells]
        starts = self.starts[cells] + quoted
        sizes = self.stops[cells] - quoted - starts
        gathered = join_spans([Spans(self.text, starts, sizes)], b"\n")
        strings = str(gathered[:-1].data, "utf-8").split("\n")
        if len(strings) > len(cells):  # some hold line ends themselves
            return list(map(self._string, cells.tolist()))
        if quoted.any():  # a quote that is left was doubled, or stood behind a space
            left = (sizes + 1).cumsum().searchsorted(np.flatnonzero(gathered == QUOTE), "right")
            for position in set(left.tolist()):
                strings[position] = self._string(cells[position])
        return strings

    def _string(self, cell: int) -> str:
        text = self.text[self.starts[cell] : self.stops[cell]].decode()
        return text.strip(" ")[1:-1].replace('""', '"') if self.is_quoted[cell] else text

    def cells(self, row: int) -> list[str]:
        first, after = self.firsts[row : row + 2].tolist()
        text = self.text[self.starts[first] : self.stops[after - 1]]
        if QUOTE in text:
            return list(map(self._string, range(first, after)))
        return [cell.decode() for cell in text.split(self.dialect.delimiter)]

    def openings(self, rows: list[int]) -> list[str]:
        sizes = self.stops - self.starts[:-1] - 2 * self.is_quoted
        filled = np.append(np.flatnonzero(sizes), len(sizes))
        firsts, afters = self.firsts[rows], self.firsts[1:][rows]
        cells = filled[filled.searchsorted(firsts)]
        return self._strings(np.where(cells < afters, cells, firsts))

    def records(self) -> Iterator[list[str]]:
        return map(self.cells, range(len(self)))

    def place(self, row: int) -> str:
        return f"line {self.first_line + count_lines(self.text[: self.offset(row)])}"

    def unusual(self) -> NDArray[np.intp]:
        """Rows that open with # or a byte-order mark, and lines without a separator."""
        firsts = self.firsts[:-1]
        leads = np.frombuffer(self.text, np.uint8)[self.starts[firsts] + self.is_quoted[firsts]]
        is_bare = (self.widths == 1) & (self.dialect.width != 1)
        return np.flatnonzero((leads == _HASH) | (leads == _BOM_START) | is_bare)

    def overlong(self) -> NDArray[np.intp]:
        """Rows with more cells than the header, unless they only end in extra separators."""
        width = self.dialect.width
        assert width is not None
        rows = np.flatnonzero(self.widths > width)
        if not len(rows):
            return rows
        starts, firsts = self.starts[:-1], self.firsts[rows]
        is_spaced = np.frombuffer(self.text, np.uint8)[starts] == _SPACE
        is_filled = self.stops - starts > 2 * self.is_quoted + is_spaced
        has_surplus = _any_between(is_filled, firsts + width, self.firsts[rows + 1])
        if self.dialect.delimiter not in b",;":
            return rows[has_surplus]
        # "1,Rome, Italy,Rossi," has only a blank to spare, but a space after just one separator.
        has_spaced = _any_between(is_filled & is_spaced, firsts + 1, firsts + width)
        has_tight = _any_between(is_filled & ~is_spaced, firsts + 1, firsts + width)
        return rows[has_surplus | (has_spaced & has_tight)]


def _any_between(
    flags: NDArray[np.bool_], starts: NDArray[np.intp], stops: NDArray[np.intp]
) -> NDArray[np.bool_]:
    running = np.append(0, flags.cumsum())
    found: NDArray[np.bool_] = running[stops] > running[starts]
    return found


def split_rows(text: bytes, dialect: Dialect, at_end: bool = True, first_line: int = 1) -> TextRows:
    """The rows of `text`, which ends with a line end. A row that may go on is left out."""
    codes = np.frombuffer(text, np.uint8)
    is_separator = (codes == dialect.delimiter[0]) | (codes == LF)
    has_returns = CR in text
    if has_returns:  # CR LF is one separator, at its CR
        is_return = codes == CR
        is_separator[1:] &= ~(is_return[:-1] & (codes[1:] == LF))
        is_separator |= is_return
    stops = np.flatnonzero(is_separator)

    quoted = find_quoted(text, stops, dialect, at_end)
    if len(quoted.opens):
        stops = stops[~quoted.is_enclosed]
    separators = codes[stops]
    starts = np.append(0, stops + 1)
    if has_returns:
        starts[1:] += (separators == CR) & (codes.take(stops + 1, mode="clip") == LF)
    is_quoted = _are_quoted(codes, starts[:-1], quoted.opens)
    lasts = np.flatnonzero(separators != dialect.delimiter[0])
    lasts = lasts[: stops[lasts].searchsorted(quoted.settled)]
    rows = TextRows(text, dialect, first_line, starts, stops, is_quoted, np.append(0, lasts + 1))
    if quoted.strays and dialect.width is not None:
        _refuse_upset_rows(rows, quoted.strays)
    return rows


def _are_quoted(
    codes: NDArray[np.uint8], starts: NDArray[np.intp], opens: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Which cells have one of the opening quotes."""
    if not len(opens):
        return np.zeros(len(starts), bool)
    opens_cell = np.zeros(len(codes), bool)
    opens_cell[opens] = True
    is_quoted = opens_cell[starts]
    after_spaces = opens[codes[opens - 1] == _SPACE]
    is_quoted[starts.searchsorted(after_spaces, "right") - 1] = True
    return is_quoted


def _refuse_upset_rows(rows: TextRows, strays: list[int]) -> None:
    """A stray quote is harmless only if its row comes out as wide as the header."""
    width, ends = rows.dialect.width, rows.stops[rows.firsts[1:] - 1]
    assert width is not None
    widths = rows.widths
    for position, row in zip(strays, ends.searchsorted(strays).tolist(), strict=True):
        if row < len(rows) and widths[row] != width:
            cells = rows.cells(row)
            if (len(cells) < width or any(cells[width:])) and not cells[0].startswith("#"):
                raise QuoteError(position, STRAY)
