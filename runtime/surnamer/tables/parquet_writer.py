"""Writes Parquet. Columns keep their types, and a missing answer is a null."""

from __future__ import annotations

import datetime
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from surnamer.arrow import answer_columns, numbers, status_column
from surnamer.errors import SurnamerError
from surnamer.tables.answers import Answers, NewColumns
from surnamer.tables.cells import text_of
from surnamer.tables.grid import Grid, rows_per_block
from surnamer.tables.parquet import TEXT_TYPES, ArrowRows, Parquet
from surnamer.tables.reader import Block, Table
from surnamer.tables.row_kinds import Kind

# A column of a sheet gets the first of these that can hold all of its values, or else is text.
_SHEET_TYPES: list[tuple[set[type], Any]] = [
    ({bool}, pa.bool_()),
    ({int}, pa.int64()),
    ({int, float}, pa.float64()),
    ({datetime.date}, pa.date32()),
    ({datetime.date, datetime.datetime}, pa.timestamp("us")),
    ({datetime.time}, pa.time64("us")),
    ({datetime.timedelta}, pa.duration("us")),
]
_EXACT_INTEGERS = 2**53
_GROUP_BYTES = 2**22  # of a row group, before compression


class ParquetWriter:
    """A `Writer` that gathers blocks into row groups."""

    def __init__(self, stream: BinaryIO, table: Table, new: NewColumns) -> None:
        self._table, self._labels = table, new.labels
        self._own = _own_schema(table.grid)
        types = [pa.string()] * new.each_person + [pa.string(), pa.float32()] * new.k
        fields = map(pa.field, new.headings, [*types, pa.string()])
        self._schema = pa.schema([*self._own, *fields], self._own.metadata)
        self._sink, self._group = _Sink(stream), list[pa.RecordBatch]()
        # A dictionary of probabilities, which hardly repeat, would only cost time. So would the
        # least and greatest value of a column of names or answers.
        repeating = [field.name for field in self._schema if field.type != pa.float32()]
        ranged = [field.name for field in self._own if field.type not in TEXT_TYPES]
        self._writer = pq.ParquetWriter(
            self._sink, self._schema, use_dictionary=repeating, write_statistics=ranged
        )

    def prepare(self, answers: Answers) -> pa.RecordBatch:
        rows = answers.block.rows
        own = rows.batch.columns if isinstance(rows, ArrowRows) else self._arrays(answers.block)
        if answers.rows is not None:
            own = [_repeated(array, answers.rows) for array in own]
        found = answers.predictions
        new = answer_columns(self._labels, found.label_indices, found.probabilities)
        new.append(status_column(found.status_indices, answers.is_copied))
        if answers.persons is not None:
            new.insert(0, pa.array([person or None for person in answers.persons], pa.string()))
        return pa.RecordBatch.from_arrays([*own, *new], schema=self._schema)

    def _arrays(self, block: Block) -> list[Any]:
        width, delimiter = len(self._own), self._table.grid.delimiter
        records = list(block.rows.records())
        for row, record in enumerate(records):
            if len(record) < width:
                records[row] = [*record, *[None] * (width - len(record))]
            elif any(cell not in (None, "") for cell in record[width:]):
                if not delimiter or (width > 1 and block.kinds[row] != Kind.COMMENT):
                    raise SurnamerError(
                        f"{self._table.name}, {block.place(row)}: more cells than the header has, "
                        "which Parquet has no place for. Mend the row, or write CSV."
                    )
                records[row] = [delimiter.join(block.rows.cells(row)), *[None] * (width - 1)]
        columns = zip(*records, strict=False)
        return [_array(cells, field.type) for cells, field in zip(columns, self._own, strict=False)]

    def write(self, piece: pa.RecordBatch) -> None:
        self._group.append(piece)
        if sum(batch.get_total_buffer_size() for batch in self._group) >= _GROUP_BYTES:
            self._write_group()

    def _write_group(self) -> None:
        if self._group:
            self._writer.write_table(pa.Table.from_batches(self._group))
        self._group = []

    def finish(self) -> None:
        self._write_group()
        self._writer.close()

    def abandon(self) -> None:
        self._sink.stream = None  # without its footer, no reader takes the file for complete
        with suppress(pa.ArrowException, OSError):
            self._writer.close()


class _Sink:
    """A stream that can be cut off, because pyarrow completes a file even after a failure."""

    closed = False

    def __init__(self, stream: BinaryIO) -> None:
        self.stream: BinaryIO | None = stream

    def write(self, data: bytes) -> int:
        return self.stream.write(data) if self.stream else len(data)


def _repeated(array: Any, rows: Any) -> Any:
    try:
        return array.take(numbers(rows))
    except pa.ArrowNotImplementedError:  # string views
        return pa.concat_arrays([array.slice(row, 1) for row in rows.tolist()])


def _own_schema(grid: Grid) -> pa.Schema:
    if isinstance(grid, Parquet):
        return grid.schema
    types = [pa.string()] * len(grid.header) if grid.delimiter else _sheet_types(grid)
    titles = {"titles": json.dumps(grid.titles, ensure_ascii=False)} if grid.titles else None
    return pa.schema(map(pa.field, _distinct(grid.header), types), titles)


def _distinct(header: list[str]) -> list[str]:
    """Headings that readers of Parquet accept: none empty, and none twice."""
    names: dict[str, None] = {}
    taken = set(header)
    for number, heading in enumerate(header, 1):
        name = heading
        while not name or name in names or (name != heading and name in taken):
            name = f"{name or 'column'}_{number}"
        names[name] = None
    return list(names)


def _sheet_types(grid: Grid) -> list[Any]:
    """Parquet needs the types before the first row, so the sheet is read twice."""
    seen: list[set[type]] = [set() for _ in grid.header]
    for rows in grid.blocks(rows_per_block(len(grid.header))):
        for record in rows.records():
            for types, value in zip(seen, record, strict=False):
                if value is not None:
                    is_huge = isinstance(value, int) and abs(value) > _EXACT_INTEGERS
                    types.add(str if is_huge else type(value))
    return [
        next((kind for held, kind in _SHEET_TYPES if types and types <= held), pa.string())
        for types in seen
    ]


def _array(cells: Sequence[Any], kind: Any) -> Any:
    if kind == pa.string():
        cells = [cell if cell is None else str(text_of(cell)) for cell in cells]
    elif pa.types.is_timestamp(kind):  # some of the cells may be dates alone
        return pa.array(np.array(cells, "datetime64[us]"), kind, from_pandas=True)
    return pa.array(cells, kind)
