import random

from support import labelled_rows, succeed, write_csv
from surnamer_train.scores import describe
from surnamer_train.training import train
from trainings import HEADER, SMALL, split_file


def test_a_model_that_learned_nothing_says_so_though_it_can_name_the_largest_label(tmp_path):
    rng = random.Random(0)
    rows = [(name, rng.choice("AAAAB")) for name, _ in labelled_rows(30)]
    path = write_csv(tmp_path / "a.csv", [HEADER, *rows])
    printed = succeed("sn-train", "--data", path, "--epochs", 4, "--out", tmp_path / "a").stdout
    assert "guessing gives 50%" in printed and "no better than guessing" in printed


def test_held_out_scores_are_a_mean_over_labels(tmp_path):
    held = labelled_rows(20, seed=5)
    held = list(dict(held).items()) + [(f"Zuz{end}ski", "IT") for end in "abcde"] * 3
    options = SMALL | {"data": split_file(tmp_path, validation=held), "learning_rate": 0.03}
    run = train(options, tmp_path / "a")
    italians = len({name for name, label in held if label == "IT"})
    assert run.facts["new_names"]["top_1"] == round((3 - 5 / italians) / 3, 4)
    assert "no better" not in describe(run)
    lost = dict(zip(run.labels.codes, run.list_error["country"]["lost"], strict=True))
    assert lost["IT"] > 300 > 50 > lost["PL"]  # 15 of the 35 Italians pass for Poles
