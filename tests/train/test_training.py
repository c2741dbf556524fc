import pytest

from support import ROOT, labelled_rows, refusal, succeed, write_csv
from surnamer import SurnamerError
from surnamer_train import fitting
from surnamer_train.runs import load_run
from surnamer_train.training import train
from trainings import HEADER, SMALL, SMALL_CNN, people, same_weights, split_file


def interrupt(options, out, monkeypatch, at_epoch):
    """Stops a run as that epoch begins. The list goes on counting the epochs that are run."""
    epoch, ran, stops = fitting._epoch, [], [at_epoch]

    def counted(*arguments):
        if len(ran) + 1 in stops:
            stops.clear()
            raise KeyboardInterrupt
        ran.append(epoch(*arguments))
        return ran[-1]

    monkeypatch.setattr(fitting, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(fitting, "_epoch", counted)
    with pytest.raises(KeyboardInterrupt):
        train(options, out)
    return ran


def test_the_saved_config_reruns_the_run(tmp_path):
    options = SMALL | {"data": split_file(tmp_path), "ensemble": [SMALL_CNN], "teachers": [SMALL]}
    first = train(options, tmp_path / "a")
    succeed("sn-train", "--config", tmp_path / "a/config.toml", "--out", tmp_path / "b")
    assert same_weights(first, load_run(tmp_path / "b"))
    assert not same_weights(first, train(options | {"seed": 2}, tmp_path / "c"))
    assert not same_weights(first, train(options | {"distil": 0}, tmp_path / "d"))


@pytest.mark.parametrize(
    ("options", "at_epoch", "epochs"),
    [
        (SMALL | {"refit": 1}, 3, 8),
        (SMALL | {"refit": 1, "memory": 99}, 7, 8),
        (SMALL_CNN | {"batch_norm": True, "refit": 0.9}, 4, 4),
    ],
)
def test_a_resumed_run_ends_the_same(tmp_path, monkeypatch, options, at_epoch, epochs):
    options, out = options | {"data": split_file(tmp_path)}, tmp_path / "cut"
    whole = train(options, tmp_path / "whole")
    ran = interrupt(options, out, monkeypatch, at_epoch)
    assert "--resume" in refusal("sn-train", "--data", options["data"], "--out", out)
    assert "unfinished" in refusal("sn-export", out)
    assert "other values of: seed" in refusal("sn-train", "--resume", "--out", out, "--seed", 5)
    succeed("sn-train", "--resume", "--out", out)
    assert same_weights(whole, load_run(out)) and whole.history == load_run(out).history
    assert len(ran) == epochs  # none ran twice


def test_an_unfinished_format_1_run_is_trained_with_its_saved_options(tmp_path, data):
    checkpoints = tmp_path / "run/checkpoints"
    checkpoints.mkdir(parents=True)
    saved = (ROOT / "tests/format-1/run/config.toml").read_text()
    for old, new in (("names.csv", data.as_posix()), ("labels.csv", ""), ("base", "")):
        saved = saved.replace(f'"{old}"', f'"{new}"')
    (checkpoints / "config.toml").write_text(saved)
    (checkpoints / "data.sha256").write_text("0" * 64)
    assert (
        "begun by surnamer 0.1.0"
        in succeed("sn-train", "--resume", "--out", tmp_path / "run").stderr
    )
    run = load_run(tmp_path / "run")
    assert (run.vectorizer.max_length, run.config.settings.memory) == (12, 800_000)


def test_a_run_resumes_in_the_middle_of_its_given_names(tmp_path, monkeypatch):
    path = write_csv(tmp_path / "a.csv", [("given", *HEADER), *people(10)])
    options = SMALL | {"data": path, "epochs": 1, "given": SMALL | {"epochs": 2}}
    whole = train(options, tmp_path / "whole")
    interrupt(options, tmp_path / "cut", monkeypatch, at_epoch=10)
    resumed = train(options, tmp_path / "cut", resume=True)
    assert same_weights(whole.parts["given"], resumed.parts["given"])
    assert whole.evidence == resumed.evidence


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("split.csv", "ski,PL,train", "ski,IT,train"),
        ("split.csv", "ini,IT,val", "ino,IT,val"),
        ("given.csv", "aldo,", "alda,"),
    ],
)
def test_resuming_on_changed_data_is_refused(tmp_path, monkeypatch, file, old, new):
    given = [(given, label) for given, _, label in people(10)]
    write_csv(tmp_path / "given.csv", [("given", "nationality"), *given])
    options = SMALL | {"data": split_file(tmp_path), "given_data": tmp_path / "given.csv"}
    interrupt(options, tmp_path / "run", monkeypatch, at_epoch=2)
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new, 1))
    with pytest.raises(SurnamerError, match="The data has changed"):
        train({}, tmp_path / "run", resume=True)


def test_test_rows_take_no_part(tmp_path):
    rows = [(*HEADER, "split"), *((*row, "train") for row in labelled_rows(10))]
    runs = [
        train(SMALL | {"data": write_csv(tmp_path / f"{n}.csv", rows + extra)}, tmp_path / str(n))
        for n, extra in enumerate([[], [("Иванов", "RU", "test")] * 5])
    ]
    assert same_weights(*runs)
