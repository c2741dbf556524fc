import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surnamer import Name, Predictor
from surnamer.names.people import People
from surnamer.reading.reader import readings_of
from surnamer.reading.single import readings_of_one

# For each surname: the given names that go with it, and ways to write the person.
PEOPLE = [
    (
        "Bianchi",
        "",
        ["Bianchi", " Bianchi\n", "Bianchi L.", "L. Bianchi", "Bianchi LM", "(Bianchi)"],
    ),
    (
        "Bianchi",
        "",
        ["Bianchi, L.-M.", "L.Bianchi", "Bianchi L et al.", "Dr Bianchi", "Bianchi AL"],
    ),
    ("Bianchi", "Luca", ["Luca Bianchi", "Bianchi Luca", "Bianchi, Luca", "Luca M. Bianchi"]),
    ("Bianchi", "Luca", ["Luca Bianchi, Ph. D.", "Luca Bianchi MBA", "Luca Bianchi, MA, CPA"]),
    (
        "Bianchi",
        "Luca",
        ["Prof. Dr.-Ing. Luca Bianchi Jr.", "Bianchi, Jr., Luca", "Sir Luca Bianchi"],
    ),
    ("Bianchi", "Luca", ["Luca Bianchi (editor) <luca@example.org>", 'Luca "Lu" Bianchi*1']),
    ("Bianchi", "Luca", ["Bianchi, Luca (57190000000)", "Luca\u00a0Bianchi", "Luca\nBianchi"]),
    ("THOMAS", "Durand", ["THOMAS Durand", "Durand THOMAS"]),
    ("LEE", "JOHN", ["JOHN LEE", "LEE, JOHN"]),
    ("van der Berg", "", ["van der Berg", "van der Berg J", "J. van der Berg", "Berg, J. van der"]),
    ("van der Berg", "Jan", ["Jan van der Berg", "van der Berg Jan", "Berg, Jan van der"]),
    ("De Luca", "", ["De Luca", "De Luca A.", "De Luca AM"]),
    ("Du Toit", "", ["Du Toit", "Du Toit P."]),
    ("O Brien", "Sean", ["Sean O Brien"]),
    ("Carter", "Ben", ["Ben Carter", "Carter, Ben"]),
    ("Herr", "Anna", ["Anna Herr", "Herr, Anna", "Frau Anna Herr"]),
    ("Pérez Ruiz", "", ["Pérez Ruiz", "Pérez Ruiz A."]),
    ("Pérez Ruiz", "Ana María", ["Ana María Pérez Ruiz", "Pérez Ruiz, Ana María"]),
    ("Ruiz y Soto", "Ana", ["Ana Ruiz y Soto"]),
    ("Souza", "Pedro", ["Pedro Souza Filho"]),
    ("Neto", "Pedro", ["Pedro Neto"]),
    ("bin Ismail", "Azman", ["Azman bin Ismail"]),
    ("Смирнов", "Олег", ["Смирнов Олег Петрович", "Олег Петрович Смирнов"]),
    ("Müller", "Hans", ['M{\\"u}ller, Hans', "Hans Mu\u0308ller"]),
    ("Dvořák", "Jan", ["Dvo\\v{r}{\\'a}k, Jan", "Ing. Jan Dvořák"]),
    ("Tran", "Van Minh", ["Tran Van Minh"]),
    ("박", "지훈", ["박지훈", "박 지훈"]),
    ("张", "伟", ["张伟"]),
    ("李", "小龙", ["李小龙"]),
    ("鈴木", "", ["鈴木"]),
    ("鈴木", "一郎", ["鈴木一郎", "鈴木\u3000一郎"]),
    ("佐々木", "", ["佐々木"]),
    ("すずき", "", ["すずき"]),
    ("Ii", "", ["Ii"]),
    ("Oh", "", ["Oh J.", "J. Oh", "Oh JH", "Oh, J.H."]),
    ("Council", "", ["Council J.", "Council NA", "FNU Council", "nan Council"]),
    ("Smith", "Jane", ["Jane Smith, EdD", "Jane Smith FRCPC", "Jane Smith, MD, MHS, FACEP"]),
    ("Smith", "Jane", ["Jane Smith MD", "Rt Sir Jane Smith KC MP"]),
    ("De La O", "Maria", ["De La O, Maria"]),
    ("田中", "", ["田中様"]),
]


@pytest.mark.parametrize(("surname", "given_names", "values"), PEOPLE)
def test_a_person_is_found_however_written(predictor, surname, given_names, values):
    expected = dict.fromkeys(values, Name(given_names, surname))
    assert {value: predictor.read(value) for value in values} == expected


@pytest.mark.parametrize(
    ("order", "value", "surname"),
    [
        ("given-family", "Bianchi Luca", "Luca"),
        ("given-family", "Rossi Tanaka", "Tanaka"),
        ("given-family", "Anna Maria Rossi", "Rossi"),
        ("given-family", "JAN VAN DER BERG", "VAN DER BERG"),
        ("given-family", "van der Berg", "van der Berg"),
        ("given-family", "Omar Al Rashid", "Al Rashid"),
        ("given-family", "Smith J", "Smith"),
        ("given-family", "Dr. Rossi, Maria", "Rossi"),
        ("given-family", "Paul King, Jr., PhD", "King"),
        ("given-family", "김민준", "김"),
        ("family-given", "Luca Bianchi", "Luca"),
        ("family-given", "Le Thi Hoa", "Le"),
        ("family-given", "van der Berg Jan", "van der Berg"),
        ("family-given", "DE LA CRUZ Ana", "DE LA CRUZ"),
        ("family-given", "De Smet J", "De Smet"),
        ("family-given", "Du Weijia", "Du"),
        ("family-given", "J. Smith", "Smith"),
        ("family-given", "佐藤 花子", "佐藤"),
        ("never", "Luca Bianchi", "Luca Bianchi"),
        ("never", "Unknown", "Unknown"),
    ],
)
def test_the_order_can_be_fixed(order, value, surname):
    assert Predictor(full_names=order).read(value).surname == surname


