import json
import shutil

import numpy as np
import onnx
import pytest

from support import ROOT, labelled_rows, refusal, succeed
from surnamer import Predictor
from surnamer.model.bundle import load_bundle
from surnamer_export import agreement
from surnamer_train.training import train

NAMES = [name for name, _ in labelled_rows(30, seed=3)]
STORED = ROOT / "tests/format-2"


@pytest.mark.parametrize("opset", [17, 18, 23])
def test_a_bundle_is_three_files_at_the_opset_asked_for(run, tmp_path, opset):
    succeed("sn-export", run, "--out", tmp_path, "--opset", opset)
    assert {path.name for path in tmp_path.iterdir()} == {
        "model.onnx",
        "vectorizer.json",
        "metadata.json",
    }
    model = onnx.load(tmp_path / "model.onnx")
    assert [entry.version for entry in model.opset_import] == [opset]
    shape = model.graph.input[0].type.tensor_type.shape.dim
    assert (shape[0].dim_param, shape[1].dim_value) == ("batch", 24)


def test_a_bundle_holds_no_local_path_or_training_name(run, bundle):
    content = b"".join(path.read_bytes() for path in bundle.iterdir())
    secrets = [str(run.parent), str(ROOT), *(name for name, _ in labelled_rows())]
    assert [secret for secret in secrets if secret.encode() in content] == []


@pytest.mark.parametrize(("weights", "most"), [("float16", 0.7), ("int8", 0.55), ("int4", 0.45)])
def test_smaller_weights_make_a_smaller_file_with_like_answers(
    run, bundle, tmp_path, weights, most
):
    assert (
        "top answers change"
        in succeed("sn-export", run, "--out", tmp_path, "--weights", weights).stdout
    )
    assert (tmp_path / "model.onnx").stat().st_size < most * (bundle / "model.onnx").stat().st_size
    small, full = (Predictor(folder).predict_proba(NAMES) for folder in (tmp_path, bundle))
    np.testing.assert_allclose(small, full, atol=0.05)


@pytest.mark.parametrize(
    ("fault", "options", "message"),
    [
        ("opset", [], "not at opset 17"),
        ("float32", [], "differ by"),
        ("int8", ["--weights", "int8"], "of top answers change"),
        ("", ["--opset", 16], "Use 17 to"),
    ],
)
def test_a_failed_check_leaves_no_bundle(run, tmp_path, monkeypatch, fault, options, message):
    real = agreement.onnx_model

    def faulty(model, vectorizer, opset, kind):
        graph = real(model, vectorizer, opset + (fault == "opset"), kind)
        for tensor in graph.graph.initializer:
            if kind == fault and tensor.name.endswith("output.bias"):
                tensor.raw_data = np.float32([50, 0, 0]).tobytes()
        return graph

    monkeypatch.setattr(agreement, "onnx_model", faulty)
    assert message in refusal("sn-export", run, "--out", tmp_path / "b", *options)
    assert list(tmp_path.iterdir()) == []


def test_only_overwrite_replaces_a_bundle_and_it_keeps_other_files(run, bundle, tmp_path):
    out = shutil.copytree(bundle, tmp_path / "b")
    (out / "README.md").write_text("card")
    assert "--overwrite" in refusal("sn-export", run, "--out", out)
    succeed("sn-export", run, "--out", out, "--overwrite", "--opset", 18)
    assert json.loads((out / "metadata.json").read_bytes())["export"]["opset"] == 18
    assert (out / "README.md").read_text() == "card"


def test_overwrite_replaces_parts_and_drops_those_that_the_run_lacks(tmp_path):
    out = shutil.copytree(STORED / "bundle", tmp_path / "b")
    run = shutil.copytree(STORED / "run", tmp_path / "run")
    shutil.rmtree(run / "given")
    succeed("sn-export", run, "--out", out, "--overwrite", "--opset", 18)
    bundle = load_bundle(out)
    assert bundle.part("origin").metadata.export["opset"] == 18 and not (out / "given").exists()
    assert bundle.metadata.evidence == (1, 0, 0.3, 0.5)


def test_the_file_explains_itself_to_standard_tools(tmp_path):
    succeed("sn-export", STORED / "run", "--out", tmp_path)
    model = onnx.load(tmp_path / "model.onnx")
    properties = {entry.key: entry.value for entry in model.metadata_props}
    assert json.loads(properties["labels"]) == ["FI", "IT", "PL"]
    assert properties["model_license"] == "CC0-1.0" and "`ids`" in model.doc_string
    stored = {tensor.name for tensor in model.graph.initializer}
    assert {value.name for value in model.graph.input} - stored == {"ids"}


def test_a_fine_tuned_model_keeps_its_sources_licence_and_weights(data, tmp_path, monkeypatch):
    train({"data": data, "init": STORED / "bundle", "epochs": 2}, tmp_path / "run")
    assert "int4" in succeed("sn-export", tmp_path / "run").stdout
    assert load_bundle(tmp_path / "run/bundle").metadata.licence == "CC0-1.0"
    monkeypatch.setitem(agreement.MOST_CHANGED, "int4", -1)
    assert "int8" in succeed("sn-export", tmp_path / "run", "--overwrite").stdout


def test_predict_gives_each_reference_answer():
    bundle = load_bundle(STORED / "bundle")
    predictor = Predictor(STORED / "bundle")
    for reference in bundle.metadata.references:
        if reference.predictions:
            found = predictor.predict(reference.surname, 3)
            answers = {one.nationality: one.probability for one in found}
            assert answers == pytest.approx(reference.predictions, abs=1e-5), reference.surname


@pytest.mark.parametrize("name", ["model.pth", "vectorizer.json", "run.json", "config.toml"])
def test_a_damaged_run_is_refused(run, tmp_path, name):
    copy = shutil.copytree(run, tmp_path / "run")
    (copy / name).write_bytes((copy / name).read_bytes()[:5])
    assert str(copy) in refusal("sn-export", copy)
