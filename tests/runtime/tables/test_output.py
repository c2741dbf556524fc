"""Every format to every format."""

import csv
import datetime
import decimal
import gzip
import io
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.utils.escape import unescape

from support import write_csv
from surnamer import Predictions, SurnamerError
from surnamer.tables.answers import Answers, NewColumns
from surnamer.tables.output import open_writer, write_table
from surnamer.tables.reader import Source, open_table
from table_files import names_of, parquet_file, rows_of, sheet_values, text_file, workbook_file

NEW = ["nationality_1", "probability_1", "surname_status"]
ANSWER = ["IT", 0.25, "ok"]


def convert(source, output, labels=("IT", "JP"), **options):
    """Write a table with made-up answers: none for an empty name, else one by its length."""
    new = NewColumns(labels, 1)
    with open_table(Source(source, **options)) as table, open_writer(output, table, new) as writer:
        for block in table.blocks(3):
            picks = np.array([[(len(name) + 1) % 2 if name else -1] for name in block.names], "i2")
            shares = np.where(picks < 0, np.nan, 0.25).astype("f4")
            statuses = np.where(picks[:, 0] < 0, 2, 0).astype("u1")
            found = Predictions(np.array([*labels, ""], object), picks, shares, statuses)
            writer.write(writer.prepare(Answers(block, found)))
    return output


def saved(folder, suffix, rows):
    if suffix == "parquet":
        columns = {h: pa.array(cells, pa.string()) for h, *cells in zip(*rows, strict=True)}
        return parquet_file(folder, columns, row_group_size=2)
    if suffix == "xlsx":
        return workbook_file(folder, rows)
    delimiter = "\t" if suffix == "tsv" else ","
    return write_csv(folder / f"in.{suffix}", rows, delimiter=delimiter, quoting=csv.QUOTE_ALL)


def loaded(path, delimiter=","):
    """Rows of text, read without our code."""
    if path.suffix == ".parquet":
        table = pq.read_table(path)
        rows = [table.column_names, *(list(row.values()) for row in table.to_pylist())]
    elif path.suffix == ".xlsx":
        rows = [[unescape(c) if isinstance(c, str) else c for c in r] for r in sheet_values(path)]
    else:
        text = io.StringIO(path.read_bytes().decode(), newline="")
        rows = list(csv.reader(text, delimiter="\t" if path.suffix == ".tsv" else delimiter))
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


FORMATS = ["csv", "tsv", "xlsx", "parquet"]
LETTERS = st.sampled_from('ab é0,;\t|"\n<&王😀') | st.characters(categories=["L", "N"])
CELLS = st.text(LETTERS, max_size=5).filter(lambda text: not text.startswith("\t"))


@pytest.mark.parametrize("output", FORMATS)
@pytest.mark.parametrize("source", FORMATS)
@settings(max_examples=15)
@given(cells=st.lists(st.tuples(CELLS, CELLS), max_size=8))
def test_no_row_is_lost_merged_or_changed(tmp_path, source, output, cells):
    rows = [[f"{number:03}", name, note] for number, (name, note) in enumerate(cells)]
    path = saved(tmp_path, source, [["id", "surname", "note"], *rows])
    result = convert(path, tmp_path / f"out.{output}", quotes="strict")
    header, *found = loaded(result, "\t" if source == "tsv" else ",")
    assert header == ["id", "surname", "note", *NEW]
    assert [row[:3] for row in found] == rows
    expected = [("JP", "IT")[len(name) % 2] if name else "" for name, _ in cells]
    assert [row[3] for row in found] == expected


TYPED = {
    "surname": pa.array(["Rossi", None]).dictionary_encode(),
    "small": pa.array([1, None], pa.int8()),
    "huge": [2**60 + 1, 0],
    "share": pa.array([0.1, None], pa.float32()),
    "fee": [decimal.Decimal("1.50"), None],
    "born": [datetime.date(1850, 1, 2), datetime.date(1990, 1, 2)],
    "seen": pa.array([0, None], pa.timestamp("s", "UTC")).cast(pa.timestamp("ms", "UTC")),
    "tags": [["a", "b"], []],
    "text": ["=1+1", "-3"],
}


def test_parquet_keeps_its_types_and_has_nulls_for_no_answer(tmp_path):
    path = parquet_file(tmp_path, TYPED)
    found = pq.read_table(convert(path, tmp_path / "out.parquet"))
    assert found.select(list(TYPED)).equals(pq.read_table(path))
    assert [list(row.values()) for row in found.select(NEW).to_pylist()] == [
        ANSWER,
        [None, None, "empty"],
    ]


