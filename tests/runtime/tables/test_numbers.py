import pytest
from hypothesis import given
from hypothesis import strategies as st

from surnamer import SurnamerError
from surnamer.tables.numbers import NumberParser


@pytest.mark.parametrize(
    ("cells", "delimiter", "expected"),
    [
        (["60%", "0.4"], ",", [0.6, 0.4]),
        (["1.366", "0.3"], ";", [1.366, 0.3]),
        (["1,366", "2,5"], ";", [1.366, 2.5]),
        (["1.234,5", "1 000", "2.000"], ";", [1234.5, 1000, 2000]),
        (["1,234,567", "1,000", "1e3"], ";", [1234567, 1000, 1000]),
        (["1,234", "950"], ",", [1234, 950]),
        (["1,234", "0,5"], ",", [1.234, 0.5]),
        (["0.123", "950"], ",", [0.123, 950]),
        ([1.234, 950, "7"], "", [1.234, 950, 7]),
    ],
)
def test_numbers_as_spreadsheets_write_them(cells, delimiter, expected):
    assert NumberParser("it", delimiter).parse(cells).tolist() == expected


@pytest.mark.parametrize(
    ("cell", "delimiter"), [("1.234", ","), ("1.234", ";"), ("1,234", ";"), ("1,234", "\t")]
)
def test_an_ambiguous_number_needs_its_decimal_mark_named(cell, delimiter):
    with pytest.raises(SurnamerError, match="--decimal"):
        NumberParser("it", delimiter, is_relative=True).parse([cell, "950"])
    values = [NumberParser("it", delimiter, mark).parse([cell])[0] for mark in ".,"]
    assert values == ([1.234, 1234] if "." in cell else [1234, 1.234])


def test_weights_that_all_have_the_mark_need_no_choice_but_counts_do():
    assert NumberParser("it", ",", is_relative=True).parse(["1.500", "3.000"]).tolist() == [1.5, 3]
    with pytest.raises(SurnamerError, match="--decimal"):
        NumberParser("it", ",").parse(["1.500", "3.000"])


@pytest.mark.parametrize(("first", "later"), [("0.5", "0,5"), ("1,234", "0,5")])
def test_the_mark_cannot_change_from_block_to_block(first, later):
    parser = NumberParser("it", ",")
    parser.parse([first])
    assert parser.parse(["1.234"]).tolist() == [1.234]
    with pytest.raises(SurnamerError, match="'0,5'"):
        parser.parse([later])


@pytest.mark.parametrize("cell", ["", "-1", "nan", "inf", "x", "1.2.3", None, True, -1.0])
def test_anything_else_is_refused(cell):
    with pytest.raises(SurnamerError, match="0 or more"):
        NumberParser("it", ",").parse([cell])


@given(st.lists(st.integers(0, 10**9), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_numbers_with_cents_read_back(cents, marks):
    cells = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert NumberParser("it", ";").parse(cells).tolist() == [cent / 100 for cent in cents]
