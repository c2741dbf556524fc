"""Streams a CSV file through a Predictor: each row as it was, with the answers after it."""

import codecs
import gzip
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from surnamer.errors import SurnamerError, listed
from surnamer.names.statuses import STATUS_WORDS
from surnamer.predictor import Predictor, scorer_of
from surnamer.results import result_headings
from surnamer.tables.atomic import atomic_file
from surnamer.tables.cells import inert, quoted
from surnamer.tables.reader import Block, Source, Table

_STEPS = 10_000  # probabilities are written to four decimals
_MAX_CELLS = 2**18  # answers held at once, however large k is


@dataclass(frozen=True)
class Layout:
    """Which cells are added, and how they are written."""

    k: int = 3
    min_probability: float = 0.0
    prefix: str = ""
    country_names: bool = False
    decimal: str | None = None  # a comma in files with semicolons, else a point


@dataclass(frozen=True)
class Tally:
    by_status: dict[str, int]
    long_rows: int  # rows with more cells than the header; those cells come after ours


def score_csv(
    predictor: Predictor,
    source: Source,
    output: Path | None = None,
    layout: Layout | None = None,
    progress: Callable[[int, float | None], None] | None = None,
) -> Tally:
    """Write `source` with answers to `output`, whole or not at all, or to standard output."""
    with (
        ExitStack() as outputs,
        Table(source) as table,
    ):  # the input closes first: it may be the output
        writer = _RowWriter(predictor, table, layout or Layout())
        write = outputs.enter_context(_text_output(output, table.file.encoding))
        write(writer.head)
        for block in table.blocks():
            for text in writer.texts(block):
                write(text)
            if progress:
                progress(int(writer.counts.sum()), table.file.fraction_read())
    counts = zip(STATUS_WORDS, writer.counts.tolist(), strict=True)
    return Tally({status: count for status, count in counts if count}, writer.long_rows)


@contextmanager
def _text_output(path: Path | None, encoding: str) -> Iterator[Callable[[str], object]]:
    if path is not None and path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise SurnamerError(f"The output is CSV, which {path} would hide. End its name in .csv.")
    with ExitStack() as stack:
        stream: Any = sys.stdout.buffer if path is None else stack.enter_context(atomic_file(path))
        if path is not None and path.suffix.lower() == ".gz":
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream))
        encoder = codecs.getincrementalencoder(encoding)()
        yield lambda text: stream.write(encoder.encode(text))
        stream.flush()


class _RowWriter:
    """Joins rows from ready-made pieces: no cell is parsed or formatted twice."""

    def __init__(self, predictor: Predictor, table: Table, layout: Layout) -> None:
        self._predictor, self._table, self._layout = predictor, table, layout
        self._k = scorer_of(predictor).answer_count(layout.k)
        self.counts, self.long_rows = np.zeros(len(STATUS_WORDS), np.int64), 0
        delimiter, line_end = table.delimiter, table.line_end

        headings = result_headings(self._k, layout.prefix)
        ours = {heading.casefold() for heading in headings}
        if clashes := [cell for cell in table.header if cell.strip().casefold() in ours]:
            raise SurnamerError(
                f"{table.name} already has columns that would be added: {listed(clashes, 3)}. "
                "Give the new ones a prefix, such as --prefix new_."
            )
        header = table.header_text.rstrip("\r\n") or table.header[0]
        header = delimiter.join([header, *map(inert, headings)])
        self.head = f"{table.file.bom}{table.title_text}{header}{line_end}"

        labels = predictor.label_names if layout.country_names else predictor.labels
        try:
            "".join([*labels, layout.prefix]).encode(table.file.encoding)
        except UnicodeEncodeError as error:
            raise SurnamerError(
                f"The answers need the letter {error.object[error.start]!r}, which "
                f'{table.file.encoding} lacks. Save {table.name} as "CSV UTF-8".'
            ) from None
        decimal = layout.decimal or ("," if delimiter == ";" else ".")
        quote = '"' if decimal == delimiter else ""
        numbers = [
            f"{delimiter}{quote}{step // _STEPS}{decimal}{step % _STEPS:04}{quote}"
            for step in range(_STEPS + 1)
        ]
        # The last entry of each is the blank that index -1 picks.
        self._labels = np.array([delimiter + inert(label) for label in (*labels, "")], object)
        self._numbers = np.array([*numbers, delimiter], object)
        self._statuses = np.array([delimiter + s + line_end for s in STATUS_WORDS], object)

    def texts(self, block: Block) -> Iterator[str]:
        step = max(1, _MAX_CELLS // self._k)
        for start in range(0, len(block.rows), step):
            part = slice(start, start + step)
            yield self._text(block._replace(rows=block.rows[part], texts=block.texts[part]))

    def _text(self, block: Block) -> str:
        table, width = self._table, len(self._table.header)
        result = self._predictor.predict_batch(
            table.names(block), self._k, min_probability=self._layout.min_probability
        )
        pieces = np.empty((len(block.rows), 2 * self._k + 2), object)
        if table.source.no_header:
            pieces[:, 0] = [inert(row[0]) for row in block.rows]
        else:
            pieces[:, 0] = [text.rstrip("\r\n") for text in block.texts]
        steps = np.where(result.label_indices < 0, -1, result.probabilities * _STEPS + 0.5)
        pieces[:, 1:-1:2] = self._labels.take(result.label_indices)
        pieces[:, 2:-1:2] = self._numbers.take(steps.astype(np.intp))
        pieces[:, -1] = self._statuses.take(result.status_indices)

        counted = np.ones(len(block.rows), bool)
        widths = np.fromiter(map(len, block.rows), np.intp, len(block.rows))
        for row in (widths != width).nonzero()[0].tolist():
            cells = block.rows[row]
            if len(cells) > width:
                text = pieces[row, 0]
                written = list(map(quoted, cells)) if '"' in text else text.split(table.delimiter)
                pieces[row, 0] = table.delimiter.join(written[:width])
                last = pieces[row, -1].removesuffix(table.line_end)
                pieces[row, -1] = table.delimiter.join([last, *written[width:]]) + table.line_end
                self.long_rows += any(cells[width:])
            elif cells:
                pieces[row, 0] += table.delimiter * (width - len(cells))
            elif width > 1:  # a blank line stays one, unless it is an empty name in a list
                pieces[row], pieces[row, -1], counted[row] = "", table.line_end, False
        self.counts += np.bincount(result.status_indices[counted], minlength=len(self.counts))
        return "".join(pieces.ravel().tolist())