def test_a_parquet_list_of_authors_reads_as_an_author_cell(tmp_path):
    path = parquet_file(tmp_path, {"authors": [["Rossi M.", "Sato K."], [], None]})
    assert names_of(path) == ["Rossi M.; Sato K.", "", ""]


def test_what_a_workbook_or_csv_cannot_hold_becomes_text(tmp_path):
    path = parquet_file(tmp_path, TYPED)
    as_text = ["1850-01-02", "1970-01-01T00:00:00+00:00", '["a", "b"]']
    book = convert(path, tmp_path / "out.xlsx")
    assert sheet_values(book)[1] == [
        "Rossi",
        1,
        str(2**60 + 1),
        0.1,
        1.5,
        *as_text,
        "=1+1",
        *ANSWER,
    ]
    assert openpyxl.load_workbook(book).active["I2"].data_type == "s"
    _, first, second = loaded(convert(path, tmp_path / "out.csv"))
    assert first[:9] == ["Rossi", "1", str(2**60 + 1), "0.1", "1.50", *as_text, "'=1+1"]
    assert second[8] == "-3"


@pytest.fixture
def members(tmp_path):
    def dress(sheet):
        sheet["A3"].font, sheet["C4"].number_format = Font(bold=True), "00000"
        sheet["F4"].data_type = "s"

    rows = [
        ["Members"],
        [],
        ["Name", "Nr", "Zip", "Born", "Fee", "Note"],
        ["Rossi", "007", 501, datetime.date(1990, 1, 2), 1.5, "=1+1"],
        ["Bruno", "008", 12345, datetime.datetime(1991, 1, 2, 3, 4), 2, "#N/A"],
    ]
    return workbook_file(tmp_path, rows, change=dress)


def test_a_sheet_keeps_its_titles_types_and_styles(members, tmp_path):
    output = convert(members, tmp_path / "out.xlsx")
    assert [row[:6] for row in sheet_values(output)] == sheet_values(members)
    assert [row[6:] for row in sheet_values(output)[2:]] == [NEW, ANSWER, ANSWER]
    sheet = openpyxl.load_workbook(output)["S1"]
    assert sheet["A3"].font.bold and sheet["C4"].number_format == "00000"
    assert (sheet["F4"].data_type, sheet["F5"].data_type) == ("s", "e")


def test_a_sheets_zeros_numbers_and_dates_reach_other_formats(members, tmp_path):
    row = loaded(convert(members, tmp_path / "out.csv"))[3]
    assert row[:6] == ["Rossi", "007", "00501", "1990-01-02", "1.5", "'=1+1"]
    table = pq.read_table(convert(members, tmp_path / "out.parquet")).to_pydict()
    assert (table["Zip"], table["Fee"]) == (["00501", "12345"], [1.5, 2.0])
    assert table["Born"] == [datetime.datetime(1990, 1, 2), datetime.datetime(1991, 1, 2, 3, 4)]


def test_control_characters_survive_a_workbook(tmp_path):
    rows = [["Rossi", "a\r\nb\x0b _x0041_"]]
    path = saved(tmp_path, "csv", [["surname", "note"], *rows])
    assert [row[:2] for row in rows_of(convert(path, tmp_path / "out.xlsx"))] == rows


def test_the_sheet_with_names_is_found_and_another_can_be_chosen(tmp_path):
    path = workbook_file(tmp_path, [["Read me"]], [["surname"], ["Rossi"]], [["Name"], ["Sato"]])
    with open_table(Source(path)) as table:
        assert 'in sheet "S2" (--sheet chooses another: S1, S3)' in table.describe()
    assert names_of(path, sheet="s3") == names_of(path, sheet="3") == ["Sato"]
    with pytest.raises(SurnamerError, match=r"no sheet 'x' \(found: S1, S2, S3\)"):
        names_of(path, sheet="x")


def test_a_sheet_that_understates_its_size_is_read_whole(tmp_path):
    honest = workbook_file(tmp_path, [["id", "surname"], [1, "Rossi"], [2, "Sato"]])
    with zipfile.ZipFile(honest) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(b'ref="A1:B3"', b'ref="A1:A1"'))
    assert names_of(tmp_path / "b.xlsx") == ["Rossi", "Sato"]


