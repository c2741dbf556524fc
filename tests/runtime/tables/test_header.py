import pytest

from surnamer import SurnamerError
from table_files import names_of, text_file

TABLE = "id,first,surname\n1,Anna,Rossi\n2,Yuki,Sato\n"


@pytest.mark.parametrize(
    "above",
    [
        "# sorted by year, surname\n",
        "# id,surname,first: see the notes\n",
        "Members by year, surname\n",
        "Sorted by year, first, surname\n\n",
        "Sorted by:,surname,\n",
        "Surnames\n",
        "Authors,,\n,,\n",
        "List by surname\nExported 2026-01-01\n",
        "Last name report,,\n",
        "sep=,\n",
        '"Members\nof the club",,\n',
        'The 12" club\n',
        "Person,Name,\n",
    ],
)
def test_titles_and_comments_are_not_the_header(tmp_path, above):
    assert names_of(text_file(tmp_path, above + TABLE)) == ["Rossi", "Sato"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("surname\nName\nNom\n", ["Name", "Nom"]),
        ("Members\nsurname\nRossi\n", ["Rossi"]),
        (",surname\n0,Nom\n1,Rossi\n", ["Nom", "Rossi"]),
        ("#,Name,Year\n1,Rossi,2020\n", ["Rossi"]),
        ("# surname,year\nRossi,2020\n", ["Rossi"]),
        ("surname,2019,2020\nRossi,1,2\n", ["Rossi"]),
        ("id, surname\n1,Rossi\n", ["Rossi"]),
        ("surname,kind\nRossi,surname\nSato,given\n", ["Rossi", "Sato"]),
        ("Nazwisko aktualne,Płeć\nNom,M\nNowak,K\n", ["Nom", "Nowak"]),
        ("Report:,Members\nDate:,today\nid,surname\n1,Rossi\n", ["Rossi"]),
        ('id,"Last\nname"\n1,Rossi\n', ["Rossi"]),
        ("Nr;Name, Vorname\n1;Rossi, Anna\n", ["Rossi, Anna"]),
    ],
)
def test_unusual_headers_are_found(tmp_path, text, names):
    assert names_of(text_file(tmp_path, text)) == names


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("id,who\n1,Rossi\n2,Nom\n3,Sato\n", "id, who"),
        ("id,who\n1,Nom\n2,Sato\n", "id, who"),
        ("who,kind\nRossi,surname\nSato,surname\n", "who, kind"),
        ("id,who,city\n1,Rossi,\n\n2,Name,Rome\n", "id, who, city"),
        ("Rossi\nNom\nSato\n", "Rossi"),
        ("# by year, surname\nid,who\n1,Rossi\n", "id, who"),
        ("By year, surname\nid,who,city\n1,Rossi,Rome\n", "id, who, city"),
        ("By year, surname\nid,who\n1,Rossi\n", "id, who"),
        ("Surnames\nid,who\n1,Rossi\n2,Sato\n", "id, who"),
        (
            'Who,Year,Cited\n"A, B",2019,"Aa, 2001; Bb, 2002; Cc, 2003; Dd; Ee"\n',
            "Who, Year, Cited",
        ),
    ],
)
def test_data_and_titles_do_not_stand_in_for_a_missing_column(tmp_path, text, found):
    with pytest.raises(SurnamerError, match=rf"no surname column \(found: {found}\)"):
        names_of(text_file(tmp_path, text))


def test_a_column_is_chosen_by_heading_or_number(tmp_path):
    path = text_file(tmp_path, "Club list\nid;who;2\n1;Rossi;Sato\n")
    assert names_of(path, column="WHO") == ["Rossi"]
    assert names_of(path, column="2") == names_of(path, column="3") == ["Sato"]
    with pytest.raises(SurnamerError, match=r"no column 'x' \(found: id, who, 2\)"):
        names_of(path, column="x")
