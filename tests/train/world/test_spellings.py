import unicodedata

import pytest

from surnamer_train.world.respelling import in_own_letters, with_respellings, with_tone_marks
from surnamer_train.world.scripts import script_of_name
from surnamer_train.world.transliteration import Speller


def test_a_known_spelling_is_found_by_its_skeleton():
    known = {"حسين": 3.0, "حسن": 1.0, "حسيني": 5.0, "أحمد": 2.0, "حامد": 2.0}
    speller = Speller("Arab", known)
    assert speller.spellings("Hussein") == {"حسين": 0.75, "حسن": 0.25}
    assert speller.spellings("Hosseini") == {"حسيني": 1}
    assert speller.spellings("Ahmed") == {"أحمد": 1}


def test_in_an_alphabet_the_vowels_must_match_too():
    speller = Speller("Cyrl", {"Попов": 1.0, "Папов": 1.0, "Зайцев": 1.0})
    assert speller.spellings("Popov") == {"Попов": 1}
    assert speller.spellings("Zaitsev") == {"Зайцев": 1}


@pytest.mark.parametrize(
    ("script", "name", "spelled"),
    [("Ethi", "Tadese", "ታደሰ"), ("Knda", "Aruna", "ಅರುನಾ"), ("Hira", "Tanaka", "たなか")],
)
def test_an_unknown_name_is_spelled_letter_by_letter(script, name, spelled):
    assert Speller(script, {}).spellings(name) == {spelled: 1}


@pytest.mark.parametrize("script", ["Laoo", "Taml", "Mlym", "Guru", "Tibt", "Tfng", "Arab"])
def test_a_spelling_is_in_the_script_asked_for(script):
    (spelled,) = Speller(script, {}).spellings("Vongsa Kumar")
    assert {script_of_name(letter) for letter in spelled if letter.isalpha()} == {script}


def test_a_name_without_letters_has_no_spelling():
    assert Speller("Laoo", {}).spellings("123") == {}


@pytest.mark.parametrize(
    ("country", "script", "name", "variant"),
    [
        ("AT", "Latn", "Höß", "hoeß"),
        ("DK", "Latn", "Kjærgård", "kjærgaard"),
        ("RS", "Latn", "Đukić", "djukić"),
        ("IR", "Arab", "کریمی", "كريمي"),
        ("EG", "Arab", "إبراهيم", "ابراهيم"),
        ("CN", "Hani", "张", "張"),
        ("TW", "Hani", "張", "张"),
    ],
)
def test_a_respelling_takes_a_part_of_a_names_count(country, script, name, variant):
    counts = with_respellings({name: 100.0}, country, script)
    assert counts[name] > counts[variant] >= 5
    assert sum(counts.values()) == pytest.approx(100)


def test_a_respelling_is_made_only_where_its_language_is_used():
    assert with_respellings({"Öztürk": 100.0}, "TR", "Latn") == {"Öztürk": 100}


def test_tone_marks_are_added_to_the_same_letters_and_repeatably():
    marked = with_tone_marks("oluwasegun")
    letters = unicodedata.normalize("NFD", marked).encode("ascii", "ignore").decode()
    assert letters == "oluwasegun" != marked == with_tone_marks("oluwasegun")


def test_arabic_script_names_take_the_letters_of_their_language():
    counts, known = {"احمدی": 1.0, "أحمدي": 2.0}, ["أحمدي"]
    assert in_own_letters(counts, "ar", known) == {"أحمدي": 3}
    assert in_own_letters(counts, "fa", known) == {"احمدی": 3}