@pytest.mark.parametrize(
    ("status", "values"),
    [
        ("empty", ["NA", " NA ", "NULL", "NaN", "nan", "None", "N/A", "n.a.", "(blank)", "\u200b"]),
        ("no_letters", ["42", "- -", "...", "???", ";", "&"]),
        ("not_a_name", ["UNKNOWN", " anonymous ", "(no name)", "Unbekannt", "et al.", "J.R."]),
        ("not_a_name", ["a.b@example.org", "www.example.org", "example.com", "12 Main Street"]),
        (
            "not_a_name",
            ["Acme GmbH", "Acme, Inc.", "University of Oslo", "Smith & Sons", "word " * 30],
        ),
        ("not_a_name", ["Food and Agriculture Organization", "北京大学"]),
        ("damaged", ["Sch\ufffdn", "GarcÃ\xada", "Nov?k", "?ukasz", "Jos? Ruiz", "D&apos;Arcy"]),
        ("empty", ["#NV", "#N/D", "#¡VALOR!", "NaT"]),
        ("not_a_name", ["NA NA", "nan nan", "NULL, NULL", "Unknown Unknown", "ALL OTHER NAMES"]),
        ("not_a_name", ["株式会社トヨタ"]),
        ("damaged", ["mã¼ller", "Kowa³ski", "M├╝ller", "Ren<e9>", "Mu¨ller"]),
        ("damaged", ["M√ºller", "M\\u00fcller", "Mu\udcfcller"]),
        ("damaged", [n.encode().decode("latin-1") for n in ("Иванов", "王", "Šimek", "Nguyễn")]),
        ("damaged", [n.encode().decode("cp1252") for n in ("O’Neil", "Núñez", "Yılmaz")]),
        ("damaged", ["Иванова".encode().decode("cp1251", "ignore")]),
        (
            "several_people",
            ["Rossi; Sato", "Rossi M, Sato K", "Ada Rossi & Ken Sato", "Rossi M; " * 500],
        ),
        (
            "ok",
            [
                "Na",
                "Nan",
                "Null",
                "Sample",
                "Blank",
                "Company",
                "Anna Bank",
                "X",
                "Rossi?",
                "Rossi;",
            ],
        ),
        (
            "ok",
            ["MATÚŠ KRÍŽ", "JOSÉ\u00a0RUIZ", "JOÃO", "ÅSE", "Mr and Mrs Smith", "Anand", "Tomáš’s"],
        ),
    ],
)
def test_what_is_not_one_name_gets_a_status(predictor, status, values):
    found = predictor.predict_batch(values).status
    assert dict(zip(values, found, strict=True)) == dict.fromkeys(values, status)
    if status != "ok":
        assert {predictor.read(value) for value in values} == {Name("", "")}
        assert not any(map(predictor.predict, values))


def test_missing_values_stay_empty_when_nothing_is_read():
    statuses = Predictor(full_names="never").predict_batch(["NA", "Na", "Rossi; Sato"]).status
    assert statuses.tolist() == ["empty", "ok", "ok"]


def test_beside_a_given_name_every_word_is_surname():
    names = ["Martin Smith", "Dr. Lee RJ", "Robert Lee", "Martin Smith"]
    read = readings_of(People(names, ["Ann", "Robert", "Robert", "A."]), None).likeliest
    assert read == People(
        ["Martin Smith", "Lee", "Lee", "Smith"], ["Ann", "Robert", "Robert", "Martin"]
    )


WORDS = (
    "Martin Thomas Rossi LEE LI XY J. J van De Al y Jr Dr Herr Filho and Ltd 王 Иванович Ana-Maria"
)
VALUES = st.lists(st.sampled_from([*WORDS.split(), ",", "-", "", "NA"]), max_size=5).map(" ".join)


def each_persons_readings(values, given_names, order):
    readings = readings_of(People(values, given_names), order)
    first = readings.likeliest
    found = [[pair] for pair in zip(first.names, first.given or [""] * len(first), strict=True)]
    for other in readings.others:
        for row, *pair in zip(other.rows, other.people.names, other.people.given, strict=True):
            found[row].append(tuple(pair))
    return found


@settings(max_examples=300)
@given(
    st.lists(VALUES, min_size=1, max_size=5),
    st.sampled_from([None, "given-family", "family-given"]),
)
def test_a_reading_depends_on_no_other_row_and_on_no_shortcut(values, order):
    together = each_persons_readings(values, None, order)
    for value, expected in zip(values, together, strict=True):
        assert each_persons_readings([value], None, order) == [expected]
        if shortcut := readings_of_one(value, "", order):
            assert sorted((one.surname, one.given) for one in shortcut) == sorted(expected)
