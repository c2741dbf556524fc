import pytest

from surnamer import SurnamerError
from table_files import kinds_of, names_of, text_file, workbook_file

JOINED = [
    ("Members 2020,", None),
    ("surname,year", None),
    ("Rossi,2020", "data"),
    ("Total,2020", "data"),
    ("Total,12", "data"),
    ("Sato,", "data"),
    ("Total:,3", "total"),
    ("Members 2020,", "header"),
    ("\ufeffSurname,YEAR", "header"),
    ("#N/A,2021", "data"),
    (",2021", "data"),
    ("Subtotal,2", "total"),
    (",", "blank"),
    ("Name,2021", "data"),
    ("Summe,1", "total"),
    ("Grand Total,6", "total"),
    ("# exported 2021, by hand, twice", "comment"),
]


@pytest.mark.parametrize("size", [1, 2, 3, 100])
def test_rows_that_are_not_data_are_marked_wherever_blocks_end(tmp_path, size):
    path = text_file(tmp_path, "\n".join(line for line, _ in JOINED))
    assert kinds_of(path, size) == [kind for _, kind in JOINED if kind]


def test_a_sheet_follows_the_same_rules(tmp_path):
    path = workbook_file(tmp_path, [line.split(",", 1) for line, _ in JOINED])
    assert kinds_of(path) == [kind for _, kind in JOINED if kind]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("surname\nRossi\nTotal\n", ["Rossi", "Total"]),
        ("id,surname\n1,Rossi\n2,Total\n", ["Rossi", "Total"]),
        ("surname,land\nRossi,IT\nSumme,DE\n", ["Rossi", "Summe"]),
        ("surname,year\nRossi,2020\nSumme,2021\n", ["Rossi", "Summe"]),
        ("surname,count\nTotal,7\nRossi,5\n", ["Total", "Rossi"]),
        ("Nom,Prénom\nNom,Anna\nPrénom,Li\n", ["Nom", "Prénom"]),
        ("id,surname\n#1,Rossi\n# 2,Sato\n#ab3,Lee\n#4,\n", ["Rossi", "Sato", "Lee", ""]),
    ],
)
def test_a_person_is_not_taken_for_a_total_header_or_comment(tmp_path, text, names):
    assert names_of(text_file(tmp_path, text)) == names


@pytest.mark.parametrize(
    "text",
    [
        "id,surname,fee\n1,Rossi,5\nTotal,,5\n",
        'id,surname,fee\n1,Rossi,5\n,TOTAL,"€ 5,00"\n\n',
        "id,surname\n1,Rossi\nTotal,1\n",
        "surname\nRossi\nTotal: 1\n",
        "id,surname\n1,Rossi\n# sorted by year, surname\n",
        '"id","surname"\n"1","Rossi"\n\ufeff"id","surname"\n',
        "surname,fee,land\nRossi,5,IT\nTotal,5,\n",
    ],
)
def test_closing_rows_are_nobody(tmp_path, text):
    assert names_of(text_file(tmp_path, text)) == ["Rossi"]


def test_rows_without_a_name_are_data_unless_they_show_otherwise(tmp_path):
    rows = [
        "Club list,,",
        "id,surname,fee",
        "1,,5",
        '"","",""',
        ",,5",
        "Summe,,10",
        "Club list,,",
        "2,,",
    ]
    kinds = kinds_of(text_file(tmp_path, "\n".join(rows)))
    assert kinds == ["data", "blank", "data", "total", "header", "data"]


def test_joined_files_must_agree_on_their_columns(tmp_path):
    with pytest.raises(SurnamerError, match=r"line 3: .* another order"):
        names_of(text_file(tmp_path, "surname,city\nRossi,Rome\ncity,surname\nBonn,Lee\n"))
