"""Small tables in each format, and what the reader makes of them."""

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

from surnamer.tables.reader import Source, open_table
from surnamer.tables.row_kinds import Kind


def text_file(folder, content, name="in.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def workbook_file(folder, *sheets, name="in.xlsx", change=None):
    """A sheet for each list of rows, titled S1, S2 and so on. `change` gets the first."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"S{number}")
        for row in rows:
            sheet.append(row)
    if change:
        change(book.worksheets[0])
    book.save(folder / name)
    return folder / name


def parquet_file(folder, columns, name="in.parquet", **options):
    pq.write_table(pa.table(columns), folder / name, **options)
    return folder / name


def sheet_values(path):
    return [list(row) for row in openpyxl.load_workbook(path).worksheets[0].values]


def rows_of(path, **options):
    """The cells of every row below the header."""
    with open_table(Source(path, **options)) as table:
        return [
            cells for block in table.blocks() for cells in map(block.rows.cells, range(len(block)))
        ]


def names_of(path, **options):
    """The names in the rows of data."""
    with open_table(Source(path, **options)) as table:
        return [name for block in table.data_blocks() for name in block.names]


def kinds_of(path, size=1000, **options):
    with open_table(Source(path, **options)) as table:
        return [Kind(kind).name.lower() for block in table.blocks(size) for kind in block.kinds]
