"""Reads delimited text: CSV, and its kin with semicolons, tabs or pipes."""

import io
from collections.abc import Iterator

from surnamer.errors import SurnamerError
from surnamer.tables.grid import (
    MAX_COLUMNS,
    MAX_ROW,
    MAX_TITLE_ROWS,
    SAMPLE_ROWS,
    past_limit,
)
from surnamer.tables.header import find_header, looks_tabular, made_up_header
from surnamer.tables.headings import Role
from surnamer.tables.quotes import Dialect, QuoteError
from surnamer.tables.source import Source
from surnamer.tables.text_rows import TextRows, split_rows
from surnamer.tables.textfile import TextFile, count_lines

DELIMITERS = (b",", b";", b"\t", b"|")
_UNSPLIT = b"\xff"  # never occurs in UTF-8, so each line is one cell
_PIECE = 2**21  # bytes read at a time
_FIRST_ROWS = MAX_TITLE_ROWS + 1 + SAMPLE_ROWS
_FIRST_LINES = 10 * _FIRST_ROWS  # rows can have several lines
_FIRST_BYTES = 2**18  # more is looked at only to finish the second line


class DelimitedText:
    """A `Grid`. Its separator is the one under which the header shows."""

    remark = ""

    def __init__(self, file: io.BufferedReader, source: Source, role: Role) -> None:
        self.name, self.file = source.name, TextFile(file, source)
        text = self._first_lines()
        splits = [split_rows(text, Dialect(mark, source.quotes)) for mark in DELIMITERS]
        cells = [_first_cells(rows) for rows in splits]
        self.titles: list[list[str]] = []
        self.title_text = self.header_text = b""  # as they stand in the file
        self.is_plain_list, self.has_header = False, not source.no_header
        if source.no_header:
            self._do_without_header(cells, source)
        else:
            split, row = find_header(cells, source, role)
            self._take_header(splits[split], cells[split], row)
        self.delimiter = "," if self.is_plain_list else self.dialect.delimiter.decode()
        first_line = self.header_text or text.splitlines(keepends=True)[0]
        self.line_end = first_line[len(first_line.rstrip(b"\r\n")) :]

    def _first_lines(self) -> bytes:
        file = self.file
        while not file.at_end and count_lines(file.unread) <= _FIRST_ROWS:
            if len(file.unread) > MAX_ROW:
                break
            file.read(_PIECE)
        text = file.whole_lines()
        if not text and file.unread:
            raise self._row_too_long()
        if not text.strip():
            raise SurnamerError(f"{self.name} is empty. Give a file with a header and rows.")
        lines, size = [], 0
        for line in io.TextIOWrapper(io.BytesIO(text), "latin-1", newline=""):
            lines.append(line)
            size += len(line)
            if len(lines) == _FIRST_LINES or (size > _FIRST_BYTES and len(lines) > 2):
                break
        return text[:size]

    def _take_header(self, rows: TextRows, cells: list[list[str]], row: int) -> None:
        self.titles, self.header = cells[:row], cells[row]
        self.sample = cells[row + 1 : row + 1 + SAMPLE_ROWS]
        self.title_text = self.file.take(rows.offset(row))
        self.header_text = self.file.take(rows.offset(row + 1) - rows.offset(row))
        quotes = rows.dialect.quotes
        self.dialect = Dialect(rows.dialect.delimiter, quotes, len(self.header))

    def _do_without_header(self, splits: list[list[list[str]]], source: Source) -> None:
        tables = [split for split, rows in enumerate(splits) if looks_tabular(rows)]
        if not tables and source.column is None and source.given_column is None:
            self.is_plain_list, self.header, self.sample = True, ["surname"], []
            self.dialect = Dialect(_UNSPLIT, source.quotes, 1)
            return

        def rows_with_cells(split: int) -> int:
            return sum(len(row) > 1 for row in splits[split])

        # Among equals the last wins: cells often hold commas, and hardly ever tabs.
        split = max(reversed(tables) if tables else range(len(splits)), key=rows_with_cells)
        self.sample = splits[split][:SAMPLE_ROWS]
        self.header = made_up_header(splits[split], source)
        self.dialect = Dialect(DELIMITERS[split], source.quotes, len(self.header))

    def blocks(self, size: int) -> Iterator[TextRows]:
        file = self.file
        while file.unread or not file.at_end:
            if text := file.whole_lines():
                rows = self._split(text)
                file.take(rows.offset(len(rows)))
                for start in range(0, len(rows), size):
                    yield rows.part(start, start + size)
            if len(file.unread) > MAX_ROW + _PIECE:
                raise self._row_too_long()
            if not file.at_end:
                file.read(_PIECE)

    def _split(self, text: bytes) -> TextRows:
        try:
            rows = split_rows(text, self.dialect, self.file.at_end, self.file.line)
        except QuoteError as error:
            line = self.file.line + count_lines(text[: error.position])
            raise SurnamerError(f"{self.name}, line {line}: {error}") from None
        if rows.widths.max(initial=0) > MAX_COLUMNS:
            raise past_limit(self.name, f"a row of over {MAX_COLUMNS:,} columns")
        bounds = rows.starts[rows.firsts]
        if (too_long := bounds[1:] - bounds[:-1] > MAX_ROW).any():
            place = rows.place(int(too_long.argmax()))
            raise past_limit(self.name, f"a row of over {MAX_ROW:,} bytes at {place}")
        return rows

    def _row_too_long(self) -> SurnamerError:
        return past_limit(self.name, f"a row of over {MAX_ROW:,} bytes at line {self.file.line}")

    def fraction_read(self) -> float | None:
        return self.file.fraction_read()

    def close(self) -> None:
        self.file.close()


def _first_cells(rows: TextRows) -> list[list[str]]:
    return [rows.cells(row)[: MAX_COLUMNS + 1] for row in range(min(len(rows), _FIRST_ROWS))]
