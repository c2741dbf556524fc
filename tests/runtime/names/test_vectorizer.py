import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surnamer.names.statuses import STATUS_WORDS, Status
from surnamer.names.vectorizer import Vectorizer
from surnamer.predictor import scorer_of

AWKWARD = "aAiIıİßẞσςΣé\u0301\u0307\u0308 -'’´.,\0\n\u200bＡ가\u1100\u1161\u11a8ำั่ｶﾞ𠮷Ꮳ1\ud800"
WORDS = st.sampled_from(["Jr", "III", "N/A", "van", "Wolfeschlegelstein", *AWKWARD])
TEXTS = st.one_of(st.text(), st.lists(WORDS, max_size=8).map("".join))


@pytest.fixture(scope="module")
def vectorizer(predictor):
    return scorer_of(predictor).bundle.vectorizer


def letters(vectorizer, name):
    return "".join(vectorizer.rules["alphabet"][ord(i) - 1] for i in vectorizer.spell(name)[0])


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        ("schäfer", ["SCHÄFER", "Scha\u0308fer", "\ufeff Schä\u00adfer\u200b\n", "Schäfer*2"]),
        ("d'arcy", ["D’Arcy", "DʼARCY", "D`Arcy", "D´Arcy", "D' Arcy", "D＇Arcy"]),
        ("de la cruz", ["DE  LA\tCRUZ", "de\u00a0la\u3000Cruz"]),
        ("ruiz-díaz", ["Ruiz–Díaz", "Ruiz − Díaz", "RUIZ\u2011DÍAZ"]),
        ("weiss", ["Weiß", "WEISS", "WEIẞ", "Ｗｅｉｓｓ"]),
        ("νικολαιδησ", ["Νικολαίδης", "ΝΙΚΟΛΑΙΔΗΣ", "ΝΙΚΟΛΑΊΔΗΣ"]),
        ("kiliç", ["Kılıç", "KILIÇ", "KİLİÇ", "KI\u0307LIÇ", "KİLİÇ".lower()]),
        ("ţepeş", ["Țepeș", "ŢEPEŞ", "T\u0326epes\u0326"]),
        ("hall", ["Hall Jr.", "Hall, Sr", "HALL IV", "Hall Jr., PhD", "Hall Ⅲ"]),
        ("さとう", ["サトウ", "ｻﾄｳ"]),
        ("כהן", ["כֹּהֵן", "\u200fכהן"]),
        ("thuw", ["Ŧhuẅ"]),
        ("iv", ["Iv"]),
    ],
)
def test_ways_to_write_a_name_are_read_alike(vectorizer, expected, spellings):
    assert {letters(vectorizer, name) for name in spellings} == {expected}


@pytest.mark.parametrize(
    ("status", "names"),
    [
        ("empty", ["", " \t", "\u200b", "#N/A", "n/a", "<NA>", "\\N"]),
        ("no_letters", ["42", "--", "?", "🙂", "™", "\u0301"]),
        ("unknown_script", ["ᏣᎳᎩ", "ᚠᚢᚦ", "ᚠᚢᚦa"]),
        ("ok", ["Na", "NULL", "None", "nan", "O", "李", "龘", "Smithᚠ"]),
        ("truncated", ["a" * 25, "ab" * 10**6, "a" + "\u0301\u0323" * 10**5]),
    ],
)
def test_status(vectorizer, status, names):
    assert {STATUS_WORDS[code] for code in vectorizer.encode(names)[2]} == {status}


def test_a_long_name_keeps_its_start_and_more_of_its_end(vectorizer):
    assert letters(vectorizer, "a" * 8 + "x" * 30 + "z" * 16) == "a" * 8 + "z" * 16


CHANGED_RULES = st.fixed_dictionaries(
    {},
    optional={
        "missing": st.lists(st.sampled_from(["van", "a", "a-a", "ii", "n/a", "ss"]), max_size=3),
        "suffixes": st.lists(st.sampled_from(["van", "a", "jr", "wolfeschlegelstein"]), max_size=2),
        "max_surname_length": st.integers(1, 30),
        "fallback": st.dictionaries(st.sampled_from("AIéᏣ"), st.sampled_from(["", "a", "ii", "-"])),
        "fold": st.dictionaries(
            st.sampled_from("aAiI-"), st.sampled_from(["", "a", "ss", " ", "1"])
        ),
    },
)


@pytest.mark.parametrize("name", ["Unknown", "unknown", "No-name"])
def test_a_missing_marker_of_letters_is_empty_on_every_path(vectorizer, name):
    changed = Vectorizer(vectorizer.rules | {"missing": ["unknown", "no-name"]})
    assert changed.spell(name) == ("", Status.EMPTY)
    assert changed.encode([name, "Unknowx"]).statuses.tolist() == [Status.EMPTY, Status.OK]


@settings(max_examples=400)
@given(st.lists(TEXTS, max_size=6), CHANGED_RULES)
def test_the_bulk_path_gives_what_the_definition_gives(vectorizer, names, changes):
    vectorizer = Vectorizer(vectorizer.rules | changes)
    ids, lengths, status = vectorizer.encode(names)
    for row, name in enumerate(names):
        spelling, expected = vectorizer.spell(name)
        # A trailing space changes nothing, and keeps a name off the shortcut for ASCII letters.
        assert vectorizer.spell(name + " ") == (spelling, expected)
        assert ids[row].tolist() == list(map(ord, spelling.ljust(vectorizer.max_length, "\0")))
        assert (lengths[row], status[row]) == (len(spelling), expected)


def test_every_letter_reads_the_same_in_either_case(vectorizer):
    names = [f"a{chr(code)}a" for code in range(0x20000) if chr(code).isalpha()]
    names = [name for name in names if name[1].upper() != name[1].lower()]
    lower, upper = (
        vectorizer.encode([case(n) for n in names])[0] for case in (str.lower, str.upper)
    )
    assert [names[row] for row in np.flatnonzero((lower != upper).any(axis=1))] == []
