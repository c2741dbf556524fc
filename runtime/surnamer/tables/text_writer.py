"""Writes delimited text. Rows that came from text are copied as they stood."""

from __future__ import annotations

import codecs
from collections.abc import Sequence
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.names.statuses import STATUS_WORDS
from surnamer.results import Predictions
from surnamer.tables.answers import DECIMALS, Answers, NewColumns
from surnamer.tables.cells import csv_cell, inert, quoted
from surnamer.tables.delimited import DelimitedText
from surnamer.tables.grid import Rows
from surnamer.tables.reader import Table
from surnamer.tables.spans import Spans, join_spans
from surnamer.tables.text_rows import TextRows

if TYPE_CHECKING:
    from numpy.typing import NDArray

_STEPS = 10**DECIMALS
_PADDING = b"\xff"  # never occurs in UTF-8


class TextWriter:
    """A `Writer` that keeps the encoding, line ends and separator of a table that was text."""

    def __init__(self, stream: BinaryIO, table: Table, new: NewColumns, tabs: bool = False) -> None:
        grid = table.grid
        text = grid if isinstance(grid, DelimitedText) else None
        self._stream, self._width = stream, len(table.header)
        self._delimiter = "\t" if tabs else grid.delimiter or ","
        self._mark = self._delimiter.encode()
        self._line_end = text.line_end if text else b"\n"
        self._encoding = text.file.encoding if text else "utf-8"
        self._encoder = codecs.getincrementalencoder(self._encoding)()
        self._name = table.name
        self._copies = bool(text and not text.is_plain_list and grid.delimiter == self._delimiter)
        # The cells of a text table stay as they are; others could become formulas only here.
        self._cell = quoted if text and not text.is_plain_list else csv_cell
        decimal = table.source.decimal or ("," if self._delimiter == ";" else ".")
        self._new_cells = _NewCells(new, self._delimiter, decimal)
        self._check_letters([*new.labels, new.prefix])

        headings = "".join(self._delimiter + inert(heading) for heading in new.headings).encode()
        if text and self._copies and grid.has_header:
            head = text.title_text + text.header_text.rstrip(b"\r\n")
        else:
            head = self._line_end.join(map(self._line, [*grid.titles, grid.header]))
        bom = (text and text.file.bom) or b""
        # It waits for the first rows, so that a fault in those leaves standard output empty.
        self._head = bom + head + headings + self._line_end

    def _check_letters(self, texts: list[str]) -> None:
        try:
            "".join(texts).encode(self._encoding)
        except UnicodeEncodeError as error:
            raise SurnamerError(
                f"The answers need the letter {error.object[error.start]!r}, which "
                f'{self._encoding} lacks. Save {self._name} as "CSV UTF-8".'
            ) from None

    def _line(self, cells: Sequence[object]) -> bytes:
        return self._delimiter.join(map(self._cell, cells)).encode()  # type: ignore[arg-type]

    def prepare(self, answers: Answers) -> memoryview:
        own, surplus, widths = self._own_cells(answers.block.rows)
        missing = np.maximum(self._width - np.maximum(widths, 1), 0)
        padding = Spans.prefixes(self._mark * self._width, missing).take(answers.rows)
        added = [padding, self._new_cells.spans(answers.predictions)]
        if answers.persons is not None:
            persons = [(self._delimiter + inert(person)).encode() for person in answers.persons]
            added.insert(1, Spans.of(persons))
        is_copied = answers.is_copied
        for spans in added:
            spans.sizes[is_copied] = 0
        # The new cells stay under their headings, and the surplus of a long row follows them.
        parts = [own.take(answers.rows), *added, surplus.take(answers.rows)]
        return join_spans(parts, self._line_end).data

    def _own_cells(self, rows: Rows) -> tuple[Spans, Spans, NDArray[np.intp]]:
        """Each row's text under the header, its text beyond the header, and its count of cells."""
        width = self._width
        if isinstance(rows, TextRows) and self._copies:
            return *rows.cut_after(width), rows.widths
        records = list(rows.records())
        own = [self._line(record[:width]) for record in records]
        surplus = [self._line(["", *record[width:]]) for record in records]
        return Spans.of(own), Spans.of(surplus), np.fromiter(map(len, records), np.intp)

    def write(self, piece: bytes | memoryview) -> None:
        for text in (self._head, piece):
            is_utf8 = self._encoding == "utf-8"
            self._stream.write(text if is_utf8 else self._encoder.encode(str(text, "utf-8")))
        self._head = b""

    def finish(self) -> None:
        self.write(b"")
        self._stream.flush()

    def abandon(self) -> None:
        pass


class _Texts:
    """Texts to look up, padded to one size so that numpy can lay them side by side."""

    def __init__(self, texts: list[str]) -> None:
        entries = [text.encode() for text in texts]
        self.sizes = np.array(list(map(len, entries)))
        size = self.sizes.max()
        self.padded = np.array([entry.ljust(size, _PADDING) for entry in entries], f"S{size}")


class _NewCells:
    """Makes the text of the answers by look-up alone: no number is formatted twice."""

    def __init__(self, new: NewColumns, delimiter: str, decimal: str) -> None:
        quote = '"' if decimal == delimiter else ""
        form = f"{delimiter}{quote}%d{decimal}%0{DECIMALS}d{quote}"
        numbers = [form % divmod(step, _STEPS) for step in range(_STEPS + 1)]
        # The last label and the last number are the blanks that index -1 picks.
        self._labels = _Texts([delimiter + inert(label) for label in (*new.labels, "")])
        self._numbers = _Texts([*numbers, delimiter])
        self._statuses = _Texts([delimiter + word for word in STATUS_WORDS])

    def spans(self, found: Predictions) -> Spans:
        is_missing = found.label_indices < 0
        steps = np.where(is_missing, -1, found.probabilities * _STEPS + 0.5).astype(np.intp)
        picks = []
        for labels, numbers in zip(found.label_indices.T.astype(np.intp), steps.T, strict=True):
            picks += [(self._labels, labels), (self._numbers, numbers)]
        picks.append((self._statuses, found.status_indices.astype(np.intp)))

        lines = np.empty(len(found), [("", texts.padded.dtype) for texts, _ in picks])
        sizes = np.zeros(len(found), np.intp)
        for number, (texts, indices) in enumerate(picks):
            lines[f"f{number}"] = texts.padded.take(indices)
            sizes += texts.sizes.take(indices)
        before_status = sizes - self._statuses.sizes.take(found.status_indices)
        is_gappy = before_status < lines.itemsize - self._statuses.padded.itemsize
        return _without_padding(lines, sizes, is_gappy)


def _without_padding(
    lines: NDArray[np.void], sizes: NDArray[np.intp], is_gappy: NDArray[np.bool_]
) -> Spans:
    """Padding at the end of a line does no harm, and with two-letter codes most have no other."""
    starts = np.arange(0, lines.nbytes, lines.itemsize)
    closed_up = lines[is_gappy].tobytes().translate(None, _PADDING)
    starts[is_gappy] = lines.nbytes + Spans.consecutive(closed_up, sizes[is_gappy]).starts
    return Spans(b"".join([lines.view(np.uint8).data, closed_up]), starts, sizes)
