import numpy as np
import pytest

from support import refusal, succeed, write_csv
from surnamer import SurnamerError
from surnamer_train.given import given_rows
from surnamer_train.plans import plan_run
from surnamer_train.rows import Rows
from surnamer_train.runs import load_run
from surnamer_train.training import train
from trainings import HEADER, SMALL, people, probabilities, same_weights

QUICK = SMALL | {"given": SMALL, "epochs": 1}


def two_tables(folder, rows, labels=("IT", "PL", "FI")):
    given = [(given, label.lower()) for given, _, label in rows if label in labels]
    return {
        "data": write_csv(folder / "s.csv", [HEADER, *(row[1:] for row in rows)]),
        "given_data": write_csv(folder / "g.csv", [("given", "country"), *given, ("Aiko", "JP")]),
    }


def test_a_person_s_first_and_last_given_word_share_their_count():
    texts = ["Anna Maria Luisa", "Dr. Paolo", "J.", *(given for given, _, _ in people(4))]
    size = len(texts)
    rows = Rows(
        "a", ["IT"], texts, None, np.zeros(size, int), np.full(size, 4.0), np.zeros(size, bool)
    )
    words = given_rows(rows, texts, np.random.default_rng(0)).words
    counts = dict(zip(words.names, words.counts, strict=True))
    assert [counts.get(w) for w in ("Anna", "Maria", "Luisa", "Paolo", "J.")] == [
        2,
        None,
        2,
        4,
        None,
    ]


def test_the_same_people_are_held_out_from_both_models(tmp_path):
    rows = [(given if n % 4 else "", *rest) for n, (given, *rest) in enumerate(people(20))]
    plan = plan_run({"data": str(write_csv(tmp_path / "a.csv", [("given", *HEADER), *rows]))})
    surnames, given = plan.surname.data, plan.given.data
    for own, theirs in zip(given.folds, surnames.folds, strict=True):
        expected = [rows[row][0] for row in np.flatnonzero(theirs.train) if rows[row][0]]
        assert [given.rows.names[row] for row in np.flatnonzero(own.train)] == expected


def test_given_names_count_neither_for_nor_against_a_label_that_has_none(tmp_path):
    options = QUICK | two_tables(tmp_path, people(60, given_fits=1), labels=("IT", "PL"))
    run = train(options | {"given": SMALL | {"learning_rate": 0.03}}, tmp_path / "run")
    part = load_run(tmp_path / "run/given")
    assert part.labels.codes == run.labels.codes == ["FI", "IT", "PL"]
    found = probabilities(part, ["Borella", "Tomaslaw"]) / part.labels.prior
    found /= found.sum(1, keepdims=True)
    np.testing.assert_allclose(found[:, 0], 1 / 3, atol=0.1)
    assert found.argmax(1).tolist() == [1, 2]


def test_the_given_table_shapes_the_part_and_the_saved_config_repeats_it(tmp_path):
    options = QUICK | two_tables(tmp_path, people(8)) | {"given": {"embedding": 3, "epochs": 1}}
    run = train(options, tmp_path / "a")
    assert (run.model.classifiers[0].width, run.parts["given"].model.classifiers[0].width) == (8, 3)
    succeed("sn-train", "--config", tmp_path / "a/config.toml", "--out", tmp_path / "b")
    assert same_weights(run.parts["given"], load_run(tmp_path / "b/given"))


def test_initials_alone_leave_a_surname_model_unless_given_names_were_asked_for(tmp_path):
    rows = [(given[0] + ".", *rest) for given, *rest in people(8)]
    path = write_csv(tmp_path / "a.csv", [("first name", *HEADER), *rows])
    arguments = ("sn-train", "--data", path, "--epochs", 1, "--out")
    assert "surnames alone" in succeed(*arguments, tmp_path / "a").stderr
    assert not load_run(tmp_path / "a").parts
    assert "fewer than 10" in refusal(*arguments, tmp_path / "b", "--given-column", "first name")


@pytest.mark.parametrize("option", ["--given-data", "--people-data"])
def test_a_file_with_other_labels_is_refused(data, tmp_path, option):
    path = write_csv(tmp_path / "g.csv", [("given", *HEADER), ("Anna", "Rossi", "Italy")])
    assert "labels alike" in refusal(
        "sn-train", "--data", data, option, path, "--out", tmp_path / "a"
    )


def test_a_people_file_needs_given_names(tmp_path):
    files = two_tables(tmp_path, people(8))
    with pytest.raises(SurnamerError, match="has no given names"):
        train(files | {"people_data": files["data"]}, tmp_path / "run")
