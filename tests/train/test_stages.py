import numpy as np
import pytest
import torch

from support import ENDINGS, labelled_rows, write_csv
from surnamer_train.training import train
from trainings import HEADER, NEW, SMALL, SMALL_CNN, accuracy, probabilities, split_file

FOUR = ENDINGS | {"JP": ("moto", "kawa", "yama")}


def test_members_count_as_their_votes_say(tmp_path):
    def scales(first, second):
        options = SMALL | {"vote": first, "ensemble": [SMALL_CNN | {"vote": second}]}
        run = train(options | {"data": split_file(tmp_path)}, tmp_path / "run", overwrite=True)
        return torch.stack([one.last_layer.weight.norm() for one in run.model.classifiers])

    first, second = (scales(3, 1) / scales(1, 1)).tolist()
    assert first / second == pytest.approx(3, rel=1e-4)


def test_counts_weigh_rows(tmp_path):
    rows = [(*row, 1) for row in labelled_rows(30)] + [("Bakini", "FI", 70), ("Bakini", "IT", 1)]
    path = write_csv(tmp_path / "a.csv", [(*HEADER, "count"), *rows])
    run = train({"data": path, "embedding": 16}, tmp_path / "run")
    assert accuracy(run, [("Bakini", "FI"), ("Ropetti", "IT")]) == 1


def test_only_a_memory_that_was_asked_for_recalls_names_that_follow_no_rule(tmp_path):
    rng = np.random.default_rng(0)
    names = dict.fromkeys(name for name, _ in labelled_rows(300))
    rows = [(name, rng.choice(list(ENDINGS))) for name in names]
    options = SMALL | {"data": write_csv(tmp_path / "a.csv", [HEADER, *rows * 3]), "epochs": 2}
    default, asked = (
        train(options, tmp_path / "a"),
        train(options | {"memory": 9999}, tmp_path / "b"),
    )
    assert default.model.memory is None
    assert accuracy(default, rows) < 0.7 < 0.98 < accuracy(asked, rows)


@pytest.mark.parametrize("seed", range(3))
def test_twenty_rows_give_a_sound_model(tmp_path, seed):
    path = write_csv(tmp_path / "a.csv", [HEADER, *labelled_rows(5, seed, FOUR)])
    run, new = train({"data": path, "seed": seed}, tmp_path / "run"), labelled_rows(50, 99, FOUR)
    assert run.history["member-1-final"][-1]["train_loss"] < 0.7  # guessing gives log 4 = 1.39
    assert accuracy(run, new) > 0.7
    assert probabilities(run, [name for name, _ in new]).max(1).mean() > 0.5


@pytest.mark.parametrize("each", [2, 3])
def test_a_handful_of_rows_is_enough(tmp_path, each):
    path = write_csv(tmp_path / "a.csv", [HEADER, *labelled_rows(each), ("Rossi", "N/A")])
    assert train(SMALL | {"data": path}, tmp_path / "run").labels.codes == ["FI", "IT", "PL"]


def test_a_refit_learns_from_the_held_out_rows_too(tmp_path):
    late = [(f"{name}moto", "FI") for name, _ in labelled_rows(20, endings={"": ("",)})]
    options = SMALL | {"data": split_file(tmp_path, validation=late), "learning_rate": 0.03}
    without, refitted = (train(options | {"refit": x}, tmp_path / str(x)) for x in (0, 1))
    assert accuracy(without, late) < accuracy(refitted, late) == 1
    assert accuracy(refitted, NEW) > 0.9
