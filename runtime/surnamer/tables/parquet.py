"""Reads Parquet with pyarrow, in flat memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from surnamer.errors import SurnamerError
from surnamer.tables.cells import text_of
from surnamer.tables.grid import MAX_COLUMNS, SAMPLE_ROWS, past_limit
from surnamer.tables.source import Source

if TYPE_CHECKING:
    from numpy.typing import NDArray

_BUFFER = 2**16  # bytes for each column; without one, pyarrow reads a whole row group at once
_BLOCK_ROWS, _BLOCK_BYTES = 2**13, 2**22  # with larger blocks, freed memory piles up in pieces
TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())


@dataclass(frozen=True)
class ArrowRows:
    """`Rows` of a Parquet file."""

    batch: pa.RecordBatch
    first_row: int

    def __len__(self) -> int:
        return len(self.batch)

    def column(self, index: int) -> list[str]:
        array = self.batch.column(index)
        if pa.types.is_dictionary(array.type):
            array = array.dictionary_decode()
        if array.type not in TEXT_TYPES:
            return list(map(_text, _values(array)))
        texts: list[str] = array.to_pylist()
        return [text or "" for text in texts] if array.null_count else texts

    def values(self, index: int) -> list[object]:
        return _values(self.batch.column(index))

    def cells(self, row: int) -> list[str]:
        return [_text(_values(array)[0]) for array in self.batch.slice(row, 1).columns]

    def openings(self, rows: list[int]) -> list[str]:
        return [next(filter(None, self.cells(row)), "") for row in rows]

    def records(self) -> Iterator[Sequence[object]]:
        return zip(*map(_values, self.batch.columns), strict=True)

    def place(self, row: int) -> str:
        return f"row {self.first_row + row}"

    def unusual(self) -> None:
        return None

    def overlong(self) -> NDArray[np.intp]:
        return np.empty(0, np.intp)


class Parquet:
    """A `Grid` whose header is the file's schema."""

    delimiter = remark = ""
    has_header = True

    def __init__(self, file: BinaryIO, source: Source) -> None:
        self.name, self._file, self._rows_read = source.name, file, 0
        if source.no_header:
            raise SurnamerError(f"{self.name} is Parquet, and has headings. Leave out --no-header.")
        try:
            self._parquet = pq.ParquetFile(file, buffer_size=_BUFFER, pre_buffer=False)
            self.schema = self._parquet.schema_arrow
        except (pa.ArrowException, OSError, ValueError) as error:
            raise self._broken(error) from None
        self.titles: list[list[str]] = []
        self.header: list[str] = self.schema.names
        if len(self.header) > MAX_COLUMNS:
            raise past_limit(self.name, f"over {MAX_COLUMNS:,} columns")
        first = next(self._batches(SAMPLE_ROWS), None)
        records = [] if first is None else ArrowRows(first, 1).records()
        self.sample = [list(map(_text, record)) for record in records]

    def blocks(self, size: int) -> Iterator[ArrowRows]:
        for batch in self._batches(min(size, _BLOCK_ROWS, self._block_rows())):
            first_row, self._rows_read = self._rows_read + 1, self._rows_read + len(batch)
            yield ArrowRows(batch, first_row)

    def _block_rows(self) -> int:
        """Fewer where rows are large, as the file's own sizes or its first rows show."""
        about = self._parquet.metadata
        groups = map(about.row_group, range(about.num_row_groups))
        stored = max(
            (group.total_byte_size // (group.num_rows or 1) for group in groups), default=1
        )
        sampled = max((sum(map(len, row)) for row in self.sample), default=1)
        return max(1, _BLOCK_BYTES // max(stored, sampled, 1))

    def _batches(self, size: int) -> Iterator[pa.RecordBatch]:
        try:
            for batch in self._parquet.iter_batches(size, use_threads=False):
                batch.validate(full=True)  # text that is not UTF-8 would fail later, and obscurely
                if len(batch):
                    yield batch
        except (pa.ArrowException, OSError) as error:
            raise self._broken(error) from None

    def _broken(self, error: Exception) -> SurnamerError:
        reason = " ".join(str(error)[:120].split())
        return SurnamerError(f"{self.name} is damaged Parquet ({reason}). Copy or write it again.")

    def fraction_read(self) -> float:
        return float(self._rows_read / (self._parquet.metadata.num_rows or 1))

    def close(self) -> None:
        self._file.close()


def _values(array: Any) -> list[object]:
    if array.type == pa.float32():  # 0.1 stays 0.1, and not 0.10000000149
        array = array.cast(pa.string()).cast(pa.float64())
    try:
        values: list[object] = array.to_pylist()
    except (ValueError, OverflowError):  # nanoseconds, or a year that Python's dates lack
        values = array.cast(pa.string()).to_pylist()
    return values


def _text(value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)  # as exports write a list of authors
    return "" if value != value else text_of(value)  # NaN marks a missing value
