"""Writes delimited text. Rows that came from text are copied as they stood."""

from __future__ import annotations

import codecs
from collections.abc import Sequence
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from surnamer.errors import SurnamerError
from surnamer.names.statuses import STATUS_WORDS
from surnamer.tables.answers import DECIMALS, Answers, NewColumns
from surnamer.tables.cells import csv_cell, inert, quoted
from surnamer.tables.delimited import DelimitedText
from surnamer.tables.reader import Table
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
        self._new_cells = _NewCells(new, self._delimiter, decimal, self._line_end)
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

    def prepare(self, answers: Answers) -> bytes:
        rows, is_copied = answers.block.rows, answers.is_copied
        records = [] if self._copies else list(rows.records())
        if isinstance(rows, TextRows) and self._copies:
            texts, widths = rows.texts(), rows.widths
        else:
            texts, widths = list(map(self._line, records)), np.fromiter(map(len, records), np.intp)
        pieces = [b""] * (2 * len(is_copied))
        pieces[::2] = answers.repeated(texts)
        pieces[1::2] = self._new_cells.texts(answers)
        widths = widths if answers.rows is None else widths[answers.rows]
        for at in np.flatnonzero((widths != self._width) | is_copied).tolist():
            own, new = 2 * at, 2 * at + 1
            if is_copied[at]:
                pieces[new] = self._line_end
            elif widths[at] < self._width:
                pieces[own] += self._mark * (self._width - max(int(widths[at]), 1))
            else:  # the new cells stay under their headings, and the surplus follows them
                row = at if answers.rows is None else int(answers.rows[at])
                if isinstance(rows, TextRows) and self._copies:
                    surplus = rows.text_after(row, self._width)
                else:
                    surplus = self._mark + self._line(records[row][self._width :])
                pieces[own] = pieces[own][: -len(surplus)]
                pieces[new] = pieces[new].removesuffix(self._line_end) + surplus + self._line_end
        return b"".join(pieces)

    def write(self, piece: bytes) -> None:
        if self._head:
            piece, self._head = self._head + piece, b""
        if self._encoding != "utf-8":
            piece = self._encoder.encode(piece.decode())
        self._stream.write(piece)

    def finish(self) -> None:
        self.write(b"")
        self._stream.flush()

    def abandon(self) -> None:
        pass


class _NewCells:
    """Makes the text of the new cells by look-up in ready-made tables: nothing is formatted twice.

    The entries of a table are padded to one size, so that numpy can lay them side by side.
    """

    def __init__(self, new: NewColumns, delimiter: str, decimal: str, line_end: bytes) -> None:
        self._delimiter, self._line_end = delimiter, line_end
        quote = '"' if decimal == delimiter else ""
        numbers = [
            f"{quote}{step // _STEPS}{decimal}{step % _STEPS:0{DECIMALS}}{quote}"
            for step in range(_STEPS + 1)
        ]
        # The last entry is the blank that index -1 picks.
        self._labels = _padded([delimiter + inert(label) for label in (*new.labels, "")])
        self._numbers = _padded([delimiter + number for number in (*numbers, "")])
        self._statuses = _padded([delimiter + word + line_end.decode() for word in STATUS_WORDS])
        answer = [("label", self._labels.dtype), ("number", self._numbers.dtype)]
        self._layout = np.dtype([("answers", answer, (new.k,)), ("status", self._statuses.dtype)])
        self._are_lines = not any("\r" in label or "\n" in label for label in new.labels)

    def texts(self, answers: Answers) -> list[bytes]:
        """For each row, its new cells and the line end."""
        found = answers.predictions
        steps = np.where(found.label_indices < 0, -1, found.probabilities * _STEPS + 0.5)
        cells = np.empty(len(found), self._layout)
        cells["answers"]["label"] = self._labels.take(found.label_indices)
        cells["answers"]["number"] = self._numbers.take(steps.astype(np.intp))
        cells["status"] = self._statuses.take(found.status_indices)
        if self._are_lines:
            texts = cells.tobytes().translate(None, _PADDING).splitlines(keepends=True)
        else:
            texts = [row.tobytes().translate(None, _PADDING) for row in cells]
        if answers.persons is None:
            return texts
        persons = ((self._delimiter + inert(person)).encode() for person in answers.persons)
        return list(map(bytes.__add__, persons, texts))


def _padded(texts: list[str]) -> NDArray[np.bytes_]:
    entries = [text.encode() for text in texts]
    size = max(map(len, entries))
    return np.array([entry.ljust(size, _PADDING) for entry in entries], f"S{size}")
