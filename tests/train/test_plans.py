import pytest

from support import refusal, succeed, write_csv
from surnamer import Predictor
from surnamer_export.exporting import export
from surnamer_train.plans import plan_run
from surnamer_train.runs import load_run
from surnamer_train.training import train
from trainings import HEADER, SMALL, SMALL_CNN, accuracy, people, same_weights, split_file

EAST = "Tanaka Suzuki Sato Ito Kato Mori Ikeda Hayashi Ogawa Fujita".split()
WEST = "Rossi Bianchi Russo Romano Gallo Conti Greco Bruno Marino Rizzo".split()
SIDES = [*((name, "east") for name in EAST), *((name, "west") for name in WEST)]
HELD = [("Nakamura", "east"), ("Ferrari", "west")]


def size(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


@pytest.mark.parametrize("init", ["mlp", "cnn"])
def test_fine_tuning_brings_what_the_shipped_model_knows(tmp_path, init):
    path = split_file(tmp_path, SIDES + [("ᏣᎳᎩ", "west")] * 3, validation=HELD)
    run = train({"data": path, "init": init}, tmp_path / "run")
    assert accuracy(run, [("渡辺", "east")]) == 1  # a script that the new data lacks
    east = "Watanabe Yamamoto Kobayashi Inoue Shimizu Abe".split()
    west = "Esposito Colombo Ricci Moretti Costa Fontana".split()
    new = [*((name, "east") for name in east), *((name, "west") for name in west)]
    assert accuracy(run, new) > 0.9
    assert run.licence == "CC-BY-SA-4.0" and not run.parts
    export(tmp_path / "run", tmp_path / "b", weights="int8")
    assert Predictor(tmp_path / "b").predict("ᏣᎳᎩ")[0].nationality == "west"


def test_fine_tuning_works_in_bfloat16(tmp_path):
    path = split_file(tmp_path, SIDES, validation=HELD)
    run = train({"data": path, "init": "mlp", "precision": "bfloat16", "epochs": 4}, tmp_path / "a")
    assert accuracy(run, HELD) == 1


def test_tiny_gives_a_model_as_small_though_the_data_has_given_names(tmp_path):
    path = write_csv(tmp_path / "a.csv", [("given", *HEADER), *people(8)])
    result = succeed(
        "sn-train", "--data", path, "--init", "tiny", "--epochs", 2, "--out", tmp_path / "a"
    )
    assert "--given-column" in result.stderr
    succeed("sn-export", tmp_path / "a")
    assert size(tmp_path / "a/bundle") <= 1_000_000


def test_a_run_and_its_bundle_are_the_same_start(run, bundle, tmp_path):
    data = split_file(tmp_path)
    a, b = (
        train({"data": data, "init": start, "epochs": 1}, tmp_path / start.name)
        for start in (run, bundle)
    )
    assert same_weights(a, b) and accuracy(a) > 0.9
    again = tmp_path / "again"
    succeed("sn-train", "--config", tmp_path / run.name / "config.toml", "--out", again)
    assert same_weights(a, load_run(again))
    assert accuracy(train({"data": data, "init": again, "epochs": 2}, tmp_path / "third")) > 0.9
    assert "both" in refusal("sn-train", "--data", data, "--init", run, "--out", run, "--overwrite")


def test_the_given_model_starts_from_the_source_s(tmp_path):
    def file(rows):
        return write_csv(tmp_path / "a.csv", [("given", *HEADER), *rows])

    network = SMALL | {"learning_rate": 0.03, "refit": 0}
    train(network | {"data": file(people(400, given_fits=1)), "given": network}, tmp_path / "a")
    options = {"data": file(people(4, seed=1)), "init": tmp_path / "a", "epochs": 1}
    run = train(options | {"given": {"epochs": 1, "learning_rate": 1e-6}}, tmp_path / "b")
    assert accuracy(run.parts["given"], [row[::2] for row in people(30, 2, given_fits=1)]) > 0.95


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ("", "CC-BY-SA-4.0"),
        ("CC-BY-SA-4.0", "CC-BY-SA-4.0"),
        ("ODbL-1.0", "CC-BY-SA-4.0 AND ODbL-1.0"),
        ("MIT OR Apache-2.0", "CC-BY-SA-4.0 AND (MIT OR Apache-2.0)"),
        ("CC-BY-SA-4.0 AND (MIT OR Apache-2.0)", "CC-BY-SA-4.0 AND (MIT OR Apache-2.0)"),
    ],
)
def test_a_licence_adds_to_the_source_s(data, own, expected):
    plan = plan_run({"data": str(data), "init": "mlp", "licence": own})
    assert plan.surname.config.settings.licence == expected


def test_a_source_without_ngrams_has_no_use_for_their_dropout(data, tmp_path):
    train(SMALL_CNN | {"data": split_file(tmp_path)}, tmp_path / "a")
    options = ("--data", data, "--init", tmp_path / "a", "--out", tmp_path / "b")
    assert "no use for: ngram_dropout" in refusal("sn-train", *options, "--ngram-dropout", 0.1)
