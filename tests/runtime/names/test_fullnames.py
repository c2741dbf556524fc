import pytest
from hypothesis import given
from hypothesis import strategies as st

from surnamer import Predictor
from surnamer.names.fullnames import NAME_ORDERS, surname_of


@pytest.mark.parametrize(
    ("full", "surname"),
    [
        ("Anna Maria Rossi", "Rossi"),
        ("Jan van der Berg", "van der Berg"),
        ("JAN VAN DER BERG", "VAN DER BERG"),
        ("van der Berg", "van der Berg"),
        ("Ana de la Cruz", "de la Cruz"),
        ("Omar al-Rashid", "al-Rashid"),
        ("Omar Al Rashid", "Al Rashid"),
        ("Ben Carter", "Carter"),
        ("J. de Vries", "de Vries"),
        ("Smith J.", "Smith"),
        ("Smith J", "Smith"),
        ("Sean O Brien", "O Brien"),
        ("John Smith MD", "Smith"),
        ("John Smith et al.", "Smith"),
        ("Dr. Rossi, Maria", "Rossi"),
        ("김민준", "김"),
        ("佐々木", "佐々木"),
        ("Dr. Paul King Jr.", "King"),
        ("Paul King, Jr., PhD", "King"),
        ("Paul King, MD", "King"),
        ("Paul King (editor) <paul@example.org>", "King"),
        ("García López, Ana", "García López"),
        ("Berg, Jan van der", "van der Berg"),
        ("King, Paul, Jr.", "King"),
        ("Pedro Silva Filho", "Silva Filho"),
        ("Ana Ruiz y Soto", "Ruiz y Soto"),
        ("Rossi", "Rossi"),
        ("N/A", "N/A"),
    ],
)
def test_given_name_first(full, surname):
    assert surname_of(full, "given-family") == surname


@pytest.mark.parametrize(
    ("full", "surname"),
    [
        ("Nguyen Van An", "Nguyen"),
        ("Le Thi Hoa", "Le"),
        ("van der Berg Jan", "van der Berg"),
        ("DE LA CRUZ Ana", "DE LA CRUZ"),
        ("Rossi, Anna", "Rossi"),
        ("王小明", "王"),
        ("김민준", "김"),
        ("佐藤 花子", "佐藤"),
    ],
)
def test_family_name_first(full, surname):
    assert surname_of(full, "family-given") == surname


@given(st.text(), st.sampled_from(NAME_ORDERS))
def test_no_letter_is_lost_altogether(text, order):
    assert surname_of(text, order) or not text


def test_a_predictor_takes_whole_names(predictor):
    whole = Predictor(full_names="given-family")
    assert whole.predict("Anna Rossi") == predictor.predict("Rossi")
    assert whole.predict_batch(["Okafor, Ada", None]).nationalities[:, 0].tolist() == ["NG", ""]
