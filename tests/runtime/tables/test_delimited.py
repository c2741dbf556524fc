import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surnamer import SurnamerError
from surnamer.tables import delimited
from surnamer.tables.reader import Source, open_table
from table_files import kinds_of, names_of, rows_of, text_file

CELLS = st.text(st.sampled_from('ab é,;\t|"\r\n=') | st.characters(codec="utf-8"), max_size=6)
HEADER = ["id", "surname", "note"]


def written(rows, delimiter, line_end, quoting):
    """As the csv module writes rows. It quotes only the line ends that it is told to use."""
    lines = []
    for row in rows:
        line = io.StringIO()
        csv.writer(line, delimiter=delimiter, quoting=quoting).writerow(row)
        lines.append(line.getvalue().removesuffix("\r\n") + line_end)
    return "".join(lines)


@pytest.fixture
def small_pieces(monkeypatch):
    """Makes rows straddle the pieces that are read."""
    monkeypatch.setattr(delimited, "_FIRST_ROWS", 2)
    return lambda size: monkeypatch.setattr(delimited, "_PIECE", size)


@settings(max_examples=300)
@given(
    rows=st.lists(st.lists(CELLS, min_size=3, max_size=3), max_size=8),
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    quotes=st.sampled_from(["auto", "strict"]),
    piece=st.integers(4, 60),
)
def test_what_the_csv_module_writes_is_read_back(
    tmp_path, small_pieces, rows, delimiter, line_end, quoting, quotes, piece
):
    small_pieces(piece)
    path = text_file(tmp_path, written([HEADER, *rows], delimiter, line_end, quoting))
    try:
        with open_table(Source(path, quotes=quotes)) as table:
            blocks = list(table.blocks(3))
    except SurnamerError as error:
        assert quotes == "auto" and "--quotes strict" in str(error)
        return
    by_column = [row for b in blocks for row in zip(*map(b.column, range(3)), strict=True)]
    by_row = [b.rows.cells(row) for b in blocks for row in range(len(b))]
    assert list(map(list, by_column)) == by_row == rows


LOOSE = st.sampled_from(["a", "b c", '"', '"x', 'x"', '12" y', '"x" y', ""])


@settings(max_examples=300)
@given(
    rows=st.lists(st.lists(LOOSE, min_size=3, max_size=3), max_size=6),
    delimiter=st.sampled_from(",\t"),
    piece=st.integers(4, 60),
)
def test_loose_quotes_never_lose_a_row_in_silence(tmp_path, small_pieces, rows, delimiter, piece):
    small_pieces(piece)
    path = text_file(tmp_path, "".join(delimiter.join(row) + "\n" for row in [HEADER, *rows]))
    assert rows_of(path, quotes="none") == rows
    try:
        found = rows_of(path)
    except SurnamerError as error:
        assert "--quotes none" in str(error) and ", line " in str(error)
        return
    for cells, row in zip(found, rows, strict=True):
        # Two loose quotes on one line of a comma file can make a cell that is good CSV.
        assert cells == row or (delimiter == "," and "".join(row).count('"') > 1)


@pytest.mark.parametrize(
    "text",
    [
        'id\ttitle\tsurname\n1\t"Weird Al\tRossi\n2\tPlain\tSato\n3\tThe 12"\tLee\n',
        'id\ttitle\tsurname\n1\t"Big data" and us\tRossi\n2\t"Open\tSato\n3\tx\tLee\n',
        'AU\tTI\tPY\nRossi\t"Open\t1\t\nSato\t x\t2\t\nLee\tThe 12"\t3\t\n',
        'id,city,surname\n1,Rome,Rossi\n2,",Sato\n3,",Lee\n',
        'id,city,surname\n1,",Rossi\n2,",Sato\n3,",Lee\n',
        'city,land,surname\nRome,IT,Rossi\n",",Sato\n"Bonn, Beuel",DE,Lee\n',
        'title,surname\n"The "big" one, part 2",Rossi\n"Big data" and us,Sato\n12" disc,Lee\n',
        'title, surname\n"a, b", "Rossi"\nc,"Sato" \n"d\ne","Lee"',
        'surname,address\nRossi,"Via Roma 1\nMilano, Italy"\nSato,x\nLee,y\n',
    ],
)
def test_quotes_as_real_files_have_them(tmp_path, text):
    assert names_of(text_file(tmp_path, text)) == ["Rossi", "Sato", "Lee"]


