import json
import tomllib

import numpy as np
import pytest
import torch

from support import ENDINGS, labelled_rows, refusal, succeed, write_csv
from surnamer import Predictor, SurnamerError
from surnamer_export.exporting import export
from surnamer_train import fitting
from surnamer_train.config import Settings
from surnamer_train.dataset import load_dataset
from surnamer_train.models import logits_of
from surnamer_train.runs import load_run, load_tensors
from surnamer_train.training import train

HEADER = ("surname", "nationality")
NEW = labelled_rows(50, seed=1)
SMALL = {"embedding": 8, "buckets": 500, "epochs": 4}


def accuracy(run, rows=NEW):
    names, labels = zip(*rows, strict=True)
    logits = logits_of(run.model, torch.from_numpy(run.vectorizer.encode(names)[0]))
    return np.mean(np.array(run.labels.codes)[logits.argmax(1)] == labels)


def same_weights(first, second):
    a, b = (run.model.state_dict() for run in (first, second))
    return a.keys() == b.keys() and all(torch.equal(a[name], b[name]) for name in a)


@pytest.mark.parametrize("model", ["mlp", "cnn", "nin", "book-mlp", "book-cnn"])
def test_each_model_learns_and_runs_from_the_command_line(data, tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    succeed("sn-train", "--data", data, "--model", model, "--epochs", 12)
    succeed("sn-export", "--opset", 17)
    names, labels = zip(*NEW, strict=True)
    answers = Predictor("runs/latest/bundle").predict_batch([*names, "Baba" * 20 + "czyk"], 1)
    assert np.mean(answers.nationalities[:-1, 0] == labels) > 0.9
    assert answers.status[-1] == "truncated"


def test_the_saved_config_reruns_the_run(data, tmp_path):
    options = SMALL | {"data": data, "ensemble": [SMALL | {"model": "cnn"}], "teachers": [SMALL]}
    first = train(options, tmp_path / "a")
    succeed("sn-train", "--config", tmp_path / "a/config.toml", "--out", tmp_path / "b")
    assert same_weights(first, load_run(tmp_path / "b"))
    assert not same_weights(first, train(options | {"seed": 2}, tmp_path / "c"))
    assert not same_weights(first, train(options | {"distil": 0}, tmp_path / "d"))


@pytest.mark.parametrize("stop_at", [2, 6])
@pytest.mark.parametrize("options", [{}, {"model": "cnn", "batch_norm": True, "refit": 0.9}])
def test_a_resumed_run_ends_the_same(data, tmp_path, monkeypatch, options, stop_at):
    options = SMALL | options | {"data": data}
    whole, save, saved = train(options, tmp_path / "whole"), fitting.save_tensors, []

    def save_then_stop(*arguments):
        saved.append(save(*arguments))
        if len(saved) == stop_at:
            raise KeyboardInterrupt

    monkeypatch.setattr(fitting, "save_tensors", save_then_stop)
    out = tmp_path / "cut"
    with pytest.raises(KeyboardInterrupt):
        train(options, out)
    assert "--resume" in refusal("sn-train", "--data", data, "--out", out)
    assert "unfinished" in refusal("sn-export", out)
    assert "other values of: seed" in refusal("sn-train", "--resume", "--out", out, "--seed", 5)
    succeed("sn-train", "--resume", "--out", out)
    assert same_weights(whole, load_run(out)) and whole.history == load_run(out).history
    assert len(saved) == sum(map(len, whole.history.values()))  # no epoch ran twice


def test_early_stopping_keeps_the_best_epoch(tmp_path):
    # The validation labels contradict the training ones, so the first epoch is the best.
    rows = [(*row, "train") for row in labelled_rows()] + [
        (name, "PL", "val") for name, _ in NEW[:50]
    ]
    path = write_csv(tmp_path / "a.csv", [(*HEADER, "split"), *rows])
    options = {"data": path, "schedule": "plateau", "memory": 0, "patience": 3}
    long, short = (train(options | {"epochs": n}, tmp_path / str(n)) for n in (50, 1))
    assert [epoch["rate"] for epoch in long.history["member-1"]] == [0.0015] * 3 + [0.00075]
    assert same_weights(long, short)


def test_test_rows_take_no_part(tmp_path):
    rows = [(*HEADER, "split"), *((*row, "train") for row in labelled_rows())]
    runs = [
        train(SMALL | {"data": write_csv(tmp_path / f"{n}.csv", rows + extra)}, tmp_path / str(n))
        for n, extra in enumerate([[], [("Иванов", "RU", "test")] * 5])
    ]
    assert same_weights(*runs)


@pytest.mark.parametrize("keep_case", [False, True])
def test_no_surname_is_on_both_sides_and_the_final_fit_has_all(tmp_path, keep_case):
    rows = labelled_rows() + [(name.upper(), "IT") for name, _ in labelled_rows()]
    path = write_csv(tmp_path / "a.csv", [HEADER, *rows])
    data = load_dataset(Settings(data=str(path), keep_case=keep_case))
    alphabet = "\0" + data.vectorizer.rules["alphabet"]
    fitted, held = (
        {"".join(alphabet[i] for i in row).lower() for row in corpus.ids.tolist()}
        for corpus in (data.train, data.validation)
    )
    assert held and not fitted & held
    assert data.whole.counts.sum() == pytest.approx(len(rows))


def test_counts_weigh_rows_and_set_the_prior(tmp_path):
    rows = [(*row, 1) for row in labelled_rows()] + [("Bakini", "FI", 280), ("Bakini", "IT", 1)]
    path = write_csv(tmp_path / "a.csv", [(*HEADER, "count"), *rows])
    run = train({"data": path}, tmp_path / "run")
    assert accuracy(run, [("Bakini", "FI"), ("Ropetti", "IT")]) == 1
    roots = np.sqrt([400, 121, 120])
    np.testing.assert_allclose(run.labels.prior, roots / roots.sum())


def test_the_memory_recalls_names_that_follow_no_rule(tmp_path):
    rng = np.random.default_rng(0)
    names = dict.fromkeys(name for name, _ in labelled_rows(300))
    rows = [(name, rng.choice(list(ENDINGS))) for name in names]
    path = write_csv(tmp_path / "a.csv", [HEADER, *rows * 3])
    recalled, forgot = (
        accuracy(train(SMALL | {"data": path, "memory": size}, tmp_path / str(size)), rows)
        for size in (9999, 0)
    )
    assert forgot < 0.7 < 0.98 < recalled


def test_probabilities_are_calibrated(tmp_path):
    def noisy(each, seed):
        rng = np.random.default_rng(seed)
        rows = labelled_rows(each, seed)
        return [
            (n, label if rng.random() < 0.55 else rng.choice(list(ENDINGS))) for n, label in rows
        ]

    path = write_csv(tmp_path / "a.csv", [HEADER, *noisy(2500, 0)])
    train({"data": path, "epochs": 1, "learning_rate": 3e-4}, tmp_path / "run")  # far too timid
    export(tmp_path / "run", tmp_path / "b")
    answers = Predictor(tmp_path / "b").predict_batch([name for name, _ in noisy(500, 9)], 1)
    assert answers.probabilities.mean() == pytest.approx(0.7, abs=0.06)


@pytest.mark.parametrize("penalty", ["l1", "l2"])
def test_a_penalty_shrinks_the_weights(data, tmp_path, penalty):
    runs = (train(SMALL | {"data": data, penalty: x}, tmp_path / str(x)) for x in (0, 0.1))
    free, held = (run.model.classifiers[0].encoder.table.abs().sum() for run in runs)
    assert held < free / 2


@pytest.mark.parametrize("init", ["mlp", "cnn"])
def test_fine_tuning_brings_what_the_shipped_model_knows(tmp_path, init):
    east = "Tanaka Suzuki Sato Ito Kato Mori Ikeda Hayashi Ogawa Fujita".split()
    west = "Rossi Bianchi Russo Romano Gallo Conti Greco Bruno Marino Rizzo".split()
    rows = [
        HEADER,
        *((n, "east") for n in east),
        *((n, "west") for n in west),
        *[("ᏣᎳᎩ", "west")] * 3,
    ]
    run = train({"data": write_csv(tmp_path / "a.csv", rows), "init": init}, tmp_path / "run")
    assert accuracy(run, [("渡辺", "east"), ("Watanabe", "east"), ("Esposito", "west")]) == 1
    export(tmp_path / "run", tmp_path / "b", weights="int8")
    assert Predictor(tmp_path / "b").predict("ᏣᎳᎩ")[0].nationality == "west"


def test_a_run_and_its_bundle_are_the_same_start(data, run, bundle, tmp_path):
    a, b = (
        train({"data": data, "init": start, "epochs": 1}, tmp_path / start.name)
        for start in (run, bundle)
    )
    assert same_weights(a, b) and accuracy(a) > 0.9
    succeed(
        "sn-train", "--config", tmp_path / run.name / "config.toml", "--out", tmp_path / "again"
    )
    assert accuracy(train({"data": data, "init": tmp_path / "again"}, tmp_path / "third")) > 0.9


def test_a_labels_file_gives_names_levels_and_populations(data, tmp_path):
    rows = [("Code", "Name", "Coast", "Population"), ("it", "Italy", "south", 59)]
    rows += [("PL", "Poland", "north", 37), ("FI", "Finland", "north", 0), ("XX", "", "", "")]
    labels = write_csv(tmp_path / "labels.csv", rows, delimiter=";")
    train(SMALL | {"data": data, "labels": labels}, tmp_path / "run")
    export(tmp_path / "run", tmp_path / "b")
    assert Predictor(tmp_path / "b").label_names == ("Finland", "Italy", "Poland")
    assert Predictor(tmp_path / "b", level="coast").labels == ("north", "south")
    assert len(Predictor(tmp_path / "b", prior="population").predict("Bakinen")) == 2
    write_csv(labels, rows[:2])
    assert "lacks these labels: FI, PL" in refusal("sn-train", "--data", data, "--labels", labels)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "is empty"),
        ("surname,x\nA,B\n", [], "no nationality column"),
        ("surname,nationality\nRossi,IT\nBruno,IT\n", [], "only one class (IT)"),
        ("surname,nationality\nRossi,IT\nNowak,PL\n", [], "too few surnames"),
        (None, ["--model", "book-cnn", "--max-surname-length", 16], "no output positions"),
        (None, ["--model", "cnn", "--stride", "1,2"], "2 values for 3 layers"),
        (None, ["--model", "nin", "--hidden", 9], "--head dense"),
        (None, ["--dropout", 1], "from 0 to 0.99"),
        (None, ["--init", "mlp", "--buckets", 99], "Leave out: buckets"),
        (None, ["--depth", 5], "no use for: depth"),
        (None, ["--resume"], "no unfinished run"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(data, tmp_path, text, options, message):
    if text is not None:
        data = tmp_path / "a.csv"
        data.write_text(text)
    assert message in refusal("sn-train", "--data", data, "--out", tmp_path / "run", *options)
    assert not (tmp_path / "run").exists()


def test_flags_win_over_the_file_and_typos_are_refused(data, tmp_path):
    config = tmp_path / "c.toml"
    config.write_text(f"data = {json.dumps(str(data))}\nepochs = 9\nhidden = [4]\n")
    succeed("sn-train", "--config", config, "--epochs", 1, "--out", tmp_path / "run")
    saved = tomllib.loads((tmp_path / "run/config.toml").read_text())
    assert (saved["epochs"], saved["hidden"]) == (1, [4])
    assert "--overwrite" in refusal("sn-train", "--config", config, "--out", tmp_path / "run")
    config.write_text("epoch = 9")
    assert "Unknown options: epoch" in refusal(
        "sn-train", "--config", config, "--out", tmp_path / "x"
    )


@pytest.mark.parametrize("each", [2, 3, 5])
def test_a_handful_of_rows_is_enough(tmp_path, each):
    path = write_csv(tmp_path / "a.csv", [HEADER, *labelled_rows(each), ("Rossi", "N/A")])
    assert train({"data": path}, tmp_path / "run").labels.codes == ["FI", "IT", "PL"]


def test_overwrite_spares_other_work(data, run, bundle, tmp_path):
    (tmp_path / "checkpoints").mkdir()
    for out in (tmp_path, bundle):
        assert "other work" in refusal("sn-train", "--data", data, "--out", out, "--overwrite")
    assert "other work" in refusal("sn-export", run, "--out", run, "--overwrite")
    assert "both" in refusal("sn-train", "--data", data, "--init", run, "--out", run, "--overwrite")


def test_a_checkpoint_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    torch.save({"model": Trap()}, tmp_path / "a.pth")
    with pytest.raises(SurnamerError, match="more than weights"):
        load_tensors(tmp_path / "a.pth")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("model", ["mlp", "cnn"])
def test_training_on_cuda(data, tmp_path, model):
    assert accuracy(train({"data": data, "model": model, "device": "cuda"}, tmp_path)) > 0.9