def test_a_formula_without_a_stored_result_is_not_taken_for_empty(tmp_path):
    path = workbook_file(tmp_path, [["surname", "twice"], ["Rossi", "=A2&A2"]])
    assert sheet_values(convert(path, tmp_path / "out.xlsx"))[1][1] == "=A2&A2"
    with pytest.raises(SurnamerError, match="row 2: the result of the formula"):
        names_of(path, column="twice")


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        (lambda sheet: sheet.parent.create_sheet("More"), "several sheets"),
        (lambda sheet: sheet.append(["Sato", "=1+1"]), "formulas"),
        (lambda sheet: setattr(sheet["A2"], "comment", Comment("paid", "me")), "comments"),
        (lambda sheet: sheet.merge_cells("A2:B2"), "merged cells"),
        (lambda sheet: setattr(sheet.row_dimensions[2], "hidden", True), "hidden"),
    ],
)
def test_a_workbook_with_more_than_cells_is_never_replaced(tmp_path, change, lost):
    path = workbook_file(tmp_path, [["surname", "n"], ["Rossi", 1]], change=change)
    before = path.read_bytes()
    with pytest.raises(SurnamerError, match=lost):
        convert(path, path)
    assert path.read_bytes() == before


def test_only_the_input_or_our_own_output_is_replaced(tmp_path):
    book, text = workbook_file(tmp_path, [["surname"], ["Rossi"]]), text_file(tmp_path, "Name\nLi")
    with pytest.raises(SurnamerError, match="other data"):
        convert(text, book)
    assert sheet_values(convert(book, book))[1] == ["Rossi", *ANSWER]
    convert(text, tmp_path / "out.xlsx")
    assert sheet_values(convert(text, tmp_path / "out.xlsx"))[1][0] == "Li"


def test_odd_rows_and_headings_of_text_reach_parquet(tmp_path):
    path = text_file(tmp_path, "Club\n,surname,a,a\n1,Rossi\n\n# one, two, three, four, five\n")
    assert [row[:4] for row in loaded(convert(path, tmp_path / "out.parquet"))] == [
        ["column_1", "surname", "a", "a_4"],
        ["1", "Rossi", "", ""],
        [""] * 4,
        ["# one, two, three, four, five", "", "", ""],
    ]


@pytest.mark.parametrize(
    ("content", "output", "message"),
    [
        ("surname,note\nRossi," + "x" * 40_000, "out.xlsx", "at most 32,767"),
        ("surname,note\nRossi,a,b", "out.parquet", "line 2: more cells"),
        ("surname\nRossi", "out.json", "End the name in"),
        ("surname\nRossi", "out.parquet.gz", "End the name in"),
        (b"PAR1 and no more", "out.csv", "damaged Parquet"),
        (b"PK\x03\x04 and no more", "out.csv", "not a readable .xlsx"),
        (b"\xd0\xcf\x11\xe0", "out.csv", "old .xls"),
    ],
    ids=range(7),
)
def test_what_cannot_be_done_leaves_no_file(tmp_path, content, output, message):
    with pytest.raises(SurnamerError, match=message):
        convert(text_file(tmp_path, content), tmp_path / output)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_a_models_labels_cannot_become_formulas(tmp_path):
    path = text_file(tmp_path, "surname\nRossi\nSato\n")
    found = loaded(convert(path, tmp_path / "out.csv", labels=("=A1", "a\nb")))
    assert [row[1] for row in found[1:]] == ["'=A1", "a\nb"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_small_table_is_written_in_each_format(tmp_path, suffix):
    write_table(tmp_path / f"t.{suffix}", ["by", "share"], [("a, b", 0.5), (None, 0.25)])
    assert loaded(tmp_path / f"t.{suffix}") == [["by", "share"], ["a, b", "0.5"], ["", "0.25"]]


def test_tabs_can_be_compressed(tmp_path):
    output = convert(text_file(tmp_path, "id;surname\n1;Rossi\n"), tmp_path / "out.tsv.gz")
    assert gzip.decompress(output.read_bytes()).endswith(b"1\tRossi\tIT\t0.2500\tok\n")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_without_the_extra_the_error_says_what_to_install(tmp_path, suffix):
    path = saved(tmp_path, suffix, [["surname"], ["Rossi"]])
    script = f"""
import sys
sys.modules["pyarrow"] = sys.modules["openpyxl"] = None
from surnamer.tables.reader import Source, open_table
open_table(Source({str(path)!r}))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install" in done.stderr and "[files]" in done.stderr
