"""The CSV reader of every command: finds the header, then streams rows beside their exact text."""

from __future__ import annotations

import csv
import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple, Self

from surnamer.errors import SurnamerError
from surnamer.names.fullnames import NameOrder
from surnamer.tables.headings import FULL_NAME, SURNAME, Role, heading_key
from surnamer.tables.textfile import TextFile

if TYPE_CHECKING:
    from _csv import Reader

DELIMITERS = ",;\t|"
MAX_FIELD = 4_000_000  # characters
MAX_ROW = 8_000_000  # characters
MAX_COLUMNS = 20_000
MAX_TITLE_ROWS = 100
_PIECE = 2**19  # characters read at a time
_MAX_BLOCK_ROWS = 2**14


@dataclass(frozen=True)
class Source:
    """A file of names, and how to read it. The path "-" is standard input."""

    path: str | os.PathLike[str]
    column: str | None = None
    encoding: str = "utf-8"
    no_header: bool | None = None  # None where a plain list would be of no use
    full_names: NameOrder | None = None


class Block(NamedTuple):
    rows: list[list[str]]
    texts: list[str]  # each row as it stands in the file, with its line end
    first_line: int

    def column(self, index: int) -> list[str]:
        try:
            return list(map(itemgetter(index), self.rows))
        except IndexError:
            return [row[index] if len(row) > index else "" for row in self.rows]

    def line_of(self, row: int) -> int:
        return self.first_line + len(_lines("".join(self.texts[:row])))


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


