from hypothesis import given, settings
from hypothesis import strategies as st

from surnamer.names.plain import Effort, efforts, is_plain, is_plain_but_for_breaks

PIECES = st.sampled_from(["Rossi", "J", "NA", "et al", "王", *" .,-';?\0\n\u0301šÃ1😀"])


def test_each_value_is_given_the_effort_that_it_needs():
    expected = {
        **dict.fromkeys(
            ["", "Rossi", "Ruiz-Díaz", "O'Neil", "Иванов", "Novšak", "शर्मा"], Effort.NONE
        ),
        **dict.fromkeys(["Rossi M.G.", "Rossi, Ada", "王", "Mu\u0308ller"], Effort.WORDS),
        **dict.fromkeys(
            ["NA", "Ãºrsula", "J.Rossi", "Rossi; Sato", "a\0b", "a " * 600], Effort.TIDYING
        ),
    }
    assert dict(zip(expected, efforts(list(expected)), strict=True)) == expected


@settings(max_examples=300)
@given(st.lists(st.lists(PIECES, max_size=5).map("".join), max_size=4))
def test_the_shortcuts_for_one_value_never_ask_for_less(values):
    for value, effort in zip(values, efforts(values), strict=True):
        assert not is_plain(value) or effort == Effort.NONE
        assert not is_plain_but_for_breaks(value) or effort <= Effort.WORDS
