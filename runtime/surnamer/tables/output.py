"""Opens the writer that an output's name asks for."""

import gzip
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import Enum
from pathlib import Path
from typing import Any, BinaryIO, cast

from surnamer.errors import SurnamerError, needs_extra
from surnamer.tables.answers import NewColumns, Writer
from surnamer.tables.atomic import atomic_file, blaming
from surnamer.tables.cells import csv_cell
from surnamer.tables.reader import Table
from surnamer.tables.text_writer import TextWriter


class Format(Enum):
    TEXT = "CSV"
    TABS = "text with tabs"
    WORKBOOK = "a workbook"
    PARQUET = "Parquet"


_FORMATS = {
    **dict.fromkeys((".tsv", ".tab"), Format.TABS),
    **dict.fromkeys((".parquet", ".pq", ".parq"), Format.PARQUET),
    ".xlsx": Format.WORKBOOK,
}
_OTHER_FORMATS = """.xls .xlsm .xlsb .ods .numbers .json .jsonl .ndjson .xml .html .pdf .docx
.feather .arrow .ipc .orc .avro .h5 .pkl .rds .dta .sav .db .sqlite .zip .bz2 .xz .zst""".split()
_GZIP_LEVEL = 6


def format_of(path: Path | None) -> Format:
    """By the end of the name. Standard output, and names that promise nothing, get text."""
    name = "" if path is None else path.name.lower()
    suffix = os.path.splitext(name.removesuffix(".gz"))[1]
    found = _FORMATS.get(suffix, Format.TEXT)
    is_packed_already = found in (Format.WORKBOOK, Format.PARQUET)
    if suffix in _OTHER_FORMATS or (is_packed_already and name.endswith(".gz")):
        raise SurnamerError(
            f"Cannot write the format that {path} names. "
            "End the name in .csv, .csv.gz, .tsv, .xlsx or .parquet."
        )
    return found


@contextmanager
def open_writer(path: Path | None, table: Table, new: NewColumns) -> Iterator[Writer[Any]]:
    """A writer to `path`, which appears whole or not at all; None is standard output."""
    new.refuse_clashes(table)
    chosen = format_of(path)
    with _stream(path, table.source.path) as stream:
        writer: Writer[Any]
        if chosen is Format.WORKBOOK:
            with needs_extra("files", "Writing a workbook"):
                from surnamer.tables.workbook_writer import WorkbookWriter
            writer = WorkbookWriter(stream, table, new)
        elif chosen is Format.PARQUET:
            with needs_extra("files", "Writing Parquet"):
                from surnamer.tables.parquet_writer import ParquetWriter
            writer = ParquetWriter(stream, table, new)
        else:
            writer = TextWriter(stream, table, new, tabs=chosen is Format.TABS)
        try:
            yield writer
            writer.finish()
        except BaseException:
            writer.abandon()
            raise
        table.grid.close()  # Windows cannot replace a file that is open, and it may be the output


def write_table(path: Path | None, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a small table of text, numbers and None in the format that its name asks for."""
    chosen, records = format_of(path), list(rows)
    with _stream(path) as stream:
        if chosen is Format.WORKBOOK:
            with needs_extra("files", "Writing a workbook"):
                from surnamer.tables.workbook_writer import SheetWriter
            sheet = SheetWriter(stream)
            for record in [header, *records]:
                sheet.append(record)
            sheet.finish()
        elif chosen is Format.PARQUET:
            with needs_extra("files", "Writing Parquet"):
                import pyarrow as pa
                import pyarrow.parquet as pq
            columns = [[record[index] for record in records] for index in range(len(header))]
            pq.write_table(pa.table(columns, names=list(header)), stream)
        else:
            delimiter = "\t" if chosen is Format.TABS else ","
            for record in [header, *records]:
                stream.write(delimiter.join(map(csv_cell, record)).encode() + b"\n")


@contextmanager
def _stream(path: Path | None, read_from: str | os.PathLike[str] = "-") -> Iterator[BinaryIO]:
    if path is None:
        yield sys.stdout.buffer
        return
    with blaming(path):
        if path.is_file():
            from surnamer.tables.replacing import check_replaceable

            is_input = read_from != "-" and path.samefile(read_from)
            by_workbook = format_of(path) is Format.WORKBOOK
            check_replaceable(path, by_its_cells=is_input, by_workbook=by_workbook)
    with ExitStack() as stack:
        stream = stack.enter_context(atomic_file(path))
        if path.suffix.lower() == ".gz":
            packed = gzip.GzipFile("", "wb", _GZIP_LEVEL, stream)
            stream = cast(BinaryIO, stack.enter_context(packed))
        yield stream
