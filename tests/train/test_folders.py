import shutil
import subprocess
import sys

import pytest

from support import refusal, succeed, write_csv
from surnamer import SurnamerError
from surnamer_export.exporting import export
from surnamer_train.folders import locked
from surnamer_train.training import train
from trainings import HEADER, SMALL, people, split_file

HOLDER = """
import sys, pathlib
from surnamer_train.folders import locked
with locked(pathlib.Path(sys.argv[1])):
    print(flush=True)
    sys.stdin.read()
"""


def contents(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def folder_with(folder, name):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text('{"format_version": 1, "checksums": {}}')
    return folder


@pytest.mark.parametrize(
    "name", ["config.toml", "model.pth", "run.json", "history.json", "given/a", "checkpoints/a"]
)
def test_training_replaces_no_one_else_s_file(data, tmp_path, name):
    before = contents(folder_with(tmp_path, name))
    assert "other work" in refusal("sn-train", "--data", data, "--out", tmp_path, "--overwrite")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["metadata.json", "model.onnx", "vectorizer.json", "origin/a"])
def test_exporting_replaces_no_one_else_s_file(run, tmp_path, name):
    before = contents(folder_with(tmp_path, name))
    assert "other work" in refusal("sn-export", run, "--out", tmp_path, "--overwrite")
    assert contents(tmp_path) == before


def test_a_run_and_a_bundle_never_replace_each_other(data, run, bundle):
    assert "other work" in refusal("sn-train", "--data", data, "--out", bundle, "--overwrite")
    assert "other work" in refusal("sn-export", run, "--out", run, "--overwrite")


def test_a_file_that_appears_during_training_is_spared_and_the_run_can_be_resumed(tmp_path):
    out, options = tmp_path / "run", SMALL | {"data": split_file(tmp_path)}
    with pytest.raises(SurnamerError, match="other work"):
        train(options, out, tell=lambda _: (out / "config.toml").write_text("mine"))
    assert (out / "config.toml").rename(tmp_path / "moved").read_text() == "mine"
    assert train({}, out, resume=True).labels.codes == ["FI", "IT", "PL"]


def test_overwriting_drops_an_old_given_part_and_keeps_the_rest(run, tmp_path):
    path = write_csv(tmp_path / "a.csv", [("given", *HEADER), *people(8)])
    out, bundle, options = tmp_path / "run", tmp_path / "bundle", SMALL | {"data": path}
    shutil.copytree(run, out / "origin")
    train(options | {"given": SMALL}, out)  # an origin run alone does not fill the folder
    origin = (out / "origin").rename(tmp_path / "origin")
    export(out, bundle)
    export(out, bundle, overwrite=True)
    folder_with(bundle, "given/notes.txt")
    origin.rename(out / "origin")
    train(options | {"no_given": True}, out, overwrite=True)
    assert not (out / "given").exists() and contents(out / "origin") == contents(run)
    shutil.rmtree(out / "origin")
    export(out, bundle, overwrite=True)
    assert list(contents(bundle / "given")) == ["notes.txt"]


def test_a_second_run_is_refused_until_the_first_has_ended_or_crashed(tmp_path):
    out = tmp_path / "run"
    arguments = ("sn-train", "--data", split_file(tmp_path), "--epochs", 1, "--out", out)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, out], **pipes) as first:
        first.stdout.readline()
        for extra in ([], ["--overwrite"], ["--resume"]):
            assert "Another sn-train" in refusal(*arguments, *extra)
        first.kill()
    succeed(*arguments)
    assert not [file for file in out.iterdir() if file.name.startswith(".")]


def test_the_lock_also_holds_within_one_process(data, tmp_path):
    with locked(tmp_path), pytest.raises(SurnamerError, match="Another sn-train"):
        train({"data": data}, tmp_path)
