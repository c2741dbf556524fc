import numpy as np
import pytest
import torch

from support import ENDINGS, labelled_rows, write_csv
from surnamer_train.calibration import Truth, honest_factor
from surnamer_train.training import train
from trainings import HEADER, SMALL, probabilities, split_file


def test_a_timid_network_becomes_as_sure_as_it_is_right(tmp_path):
    def noisy(each, seed):
        """The label is the ending's for 55% + 45% / 3 = 70% of the names."""
        rng = np.random.default_rng(seed)
        rows = labelled_rows(each, seed)
        return [(n, own if rng.random() < 0.55 else rng.choice(list(ENDINGS))) for n, own in rows]

    path = write_csv(tmp_path / "a.csv", [HEADER, *noisy(2500, 0)])
    run = train({"data": path, "epochs": 1, "learning_rate": 3e-4}, tmp_path / "run")
    sureness = probabilities(run, [name for name, _ in noisy(500, 9)]).max(1)
    assert sureness.mean() == pytest.approx(0.7, abs=0.06)


@pytest.mark.parametrize(("people", "trust"), [(100, 0.5), (9900, 0.99)])
def test_confidence_moves_as_far_as_the_number_of_people_allows(people, trust):
    # Answers are right 4 times in 5, which log-odds of log 4 would say. These say a fifth less.
    labels = np.arange(people) % 2
    answers = np.where(np.arange(people) % 10 < 8, labels, 1 - labels)
    logs = torch.eye(2)[answers] * np.log(4) / 1.25
    truth = Truth(np.arange(people), labels, np.ones(people), np.ones(2))
    factor = honest_factor(logs, truth, prior=torch.tensor([0.5, 0.5]))
    assert factor == pytest.approx(1 + 0.25 * trust, abs=0.002)


def test_a_recipe_fixes_the_numbers_that_it_names(tmp_path):
    fixed = {"sharpness": 1.5, "memory_share": 0.75, "memory": 99}
    found = train(SMALL | fixed | {"data": split_file(tmp_path)}, tmp_path / "a").facts[
        "calibration"
    ]
    assert (found["sharpness"], found["memory_share"]) == (1.5, 0.75)
