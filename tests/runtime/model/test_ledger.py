import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surnamer.model import ledger


def ledgers_of_numbers(asked):
    def fill(texts, table):
        asked.extend(texts)
        table[:] = [[int(text)] for text in texts]
        return np.array([int(text) % 3 for text in texts], np.uint8)

    return ledger.Ledgers(2, fill)


@given(st.lists(st.lists(st.integers(0, 30), max_size=12), max_size=8), st.integers(1, 40))
def test_each_text_gets_its_own_row_however_little_is_kept(blocks, characters):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ledger, "_KEPT_TEXTS", 5)
        patch.setattr(ledger, "_KEPT_CHARACTERS", characters)
        ledgers = ledgers_of_numbers([])
        for block in blocks:
            with ledgers.rows(list(map(str, block))) as rows:
                with ledgers.rows(["77", "78"]):  # another thread's block
                    pass
                assert rows.of(slice(None))[:, 1].tolist() == block
                assert rows.statuses.tolist() == [number % 3 for number in block]


def test_only_the_first_texts_are_kept(monkeypatch):
    monkeypatch.setattr(ledger, "_KEPT_TEXTS", 2)
    ledgers = ledgers_of_numbers(asked := [])
    for _ in range(2):
        with ledgers.rows(["1", "2", "1", "3"]):
            pass
    assert asked == ["1", "2", "3", "3"]
