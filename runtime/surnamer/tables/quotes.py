"""Tells the quotes that enclose a cell from those that are part of its text.

CSV puts a cell in quotes if it holds a separator, a line end or a quote, which it doubles. Many
files know nothing of that: they have inch marks, ditto marks and titles that open with a quote.
Read by CSV's rule, two of those would swallow all the rows between them.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.tables.grid import MAX_ROW
from surnamer.tables.source import Quotes

if TYPE_CHECKING:
    from numpy.typing import NDArray

QUOTE, LF, CR, TAB = b'"\n\r\t'
_LINE_END = re.compile(rb"[\r\n]")
_IN_QUOTES = re.compile(rb'"[^"]*"')


@dataclass(frozen=True)
class Dialect:
    delimiter: bytes
    quotes: Quotes = "auto"
    width: int | None = None  # the header's; until it is known, no quote is an error


class QuoteError(SurnamerError):
    """A quote that cannot be read for sure, at `position` in the text."""

    def __init__(self, position: int, message: str) -> None:
        super().__init__(message)
        self.position = position


UNCLOSED = (
    "a quote opens a cell and does not close it. Close or remove it, or add --quotes none if "
    "quotes are plain text in this file."
)
STRAY = (
    "text follows the quote that ends a cell. Put the whole cell in quotes and double the quotes "
    "inside it, or add --quotes none if quotes are plain text in this file."
)
_AMBIGUOUS = (
    "a quote opens a cell of several lines, but they look like rows. "
    "Add --quotes none if they are rows, or --quotes strict if they are one cell."
)


class QuotedCells(NamedTuple):
    """Byte positions in a text."""

    opens: NDArray[np.intp]
    is_enclosed: NDArray[np.bool_]  # for each separator
    strays: list[int]  # quotes that break CSV's rule; their rows must still have the right width
    settled: int  # where the text stops being sure, because a cell may close in text yet unread


def find_quoted(
    text: bytes, separators: NDArray[np.intp], dialect: Dialect, at_end: bool
) -> QuotedCells:
    """The cells in quotes. `separators` are the positions of all delimiters and line ends."""
    if dialect.quotes == "none" or QUOTE not in text:
        return QuotedCells(np.empty(0, np.intp), np.zeros(len(separators), bool), [], len(text))
    return _paired(text, separators, dialect) or _Walk(text, dialect, at_end).run(separators)


def _paired(text: bytes, separators: NDArray[np.intp], dialect: Dialect) -> QuotedCells | None:
    """The usual case, ten times as fast as the walk: quotes pair up, each pair within a line."""
    codes, delimiter = np.frombuffer(text, np.uint8), dialect.delimiter[0]
    quotes = np.flatnonzero(codes == QUOTE)
    if len(quotes) % 2:
        return None
    opens, closes = quotes[::2], quotes[1::2]
    doubled = opens[1:] == closes[:-1] + 1  # "a""b" is two pairs that touch, and one cell
    opens, closes = opens[np.append(True, ~doubled)], closes[np.append(~doubled, True)]
    # The text ends with a line end, so position -1 serves a quote at position 0.
    neighbours = codes[np.concatenate([opens - 1, closes + 1])]
    if not ((neighbours == delimiter) | (neighbours == LF) | (neighbours == CR)).all():
        return None
    is_enclosed = _are_enclosed(separators, quotes, len(text))
    enclosed = codes[separators[is_enclosed]]
    may_be_ditto = (codes[opens + 1] == delimiter).any()
    if may_be_ditto or np.isin(enclosed, (LF, CR, TAB)).any():
        return None
    return QuotedCells(opens, is_enclosed, [], len(text))


def _are_enclosed(
    separators: NDArray[np.intp], quotes: NDArray[np.intp], size: int
) -> NDArray[np.bool_]:
    """Which separators have an odd number of these quotes before them."""
    flips = np.zeros(size, bool)
    flips[quotes] = True
    is_inside: NDArray[np.bool_] = np.logical_xor.accumulate(flips)
    return is_inside[separators]


class _Line(NamedTuple):
    start: int
    stop: int
    width: int  # how many cells it has if quotes are plain text


class _Walk:
    """Judges each quote that starts a cell, in turn."""

    def __init__(self, text: bytes, dialect: Dialect, at_end: bool) -> None:
        self._text, self._dialect, self._at_end = text, dialect, at_end
        self._delimiter, self._is_tabs = dialect.delimiter, dialect.delimiter == b"\t"
        self._is_strict = dialect.quotes == "strict" and dialect.width is not None
        mark = re.escape(dialect.delimiter)
        ending = rb"(?= *+[%b\r\n])" % mark
        self._opening = re.compile(rb'(?<![^%b\r\n]) *+"' % mark)
        self._body = re.compile(rb'"(?:[^"]++|"")*+')
        self._closing = re.compile(rb'"' + ending)
        # A cell in quotes whose own quotes were not doubled: "The "big" one, part 2"
        inner_quote = rb'(?<!%b)"(?! *+[%b\r\n])' % (mark, mark)
        self._undoubled = re.compile(
            rb'"(?:[^"\r\n]++|%b)*+(?<!%b)"%b' % (inner_quote, mark, ending)
        )
        self._line = _Line(0, 0, 0)

    def run(self, separators: NDArray[np.intp]) -> QuotedCells:
        text, position, settled = self._text, 0, len(self._text)
        opens, closes, strays = [], [], []
        while opening := self._opening.search(text, position):
            start = opening.end() - 1
            body = self._body.match(text, start)
            assert body
            stop: int | None = body.end()
            if stop == len(text) and not self._at_end and stop - start < MAX_ROW:
                settled = start
                break
            if not self._closing.match(text, body.end()):
                strays.append(start)
                stop = self._close_of_stray(start, body.end())
            elif not self._is_one_cell(start, body.end()):
                stop = None
            if stop is not None:
                opens.append(start)
                closes.append(stop)
            position = (start if stop is None else stop) + 1
        is_enclosed = _are_enclosed(separators, np.array(opens + closes, np.intp), len(text))
        return QuotedCells(np.array(opens, np.intp), is_enclosed, strays, settled)

    def _close_of_stray(self, start: int, next_quote: int) -> int | None:
        """Where a cell that breaks CSV's rule closes; None if its quote is plain text."""
        leaves_line = _LINE_END.search(self._text, start, next_quote)
        stands_alone = self._text[start + 1] in self._delimiter + b"\r\n"
        is_ditto = stands_alone and self._line_at(start).width == self._dialect.width
        may_be_text = not leaves_line or is_ditto or self._is_tabs or self._dialect.width is None
        if self._is_strict or not may_be_text:
            raise QuoteError(start, UNCLOSED if leaves_line else STRAY)
        whole = None if self._is_tabs or is_ditto else self._undoubled.match(self._text, start)
        return whole.end() - 1 if whole else None

    def _is_one_cell(self, start: int, stop: int) -> bool:
        """Whether two quotes that CSV's rule would pair do belong together."""
        width, inside = self._dialect.width, self._text[start + 1 : stop]
        if self._is_strict or width is None:
            return True
        edges = self._delimiter + b"\r\n"
        are_dittos = bool(inside) and inside[0] in edges and inside[-1] in edges
        is_implausible = are_dittos or (self._is_tabs and TAB in inside)
        if not (line_end := _LINE_END.search(inside)):
            return not (is_implausible and self._line_at(start).width == width)
        are_rows = self._lines_as_rows(start, stop)
        ends_are_rows = are_rows[0] and are_rows[-1]
        are_mostly_rows = ends_are_rows and 4 * sum(are_rows) >= 3 * len(are_rows)
        if is_implausible and are_mostly_rows:
            return False
        if is_implausible and self._delimiter in inside[line_end.end() :]:
            raise QuoteError(start, _AMBIGUOUS)  # they may be rows of uneven width
        commas = inside.count(self._delimiter)
        is_prose = 0 < commas == inside.count(self._delimiter + b" ")
        if are_mostly_rows and not is_prose and b'""' not in inside:
            raise QuoteError(start, _AMBIGUOUS)
        return True

    def _line_at(self, position: int) -> _Line:
        """Positions only grow, so remembering one line keeps the walk linear."""
        if position >= self._line.stop:
            text, known = self._text, self._line.stop
            start = max(text.rfind(code, known, position) for code in (LF, CR)) + 1
            end = _LINE_END.search(text, position)
            assert end
            width = text.count(self._delimiter, start, end.start()) + 1
            self._line = _Line(start, end.start(), width)
        return self._line

    def _lines_as_rows(self, start: int, stop: int) -> list[bool]:
        """For each line that two quotes span, whether it is as wide as the header."""
        first, last = self._line_at(start), self._line_at(stop)
        before, after = self._text[first.start : start], self._text[stop + 1 : last.stop]
        lines = (before + self._text[start : stop + 1] + after).splitlines()
        mark = self._delimiter  # some exports end every row with one
        widths = [{line.count(mark) + 1, line.count(mark, 0, -1) + 1} for line in lines if line]
        # Other quotes on the first and last line may be plain text too, or may enclose cells.
        widths[0].add(first.width - self._enclosed_delimiters(before))
        widths[-1].add(last.width - self._enclosed_delimiters(after))
        return [self._dialect.width in possible for possible in widths]

    def _enclosed_delimiters(self, text: bytes) -> int:
        return b"".join(_IN_QUOTES.findall(text)).count(self._delimiter)
