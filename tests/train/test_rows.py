import pytest

from support import write_csv
from surnamer_train.config import Settings
from surnamer_train.rows import read_surnames

WHOLE = [("Maria Rossi", "IT"), ("Kowalski, Jan", "PL"), ("Rossi M., Tanaka K.", "IT")]


def read(folder, lines, **options):
    return read_surnames(Settings(data=str(write_csv(folder / "a.csv", lines)), **options))


def test_whole_names_are_read_as_a_prediction_reads_them(tmp_path):
    rows = read(tmp_path, [("name", "country"), *WHOLE])
    assert (rows.names, rows.given[:2]) == (["Rossi", "Kowalski", ""], ["Maria", "Jan"])


@pytest.mark.parametrize(
    ("options", "first"), [({"full_names": "never"}, "Maria Rossi"), ({"no_given": True}, "Rossi")]
)
def test_given_names_can_be_left_unread_or_unused(tmp_path, options, first):
    rows = read(tmp_path, [("name", "country"), *WHOLE], **options)
    assert (rows.names[0], rows.given) == (first, None)


def test_a_stray_whole_name_is_no_given_name_data(tmp_path):
    rows = read(tmp_path, [("surname", "country"), WHOLE[0], *[("Nowak", "PL")] * 9])
    assert (rows.names[0], rows.given) == ("Rossi", None)


def test_a_given_name_column_is_found_or_named(tmp_path):
    lines = [("Vorname", "called", "Name", "country"), ("Maria", "Mimma", "Rossi", "IT")]
    assert read(tmp_path, lines).given == ["Maria"]
    assert read(tmp_path, lines, given_column="called").given == ["Mimma"]
