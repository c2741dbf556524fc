import pytest
from hypothesis import given
from hypothesis import strategies as st

from surnamer import split_people
from surnamer.reading.authors import each_person


@pytest.mark.parametrize(
    ("separator", "people"),
    [
        (", ", ["Ferrari M.G.", "van Leeuwen J.", "Sato K."]),  # Scopus
        (", ", ["Ferrari, M.G.", "King, P., Jr.", "Sato, K."]),
        ("; ", ["Ferrari, Maria (571901)", "Sato, Ken (740412)"]),
        ("; ", ["Zhang, XY", "Liu, Q"]),  # Web of Science
        (", ", ["ZHANG XY", "LIU Q"]),
        (", ", ["Zhang XY", "King P Jr", "Hall A 3rd", "Trial Group."]),  # PubMed
        ("; ", ["Sato, Ken", "Pérez Ruiz, Ana María"]),  # Zotero
        (" and ", ['M{\\"u}ller, Hans', "{Barnes and Noble}", "Ken Sato"]),  # BibTeX
        (", ", ["Luca Ferrari", "Kenji Sato"]),
        (", ", ["Luca Ferrari", "Kenji Sato", "Anna Nowak", "Peter Hall"]),
        (", ", ["Ferrari, Luca", "Sato, Kenji"]),
        (", ", ["King, Paul A.", "Hall, Jane B."]),
        (", ", ["Ferrari", "Sato", "Nowak"]),
        (", ", ["Kim MS", "Oh J", "Garcia JR", "Lee NA", "MA Y"]),
        (", ", ["Kim MS", "Lee JH."]),
        (", ", ["Bin Li", "Wei Zhang"]),
        (", ", ["Marco Rossi", "Ben Lucas"]),
        (" & ", ["L. Ferrari", "K. Sato"]),
        ("|", ["Ferrari", "Sato"]),
        ("\n", ["Luca Ferrari", "Kenji Sato"]),
        ("，", ["李小龙", "张伟"]),
        ("、", ["鈴木", "佐藤"]),
        ("; ", ["O&#39;Neil J.", "Sato K."]),
    ],
)
def test_a_list_is_split_into_its_people(separator, people):
    assert split_people(separator.join(people)) == people


@pytest.mark.parametrize(
    "cell",
    [
        "Ferrari, L., Sato, K., & Nowak, A.",
        "Ferrari, L., Sato, K. and Nowak, A. and others",
        "Ferrari, L.; Sato, K.; Nowak, A.; et al.",
        "['Ferrari, L.', 'Sato, K.', 'Nowak, A.']",
    ],
)
def test_what_stands_between_people_is_dropped(cell):
    assert split_people(cell) == ["Ferrari, L.", "Sato, K.", "Nowak, A."]


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "",
            "N/A",
            "Sato",
            "Sato, Ken",
            "KIM, JIN",
            "Pérez Ruiz, Ana María",
            "De Luca, Anna Maria",
        ),
        *(
            "King, Paul, Jr.",
            "Paul King, MD, PhD",
            "Sato K, et al.",
            "鈴木, 一郎",
            "Ravi a/l Kumar",
        ),
        *("Acme, Inc.", "Department of Health and Human Services", "[No author name available]"),
    ],
)
def test_one_person_or_none_is_left_whole(cell):
    assert split_people(cell) == [cell]


PERSON = st.builds(
    "{}{} {}".format,
    st.sampled_from(["Sato", "de la Cruz", "Pérez Ruiz", "Li", "O'Neil", "Ben Ali", "Le", "Oh"]),
    st.sampled_from(["", ","]),
    st.sampled_from(["K", "K.", "XY", "J.-P.", "AL", "M.G.", "MS", "NA"]),
)


@given(
    st.lists(st.lists(PERSON, min_size=1, max_size=6), max_size=4),
    st.sampled_from([", ", "; ", " and "]),
)
def test_no_author_is_lost_or_given_to_another_row(cells, separator):
    people, rows = each_person([separator.join(cell) for cell in cells])
    expected = [(row, person) for row, cell in enumerate(cells) for person in cell]
    assert list(zip(range(len(cells)) if rows is None else rows, people, strict=True)) == expected
