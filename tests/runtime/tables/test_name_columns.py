import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from surnamer import SurnamerError
from surnamer.tables.headings import GIVEN
from surnamer.tables.reader import Source, open_table
from table_files import text_file


def columns_of(tmp_path, header, row=None, **options):
    cells = header.split(",")
    row = row or ",".join(f"x{'y' * number}" for number in range(len(cells)))
    with open_table(Source(text_file(tmp_path, f"{header}\n{row}\n"), **options)) as table:
        return cells[table.column], None if table.given_column is None else cells[
            table.given_column
        ]


@pytest.mark.parametrize(
    ("header", "names", "given"),
    [
        ("Vorname,Name", "Name", "Vorname"),
        ("Prénom,Nom", "Nom", "Prénom"),
        ("Nombre,Apellido", "Apellido", "Nombre"),
        ("Nome,Cognome", "Cognome", "Nome"),
        ("name,surname", "surname", "name"),
        ("Фамилия,Имя,Отчество", "Фамилия", "Имя"),
        ("# of papers,surname", "surname", None),
        ("Nombre,Apellido paterno", "Apellido paterno", "Nombre"),
        ("姓,名", "姓", "名"),
        ("first,last", "last", "first"),
        ("firstName,middleName,lastName", "lastName", "firstName"),
        ("Full name,First name,Last name", "Last name", "First name"),
        ("Nazwisko aktualne,Imię pierwsze,Liczba", "Nazwisko aktualne", "Imię pierwsze"),
        ("Nazwisko aktualne,Imię", "Nazwisko aktualne", "Imię"),
        ("memberFirstName,memberLastName", "memberLastName", "memberFirstName"),
        ("Surname,Spouse first name", "Surname", None),
        ("Surname,Host surname,Host first name", "Surname", None),
        ("Name,Mother's surname,Surname count", "Name", None),
        ("surname,first seen,Nom du fichier", "surname", None),
        ("Customer name,Company name", "Customer name", None),
        ("author,First name", "author", None),
        ("Authors,Author full names,Author(s) ID,Title", "Author full names", None),
        ("Authors,Author(s) ID,Authors with affiliations,Editors", "Authors", None),
        ("PT,AU,BA,AF,TI", "AF", None),
        ("PMID,Title,Authors,Citation,First Author", "Authors", None),
        ("Key,Item Type,Author,Title,Editor,Reviewed Author,Conference Name", "Author", None),
    ],
)
def test_columns_are_found_by_their_headings(tmp_path, header, names, given):
    assert columns_of(tmp_path, header) == (names, given)


def test_a_parquet_column_of_records_is_not_taken_for_names(tmp_path):
    pq.write_table(pa.table({"name": [{"first": "Marco", "last": "Rossi"}]}), tmp_path / "a")
    with pytest.raises(SurnamerError, match="holds records"):
        open_table(Source(tmp_path / "a"))


def test_what_the_columns_hold_counts_too(tmp_path):
    assert columns_of(tmp_path, "name,surname", "Anna Rossi,Rossi") == ("surname", None)
    assert columns_of(tmp_path, "First name,Name", "Anna,Anna Rossi") == ("Name", None)
    assert columns_of(tmp_path, "Authors,Author full names", "Rossi M.,") == ("Authors", None)


def test_a_chosen_column_gets_only_the_given_names_that_belong_to_it(tmp_path):
    header = "first name,surname,boss,Host surname,Host first name"
    assert columns_of(tmp_path, header, column="surname") == ("surname", "first name")
    assert columns_of(tmp_path, header, column="boss") == ("boss", None)
    assert columns_of(tmp_path, header, column="4") == ("Host surname", "Host first name")
    assert columns_of(tmp_path, header, given_column="boss") == ("surname", "boss")
    assert columns_of(tmp_path, header, no_given=True) == ("surname", None)


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        ("Host surname,Guest surname", {}, "several surname columns.*--column"),
        ("Student name,Teacher last name", {}, "several surname columns.*--column"),
        ("Name,Teacher last name", {}, "several surname columns.*--column"),
        ("surname,x", {"given_column": "y"}, "no column 'y'.*--given-column"),
        ("surname,x", {"given_column": "1"}, "is the column of surnames"),
        ("id,AU", {}, "no surname column"),
    ],
)
def test_a_doubtful_choice_is_refused(tmp_path, header, options, message):
    with pytest.raises(SurnamerError, match=message):
        columns_of(tmp_path, header, **options)


def test_a_table_says_which_columns_it_uses(tmp_path):
    path = text_file(tmp_path, "Vorname;Name;n\nAnna;Rossi;1\n")
    with open_table(Source(path)) as table:
        assert table.describe(counts=2, years=None) == (
            'Using column "Name" for names, column "Vorname" for given names, '
            'column "n" for counts.'
        )
    with open_table(Source(path), GIVEN) as table:
        assert table.describe() == 'Using column "Vorname" for given names.'
