import json
import tomllib

import numpy as np
import pytest

from support import labelled_rows, refusal, succeed, write_csv
from surnamer import Predictor
from surnamer_train.runs import load_run
from table_files import parquet_file, workbook_file
from trainings import HEADER, NEW, same_weights, split_file

QUICK = ("--epochs", 1, "--embedding", 4)


@pytest.mark.parametrize("model", ["mlp", "cnn", "nin", "book-mlp", "book-cnn"])
def test_each_model_learns_and_runs(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    data = split_file(tmp_path, validation=labelled_rows(10, seed=2))
    succeed("sn-train", "--data", data, "--model", model, "--epochs", 12)
    succeed("sn-export", "--opset", 17)
    names, labels = zip(*NEW, strict=True)
    answers = Predictor("runs/latest/bundle").predict_batch([*names, "Baba" * 20 + "czyk"], 1)
    assert np.mean(answers.nationalities[:-1, 0] == labels) > 0.9
    assert answers.status[-1] == "truncated"


def test_a_workbook_and_a_parquet_file_train_as_the_same_csv_does(tmp_path):
    header, rows = (*HEADER, "count"), [(*row, 1.5) for row in labelled_rows(4)]
    with_commas = [(name, label, "1,500") for name, label, _ in rows]
    files = [
        [write_csv(tmp_path / "a.csv", [header, *with_commas]), "--decimal", ","],
        [workbook_file(tmp_path, [["Notes"]], [header, *rows]), "--sheet", "S2"],
        [parquet_file(tmp_path, dict(zip(header, zip(*rows, strict=True), strict=True)))],
    ]
    runs = []
    for number, arguments in enumerate(files):
        out = tmp_path / str(number)
        said = succeed("sn-train", *QUICK, "--out", out, "--data", *arguments).stderr
        assert all(f'"{heading}"' in said for heading in header)
        runs.append(load_run(out))
    assert same_weights(runs[0], runs[1]) and same_weights(runs[0], runs[2])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "is empty"),
        ("surname,x\nA,B\n", [], "no nationality column"),
        ("surname,nationality\nRossi,IT\nBruno,IT\n", [], "only one class (IT)"),
        ("surname,nationality\nRossi,IT\nNowak,PL\n", [], "too few surnames"),
        ("surname,nationality,split\nRossi,IT,test\nNowak,PL,test\n", [], "no rows to train"),
        (None, ["--model", "book-cnn", "--max-surname-length", 16], "no output positions"),
        (None, ["--model", "cnn", "--stride", "1,2"], "2 values for 3 layers"),
        (None, ["--model", "nin", "--hidden", 9], "--head dense"),
        (None, ["--dropout", 1], "from 0 to 0.99"),
        (None, ["--init", "mlp", "--buckets", 99], "Leave out: buckets"),
        (None, ["--model", "cnn", "--buckets", 99], "cnn has no use for: buckets"),
        (None, ["--resume"], "no unfinished run"),
        (None, ["--data", "other.csv"], "--data is given 2 times"),
        (None, ["--no-given", "--given-column", "x"], "contradicts --given-column"),
        (None, ["--given-column", "x"], "x"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(data, tmp_path, text, options, message):
    if text is not None:
        data = tmp_path / "a.csv"
        data.write_text(text)
    assert message in refusal("sn-train", "--data", data, "--out", tmp_path / "runs/a", *options)
    assert not (tmp_path / "runs").exists()


def test_flags_win_over_the_file_and_typos_are_refused(tmp_path):
    config = tmp_path / "c.toml"
    config.write_text(f"data = {json.dumps(str(split_file(tmp_path)))}\nepochs = 9\nhidden = [4]\n")
    succeed("sn-train", "--config", config, "--epochs", 1, "--out", tmp_path / "run")
    saved = tomllib.loads((tmp_path / "run/config.toml").read_text())
    assert (saved["epochs"], saved["hidden"]) == (1, [4])
    assert "--overwrite" in refusal("sn-train", "--config", config, "--out", tmp_path / "run")
    config.write_text("epoch = 9")
    assert "Unknown options: epoch" in refusal(
        "sn-train", "--config", config, "--out", tmp_path / "x"
    )