class Table:
    """An open CSV file. Its header is the first row that, under some separator, shows `role`."""

    def __init__(self, source: Source, role: Role = SURNAME) -> None:
        self.source = source
        self.file = TextFile(source.path, source.encoding)
        self.name = self.file.name
        csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD))
        self.delimiter, self.header, self.column = ",", ["surname"], 0
        self.title_text = self.header_text = ""
        self._line = 1
        try:
            self._pieces = self._line_pieces()
            lines = next(self._pieces, [])
            while len(lines) <= MAX_TITLE_ROWS and sum(map(len, lines)) < MAX_ROW:
                if not (more := next(self._pieces, [])):
                    break
                lines += more
            if not any(map(str.strip, lines)):
                raise SurnamerError(f"{self.name} is empty. Give a file with a header and rows.")
            if not source.no_header:
                lines = self._take_header(lines, role)
        except BaseException:
            self.file.close()
            raise
        self._pieces = chain([lines], self._pieces)
        sample = self.header_text or lines[0]
        self.line_end = sample[len(sample.rstrip("\r\n")) :] or "\n"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()

    def _line_pieces(self) -> Iterator[list[str]]:
        rest = ""
        while text := self.file.read(_PIECE):
            lines = _lines(rest + text)
            rest = lines.pop()  # it may be cut short, even between a CR and its LF
            if len(rest) > MAX_ROW:
                raise self._too_big(f"a line of over {MAX_ROW:,} characters")
            for start in range(0, len(lines), _MAX_BLOCK_ROWS):
                yield lines[start : start + _MAX_BLOCK_ROWS]
        if rest:
            yield [rest]

    def _take_header(self, lines: list[str], role: Role) -> list[str]:
        chosen = self.source.column
        candidates = [
            candidate for delimiter in DELIMITERS for candidate in _candidates(lines, delimiter)
        ]
        candidates.sort(key=lambda found: (found.start, -len(found.cells)))
        for wanted in [role, FULL_NAME] if self.source.full_names else [role]:
            if matches := _showing(candidates, wanted.keys(chosen)):
                break
        else:
            raise SurnamerError(self._absence(candidates, role))
        # A title can be one of our words too, but then it stands alone above a fuller row.
        best = matches[0]
        if _filled(best.cells) == 1:
            best = next((found for found in matches if _filled(found.cells) > 1), best)
        if chosen is None and _lies_in_data(best, candidates):
            raise SurnamerError(
                f"{self._absence(candidates[:1], role)} (Line {best.start + 1} has a usual "
                "heading, but the rows above it look like data.)"
            )
        self.delimiter, self.header = best.delimiter, best.cells
        self._check_size([self.header], 0)
        self.column = wanted.require(self.header, self.name, chosen)
        self.title_text = "".join(lines[: best.start])
        self.header_text = "".join(lines[best.start : best.end])
        self._line = best.end + 1
        return lines[best.end :]

    def _absence(self, candidates: list[_Candidate], role: Role) -> str:
        cells = max((found.cells for found in candidates), key=_filled, default=[])
        if len(cells) > MAX_COLUMNS or not candidates:
            return str(
                self._too_big(f"over {MAX_COLUMNS:,} columns or {MAX_FIELD:,} characters a field")
            )
        message = role.absence(cells, self.name, self.source.column)
        if any("\0" in cell for cell in cells):
            return f"{self.name} is not UTF-8 text. If it is UTF-16, add --encoding utf-16-le."
        if role is not SURNAME or self.source.column is not None:
            return message
        if _showing(candidates, FULL_NAME.keys()):
            return f"{message} For whole names, add --full-names given-family or family-given."
        if self.source.no_header is None:
            return message
        return f"{message} For a plain list of names with no header, add --no-header."

    def blocks(self) -> Iterator[Block]:
        """The rows below the header. A blank line is a row without cells."""
        pending: list[str] = []
        for piece in self._pieces:
            lines = pending + piece
            block = self._parse(lines)
            taken = len(lines) if block.texts is lines else len(_lines("".join(block.texts)))
            self._line, pending = self._line + taken, lines[taken:]
            self._check_size(block.rows, sum(map(len, pending)))
            if block.rows:
                yield block
        if pending:
            raise SurnamerError(
                f"{self.name}, line {self._line}: a quote opens and never closes. "
                "Close or remove it."
            )

    def _parse(self, lines: list[str]) -> Block:
        """The rows that end within `lines`."""
        if self.source.no_header:
            return Block([[line.rstrip("\r\n")] for line in lines], lines, self._line)
        try:
            rows = list(_reader(lines, self.delimiter))
            if len(rows) == len(lines):
                return Block(rows, lines, self._line)
        except csv.Error:
            pass  # the walk below finds out where
        block, start = Block([], [], self._line), 0
        reader = _reader(lines, self.delimiter)
        try:
            for row in reader:
                block.rows.append(row)
                block.texts.append("".join(lines[start : reader.line_num]))
                start = reader.line_num
        except csv.Error as error:
            where = f"line {self._line + start}"
            if "field limit" in str(error):
                raise self._too_big(
                    f"a field of over {MAX_FIELD:,} characters at {where}"
                ) from None
            if "unexpected end" not in str(error):
                raise SurnamerError(
                    f"{self.name}, {where}: a quote is left open, or text follows its end. "
                    "Put the whole cell in quotes and double the quotes inside it."
                ) from None
        return block

    def _check_size(self, rows: list[list[str]], unfinished: int) -> None:
        if max(map(len, rows), default=0) > MAX_COLUMNS:
            raise self._too_big(f"a row of over {MAX_COLUMNS:,} columns")
        if unfinished > MAX_ROW:
            raise self._too_big(f"a row of over {MAX_ROW:,} characters at line {self._line}")

    def _too_big(self, what: str) -> SurnamerError:
        return SurnamerError(
            f"{self.name} has {what}, which is past the limit. "
            "Look for an unclosed quote, or leave that content out."
        )

    def refuse_long_rows(self, block: Block) -> None:
        """For jobs that need several columns to line up, which an unquoted separator upsets."""
        width = len(self.header)
        if max(map(len, block.rows)) > width:
            for number, row in enumerate(block.rows):
                if _filled(row[width:]):
                    raise SurnamerError(
                        f"{self.name}, line {block.line_of(number)}: more cells than the header "
                        f"has. Put quotes around cells that hold {self.delimiter!r}."
                    )

    def names(self, block: Block) -> list[str]:
        """The cells of the name column."""
        if self.source.full_names and len(self.header) == 1:  # an unquoted "Family, Given"
            return [",".join(row) for row in block.rows]
        return block.column(self.column)


class _Candidate(NamedTuple):
    delimiter: str
    cells: list[str]
    start: int  # its lines, counted from 0
    end: int


def _reader(lines: list[str], delimiter: str, strict: bool = True) -> Reader:
    return csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True)


def _candidates(lines: list[str], delimiter: str) -> Iterator[_Candidate]:
    reader, start = _reader(lines, delimiter, strict=False), 0
    try:
        for cells in islice(reader, MAX_TITLE_ROWS + 1):
            yield _Candidate(delimiter, cells[: MAX_COLUMNS + 1], start, reader.line_num)
            start = reader.line_num
    except csv.Error:  # a field past the limit, most likely because this is not the separator
        return


def _lies_in_data(header: _Candidate, candidates: list[_Candidate]) -> bool:
    """Whether the rows straight above are as full as the header, and too many to be titles."""
    width = _filled(header.cells)
    most_titles = max(3 - width, 0)
    above = [
        found.cells
        for found in candidates
        if found.delimiter == header.delimiter and found.start < header.start
    ][-most_titles - 1 :]
    return len(above) > most_titles and all(_filled(cells) >= width for cells in above)


def _showing(candidates: list[_Candidate], keys: set[str]) -> list[_Candidate]:
    return [found for found in candidates if not keys.isdisjoint(map(heading_key, found.cells))]
