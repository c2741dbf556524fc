import json
import os
import sys

import onnx
import onnxruntime as ort
import pytest

from cuda_kernels import without_cuda_kernel
from support import ROOT, labelled_rows
from surnamer import Predictor, SurnamerError
from surnamer.model import devices
from surnamer.model.devices import open_session, session_options
from surnamer.model.session import Graph
from surnamer.predictor import scorer_of

NAMES = [name for name, _ in labelled_rows(40)] + ["Müller", "Smith", "佐藤", "O", "x" * 40]


def on_device(device, model="mlp", **options):
    try:
        return Predictor(model, device=device, **options)
    except SurnamerError as error:
        if device in os.environ.get("SURNAMER_TEST_DEVICES", ""):
            raise
        pytest.skip(str(error))


@pytest.mark.parametrize("device", ["webgpu", "cuda"])
@pytest.mark.parametrize("model", ["mlp", "cnn"])
@pytest.mark.parametrize("options", [{}, {"level": "group", "prior": {"DE": 1, "JP": 2, "AT": 1}}])
def test_a_gpu_agrees_with_the_cpu(device, model, options):
    predictor = on_device(device, model, **options)
    assert predictor.device == device
    expected = Predictor(model, **options).predict_proba(NAMES)
    assert abs(predictor.predict_proba(NAMES) - expected).max() < 1e-4


@pytest.mark.parametrize("model", ["mlp", "cnn"])
def test_webgpu_runs_the_heavy_nodes(model, tmp_path):
    bundle = scorer_of(on_device("webgpu", model)).bundle
    options = session_options()
    options.enable_profiling, options.profile_file_prefix = True, str(tmp_path / "profile")
    session = open_session(bundle.files["model.onnx"], "webgpu", options)
    ids = bundle.vectorizer.encode(NAMES)[0]
    session.run(None, {"ids": ids})
    with open(session.end_profiling()) as file:
        nodes = [event["args"] for event in json.load(file) if "provider" in event.get("args", {})]
    # Heavy is whatever makes a float32.
    heavy = [node for node in nodes if "float" in node["output_type_shape"][0]]
    heavy = [node for node in heavy if not node["op_name"].startswith("Memcpy")]
    assert {node["provider"] for node in heavy} == {"WebGpuExecutionProvider"}
    assert {"Gather", "Softmax", *["Conv"] * (model == "cnn")} <= {
        node["op_name"] for node in heavy
    }


def test_auto_takes_the_faster_device(monkeypatch):
    on_device("webgpu")
    for fastest in ("cpu", "webgpu"):
        monkeypatch.setattr(Graph, "seconds_a_name", lambda g, fastest=fastest: g.device != fastest)
        assert Predictor(device="auto").device == fastest


def test_auto_works_whatever_there_is():
    assert Predictor(device="auto").predict("Rossi")[0].nationality == "IT"


def test_a_missing_device_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime_ep_webgpu", None)
    with pytest.raises(SurnamerError, match=r"\[gpu\]"):
        Predictor(device="webgpu")
    monkeypatch.setattr(ort, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(SurnamerError, match="onnxruntime-gpu"):
        Predictor(device="cuda")


def test_cuda_is_asked_for_without_tf32_and_a_fallback_is_an_error(monkeypatch):
    real, asked = ort.InferenceSession, []

    def falling_back(model, options, providers, **rest):
        asked.append(providers[0])
        return real(model, options, ["CPUExecutionProvider"], **rest)

    monkeypatch.setattr(ort, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(ort, "InferenceSession", falling_back)
    with pytest.raises(SurnamerError, match="CUDA is not available"):
        Predictor(device="cuda")
    assert asked[-1][1]["use_tf32"] == "0"


def test_the_shipped_graphs_have_cuda_kernels():
    paths = sorted((ROOT / "artifacts").rglob("model.onnx"))
    assert [without_cuda_kernel(onnx.load(path)) for path in paths] == [set()] * max(len(paths), 3)


def test_an_old_onnxruntime_is_not_given_a_model_that_names_a_file(monkeypatch):
    monkeypatch.setattr(devices, "_READS_ABSOLUTE_PATHS", True)
    model = onnx.load(ROOT / "tests/format-2/bundle/model.onnx")
    model.metadata_props.add(key="note", value='["location"]')
    open_session(model.SerializeToString(), "cpu")
    model.graph.initializer[0].external_data.add(key="location", value="weights.bin")
    with pytest.raises(ValueError, match="outside files"):
        open_session(model.SerializeToString(), "cpu")


def test_telemetry_is_turned_off_the_way_that_windows_needs(monkeypatch):
    calls = []
    monkeypatch.setattr(ort, "disable_telemetry_events", lambda: calls.append("off"))
    Predictor()
    assert calls