def test_the_user_settles_a_cell_whose_lines_look_like_rows(tmp_path):
    path = text_file(tmp_path, 'id,title,surname\n1,"Weird Al,Rossi\n2,The 12",Sato\n')
    with pytest.raises(SurnamerError, match=r"line 2: .*--quotes none.*--quotes strict"):
        names_of(path)
    assert names_of(path, quotes="none") == ["Rossi", "Sato"]
    assert names_of(path, quotes="strict") == ["Sato"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ('id,surname\n1,Smith\n2,"Jones\n3,Rossi\n', {}, "line 3: a quote opens"),
        ('id,surname\n1,"a\nb"\n2,"Jones\n3,"Rossi"\n', {}, "line 4: a quote opens"),
        ('t,surname\n"Big, data" and us,Rossi\n', {}, "line 2: text follows"),
        ('id,c,surname,x\n1,",Rossi\n2,",Sato\n', {}, "line 2: .* look like rows"),
        ('surname\tt\tx\nRossi\t"A\nSato\t12"\n', {}, "line 2: .* look like rows"),
        ('t\tsurname\n"Big" data\tRossi\n', {"quotes": "strict"}, "line 2: text follows"),
        (b"surname\r\n" + b"a\r\n" * 50 + b"Mu\xf1oz\r\n", {}, "line 52: this is not UTF-8"),
        (b"surname\ra\rb\x81", {"encoding": "cp1252"}, "line 3: this is not CP1252"),
        ("surname\nĊ\n".encode("utf-16") + b"\0\xdc", {"encoding": "utf-16"}, "line 3: this"),
        ("id,city,surname\n\n1,Rome, Italy,Rossi\n", {}, "line 3: more cells"),
    ],
)
def test_a_fault_is_placed_on_its_line(tmp_path, small_pieces, content, options, message):
    small_pieces(16)
    with pytest.raises(SurnamerError, match=message):
        names_of(text_file(tmp_path, content), **options)


def test_extra_separators_are_no_shift_but_a_split_cell_is(tmp_path):
    rows = [
        "1,Rome,Rossi,,",
        "2,Rome, Italy,Rossi,",
        "3, Rome, Rossi, x,",
        "4,a,b,Rossi,x",
        *["5,a,b,"] * 5,
    ]
    path = text_file(tmp_path, "\n".join(["id,city,surname,note", *rows]))
    assert kinds_of(path) == ["data", "shifted", "data", "shifted", *["data"] * 5]


def test_a_list_need_not_quote_its_commas(tmp_path):
    text = "Rossi, Anna\nSato K., Lee J.\nOkafor\n"
    assert names_of(text_file(tmp_path, "Author\n" + text)) == text.splitlines()
    assert names_of(text_file(tmp_path, text), no_header=True) == text.splitlines()


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_a_table_without_a_header_needs_a_column_number(tmp_path, delimiter):
    path = text_file(tmp_path, "1|north|García López\n2|south|Sato\n".replace("|", delimiter))
    assert names_of(path, no_header=True, column="3") == ["García López", "Sato"]
    with pytest.raises(SurnamerError, match=r"3 columns.*--column"):
        names_of(path, no_header=True)
    with pytest.raises(SurnamerError, match="no column '4'"):
        names_of(path, no_header=True, column="4")


def test_a_wide_header_makes_blocks_short(tmp_path):
    path = text_file(tmp_path, "surname" + ",c" * 19_990 + "\n" + "Rossi\n" * 2000)
    with open_table(Source(path)) as table:
        sizes = list(map(len, table.blocks()))
    assert sum(sizes) == 2000 and max(sizes) * 19_990 < 3e6
