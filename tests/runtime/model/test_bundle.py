import json
import random
import shutil

import numpy as np
import onnx
import pytest

from forging import reseal
from support import ROOT, refusal
from surnamer import Predictor, SurnamerError

FILES = ("model.onnx", "vectorizer.json", "metadata.json")


@pytest.fixture
def copy(bundle, tmp_path):
    return shutil.copytree(bundle, tmp_path / "bundle")


def error_of(folder):
    return refusal("sn-predict", "Rossi", "--model", folder)


@pytest.mark.parametrize("name", FILES)
def test_a_missing_cut_linked_or_oversized_file_is_named(copy, bundle, name):
    path = copy / name
    path.write_bytes(path.read_bytes()[:-20])
    assert f"{name} is damaged" in error_of(copy)
    with path.open("wb") as file:
        file.truncate(2**30 + 1)
    assert f"{name} is over the limit" in error_of(copy)
    path.unlink()
    assert f"{name} is missing" in error_of(copy)
    path.symlink_to(bundle / name)
    assert f"{name} links outside" in error_of(copy)


def test_another_models_vectorizer_is_refused_even_with_a_fitting_checksum(copy):
    shutil.copy(ROOT / "artifacts/mlp/vectorizer.json", copy)
    assert "from another model" in error_of(copy)
    reseal(copy)
    assert "misspells the reference names" in error_of(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format_version=3), "Upgrade surnamer"),
        (lambda m: m["labels"]["codes"].reverse(), "reference answers"),
        (lambda m: m["labels"]["prior"].pop(), "differ in length"),
        (lambda m: m["labels"].update(names=["\x1b[2J"] * 3), "printable"),
        (lambda m: m.update(references=[]), "references"),
    ],
)
def test_inconsistent_metadata_is_refused(copy, change, message):
    reseal(copy, change)
    assert message in error_of(copy)


def test_a_run_is_not_taken_for_a_bundle(run):
    assert "sn-export" in error_of(run)


@pytest.mark.parametrize("location", ["weights.bin", "../weights.bin", "absolute"])
def test_a_model_cannot_read_other_files(copy, monkeypatch, location):
    model = onnx.load(copy / "model.onnx")
    table = max(model.graph.initializer, key=lambda tensor: len(tensor.raw_data))
    for folder in (copy, copy.parent):  # the very weights it needs, so only the guard can stop it
        (folder / "weights.bin").write_bytes(table.raw_data)
    location = location.replace("absolute", str(copy / "weights.bin"))
    table.external_data.add(key="location", value=location)
    table.data_location = onnx.TensorProto.EXTERNAL
    table.ClearField("raw_data")
    (copy / "model.onnx").write_bytes(model.SerializeToString())
    reseal(copy)
    monkeypatch.chdir(copy)
    assert "model.onnx is damaged" in error_of(copy)


def test_changed_bytes_are_refused_or_change_nothing(copy):
    rng, expected = random.Random(0), Predictor(copy).predict("Rossi")
    refused = 0
    for name in FILES * 60:
        original = (copy / name).read_bytes()
        at = rng.randrange(len(original))
        (copy / name).write_bytes(
            original[:at] + rng.randbytes(rng.randrange(3)) + original[at + 1 :]
        )
        try:
            assert Predictor(copy).predict("Rossi") == expected
        except SurnamerError:
            refused += 1
        (copy / name).write_bytes(original)
    assert refused > 150


def test_forged_files_are_refused_or_give_probabilities(copy):
    rng = random.Random(0)
    junk = [None, -1, 1e999, 10**400, "", "x", [], [[]], {}, {"a": 1}, True]

    def spoil(node):
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if isinstance(node[key], dict | list) and node[key] and rng.random() < 0.75:
            spoil(node[key])
        else:
            node[key] = rng.choice(junk)

    originals = {name: (copy / name).read_bytes() for name in FILES}
    for name in FILES * 100:
        if name == "model.onnx":  # its nodes come before its weights
            at = rng.randrange(3000)
            (copy / name).write_bytes(
                originals[name][:at] + rng.randbytes(1) + originals[name][at + 1 :]
            )
        else:
            content = json.loads(originals[name])
            spoil(content)
            (copy / name).write_text(json.dumps(content))
        reseal(copy)
        try:
            assert np.isclose(Predictor(copy, prior="uniform").predict_proba(["Ŕossi"]).sum(), 1)
        except SurnamerError as error:
            assert "bundle" in str(error) or "version" in str(error)
        for file, data in originals.items():
            (copy / file).write_bytes(data)
