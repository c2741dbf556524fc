import numpy as np
import pytest

from surnamer import Predictions

HEADINGS = ["nationality_1", "probability_1", "nationality_2", "probability_2", "surname_status"]


def predictions(rows=slice(None)):
    indices = np.array([[1, 0], [-1, -1]], np.int16)
    shares = np.array([[0.75, 0.25], [np.nan, np.nan]], np.float32)
    labels, statuses = np.array(["IT", "NA", ""], object), np.array([0, 2], np.uint8)
    return Predictions(labels, indices[rows], shares[rows], statuses[rows])


def test_a_missing_answer_is_a_null_in_arrow_and_polars():
    rows = [["NA", 0.75, "IT", 0.25, "ok"], [None, None, None, None, "empty"]]
    expected = [{f"x_{h}": cell for h, cell in zip(HEADINGS, row, strict=True)} for row in rows]
    assert predictions().to_arrow(prefix="x_").to_pylist() == expected
    assert predictions().to_polars(prefix="x_").to_dicts() == expected


def test_pandas_keeps_its_blanks_and_takes_a_prefix():
    table = predictions().to_pandas(prefix="x_")
    assert list(table) == [f"x_{heading}" for heading in HEADINGS]
    assert table["x_nationality_1"].tolist() == ["NA", ""]


@pytest.mark.parametrize("method", ["to_arrow", "to_polars"])
@pytest.mark.parametrize("rows", [slice(0), slice(1, 2)])
def test_types_do_not_depend_on_the_answers(method, rows):
    assert getattr(predictions(rows), method)().schema == getattr(predictions(), method)().schema
