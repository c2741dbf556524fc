import random
from itertools import pairwise

import numpy as np
import pytest

from support import labelled_rows, write_csv
from surnamer import Predictor
from surnamer_export.exporting import export
from surnamer_train.training import train
from trainings import HEADER, SMALL, people

NETWORK = SMALL | {"epochs": 2, "batch_size": 128, "learning_rate": 0.02, "refit": 0}
BOTH = NETWORK | {"given": NETWORK, "full_names": "never"}


def one_table(folder, rows):
    return {"data": write_csv(folder / "a.csv", [("given", *HEADER), *rows])}


def two_tables(folder, rows):
    return {
        "data": write_csv(folder / "s.csv", [HEADER, *(row[1:] for row in rows)]),
        "given_data": write_csv(folder / "g.csv", [("given", "label"), *(r[::2] for r in rows)]),
    }


def echoing(each, seed):
    """People whose given name fits their surname, and so says nothing more about their label."""
    rng = random.Random(seed)
    rows = people(each, seed, surname_fits=1, given_fits=1)
    return [(*row[:2], row[2] if rng.random() < 0.5 else rng.choice(rows)[2]) for row in rows]


@pytest.mark.parametrize("layout", [one_table, two_tables])
def test_given_names_raise_accuracy_and_answers_stay_as_sure_as_they_are_right(tmp_path, layout):
    train(BOTH | layout(tmp_path, people(1500, given_fits=0.8)), tmp_path / "run")
    export(tmp_path / "run", tmp_path / "bundle")
    given, names, labels = zip(*people(700, seed=1, given_fits=0.8), strict=True)
    answers = Predictor(tmp_path / "bundle").predict_batch(names, 1, given=given)
    accuracy = np.mean(answers.nationalities[:, 0] == labels)
    assert accuracy > 0.83  # the surname alone allows 67%, and both names 87%
    assert answers.probabilities.mean() == pytest.approx(accuracy, abs=0.04)


@pytest.mark.parametrize("layout", [one_table, two_tables])
def test_useless_given_names_get_no_weight(tmp_path, layout):
    rows = people(500, surname_fits=0.8, given_fits=0)
    evidence = train(BOTH | layout(tmp_path, rows), tmp_path / "run").evidence
    assert evidence.given < 0.15 and evidence.surname == pytest.approx(1, abs=0.2)


def test_a_people_file_shows_that_two_names_can_say_the_same_thing(tmp_path):
    options = BOTH | two_tables(tmp_path, echoing(800, seed=0))
    others = one_table(tmp_path, echoing(300, seed=1))["data"]
    paired = train(options, tmp_path / "a").evidence
    real = train(options | {"people_data": others}, tmp_path / "b").evidence
    assert paired.surname + paired.given > 1.5  # as if they were independent
    assert real.surname + real.given == pytest.approx(1, abs=0.25)


def test_a_recipe_fixes_the_weights_that_it_names(tmp_path):
    options = BOTH | one_table(tmp_path, people(40, given_fits=1))
    evidence = train(options | {"evidence": {"surname": 0.4, "part": 0}}, tmp_path / "a").evidence
    assert (evidence.surname, evidence.part) == (0.4, 0)
    assert evidence.given > 0.5


def test_parts_that_mislead_lose_their_weight(tmp_path):
    singles = labelled_rows(300)
    doubles = [(f"{a}-{b}", "XX") for (a, _), (b, _) in pairwise(singles)]
    options = NETWORK | {"full_names": "never"}
    usual, misled = (
        train(options | {"data": write_csv(tmp_path / "a.csv", [HEADER, *rows])}, tmp_path / name)
        for name, rows in (("usual", singles), ("misled", singles + doubles))
    )
    assert (usual.evidence.whole, usual.evidence.part) == (0.3, 0.5)
    assert misled.evidence.part < 0.1 and misled.evidence.whole > 0.5
