import json

import numpy as np
import pytest

from surnamer.analysis.list_error import measure_list_error, most_lost
from surnamer.model.labels import Labels

LABELS = Labels(["a", "b", "c"], ["a", "b", "c"], [0.2, 0.3, 0.5], None, {"side": ["x", "x", "y"]})


def test_it_measures_the_people_that_each_level_loses():
    # Of a's ten people, the model is sure that two are b's and that one is c's.
    answers, truth = [0] * 7 + [1, 1, 2] + [2] * 5, [0] * 10 + [2] * 5
    found = measure_list_error(np.eye(3)[answers], np.array(truth), np.full(15, 0.3), LABELS)
    assert json.loads(json.dumps(found)) == {
        "country": {"people": [10, 0, 5], "lost": [300, 0, 0]},
        "side": {"people": [10, 5], "lost": [100, 0]},
    }


def test_the_training_prior_is_divided_out():
    # 0.3 against a prior of 0.2 is evidence for a, although c is more probable.
    found = measure_list_error(np.array([[0.3, 0.25, 0.45]]), np.array([0]), np.ones(1), LABELS)
    assert found["country"]["lost"][0] == 0


def test_one_heavy_row_is_not_many_people():
    found = measure_list_error(np.eye(3)[[0, 0]], np.array([0, 0]), np.array([1000.0, 1]), LABELS)
    assert found["country"]["people"] == [1, 0, 0]


def test_few_held_out_people_leave_room_for_more_error():
    def lost(*people):
        return most_lost({"country": {"people": people, "lost": [0, 0]}}, "country", 2)

    # With no error among n people, Wilson's bound is z² / (n + z²). Up to ten are borrowed.
    assert lost(3, 3) == pytest.approx(2.706 / 8.706, abs=1e-3)
    assert lost(990, 0) == pytest.approx([2.706 / 992.706, 2.706 / 12.706], abs=1e-3)


@pytest.mark.parametrize(
    "stored",
    [
        None,
        [],
        {"group": {}},
        {"country": {"people": [0, 0], "lost": [0, 0]}},
        {"country": {"people": [5], "lost": [0]}},
        {"country": {"people": [5, 5], "lost": [None, 0]}},
    ],
)
def test_a_bundle_without_usable_figures_counts_as_a_poor_model(stored):
    assert most_lost(stored, "country", 2).tolist() == [0.25, 0.25]
